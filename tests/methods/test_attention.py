import json
import random
import re
import statistics

import pytest
import tiny
import torch

import hintner
from hintner import HintnerError, training
from hintner.methods import attention
from hintner.networks.pretrained import Pretrained

TEST_ANSWERS = tiny.answers(60, seed=1)
DRUGS, SYMPTOMS = ["aspirin", "ibuprofen"], ["fever", "nausea"]
SENTENCE = "We saw ibuprofen and fever in room 1."
MENTIONS = [("ibuprofen", "DRUG"), ("fever", "SYMPTOM")]


def saved(tagger, folder):
    """The manifest. The names of its files change with their contents."""
    tagger.save(folder)
    return json.loads((folder / "model.json").read_bytes())


def accuracies(caplog):
    return [float(value) for value in re.findall(r"accuracy (\d+\.\d)", caplog.text)]


def frames(count, before=""):
    """Rows in which, unlike in the toy corpus, no word but a mention gives the answer away."""
    draws = random.Random(0)
    for room in range(count):
        words = draws.choices([*DRUGS, *SYMPTOMS, "bus", "doctor", "seat", "patient"], k=2)
        text = f"{before}We saw {words[0]} and {words[1]} in room {room}."
        drug, symptom = (any(word in kind for word in words) for kind in (DRUGS, SYMPTOMS))
        yield {"text": text, "DRUG": drug, "SYMPTOM": symptom}


def mentions(tagger, text=SENTENCE):
    return [(span.text, span.label) for span in tagger.tag(text).spans]


def presence_accuracy(tagger, labels=tiny.LABELS):
    tagged = tagger.tag_many((row["text"] for row in TEST_ANSWERS), explain=True)
    return statistics.mean(
        (document.fields["presence"][label] > 0.5) == (row[label] == "yes")
        for document, row in zip(tagged, TEST_ANSWERS, strict=True)
        for label in labels
    )


def test_the_toy_corpus_is_learned_from_yes_and_no_alone(attention_model, corpus):
    assert presence_accuracy(hintner.load(attention_model)) > 0.95
    assert hintner.evaluate(attention_model, corpus / "test.jsonl").muc["type"].recall > 0.4


@pytest.mark.parametrize("encoder", ["tiny_bert", "tiny_roberta", "tiny_distilbert"])
def test_attention_finds_the_mentions_with_any_kind_of_encoder(train_briefly, encoder, request):
    tagger = train_briefly(list(frames(200)), request.getfixturevalue(encoder), gru=False)
    assert mentions(tagger) == MENTIONS
    assert mentions(tagger, "We saw bus and seat in room 1.") == []


def test_a_blank_cell_is_not_learned_as_a_no(train_briefly):
    rows = tiny.answers(300)
    for row in [row for row in rows if row["DRUG"] == "yes"][40:]:
        row["DRUG"] = ""
    assert presence_accuracy(train_briefly(rows, gru=False), ["DRUG"]) > 0.9


def test_a_blank_cell_gives_no_loss(train_briefly, monkeypatch):
    gradients = []

    def one_batch(whole, optimiser, batches, loss_of, *_):
        for batch in batches[:7]:
            gradients.extend(torch.autograd.grad(loss_of(batch), whole[0].classifiers.weight))
        return [0.0]

    monkeypatch.setattr(attention, "take_steps", one_batch)
    rows = tiny.answers()
    train_briefly(rows[:1] + [row | {"SYMPTOM": ""} for row in rows[1:]], dev=TEST_ANSWERS)
    # The seven batches are one pass, and only one of them holds the row with both answers.
    assert torch.stack(gradients).any(dim=2).sum(dim=0).tolist() == [7, 1]


def test_an_answer_covers_all_the_passages_of_its_row(train_briefly):
    before = "The patient was seen by the doctor.\n\n"
    tagger = train_briefly(list(frames(200, before)), gru=False)
    assert mentions(tagger, before + SENTENCE) == MENTIONS


