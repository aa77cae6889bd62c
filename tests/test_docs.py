"""The manual's examples run, in their order, and its links lead somewhere."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import hintner
from hintner.methods import distill
from hintner.methods.auto import teacher
from hintner.methods.settings import Settings, read_settings
from hintner.training import DEFAULT_ENCODER

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for a user, and have tests of their own.
ENDLESS = {"serve", "review"}


def examples(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def workplace(corpus, crf_model, tiny_bert, tmp_path, monkeypatch):
    """The files that the examples name, and a tiny encoder under the default one's name."""
    monkeypatch.chdir(shutil.copytree(corpus, tmp_path / "work"))
    for name in ("notes.txt", "new.txt"):
        shutil.copy("raw.txt", name)
    shutil.copytree(crf_model, "model")
    shutil.copy(ROOT / "tests" / "fixtures" / "answers" / "1.jsonl", "model.answers.jsonl")
    shutil.copytree(tiny_bert, DEFAULT_ENCODER)
    fit = teacher.fit
    for module in (teacher, distill):
        monkeypatch.setattr(module, "fit", lambda *given: fit(*given[:4], 25, 0.01))


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{n}.md" for n in ("usage", "report", "review", "distilling"))]
)
def test_the_examples_run(page, workplace, run_cli):
    commands = 0
    for language, code in examples(ROOT / page):
        if language == "python":
            exec(code, {"hintner": hintner})
        for line in re.findall("^hintner (.*)", code, re.MULTILINE) if language == "sh" else ():
            arguments = shlex.split(line)
            if arguments[0] not in ENDLESS:
                outcome = run_cli(*arguments)
                assert outcome.code == 0, (line, outcome.err)
                commands += 1
    assert commands


def test_the_settings_shown_are_the_defaults():
    shown = dict(examples(ROOT / "docs" / "methods.md"))["toml"]
    assert read_settings(tomllib.loads(shown)).model_dump() == Settings().model_dump()


def test_the_public_names_are_listed():
    stable = (ROOT / "docs" / "usage.md").read_text("utf-8").partition("## What stays stable")[2]
    assert [name for name in hintner.__all__ if f"`{name}`" not in stable] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
