import json
import shutil
import zipfile

import pytest


@pytest.fixture
def project(root, tmp_path):
    shutil.copy(root / "project.yml", tmp_path)
    for folder in ("assets", "configs"):
        shutil.copytree(root / folder, tmp_path / folder)
    return tmp_path


def test_the_workflow_and_the_package_on_a_users_files(project, python):
    (project / "assets").rename(project / "my data")
    options = [
        "--vars.labelled",
        "my data/labelled.jsonl",
        "--vars.reviews",
        "my data/reviews.jsonl",
    ]
    for command in ("all", "with-set", "report", "package"):
        python("-m", "spacy", "project", "run", command, ".", *options, cwd=project)
    assert json.loads((project / "results/scores.json").read_text())["exact_f"] > 0.7
    assert "Galaxy" in (project / "results/report.html").read_text("utf-8")
    pinned = python(
        "-m",
        "spacy_kcrf",
        "knowledge",
        "--model",
        "training/with-set",
        "--added",
        cwd=project,
    )
    assert "pinned" in pinned

    (wheel,) = project.glob("packages/*/dist/*.whl")
    zipfile.ZipFile(wheel).extractall(project / "site")
    code = "import spacy; print(spacy.load('en_kcrf_reviews')('Fits my iPad.').ents)"
    assert python("-c", code, cwd=project / "site") == "(iPad,)\n"
    assert "spacy-kcrf" in next(project.glob("site/*/METADATA")).read_text().replace(
        "_", "-"
    )


@pytest.mark.parametrize("config", ["crf_no_deps", "crf", "kcrf_paper"])
def test_stock_train_and_evaluate(project, python, cli, config):
    cli("convert", "assets/labelled.jsonl", "-o", "train.spacy", "--dev", "dev.spacy")
    paths = ["--paths.train", "train.spacy", "--paths.dev", "dev.spacy"]
    python("-m", "spacy", "train", f"configs/{config}.cfg", "-o", "out", *paths)
    python("-m", "spacy", "evaluate", "out/model-best", "dev.spacy", "-o", "spacy.json")
    table = cli("evaluate", "dev.spacy", "--model", "out/model-best").stdout
    score = json.loads((project / "spacy.json").read_text())["ents_f"]
    meta = json.loads((project / "out/model-best/meta.json").read_text())
    assert score == pytest.approx(meta["performance"]["ents_f"])
    assert score > 0.5 and "exact F1" in table


def test_a_built_wheel_works_outside_the_checkout(root, tmp_path, python):
    source = tmp_path / "source"
    shutil.copytree(
        root / "spacy_kcrf",
        source / "spacy_kcrf",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(root / name, source)
    python("-m", "build", "--wheel", "--no-isolation", source)
    site = tmp_path / "site"
    zipfile.ZipFile(next(source.glob("dist/*.whl"))).extractall(site)
    wanted = {
        p.relative_to(source) for p in (source / "spacy_kcrf").rglob("*") if p.is_file()
    }
    assert wanted <= {path.relative_to(site) for path in site.rglob("*")}
    assert "kcrf_tagger" in next(site.glob("*/entry_points.txt")).read_text()
    code = (
        "import spacy, spacy_kcrf; nlp = spacy.blank('en');"
        "nlp.add_pipe('kcrf_tagger');"
        "print(nlp('It works with my iPad.').ents, spacy_kcrf.__file__)"
    )
    assert python("-c", code, cwd=site).startswith(f"(iPad,) {site}")
