"""Results as Markdown tables, and the clock that times them."""

import gc
import time
from collections.abc import Callable, Iterable, Sequence


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence]) -> None:
    """Rows print as they come, since some take minutes."""
    print(f"\n### {title}\n")
    for part in ((header, ["---"] * len(header)), rows):
        for row in part:
            cells = (f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row)
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of several runs."""
    gc.collect()
    gc.freeze()  # or the collector would charge `work` for walking the cached corpora
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    gc.unfreeze()
    return min(times)
