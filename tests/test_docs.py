import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNABLE = ("spacy-kcrf ", "python -m spacy train ")
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def steps(page):
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            yield code
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith(RUNNABLE):
                    yield shlex.split(line, comments=True)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if any(steps(p))], ids=lambda p: p.name
)
def test_the_examples_run(page, cli, python):
    for folder in ("assets", "configs"):
        shutil.copytree(ROOT / folder, folder)
    names = {}
    for step in steps(page):
        if isinstance(step, str):
            exec(compile(step, page.name, "exec"), names)
        elif step[0] == "python":
            python(*step[1:])
        else:
            cli(*step[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in LINK.findall(page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            }
