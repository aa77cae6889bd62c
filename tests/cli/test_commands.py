import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from hintner.cli import main

LINE = "She took folic acid for her fever in room 12."


@pytest.fixture
def mentions(run_cli, crf_model):
    """What `tag` finds in one line with these options."""
    Path("new.txt").write_text(LINE)

    def tag(*options):
        [record] = run_cli("tag", crf_model, "new.txt", *options).records
        return {span["text"]: span for span in record["spans"]}

    return tag


@pytest.fixture
def train_on_answers(run_cli, tiny_bert):
    def train(*options):
        common = ["--method", "attention", "--encoder", tiny_bert, "--config", "briefly.toml"]
        outcome = run_cli("train", "--presence", "answers.csv", "-o", "model", *common, *options)
        assert outcome.code == 0, outcome.err
        return outcome

    return train


def test_a_list_and_text_give_a_model_that_tags_and_is_scored(run_cli, tiny_bert):
    hints = ["--text", "raw.txt", "--terms", "terms.tsv", "--max-words", 2000]
    options = ["--dev", "test.jsonl", "--encoder", tiny_bert, "--config", "briefly.toml"]
    code, out, err = run_cli("train", *hints, *options, "--out", "model")
    assert (code, out) == (0, ""), err
    for note in ("Raise --max-words", "The terms that match most", "Learned from", "Saved the"):
        assert note in err
    assert run_cli("tag", "model", "test.jsonl", "-o", "found.jsonl")[:2] == (0, "")
    direct = run_cli("evaluate", "model", "test.jsonl", "--json").out
    assert direct == run_cli("evaluate", "found.jsonl", "test.jsonl", "--json").out
    assert json.loads(direct)["f1"] > 0.5


def test_training_ends_by_saying_what_it_learned_from_and_found(train_on_answers):
    notes = train_on_answers().err
    assert "Learned from 400 yes/no answers" in notes
    assert "New DRUG mentions" in notes


def test_no_cache_writes_nothing(train_on_answers, empty_cache):
    train_on_answers("--no-cache")
    assert not empty_cache.exists()


def test_a_string_that_the_model_excludes_is_never_a_span(run_cli, crf_model, tmp_path):
    manifest = shutil.copytree(crf_model, tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"excluded": ["Fever"]}))
    Path("new.txt").write_text(LINE)
    [record] = run_cli("tag", manifest.parent, "new.txt").records
    assert [span["text"] for span in record["spans"]] == ["folic acid"]


def test_the_cache_is_shown_and_cleared_and_its_neighbours_are_kept(
    run_cli, train_on_answers, empty_cache
):
    assert run_cli("cache").out == f"{empty_cache}: 0 bytes of at most 10.0 GB\n"
    train_on_answers()
    (empty_cache / "mine.txt").touch()
    assert ": 0 bytes" not in run_cli("cache").out
    assert ": 0 bytes" in run_cli("cache", "--clear").out
    assert [path.name for path in empty_cache.iterdir()] == ["mine.txt"]


def test_tag_writes_a_record_for_each_line_in_order(run_cli, crf_model):
    Path("new.txt").write_text(f"{LINE}\n\n...\n")
    first, second = run_cli("tag", crf_model, "new.txt").records
    assert second == {"text": "...", "spans": second["spans"], "file": "new.txt", "line": 3}
    span = first["spans"][0]
    assert 0.5 < span.pop("score") <= 1
    assert span == {"start": 9, "end": 19, "label": "DRUG", "text": "folic acid"}


def test_tag_writes_before_it_has_read_all_its_input(run_cli, attention_model):
    Path("new.txt").write_bytes(f"{LINE}{' ' * 50_000}\n".encode() * 60 + b"\xff")
    code, out, _ = run_cli("tag", attention_model, "new.txt")
    assert code == 2
    assert out.count("\n") > 20


def test_tag_with_terms_makes_every_match_a_span_with_its_id(mentions):
    Path("more.csv").write_text("term,label,id\nroom,PLACE,p1\nfever,SYMPTOM,s1\n")
    found = mentions("--terms", "more.csv")
    assert [span.get("id") for span in found.values()] == [None, "s1", "p1"]
    assert ["score" in span for span in found.values()] == [True, True, False]


def test_tag_leaves_out_excluded_strings(mentions):
    Path("not.txt").write_text("Folic Acid\n")
    assert list(mentions("--exclude", "not.txt")) == ["fever"]


def test_tag_leaves_out_spans_below_the_least_score(run_cli, attention_model):
    def spans(*options):
        records = run_cli("tag", attention_model, "test.jsonl", *options).records
        return [span for record in records for span in record["spans"]]

    every = spans()
    least = max(span["score"] for span in every)
    assert spans("--min-score", least) == [s for s in every if s["score"] >= least] != every


def test_tag_explains_each_label_and_word_on_request(run_cli, attention_model):
    Path("new.txt").write_text(LINE)
    [plain] = run_cli("tag", attention_model, "new.txt").records
    [record] = run_cli("tag", attention_model, "new.txt", "--explain").records
    presence, words = record.pop("presence"), record.pop("words")
    assert record == plain
    assert [word["text"] for word in words] == [*LINE[:-1].split(), "."]
    for label in ("DRUG", "SYMPTOM"):
        assert presence[label] > 0.5
        assert sum(word["attention"][label] for word in words) == pytest.approx(1, abs=0.001)


def test_the_list_alone_finds_all_of_the_toy_gold(run_cli):
    assert run_cli("match", "test.jsonl", "--terms", "terms.tsv", "-o", "found.jsonl").code == 0
    scores = json.loads(run_cli("evaluate", "found.jsonl", "test.jsonl", "--json").out)
    assert scores["precision"] == scores["recall"] == scores["labels"]["DRUG"]["f1"] == 1
    assert set(scores["muc"]) == {"text", "type", "micro"}


def test_evaluate_prints_a_table_and_scores_sentences_against_answers(run_cli, crf_model):
    assert "MUC micro" in run_cli("evaluate", crf_model, "test.jsonl").out
    out = run_cli("evaluate", crf_model, "answers.csv").out
    assert "MUC" not in out
    assert float(out.rpartition("Sentence-level accuracy:")[2]) > 95


def test_a_report_survives_an_output_that_cannot_spell_it(monkeypatch):
    Path("new.txt").write_text("He took 阿司匹林 and aspirin.", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["check", "--text", "new.txt", "--terms", "terms.tsv"])
    assert b"\\u963f" in sys.stdout.buffer.getvalue()


def test_the_version_is_shown(run_cli):
    assert run_cli("--version").out.startswith("hintner ")
