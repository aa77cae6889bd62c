import json

import pytest
import tiny

from hintner.checking import check
from hintner.formats import Question, Reading
from hintner.formats.readers.answers import answer_line
from hintner.hints.gathering import Sources

TEXTS = tiny.texts()


def hints_of(for_audit=False, **sources):
    return check(Sources(terms=tiny.terms(), **sources), None, Reading(), 10**6, 0, for_audit).hints


def trained_on(hints):
    return "\n".join(example.document.text for example in hints.examples)


def record(kind, text, answer):
    return json.loads(answer_line(Question(kind, text, 0, len(text), tiny.LABELS), answer))


@pytest.mark.parametrize("text", [TEXTS, [" ".join(tiny.texts(900))]], ids=["lines", "one text"])
def test_up_to_a_tenth_of_the_text_is_kept_out_of_training(text):
    hints = hints_of(for_audit=True, text=text)
    withheld = [document.text for document in hints.withheld]
    assert 0.05 < len("".join(withheld)) / len("".join(text)) < 0.11
    assert not any(part in trained_on(hints) for part in withheld)


def test_the_sample_does_not_depend_on_the_order_of_the_text():
    forwards, backwards = (hints_of(for_audit=True, text=t).withheld for t in (TEXTS, TEXTS[::-1]))
    assert [d.text for d in forwards] == [d.text for d in backwards]


def test_a_sentence_that_has_taught_is_never_drawn():
    first = hints_of(for_audit=True, text=TEXTS).withheld[0].text
    hints = hints_of(for_audit=True, text=TEXTS, answers=[record("sentence", first, "no")])
    assert first not in [document.text for document in hints.withheld]


@pytest.mark.parametrize(
    "sources",
    [
        {"text": TEXTS},
        {"text": [" ".join(TEXTS)]},
        {"gold": tiny.records()},
        {"partial": tiny.records()},
        {"presence": tiny.answers()},
    ],
    ids=["text", "inside a longer text", "gold", "partial", "presence"],
)
def test_train_leaves_out_audited_text_whichever_hint_has_it(sources):
    kept = trained_on(hints_of(**sources, answers=[record("audit", TEXTS[3], ())]))
    assert [text for text in TEXTS if text not in kept] == [TEXTS[3]]
