"""Write invented "worked, then died" reviews, and their happy twins, to a file.

Real ones are too rare for a teacher to learn, so the bundled model trains on these too.
"""

import json
import random
import sys
from pathlib import Path

COUNT = 1200
DEVICES = [
    "phone",
    "tablet",
    "laptop",
    "camera",
    "TV",
    "amp",
    "PC",
    "iPad",
    "iPhone 5",
    "Galaxy S4",
    "Nexus 7",
    "Kindle Fire",
    "GoPro",
    "MacBook Pro",
    "Surface Pro",
    "Xbox 360",
    "iPod Touch",
    "Note 2",
]
SUBJECTS = ["It worked", "Worked", "This worked", "This one worked", "It ran"]
MANNERS = ["", " fine", " great", " well", " perfectly", " okay", " flawlessly"]
USES = ["Used it", "I used this", "I had it", "It did the job"]
SPELLS = [
    *("", "", " at first", " for a while", " for a few days", " for two weeks"),
    *(" for a month", " for about 3 months", " for six months", " for a year"),
]
TURNS = [
    *(", then", ", then it", " and then", " and then it", " but then", ", but then it"),
    *(" until it", " before it", ". Then it", ", but now it has", ". After that it"),
]
SUDDENLY = ["", "", "", " just", " suddenly", " completely"]
FAILURES = [
    *("died", "died", "stopped working", "stopped working", "failed", "quit", "broke"),
    *("quit working", "went dead", "gave out", "stopped responding", "crapped out"),
]
HAPPY_ENDINGS = [
    *("", " and still does", " and it is still going strong", " with no problems"),
    *(" and it has never failed", " and it hasn't died", ", then I ordered another"),
    *(", so I got a second one", " and it has not stopped working", ". No complaints"),
    *(" until I upgraded", " and then it went to my son", ". Then I bought a spare"),
    *(", but then I needed a bigger one", " before I sold it", ", then I lent it out"),
]
OLD_ONES = ["", "", "", "My old one died. ", "The last one stopped working. "]


def review(rng: random.Random) -> dict:
    pick = rng.choice
    verdict = pick(["fails", "works"])
    opening = pick(SUBJECTS) + pick(MANNERS) if rng.random() < 0.8 else pick(USES)
    if verdict == "fails":
        ending = f"{pick(TURNS)}{pick(SUDDENLY)} {pick(FAILURES)}"
    else:
        opening, ending = pick(OLD_ONES) + opening, pick(HAPPY_ENDINGS)
    before, device = f"{opening} {pick(['with', 'in', 'on'])} my ", pick(DEVICES)
    span = {"start": len(before), "end": len(before + device), "label": "COMPLEMENT"}
    text = f"{before}{device}{pick(SPELLS)}{ending}."
    return {"text": text, "spans": [span | {"verdict": verdict}]}


if __name__ == "__main__":
    rng = random.Random(0)
    lines = (json.dumps(review(rng)) + "\n" for _ in range(COUNT))
    Path(sys.argv[1]).write_text("".join(lines), "utf-8")
