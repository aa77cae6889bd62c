import random

import numpy as np
import pytest

from hintner import Document, HintnerError, Span
from hintner.crf import TagScheme, forward_backward
from hintner.hints.evidence import NO, UNANSWERED, YES
from hintner.hints.gathering import Example, Hints
from hintner.hints.matching import TermMatcher
from hintner.hints.settling import MOST_LABELS, settle
from hintner.text.terms import Term, TermList
from hintner.text.words import split_at_spaces, split_words

LABELS = ("DRUG", "SYMPTOM")
BOTH = frozenset(LABELS)
TEXT = "folic acid for fever"
FOLIC_ACID, FEVER = Span(0, 10, "DRUG"), Span(15, 20, "SYMPTOM")
ANY = "OBIESbies"


def evidence_of(*examples, terms=(), exclude=(), labels=LABELS):
    lists = [TermList("terms", [Term(*term) for term in terms])]
    return settle(Hints(labels, list(examples), lists, list(exclude), TermMatcher(lists, exclude)))


def tags(evidence):
    """The tags of each word: capitals are DRUG's, and small letters SYMPTOM's."""
    return ["".join(ANY[tag] for tag in np.flatnonzero(row)) for row in evidence.allowed]


def test_gold_allows_one_path():
    evidence = evidence_of(Example(Document(TEXT, [FOLIC_ACID, FEVER]), BOTH))
    assert tags(evidence) == ["B", "E", "O", "s"]
    assert evidence.gold.all()


def test_gold_is_complete_only_for_its_own_labels():
    example = Example(Document(TEXT, [FOLIC_ACID]), frozenset(["DRUG"]))
    evidence = evidence_of(example, terms=[("fever", "SYMPTOM")])
    assert tags(evidence) == ["B", "E", "Obies", "Obies"]
    assert evidence.matches.tolist() == [[3, 4]]


def test_an_unknown_stretch_of_gold_is_not_outside():
    evidence = evidence_of(Example(Document(TEXT, [FEVER], unknown=[(0, 10)]), BOTH))
    assert tags(evidence) == [ANY, ANY, "O", "s"]


def test_a_gold_span_that_cuts_a_word_is_unknown_and_counted():
    evidence = evidence_of(Example(Document(TEXT, [Span(1, 10, "DRUG")], origin="line 3"), BOTH))
    assert tags(evidence) == [ANY, ANY, "O", "O"]
    assert list(evidence.conflicts.values()) == [["'olic acid' in line 3"]]


def test_matches_and_marks_are_offered_but_not_forced():
    first, second = Example(Document("no hint")), Example(Document(TEXT), marks=[FOLIC_ACID])
    evidence = evidence_of(first, second, terms=[("fever", "DRUG"), ("fever", "SYMPTOM")])
    assert tags(evidence) == [ANY] * 6
    assert evidence.matches.tolist() == [[2, 4], [5, 6]]
    assert evidence.match_labels.tolist() == [[True, False], [True, True]]
    assert evidence.counts == {"marked spans": 1, "term matches": 1}


def test_a_no_rules_out_its_label_and_a_blank_nothing():
    evidence = evidence_of(
        Example(Document("a"), answers=[{"DRUG": False}]),
        Example(Document("b"), answers=[{"SYMPTOM": True}]),
    )
    assert tags(evidence) == ["Obies", ANY]
    assert evidence.answers.tolist() == [[NO, UNANSWERED], [UNANSWERED, YES]]


def test_gold_overrules_answers_exclusions_and_terms():
    example = Example(
        Document(TEXT, [FOLIC_ACID]), BOTH, answers=[{"DRUG": False, "SYMPTOM": True}]
    )
    evidence = evidence_of(example, terms=[("fever", "SYMPTOM")], exclude=["acid"])
    assert tags(evidence) == ["B", "E", "O", "O"]
    assert (evidence.answers == UNANSWERED).all()
    assert not len(evidence.matches)
    assert {cause: len(places) for cause, places in evidence.conflicts.items()} == {
        "answers overruled by gold": 2,
        "excluded strings overruled by gold": 1,
        "term matches overruled by firmer hints": 1,
    }


