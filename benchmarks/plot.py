"""Accuracy against speed, from what `accuracy` and `speed` left in the cache.

Run as `python -m benchmarks.plot`.
"""

import json
from pathlib import Path

import typer
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from .cer import DEFAULT_CACHE


def main(
    cache: Path = DEFAULT_CACHE, output: Path = Path("docs/accuracy-speed.png")
) -> None:
    scores = json.loads((cache / "accuracy.json").read_text())
    rates = json.loads((cache / "speed.json").read_text())
    rates |= json.loads((cache / "peer-speed.json").read_text())
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for name in scores.keys() & rates.keys():
        ours = name.startswith(("tag", "bundled"))
        point = rates[name], scores[name]
        axes.plot(*point, "o" if ours else "s", color="#0b5cad" if ours else "#666")
        lift = -15 if name in ("spaCy ner", "bundled, everything parsed") else 7
        axes.annotate(name, point, (0, lift), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="tokens per second, from raw text on one core")
    axes.set(ylabel="exact F1")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(0.12)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(output, dpi=110)


if __name__ == "__main__":
    typer.run(main)
