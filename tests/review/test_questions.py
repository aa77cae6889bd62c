import itertools

import numpy as np
import pytest

from hintner import Document
from hintner.crf import SINGLE, TagScheme, span_probabilities
from hintner.crf.scheme import first_tag
from hintner.formats import Reading
from hintner.hints.gathering import Sources, gather
from hintner.hints.settling import settle, without_hints
from hintner.methods.auto.adjusting import Opinion
from hintner.review.doubts import _LEAST_PROBABILITY, possible_spans
from hintner.review.questions import Questions, Sentences

SCHEME = TagScheme(("A", "B"))
FLAT = SCHEME.constrain(np.zeros((SCHEME.size + 1,) * 2, np.float32))


def questions_of(texts, chances, terms=("nothing",)):
    """Each word of `chances` is a mention of A with that probability, and no other word is."""
    evidence = settle(gather(Sources(texts, {"A": terms, "B": ["none"]}), Reading(), 1000, 0))
    words = [word.lower() for layout in evidence.layouts for word in layout.words()]
    scores = np.full((len(words), SCHEME.size), -30, np.float32)
    shares = np.array([chances.get(word, 1e-9) for word in words])
    scores[:, 0], scores[:, first_tag(0) + SINGLE] = np.log(1 - shares), np.log(shares)
    return Questions(Sentences(evidence), Opinion(scores, FLAT), {})


def all_asked(questions, reply="skip"):
    answers = {}
    while asked := questions.next(answers):
        answers[asked.question] = reply
        yield asked


def test_every_span_with_a_chance_is_found():
    evidence = without_hints([Document("a b c d"), Document("e f g")], SCHEME)
    scores = np.random.default_rng(0).normal(0, 2, (7, SCHEME.size)).astype(np.float32)
    ranges = [*itertools.combinations(range(5), 2), *itertools.combinations(range(4, 8), 2)]
    every = np.array([(*each, label) for each in ranges for label in (0, 1)])
    chances = span_probabilities(scores, FLAT, evidence.sequences, every)
    expected = {tuple(s): p for s, p in zip(every, chances, strict=True) if p > _LEAST_PROBABILITY}
    spans, probabilities = possible_spans(evidence, scores, FLAT)
    assert dict(zip(map(tuple, spans), probabilities, strict=True)) == pytest.approx(expected)


def test_a_common_doubt_comes_before_a_rare_one_and_a_certainty_last():
    texts = ["We saw rare.", "A common and sure.", "So common, so sure.", "A sure, common."]
    asked = all_asked(questions_of(texts, {"rare": 0.5, "common": 0.5, "sure": 0.999}))
    spans = [(q.subject.lower(), places) for q, places in asked if q.kind == "span"]
    assert spans == [("common", 3), ("rare", 1), ("sure", 3)]


def test_a_new_string_comes_before_a_commoner_listed_one():
    questions = questions_of(
        ["Some iron.", "More iron.", "Some zinc."], {"iron": 0.5, "zinc": 0.5}, ["iron"]
    )
    assert questions.next({}).question.subject == "zinc"


def test_a_string_is_shown_where_it_stands_clear_of_other_mentions():
    questions = questions_of(["Some chest pain.", "Some pain."], {"chest": 0.99, "pain": 0.5})
    assert questions.next({}).question.text == "Some pain."


def test_an_abbreviation_that_follows_its_long_form_is_not_asked_about():
    questions = questions_of(["Renal failure (RF) is rare.", "RF is radio."], {"rf": 0.5})
    assert [(q.text, places) for q, places in all_asked(questions)] == [("RF is radio.", 1)]


def test_a_question_shows_its_own_sentence():
    questions = questions_of(["It rained. 😀 He took iron. It passed."], {"iron": 0.5})
    question = questions.next({}).question
    assert "He took iron." in question.text
    assert "passed" not in question.text
    assert (question.subject, question.labels) == ("iron", ("A",))


def test_a_sentence_is_asked_about_where_no_span_stands_out():
    chances = {"iron": 0.5, "one": 0.15, "two": 0.15, "three": 0.15}
    asked = all_asked(questions_of(["He took iron.", "One or two or three."], chances))
    assert [q.subject for q, _ in asked if q.kind == "sentence"] == ["One or two or three."]


def test_a_model_with_no_doubt_has_no_question():
    assert questions_of(["Nothing here."], {}).next({}) is None