def test_a_no_overrules_a_term_or_chooses_among_its_labels():
    terms = [("folic acid", "DRUG"), ("fever", "DRUG"), ("fever", "SYMPTOM")]
    evidence = evidence_of(Example(Document(TEXT), answers=[{"DRUG": False}]), terms=terms)
    assert evidence.matches.tolist() == [[3, 4]]
    assert evidence.match_labels.tolist() == [[False, True]]
    assert list(evidence.conflicts) == ["term matches overruled by a no"]


def test_an_excluded_string_is_outside_and_overrules_a_mark():
    evidence = evidence_of(Example(Document(TEXT), marks=[FEVER]), exclude=["FEVER"])
    assert tags(evidence) == [ANY, ANY, ANY, "O"]
    assert list(evidence.conflicts) == ["marked spans overruled by firmer hints"]


def test_a_mark_overrules_a_term_that_overlaps_it():
    evidence = evidence_of(Example(Document(TEXT), marks=[FOLIC_ACID]), terms=[("acid", "DRUG")])
    assert evidence.matches.tolist() == [[0, 2]]
    assert list(evidence.conflicts) == ["term matches overruled by marked spans"]


def test_hints_that_agree_are_no_conflict():
    gold = Example(Document(TEXT, [FEVER]), BOTH, [FEVER], [{"SYMPTOM": True, "DRUG": False}])
    marked = Example(Document(TEXT), marks=[FEVER])
    assert evidence_of(gold, marked, terms=[("fever", "SYMPTOM")]).conflicts == {}


def test_a_yes_and_a_no_for_one_text_cancel_out():
    evidence = evidence_of(Example(Document("a"), answers=[{"DRUG": True}, {"DRUG": False}]))
    assert (evidence.answers == UNANSWERED).all()
    assert list(evidence.conflicts) == ["answers that are both yes and no for one text"]


def test_too_many_labels_are_refused():
    with pytest.raises(HintnerError, match="Check which column holds the label"):
        evidence_of(Example(Document("a")), labels=tuple(map(str, range(MOST_LABELS + 1))))


def test_a_long_passage_is_trained_on_in_parts_that_cut_no_match():
    evidence = evidence_of(Example(Document("x " + "a b c " * 200)), terms=[("a b c", "DRUG")])
    assert len(evidence.sequences) > 4
    assert set(evidence.sequences[1:-1]) <= set(evidence.matches[:, 0])


def random_example(draws):
    words = ["a", "b", "ab", "a-b", "b.", "中", "\n\n", "B"]
    text = "a " + " ".join(draws.choices(words, k=draws.choice([3, 10, 250])))
    edges = sorted({edge for word in split_words(text) for edge in word})

    def extents():
        places = sorted(draws.sample(draws.choice([edges, range(len(text) + 1)]), 4))
        return [places[:2], places[2:]][: draws.randrange(3)]

    def spans():
        return [Span(*extent, draws.choice(LABELS)) for extent in extents()]

    gold = draws.choice([None, BOTH, frozenset(["DRUG"])])
    document = Document(
        text,
        [span for span in spans() if span.label in (gold or ())],
        unknown=list(map(tuple, extents())) if gold else [],
        tokens=draws.choice([None, split_at_spaces(text)]),
    )
    answers = [{draws.choice(LABELS): draws.random() < 0.5} for _ in range(draws.randrange(3))]
    return Example(document, gold, spans() + spans(), answers)


def test_however_hints_contradict_each_other_a_path_remains_and_takes_every_match():
    draws, scheme = random.Random(0), TagScheme(LABELS)
    transitions = scheme.constrain(np.zeros((10, 10), np.float32))
    phrases = ["a", "b", "a b", "a-b", "b. a", "ab 中", "-"]
    for _ in range(150):
        examples = [random_example(draws) for _ in range(2)]
        terms = [(phrase, draws.choice(LABELS)) for phrase in draws.choices(phrases, k=3)]
        evidence = evidence_of(*examples, terms=terms, exclude=draws.sample(phrases, 1))
        matched = evidence.allowed.copy()
        scheme.mark(matched, evidence.matches, evidence.match_labels)
        assert not (matched & ~evidence.allowed).any()
        scores = np.zeros(matched.shape, np.float32)
        for allowed in (evidence.allowed, matched):
            for offsets in (evidence.documents, evidence.sequences):
                found = forward_backward(scores, transitions, offsets, allowed)
                assert np.isfinite(found.log_partition).all(), examples
