import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
import tiny
from spacy.tokens import Doc, Span
from spacy.training import Example

import hintner
from hintner import HintnerError

TEXT = "After the fever began, he was given cod liver oil in room 133."
FOUND = [("fever", "SYMPTOM"), ("cod liver oil", "DRUG")]


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("hintner", config={"model": "model"} | config)
    return nlp


def entities(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def test_the_recipe_needs_no_import_and_its_pipeline_outlives_the_model(recipe, model):
    # A pipeline without the component comes first, to see what that makes spaCy import.
    script = "import spacy, sys; spacy.blank('en'); print(*sys.modules)\n" + recipe("spaCy")
    modules, *printed = subprocess.check_output([sys.executable, "-c", script]).decode().split("\n")
    shutil.rmtree(model)
    nlp = spacy.load(shutil.move("pipeline", "elsewhere"))

    assert "hintner.integrations.spacy" in modules.split()
    assert not {"onnxruntime", "hintner.tagger"} & set(modules.split())
    assert "DRUG" in "".join(printed)
    assert entities(nlp(TEXT)) == FOUND
    assert nlp.pipe_labels["hintner"] == list(tiny.LABELS)


def test_pipe_tags_in_batches_and_gives_the_spans_of_tag(monkeypatch):
    texts = [*tiny.texts(30), "", " \n "]
    expected = [
        [(span.text, span.label) for span in document.spans]
        for document in hintner.load("model").tag_many(texts)
    ]
    nlp, calls, tag_many = pipeline(), [], hintner.Tagger.tag_many
    monkeypatch.setattr(
        hintner.Tagger, "tag_many", lambda *a, **k: calls.append(1) or tag_many(*a, **k)
    )

    assert [entities(doc) for doc in nlp.pipe(texts, batch_size=16)] == expected
    assert len(calls) == 2


def test_entities_lie_on_the_docs_own_tokens():
    nlp = pipeline()
    words = ["After", "the", "\u200bfever", "began,", " ", "he", "was", "given", "cod liver", "oil"]
    doc = nlp(Doc(nlp.vocab, [*words, "in", "room", "133."]))
    assert [token.text for token in doc[:10]] == words
    assert [(entity.start, entity.end) for entity in doc.ents] == [(2, 3), (8, 10)]


def test_earlier_entities_stay():
    nlp = pipeline()
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 8, 9, "FISH")]
    assert entities(nlp(doc)) == [("fever", "SYMPTOM"), ("cod", "FISH")]


def test_min_score_leaves_out_unlikely_spans():
    assert entities(pipeline(min_score=0.5)(TEXT)) == FOUND[1:]
    with pytest.raises(HintnerError, match="min_score is 2"):
        pipeline(min_score=2)


def test_bytes_and_pickles_carry_the_model(model):
    nlp = pipeline()
    shutil.rmtree(model)
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    unpickled = pickle.loads(pickle.dumps(nlp.get_pipe("hintner")))
    assert entities(rebuilt(TEXT)) == entities(unpickled(nlp.make_doc(TEXT))) == FOUND


def test_evaluate_scores_the_entities():
    nlp = pipeline()
    gold = {"entities": [(10, 15, "SYMPTOM")]}
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc(TEXT), gold)])
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)


def test_a_missing_model_is_named_when_it_is_needed():
    with pytest.raises(HintnerError, match="nowhere is not a model"):
        pipeline(model="nowhere")(TEXT)
