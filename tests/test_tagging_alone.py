"""The small environment of docs/distilling.md, made by hiding every other installed package."""

import json
import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import distributions, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import hintner

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "tests" / "fixtures" / "models" / "1"
TEXT = "She took folic acid for her fever in room 12."
# Python takes a module that is None for one that is not installed.
COMMAND = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1].split()))
from hintner.cli import main
main(sys.argv[2:])
"""


def documented():
    page = (ROOT / "docs" / "distilling.md").read_text("utf-8").replace("\\\n", "")
    return [Requirement(r).name for r in shlex.split(re.search(r"pip install (numpy .*)", page)[1])]


def needs_of(name):
    needs = map(Requirement, requires(name) or ())
    return {canonicalize_name(n.name) for n in needs if not n.marker or n.marker.evaluate()}


@pytest.fixture(scope="module")
def run_alone():
    installed, new = {"hintner"}, set(documented())
    while new:
        installed |= new
        new = set().union(*map(needs_of, new)) - installed
    modules = {True: set(), False: set()}
    for each in distributions():
        files = (line.partition(",")[0] for line in (each.read_text("RECORD") or "").splitlines())
        names = {re.split(r"[/.]", file)[0] for file in files if file.endswith((".py", ".so"))}
        modules[canonicalize_name(each.name) in installed] |= names
    hidden = modules[False] - modules[True] - set(sys.stdlib_module_names)
    assert {"torch", "transformers", "onnx", "numba"} <= hidden

    def run(*arguments):
        command = [sys.executable, "-c", COMMAND, " ".join(hidden), *map(str, arguments)]
        return subprocess.run(command, input=TEXT, capture_output=True, text=True, check=False)

    return run


def test_the_small_environment_is_a_part_of_the_plain_install():
    assert set(documented()) < needs_of("hintner")


def test_a_student_tags_in_it_as_anywhere(run_alone):
    done = run_alone("tag", MODELS / "student", "-")
    assert done.returncode == 0, done.stderr
    expected = hintner.load(MODELS / "student").tag(TEXT).spans
    assert [hintner.Span(**span) for span in json.loads(done.stdout)["spans"]] == expected != []


def test_tagging_stores_no_device_id_nor_anything_else_at_home(run_alone, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ORT_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run_alone("tag", MODELS / "student", "-").returncode == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "missing"),
    [(["tag", MODELS / "crf", "-"], "numba"), (["distill", MODELS / "attention"], "torch")],
)
def test_what_needs_more_says_how_to_get_it(run_alone, tmp_path, arguments, missing):
    more = ["--text", "-", "--out", tmp_path / "small"] if "distill" in arguments else []
    done = run_alone(*arguments, *more)
    assert done.returncode == 2
    assert f"needs {missing}" in done.stderr
    assert "pip install" in done.stderr
    assert "Traceback" not in done.stderr
