import json
import os
import signal
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from spacy_kcrf import streaming
from spacy_kcrf.model import BUNDLED, FORMAT, Model
from spacy_kcrf.records import Review


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def folder(cli, texts, monkeypatch):
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 4000)
    Path("in").mkdir()
    for i in range(3):
        records = (json.dumps({"text": text, "product": "P"}) for text in texts[i::3])
        Path(f"in/{i}.jsonl").write_text("\n".join(records))


@pytest.mark.parametrize(
    ("command", "output", "file"),
    [
        ("tag", "out.jsonl", ""),
        ("report", "out.json", ""),
        ("expand-knowledge", "out", "kcrf_tagger/model.kcrf"),
    ],
)
def test_a_cluster_gives_the_local_result(cli, cluster, command, output, file):
    cli(command, "in", "-o", f"local/{output}")
    cli(command, "in", "-o", f"dask/{output}", "--scheduler", cluster.scheduler_address)
    local, remote = (
        Path(side, output, file).read_bytes() for side in ("local", "dask")
    )
    assert local == remote != BUNDLED.read_bytes()
    if file:
        pairs = Model.from_data(FORMAT.loads(local)).knowledge
        assert any("iPad" in pair.example for pair in pairs if pair.round)
    else:
        assert b"iPad" in local


def test_a_cluster_builds_the_local_index(cli, cluster):
    cli("index", "in", "-o", "local")
    cli("index", "in", "-o", "dask", "--scheduler", cluster.scheduler_address)
    seeds = ["--seed", "iPad Air", "--seed", "Kindle Fire", "--top", 20]
    local, remote = (
        cli("expand-set", side, *seeds).stdout for side in ("local", "dask")
    )
    assert local == remote and len(local.splitlines()) == 20


def test_a_killed_worker_loses_and_doubles_nothing(cluster, texts):
    reviews = [Review(i, text) for i, text in enumerate(texts * 3)]
    with Client(cluster, set_as_default=False) as client:
        victim, _ = client.run(os.getpid).values()
        stream = streaming.tag_reviews(
            reviews, fast=True, scheduler=cluster.scheduler_address
        )
        tagged = [next(stream) for _ in range(100)]
        os.kill(victim, signal.SIGKILL)
        tagged += stream
        assert victim not in client.run(os.getpid).values()
    assert tagged == list(streaming.tag_reviews(reviews, fast=True))
