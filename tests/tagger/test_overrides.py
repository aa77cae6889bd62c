from dataclasses import replace

from hintner import Document, Span
from hintner.hints.matching import TermMatcher
from hintner.tagger.overrides import Overrides
from hintner.text.terms import Term, TermList

TEXT = "folic acid for chest pain"
DRUG = Span(0, 10, "DRUG", "folic acid", score=0.9)
SYMPTOM = Span(15, 25, "SYMPTOM", "chest pain", score=0.4)


def final(*terms, exclude=(), min_score=0):
    matcher = TermMatcher([TermList("terms", [Term(*term) for term in terms])], exclude)
    return Overrides(matcher, exclude, min_score).apply(Document(TEXT), [DRUG, SYMPTOM])


def test_a_match_between_spans_is_added_in_order_with_its_id_and_no_score():
    assert final(("for", "X", "x1")) == [DRUG, Span(11, 14, "X", "for", id="x1"), SYMPTOM]


def test_a_match_replaces_every_span_that_it_overlaps():
    assert final(("acid for chest", "X")) == [Span(6, 20, "X", "acid for chest")]
    assert final(("folic acid", "X")) == [Span(0, 10, "X", "folic acid"), SYMPTOM]


def test_a_match_that_the_model_found_too_has_both_the_id_and_the_score():
    assert final(("Folic Acid", "DRUG", "d1")) == [replace(DRUG, id="d1"), SYMPTOM]


def test_the_model_chooses_among_the_labels_of_a_term():
    assert final(("folic acid", "ACID"), ("folic acid", "DRUG")) == [DRUG, SYMPTOM]


def test_a_chosen_label_never_gets_the_id_of_another():
    assert final(("folic acid", "ACID", "a1"), ("folic acid", "DRUG"))[0].id is None


def test_an_excluded_string_is_dropped_in_any_case_but_only_as_a_whole_span():
    assert final(exclude=["FOLIC  acid", "pain"]) == [SYMPTOM]
    assert final(("folic acid", "DRUG"), exclude=["folic acid"]) == [SYMPTOM]


def test_a_low_score_drops_a_span_unless_it_is_a_match():
    assert final(min_score=0.4) == [DRUG, SYMPTOM]
    assert final(min_score=0.5) == [DRUG]
    assert final(("chest pain", "SYMPTOM"), min_score=0.5) == [DRUG, SYMPTOM]
