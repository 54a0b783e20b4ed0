"""`expand-set --interactive`: one question at a time, each answer saved at once."""

import sys
import zlib
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..files.sources import ignore
from ..sets.answers import Answers
from ..sets.expansion import describe, expand, make_queries
from ..sets.index import SetIndex
from ..sets.query import Method, find_seed
from ..sets.results import Candidate
from ..sets.spelling import name_key
from .console import say
from .sets_output import printable

REPLIES = ("yes", "no", "skip", "undo", "quit")
PROMPT = "[y]es [n]o [s]kip [u]ndo [q]uit: "
UP_NEXT = 4


def default_answers_file(given: Answers, output: Path | None) -> Path:
    """Named after the seeds, so that only the same question resumes from it."""
    seeds = sorted(key for key, answer in given.items() if answer.label)
    digest = zlib.crc32(repr(sorted(given.classes.items())).encode())
    name = f"{'-'.join(seeds)[:40]}-{digest:08x}.answers.csv"
    return (output.parent if output else Path()) / name


def review(
    index: SetIndex, method: Method, answers: Answers, given: Answers, path: Path
) -> dict[str, list[Candidate]]:
    """Ask until the user stops. Gives the accepted names, less the `given` seeds."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"Answers are saved as CSV, so {path} must end in .csv.")
    make_queries(index, answers.classes, answers.rejected, say)
    answers.write(path)
    say(f"{len(answers)} names are known. Each answer is saved to {path}.")
    with suppress(KeyboardInterrupt):
        _ask_all(index, method, answers, path)
    say(f"\nTo go on later, run the same command, or pass --answers {path}")
    return {
        label: [
            describe(index, seed)
            for name in names
            if name_key(name) not in given and (seed := find_seed(index, name))
        ]
        for label, names in answers.classes.items()
    }


def _ask_all(index: SetIndex, method: Method, answers: Answers, path: Path) -> None:
    asked: list[str] = []  # keys; those that are not in `answers` were skipped
    while queue := _queue(index, method, answers, set(asked) - set(answers)):
        label, candidate = queue[0]
        _show(label, candidate, [other.text for _, other in queue[1:]])
        reply = _read_reply()
        if reply == "quit":
            return
        if reply != "undo":
            asked.append(name_key(candidate.text))
        if reply in ("yes", "no"):
            answers.add(candidate.text, label if reply == "yes" else None)
        elif reply == "undo" and asked:
            answers.pop(asked.pop(), None)
        answers.write(path)
    say("No candidates are left.")


def _queue(
    index: SetIndex, method: Method, answers: Answers, skipped: set[str]
) -> list[tuple[str, Candidate]]:
    found = expand(
        index,
        method,
        answers.classes,
        negatives=answers.rejected,
        top=len(skipped) + 1 + UP_NEXT,
        notify=ignore,
    )
    queue = [
        (label, candidate)
        for label, candidates in found.items()
        for candidate in candidates
        if name_key(candidate.text) not in skipped
    ]
    return sorted(queue, key=lambda item: -item[1].score)[: 1 + UP_NEXT]


def _show(label: str, candidate: Candidate, later: list[str]) -> None:
    figures = f"score {candidate.score:.2f}, count {candidate.count}"
    details = {
        "example": candidate.example,
        "contexts": "; ".join(candidate.contexts),
        "also as": ", ".join(candidate.variants[1:]),
        "up next": ", ".join(later),
    }
    say("\n" + printable(f"{label}? {candidate.text} ({figures})"))
    for title, text in details.items():
        if text:
            say(f"  {title:8}  {printable(text)}")


def _read_reply() -> str:
    while True:
        # Not input(): it may prompt on standard output, where the results go.
        print(PROMPT, end="", file=sys.stderr, flush=True)
        typed = (sys.stdin.readline() or "quit").strip().lower()
        for reply in REPLIES:
            if typed in (reply, reply[0]):
                return reply