def test_the_settings_reach_the_model(train_briefly, attention_model, tmp_path):
    settings = {"probability_scaling": False, "threshold": 0.2, "stop_words": ["Aspirin", "a"]}
    assert saved(train_briefly(gru=False, **settings), tmp_path)["decoder"] == {
        "kind": "attention",
        "threshold": 0.2,
        "scale_by_presence": False,
        "stop_words": ["a", "aspirin"],
    }
    usual = json.loads((attention_model / "model.json").read_bytes())["decoder"]
    assert (usual["threshold"], usual["scale_by_presence"]) == (0.01, True)
    assert "of" in usual["stop_words"]
    heads = [next(model.glob("head-*")).read_bytes() for model in (attention_model, tmp_path)]
    assert [b"linear_before_reset" in head for head in heads] == [True, False]


def test_training_stops_when_accuracy_does_and_keeps_the_best_epoch(
    train_briefly, caplog, tmp_path
):
    caplog.set_level("INFO", "hintner")
    stopped = train_briefly(gru=False, epochs=20, patience=2)
    seen = accuracies(caplog)
    best = seen.index(max(seen)) + 1
    assert len(seen) == best + 2
    shorter = train_briefly(gru=False, epochs=best)
    assert saved(stopped, tmp_path / "a")["files"] == saved(shorter, tmp_path / "b")["files"]


def test_accuracy_is_measured_on_a_dev_table_if_there_is_one(train_briefly, caplog):
    caplog.set_level("INFO", "hintner")
    opposite = {"yes": "no", "no": "yes"}
    dev = [row | {"DRUG": opposite[row["DRUG"]], "SYMPTOM": ""} for row in TEST_ANSWERS]
    train_briefly(dev=dev, gru=False)
    assert accuracies(caplog)[0] < 10


@pytest.mark.parametrize("layers", [1, 3])
def test_fine_tuning_changes_only_the_top_layers_and_the_model_has_them(
    train_briefly, tiny_bert, layers, monkeypatch, tmp_path
):
    tuned, original = Pretrained(str(tiny_bert)), Pretrained(str(tiny_bert))
    monkeypatch.setattr("hintner.networks.pretrained.Pretrained", lambda _: tuned)
    tagger = train_briefly(gru=False, fine_tuned_layers=layers, fine_tuning_rate=1e-5)
    after, before = tuned.transformer, original.transformer
    moves = [
        (new.widen.weight - old.widen.weight).abs().max().item()
        for new, old in zip(after.layers, before.layers, strict=True)
    ]
    assert [move > 0 for move in moves] == [False] * (3 - layers) + [True] * layers
    # Adam moves a weight by about its rate in each of the 50 or so steps.
    assert max(moves) < 2e-3
    assert torch.equal(after.subwords, before.subwords)
    tagger.save(tmp_path)
    graph = next(tmp_path.glob("encoder-*")).read_bytes()
    assert graph == tuned.export([3], "int8").graph != original.export([3], "int8").graph
    assert presence_accuracy(tagger) > 0.9


def test_fine_tuning_starts_from_the_vectors_that_tagging_sees(tiny_bert, monkeypatch):
    class ComparedError(Exception):
        pass

    def compare(run):
        lower, whole = run.encoder((2,)), run.encoder((3,))
        tuned = attention.TunedVectors(
            run, lower, run.pretrained.transformer.layers[2:], run.evidence
        )
        [batch] = attention.in_order(run.evidence.documents)
        raise ComparedError(tuned.of(batch), run.encode(whole, run.evidence).of(batch)[:, :64])

    monkeypatch.setattr(attention, "train", compare)
    texts = ["ibuprofen \ufffd rash\n\nand cough", "fever and dizziness " * 70, "a"]
    rows = [{"text": text, "DRUG": "ibuprofen" in text} for text in texts]
    config = {"encoder": {"precision": "fp32"}}
    with pytest.raises(ComparedError) as compared:
        training.train(presence=rows, method="attention", encoder=tiny_bert, config=config)
    torch.testing.assert_close(*compared.value.args, atol=0.01, rtol=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dev": tiny.records(20)}, "reads no span"),
        ({"stop_words": "xx"}, "'xx' is no language"),
        ({"fine_tuned_layers": 4}, "attention.fine_tuned_layers = 4"),
        ({"grus": False}, "attention.grus"),
    ],
)
def test_what_the_method_cannot_do_is_refused_before_encoding(
    train_briefly, options, message, empty_cache, encoded
):
    with pytest.raises(HintnerError, match=message):
        train_briefly(**options)
    assert not encoded
