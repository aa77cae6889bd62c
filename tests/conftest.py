import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest
import tiny

from hintner.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """Keeps every test, and every process that one starts, away from the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HINTNER_CACHE", str(folder))
        patch.delenv("HINTNER_CACHE_GB", raising=False)
        yield folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """The folder, not yet made, of a cache for this test alone."""
    monkeypatch.setenv("HINTNER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def run_cli():
    """Run a command in this process."""

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder with raw.txt, terms.tsv, gold.jsonl, answers.csv and test.jsonl."""
    return tiny.write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("bert"), "bert")


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="session")
def tiny_distilbert(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("distilbert"), "distilbert")
