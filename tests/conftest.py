import io
import json
import os
import shutil
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import onnxruntime
import pytest
import tiny

import hintner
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


@pytest.fixture(scope="session")
def train_briefly(tiny_bert):
    """The cheapest whole run: one epoch of a small attention network. Keywords are its settings."""

    def train(presence=None, encoder=tiny_bert, dev=None, seed=0, cache=True, **settings):
        settings = {"epochs": 1, "units": 8, "key_size": 16, "rate": 0.02, "dropout": 0} | settings
        return hintner.train(
            presence=tiny.answers() if presence is None else presence,
            dev=dev,
            method="attention",
            encoder=encoder,
            seed=seed,
            cache=cache,
            config={"attention": settings},
        )

    return train


@pytest.fixture(scope="session")
def attention_model(train_briefly, tmp_path_factory):
    """A model folder that tests share, and so must not change."""
    folder = tmp_path_factory.mktemp("attention") / "model"
    train_briefly().save(folder)
    return folder


@pytest.fixture(scope="session")
def crf_model(tiny_bert, corpus, tmp_path_factory):
    """The same with a CRF, trained on gold spans."""
    folder = tmp_path_factory.mktemp("crf") / "model"
    config = {"encoder": {"layers": [1, 2]}}
    hintner.train(gold=corpus / "gold.jsonl", encoder=tiny_bert, config=config).save(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    """Chromium or Chrome, from the PATH or from CHROMIUM."""
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("The tests of pages need Chromium.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def encoded(monkeypatch):
    """Grows by the subword ids of each window that an encoder's graph is run on."""
    windows = []
    run = onnxruntime.InferenceSession.run

    def counting(session, names, inputs):
        windows.extend(inputs.get("ids", ()))
        return run(session, names, inputs)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", counting)
    return windows
