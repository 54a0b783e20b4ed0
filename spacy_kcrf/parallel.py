"""One ordered map over batches: in this process, in several, or on Dask."""

import os
import pickle
import signal
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from .errors import InputError, KcrfError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

BATCHES_AHEAD = 3  # per worker: enough to keep it busy, and memory stays flat

_worker = threading.local()  # a job holds a pipeline, which threads must not share


@dataclass(frozen=True)
class Workers:
    """Where batches run: `count` local processes, or the cluster at `scheduler`."""

    count: int = 1
    scheduler: str | None = None

    def map(
        self, job: Callable[[Batch], Result], batches: Iterable[Batch]
    ) -> Iterator[Result]:
        """Yield `job(batch)` for each batch, in order. A worker gets `job` once."""
        if self.scheduler:
            return _map_on_cluster(job, batches, self.scheduler)
        if self.count > 1:
            return _map_in_processes(job, batches, self.count)
        return (job(batch) for batch in batches)


def _in_order(futures: Iterable[Any], ahead: Callable[[], int]) -> Iterator[Any]:
    pending: deque[Any] = deque()
    for future in futures:
        pending.append(future)
        while len(pending) > ahead():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _map_in_processes(
    job: Callable[[Batch], Result], batches: Iterable[Batch], count: int
) -> Iterator[Result]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, initializer=_start_process, initargs=(job,))
    try:
        futures = (pool.submit(_run_in_process, batch) for batch in batches)
        yield from _in_order(futures, lambda: BATCHES_AHEAD * count)
    except BrokenProcessPool:
        raise KcrfError(
            "A worker process was killed, most likely for lack of memory. "
            "Run again with fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_process(job: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker.job = job


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_in_process(batch: Any) -> Any:
    return _worker.job(batch)


def _map_on_cluster(
    job: Callable[[Batch], Result], batches: Iterable[Batch], scheduler: str
) -> Iterator[Result]:
    try:
        from distributed import Client, WorkerPlugin
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install spacy-kcrf with its `cluster` extra."
        ) from None

    class Shipment(WorkerPlugin):
        """The scheduler hands a plugin to each worker, late and restarted ones too."""

        def __init__(self) -> None:
            self.pickled_job = pickle.dumps(job)

    name = f"spacy-kcrf-{uuid.uuid4()}"
    with Client(scheduler, set_as_default=False) as client:
        client.register_plugin(Shipment(), name=name)
        try:
            futures = (
                client.submit(_run_on_cluster, name, _Opaque(batch), pure=False)
                for batch in batches
            )
            yield from _in_order(
                futures, lambda: BATCHES_AHEAD * max(1, sum(client.nthreads().values()))
            )
        finally:
            client.unregister_worker_plugin(name)


@dataclass(frozen=True)
class _Opaque:
    """Keeps Dask from searching a batch, review by review, for tasks."""

    batch: Any


def _run_on_cluster(name: str, wrapped: _Opaque) -> Any:
    from distributed import get_worker

    if getattr(_worker, "name", None) != name:
        _worker.job = pickle.loads(get_worker().plugins[name].pickled_job)
        _worker.name = name
    return _worker.job(wrapped.batch)
