from itertools import chain

import numpy as np

from hintner import Span
from hintner.checking import check
from hintner.formats import Reading
from hintner.hints.gathering import Sources
from hintner.report.doubts import doubted_terms, unlike_terms
from hintner.report.mentions import matches_by_document

TEXT = "acute renal failure"
MATCH = Span(6, 19, "A", "renal failure")


def reasons(*found, match=MATCH, unlike=()):
    return [doubt.reason for doubt in doubted_terms([(TEXT, [match], f) for f in found], unlike)]


def test_a_term_is_doubted_if_most_of_its_matches_are_rejected():
    assert reasons([], [], [MATCH]) == ["not tagged in 2 of 3"]
    assert reasons([Span(6, 19, "B")]) == ["tagged as B in 1 of 1"]
    assert reasons([], [MATCH]) == []


def test_a_longer_span_or_another_allowed_label_is_no_rejection():
    assert reasons([Span(0, 19, "A")]) == []
    assert reasons([Span(6, 19, "B")], match=Span(6, 19, "A", labels=("A", "B"))) == []


def test_a_term_that_the_model_learned_by_heart_is_doubted_if_unlike_the_others():
    assert reasons([MATCH], unlike={("renal failure", "A")}) == ["unlike the label's other terms"]


def test_a_term_is_unlike_only_if_none_of_its_words_is_like_the_label():
    terms = ["the", "loss of appetite", *(f"drug{number}" for number in range(10))]
    sources = Sources([" ".join(terms)], {"A": terms[:2] + terms[3:], "B": terms[2:3]})
    evidence = check(sources, None, Reading(), 1000).evidence
    likeness = np.zeros((len(evidence), 2), np.float32)
    likeness[3:, 0] = 3
    matches = chain.from_iterable(matches_by_document(evidence))
    assert unlike_terms(evidence, matches, likeness) == {("the", "A")}
