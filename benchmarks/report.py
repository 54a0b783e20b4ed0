"""The time and memory of `report`, and how quickly its page answers.

    python -m benchmarks.report DATA_DIR

The larger input is ten copies of the reviews. Each copy has products of its own, so
that the table and the sentences kept grow tenfold too. Needs `chromium` on PATH.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright

from spacy_kcrf.files.labelled import review_line
from spacy_kcrf.files.reviews import read_reviews
from spacy_kcrf.records import Review
from spacy_kcrf.report import build_report

PAGE_REVIEWS = 100_000
PAGE_PRODUCTS = 1000
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NEXT_PAINT = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def time_command(source: Path, copies: int, scratch: Path) -> None:
    path, count = scratch / "reviews.jsonl", 0
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            for review in read_reviews(source):
                renamed = review._replace(product=f"{review.product} {copy}")
                file.write(review_line(renamed) + "\n")
                count += 1
    page = scratch / "report.html"
    command = [sys.executable, "-m", "spacy_kcrf", "report", path, "--fast", "-o", page]
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("`report` failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    seconds = usage.ru_utime + usage.ru_stime
    size = page.stat().st_size / 1e6
    print(f"| {count:,} | {seconds:.1f} | {megabytes:,.0f} | {size:.1f} |", flush=True)


def time_page(tagged: list[Review], scratch: Path) -> None:
    path = scratch / "large.html"
    build_report(
        review._replace(product=f"Product {number * PAGE_PRODUCTS // PAGE_REVIEWS}")
        for number, review in enumerate(islice(cycle(tagged), PAGE_REVIEWS))
    ).write(path)
    size = path.stat().st_size / 1e6
    print(f"\n{PAGE_REVIEWS:,} reviews of {PAGE_PRODUCTS:,} products: {size:.1f} MB")
    print("| action | ms |\n| --- | --- |")
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page()
        actions: dict[str, Callable[[], object]] = {
            "open": lambda: page.goto(path.as_uri()),
            "search": lambda: page.locator("#search").fill("galaxy"),
            "sort": lambda: page.locator("#sort").select_option("name"),
            "open a count": lambda: page.locator(".count button").first.click(),
        }
        for name, action in actions.items():
            start = time.perf_counter()
            action()
            page.evaluate(NEXT_PAINT)
            print(f"| {name} | {(time.perf_counter() - start) * 1000:.0f} |")


def main(data_dir: Path) -> None:
    source = data_dir / "cer" / "reviews"
    with tempfile.TemporaryDirectory() as scratch:
        print("| reviews | CPU s | peak MB | page MB |\n| --- | --- | --- | --- |")
        for copies in (1, 10):
            time_command(source, copies, Path(scratch))

        # Only now: a child's peak memory starts from its parent's.
        from spacy_kcrf.streaming import tag_reviews

        time_page(list(tag_reviews(read_reviews(source), fast=True)), Path(scratch))


if __name__ == "__main__":
    typer.run(main)
