import json
import shutil
from pathlib import Path
from unittest.mock import MagicMock, Mock

import pytest
from huggingface_hub.errors import LocalEntryNotFoundError, RepositoryNotFoundError

FILES = {
    "empty.txt": b"",
    "blank.txt": b" \n\n",
    "latin.txt": b"aspirin\ncaf\xe9\n",
    "cities.tsv": b"Paris\tCITY\nRome\tCITY\n",
    "maybe.csv": b"text,DRUG\nOne text.,yes\nAnother text.,perhaps\nA third.,no\n",
    "textless.csv": b"DRUG,SYMPTOM\nyes,no\nno,yes\n",
    "never.csv": b"text,DRUG\nOne text.,no\nAnother text.,no\n",
    "always.csv": b"text,DRUG\nOne text.,yes\nAnother text.,yes\n",
    "broken.toml": b"[encoder\n",
}
GOOD = ["--text", "raw.txt", "--terms", "terms.tsv"]


@pytest.fixture
def refusal(run_cli, workplace, empty_cache, encoded):
    """The one message of a command that exits with 2, having changed no file."""
    for name, content in FILES.items():
        Path(name).write_bytes(content)

    def state():
        return {path: path.is_file() and path.read_bytes() for path in workplace.rglob("*")}

    def run(*arguments):
        before = state()
        code, out, err = run_cli(*arguments)
        assert (code, out, err.count("Error: ")) == (2, "", 1), err
        assert state() == before
        assert not empty_cache.exists()
        assert len(encoded) <= 1  # Loading a model tries it on one text.
        return err.partition("Error: ")[2]

    return run


@pytest.fixture
def model(attention_model):
    return shutil.copytree(attention_model, Path("model"))


@pytest.mark.parametrize(
    ("hints", "parts"),
    [
        ("", ["no hints", "--terms"]),
        ("--text raw.txt", ["no hints", "--terms"]),
        ("--terms terms.tsv", ["Give --text"]),
        ("--text absent.txt --terms terms.tsv", ["absent.txt", "Check the path"]),
        ("--text raw.txt --terms absent.tsv", ["absent.tsv", "Check the path"]),
        ("--gold gold.jsonl --dev absent.jsonl", ["absent.jsonl", "Check the path"]),
        ("--text empty.txt --terms terms.tsv", ["empty.txt", "not empty"]),
        ("--text blank.txt --terms terms.tsv", ["blank.txt", "not empty"]),
        ("--text raw.txt --terms DRUG=empty.txt", ["empty.txt", "not empty"]),
        ("--text latin.txt --terms terms.tsv", ["latin.txt, line 2", "--encoding"]),
        ("--text raw.txt --terms cities.tsv", ["No term of cities.tsv", "'Paris'"]),
        ("--presence maybe.csv", ["maybe.csv", "3", "DRUG", "'perhaps'"]),
        ("--presence textless.csv", ["textless.csv", "--text-column"]),
        ("--presence never.csv", ["'DRUG'", "yes"]),
        ("--presence always.csv", ["'DRUG'", "--blank-means no"]),
    ],
)
def test_train_and_check_refuse_bad_hints_alike(refusal, model, tiny_bert, hints, parts):
    message = refusal("train", *hints.split(), "--encoder", tiny_bert, "--out", model)
    assert all(part in message for part in parts), message
    assert refusal("check", *hints.split()) == message


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ("--out .", "Choose a new or empty folder"),
        ("--out raw.txt", "raw.txt is not a folder"),
        ("--out raw.txt/model", "raw.txt is not a folder"),
        ("--out new --coverage DRUG", "write LABEL=SHARE"),
        ("--out new --config absent.toml", "Check the path of --config"),
        ("--out new --config broken.toml", "broken.toml is not TOML"),
    ],
)
def test_train_refuses_a_bad_option(refusal, tiny_bert, options, part):
    assert part in refusal("train", *GOOD, "--encoder", tiny_bert, *options.split())


@pytest.mark.parametrize(
    ("failure", "fix"),
    [
        (RepositoryNotFoundError("404", response=MagicMock()), "Check the spelling of --encoder"),
        (LocalEntryNotFoundError("offline"), "the network, or give a folder"),
    ],
    ids=["unknown", "no network"],
)
def test_an_encoder_that_cannot_be_had_is_named(refusal, model, monkeypatch, failure, fix):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", Mock(side_effect=failure))
    message = refusal("train", *GOOD, "--encoder", "nobody/nothing", "--out", model)
    assert "nobody/nothing" in message
    assert fix in message


@pytest.mark.parametrize("encoder", ["./no/such/folder", "raw.txt/", "."])
def test_a_path_that_is_no_encoder_is_named(refusal, encoder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert f"The encoder {encoder} " in refusal(
        "train", *GOOD, "--encoder", encoder, "--out", "new"
    )


@pytest.mark.parametrize("command", ["tag", "evaluate"])
def test_a_damaged_or_newer_model_is_refused(refusal, model, command):
    next(model.glob("encoder-*")).write_bytes(b"")
    assert "Copy or train it again" in refusal(command, model, "test.jsonl")
    (model / "model.json").write_text(json.dumps({"format": "hintner", "format_version": 99}))
    assert "Upgrade hintner" in refusal(command, model, "test.jsonl")


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("tag absent raw.txt", "absent is not a model"),
        ("tag raw.txt model", "raw.txt is not a model"),
        ("tag model raw.txt absent.txt", "absent.txt: there is no such file"),
        ("tag model empty.txt", "not empty"),
        ("tag model latin.txt -o gold.jsonl", "--encoding"),
        ("tag model raw.txt --min-score 80", "from 0 to 1"),
        ("tag model raw.txt --to pdf", "no such format"),
        ("evaluate absent test.jsonl", "absent: there is no such file"),
        ("evaluate model absent.jsonl", "absent.jsonl: there is no such file"),
        ("evaluate gold.jsonl test.jsonl", "for the gold's texts"),
        ("tag model raw.txt -o raw.txt", "would be overwritten"),
        ("tag model raw.txt --terms terms.tsv -o terms.tsv", "would be overwritten"),
        ("tag model raw.txt --exclude cities.tsv -o cities.tsv", "would be overwritten"),
        ("match raw.txt --terms X=cities.tsv -o cities.tsv", "would be overwritten"),
    ],
)
def test_a_mistake_in_tagging_or_scoring_is_named(refusal, model, command, part):
    assert part in refusal(*command.split())
