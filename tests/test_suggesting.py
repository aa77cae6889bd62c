import csv
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import tiny

import hintner
from hintner import suggest
from hintner.encoding.cache import Cache

LEFT_OUT = {("aspirin", "DRUG"), ("ibuprofen", "DRUG"), ("fever", "SYMPTOM"), ("nausea", "SYMPTOM")}
TEXTS = tiny.texts(80, seed=1)


@pytest.fixture(scope="module")
def trained(tiny_bert):
    """It knows every mention from gold, and its list lacks four."""
    config = {"partial": {"epochs": 4, "rate": 0.02}}
    hints = {"gold": tiny.records(), "terms": tiny.terms(left_out=2)}
    return hintner.train(**hints, method="partial", encoder=tiny_bert, config=config)


@pytest.fixture
def model(trained, tmp_path):
    trained.save(tmp_path / "model")
    return tmp_path / "model"


def pairs(suggestions):
    return {(term.term, term.label) for term in suggestions.new}


def test_a_model_remembers_its_terms_in_memory_in_a_folder_and_once_loaded(trained, model):
    suggestions = suggest(trained, TEXTS)
    assert pairs(suggestions) == LEFT_OUT
    assert suggest(model, TEXTS) == suggest(hintner.load(model), TEXTS) == suggestions
    for term in suggestions.new:
        assert term.count == sum(text.count(term.term) for text in TEXTS)
        assert term.example.replace(f"[{term.term}]", term.term) in TEXTS
    scores = [term.score for term in suggestions.new]
    assert scores == sorted(scores, reverse=True)


def test_a_model_without_its_report_says_that_all_counts_as_new(model, caplog):
    shutil.rmtree(model / "report")
    assert pairs(suggest(model, TEXTS)) > LEFT_OUT | {("chest pain", "SYMPTOM")}
    assert "Give your list as --terms" in caplog.text


def test_given_terms_replace_the_models_and_wrong_ones_are_named(trained, caplog):
    terms = {"DRUG": ["ASPIRIN", "doctor", "fever"], "PLACE": ["room"]}
    suggestions = suggest(trained, TEXTS, terms=terms, exclude=["nausea"])
    assert pairs(suggestions) & LEFT_OUT == {("ibuprofen", "DRUG")}
    assert ("warfarin", "DRUG") in pairs(suggestions)
    assert [(term.term, term.reason.partition(" in ")[0]) for term in suggestions.doubted] == [
        ("doctor", "not tagged"),
        ("fever", "tagged as SYMPTOM"),
    ]
    assert "lacks 'PLACE'" in caplog.text


def test_a_string_that_is_seldom_tagged_ranks_low(trained, monkeypatch):
    def tag_many(_, documents):
        sure, doubtful = (hintner.Span(0, 4, "DRUG", score=score) for score in (1.0, 0.6))
        for each, spans in zip(documents, [[sure], [], [], [], [doubtful]], strict=True):
            yield replace(each, spans=[replace(span, text=each.text[:4]) for span in spans])

    monkeypatch.setattr(hintner.Tagger, "tag_many", tag_many)
    new = suggest(trained, ["lead level", "lead to", "Lead on", "lead in", "zinc level"]).new
    assert [(term.term, term.count, term.score) for term in new] == [
        ("zinc", 1, 0.6),
        ("lead", 1, 0.25),
    ]


def test_the_cache_is_read_and_never_written(trained, encoded, monkeypatch, tmp_path):
    size = Cache().size()
    suggest(trained, tiny.texts())
    assert not encoded
    for _ in range(2):
        suggest(trained, ["She took aspirin in a text that is new."])
    assert (len(encoded), Cache().size(), trained._cache) == (2, size, None)
    monkeypatch.setenv("HINTNER_CACHE", str(tmp_path / "none"))
    suggest(trained, TEXTS[:1])
    assert not (tmp_path / "none").exists()


def test_the_command_writes_a_table_that_terms_reads_back(run_cli, model, corpus, tmp_path):
    command, out = ["suggest", model, "--text", corpus / "raw.txt"], tmp_path / "new.csv"
    printed = run_cli(*command)
    assert printed.out.startswith("term,label,count,score,example\r\n")
    assert {tuple(row[:2]) for row in csv.reader(printed.out.splitlines()[1:])} == LEFT_OUT
    assert "12 terms that the model was trained on" in printed.err
    assert run_cli(*command, "-o", out).out == ""
    matched = run_cli("match", corpus / "raw.txt", "--terms", out).records
    assert {(span["text"], span["label"]) for r in matched for span in r["spans"]} == LEFT_OUT

    with out.open("a") as file:
        file.write("doctor,DRUG\n")
    assert "[doctor]" in run_cli(*command, "--terms", out).err.partition("look wrong: 1.")[2]
    refused = run_cli(*command, "--terms", out, "-o", out)
    assert (refused.code, "would be overwritten" in refused.err) == (2, True)


def test_the_example_of_the_docs_runs(model, monkeypatch, capsys):
    page = (Path(__file__).parents[1] / "docs" / "report.md").read_text("utf-8")
    monkeypatch.chdir(model.parent)
    Path("notes.txt").write_text("\n".join(TEXTS))
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "aspirin DRUG" in capsys.readouterr().out
    assert "aspirin,DRUG" in Path("new.csv").read_text("utf-8")
