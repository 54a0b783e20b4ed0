import gzip
import json
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from spacy_kcrf.errors import InputError, PipelineError
from spacy_kcrf.streaming import ReviewTagger


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write(path, texts):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def test_a_line_per_review_with_offsets_into_the_users_text(cli):
    text = "Nice &amp; fast 😀<br />Works in my Galaxy S3.Love it"
    typed = (
        f"{json.dumps({'id': 7, 'text': text})}\n{json.dumps({'id': 8, 'text': ''})}\n"
    )
    first, second = lines(cli("tag", "-", typed=typed).stdout)
    (span,) = first["spans"]
    assert list(span) == ["start", "end", "text", "label", "score", "verdict"]
    assert text[span["start"] : span["end"]] == span["text"] == "Galaxy S3"
    assert second == {"id": 8, "text": "", "spans": []}


def test_its_output_can_be_converted_and_evaluated(cli, root):
    cli("tag", root / "assets/reviews.jsonl", "-o", "tagged.jsonl.gz")
    assert (
        len(lines(gzip.decompress(Path("tagged.jsonl.gz").read_bytes()).decode()))
        == 300
    )
    cli("convert", "tagged.jsonl.gz", "-o", "tagged.spacy")
    cli("evaluate", "tagged.spacy", "-o", "same.json")
    assert json.loads(Path("same.json").read_text())["exact_f"] == pytest.approx(1)
    assert Path("kcrf-errors.jsonl").read_text() == ""
    cli("evaluate", "tagged.jsonl.gz", "--threshold", 0.95, "--errors", "strict.jsonl")
    assert "missed" in {
        error["error"] for error in lines(Path("strict.jsonl").read_text())
    }


def test_an_earlier_output_survives_a_failed_run(cli):
    Path("out.jsonl").write_text("earlier")
    Path("in.jsonl").write_text('{"text": "Fine."}\n' * 20_000 + '{"text": \n')
    with pytest.raises(InputError, match="line 20"):
        cli("tag", "in.jsonl", "--fast", "-o", "out.jsonl")
    assert Path("out.jsonl").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_folder_resumes_at_the_first_unfinished_file(cli, texts, monkeypatch):
    write("in/a.jsonl", texts[:5])
    write("in/b.jsonl", [])
    Path("in/c.jsonl").write_text("{broken")
    with pytest.raises(InputError):
        cli("tag", "in", "--fast", "-o", "out.jsonl")
    assert not Path("out.jsonl").exists()
    write("in/c.jsonl", texts[5:8])
    seen, tag = [], ReviewTagger.__call__
    monkeypatch.setattr(
        ReviewTagger,
        "__call__",
        lambda self, batch: seen.extend(batch) or tag(self, batch),
    )
    cli("tag", "in", "--fast", "-o", "out.jsonl")
    assert [review.text for review in seen] == texts[5:8]
    assert Path("out.jsonl").read_text("utf-8") == cli("tag", "in", "--fast").stdout
    assert not Path("out.jsonl.unfinished").exists()


def test_other_settings_do_not_resume(cli, texts):
    write("in/a.jsonl", texts[:20])
    Path("in/b.jsonl").write_text("{broken")
    with pytest.raises(InputError):
        cli("tag", "in", "--fast", "-o", "out.jsonl")
    Path("in/b.jsonl").unlink()
    cli("tag", "in", "--fast", "--threshold", 1, "-o", "out.jsonl")
    assert not any(
        line["spans"] for line in lines(Path("out.jsonl").read_text("utf-8"))
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_output_that_looks_complete(cli, texts, stop):
    write("in/a.jsonl", texts)
    write("in/b.jsonl", texts * 200)
    command = [
        sys.executable,
        "-m",
        "spacy_kcrf",
        "tag",
        "in",
        "--fast",
        "-o",
        "out.jsonl",
    ]
    # A shell's background job, as CI may be, inherits an ignored SIGINT.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen) as run:
        while run.poll() is None and not list(Path().glob("*.unfinished/*.part")):
            time.sleep(0.01)
        run.send_signal(stop)
    assert run.returncode and not Path("out.jsonl").exists()
    assert "1 of 2 files are done" in cli(*command[3:]).stderr
    assert len(Path("out.jsonl").read_bytes().splitlines()) == 201 * len(texts)


def test_a_full_disk_is_an_error(cli, root):
    with pytest.raises(OSError, match="No space"):
        cli("tag", root / "assets/reviews.jsonl", "--fast", "-o", "/dev/full")


def test_the_papers_model_has_no_fast_mode(cli, trained, texts, found):
    nlp = trained("kcrf_paper")
    nlp.to_disk("paper")
    write("in.jsonl", texts[:20])
    tagged = lines(cli("tag", "in.jsonl", "--model", "paper").stdout)
    expected = [[span[:2] for span in doc] for doc in found(nlp.pipe(texts[:20]))]
    assert [
        [(s["start"], s["end"]) for s in line["spans"]] for line in tagged
    ] == expected
    with pytest.raises(PipelineError, match="no parser-free model"):
        cli("tag", "in.jsonl", "--model", "paper", "--fast")


@pytest.mark.parametrize(
    ("model", "message"), [("nowhere", "neither"), ("en_core_web_sm", "0 kcrf_tagger")]
)
def test_a_wrong_model_is_named(cli, root, model, message):
    with pytest.raises(PipelineError, match=message):
        cli("tag", root / "assets/reviews.jsonl", "--model", model)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "spacy"),
        (["tag", "--help"], "spacy"),
        (["tag", "-", "--fast"], "numba"),
    ],
)
def test_a_quick_job_imports_little(python, arguments, unwanted):
    code = (
        "import sys; from spacy_kcrf.cli import app; "
        f"app({arguments}, standalone_mode=False); print({unwanted!r} in sys.modules)"
    )
    assert python("-c", code, input="It fits my iPad.").endswith("False\n")
