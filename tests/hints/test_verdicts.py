import json

import pytest

from hintner import HintnerError
from hintner.checking import check
from hintner.formats import Question, Reading
from hintner.formats.readers.answers import answer_line
from hintner.hints.gathering import Sources

FIRST, SECOND = "She took folic acid for her fever.", "He took aspirin."


def answer(text, about, reply, label="DRUG"):
    kind, start = "sentence" if about == text else "span", text.index(about)
    return json.loads(answer_line(Question(kind, text, start, start + len(about), (label,)), reply))


def evidence_of(*answers, text=(f"{SECOND} {FIRST}",), **hints):
    sources = Sources(list(text), {"DRUG": ["aspirin"]}, answers=list(answers), **hints)
    return check(sources, None, Reading(), 1000).evidence


def verdicts_of(evidence):
    words = [word for layout in evidence.layouts for word in layout.words()]
    return {(" ".join(words[v.first : v.end]), v.exact, v.yes) for v in evidence.verdicts}


def test_answers_find_their_words_however_the_spacing_has_changed():
    answers = answer(FIRST, "folic acid", "yes"), answer(SECOND, SECOND, "no")
    evidence = evidence_of(*answers, text=[f"{SECOND}  {FIRST}".replace(" ", "  ")])
    assert len(evidence.layouts) == 1
    assert verdicts_of(evidence) == {
        ("folic acid", True, True),
        ("He took aspirin .", False, False),
    }
    assert evidence.counts["review answers"] == 2


def test_an_answer_brings_its_sentence_when_the_text_has_lost_it():
    evidence = evidence_of(answer(FIRST, "fever", "no"), text=[SECOND])
    assert [layout.text for layout in evidence.layouts] == [SECOND, FIRST]
    assert verdicts_of(evidence) == {("fever", True, False)}


def test_a_short_sentence_is_not_found_inside_another():
    evidence = evidence_of(answer("took aspirin", "aspirin", "no"), text=[SECOND])
    assert evidence.verdicts[0].first >= len(evidence.layouts[0])


def test_a_skip_teaches_nothing():
    assert not evidence_of(answer(FIRST, "fever", "skip")).verdicts


@pytest.mark.parametrize(
    "earlier", [answer(FIRST, "acid", "yes"), answer(FIRST, FIRST, "no")], ids=["span", "sentence"]
)
def test_of_two_answers_that_cannot_both_be_true_the_later_counts(earlier):
    evidence = evidence_of(earlier, answer(FIRST, "folic acid", "yes"))
    assert verdicts_of(evidence) == {("folic acid", True, True)}
    assert list(evidence.conflicts) == ["review answers overruled by later ones"]


def test_a_rejected_part_of_a_confirmed_span_is_no_conflict():
    evidence = evidence_of(answer(FIRST, "acid", "no"), answer(FIRST, "folic acid", "yes"))
    assert len(evidence.verdicts) == 2


@pytest.mark.parametrize(
    ("given", "hints", "cause"),
    [
        (answer(FIRST, "fever", "yes", "SYMPTOM"), {}, "about a label that no hint has"),
        (answer(FIRST, "feve", "yes"), {}, "off word boundaries"),
        (answer(FIRST, "fever", "yes"), {"exclude": ["fever"]}, "overruled by firmer hints"),
    ],
)
def test_an_answer_that_cannot_be_used_is_counted(given, hints, cause):
    evidence = evidence_of(given, **hints)
    assert not evidence.verdicts
    assert list(evidence.conflicts) == [f"review answers {cause}"]


def test_answers_alone_are_refused_with_the_fix():
    with pytest.raises(HintnerError, match=r"--answers corrects .* Give --terms"):
        check(Sources([FIRST], answers=[answer(FIRST, "fever", "no")]), None, Reading(), 1000)
