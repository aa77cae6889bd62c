import pytest

from hintner import Document, Span
from hintner.hints.abbreviations import follow_abbreviations
from hintner.text.layout import lay_out
from hintner.text.words import split_at_spaces


def followed(text, *mentions, tokens=None):
    """The spans that come of a model finding the last occurrence of each mention."""
    found = [Span(at := text.rindex(m), at + len(m), "DISEASE", m, score=0.9) for m in mentions]
    spans = follow_abbreviations(lay_out(Document(text, tokens=tokens)), found)
    assert all(text[span.start : span.end] == span.text for span in spans)
    return spans


def mentions(*arguments, **options):
    return [span.text for span in followed(*arguments, **options)]


def test_every_use_takes_the_label_and_score_of_the_long_form():
    spans = followed("ARF is common. Acute renal failure (ARF) and ARF.", "Acute renal failure")
    assert [span.text for span in spans] == ["ARF", "Acute renal failure", "ARF", "ARF"]
    assert {(span.label, span.score) for span in spans} == {("DISEASE", 0.9)}


@pytest.mark.parametrize(
    ("long_form", "brackets", "short"),
    [
        ("Parkinson's disease", "(PD; n = 9)", "PD"),
        ("5-fluorouracil", "( 5-FU )", "5-FU"),
        ("doxorubicin", "(Dox, 5 mg)", "Dox"),
        ("İleri évre kanser", "(ÉK)", "ÉK"),
    ],
)
def test_the_usual_forms_of_definition_are_followed(long_form, brackets, short):
    assert mentions(f"Of {long_form} {brackets} and {short}", long_form) == [
        long_form,
        short,
        short,
    ]


def test_the_abbreviation_of_what_is_no_entity_is_none():
    assert mentions("An intensive care unit (ICU). The ICU had fever.", "ICU", "fever") == ["fever"]


@pytest.mark.parametrize(
    "text",
    [
        "fever (ICU) then ICU",
        "fever (few) then few",
        "fever (EV) then EV",
        "Xenon was given to all of those who had a fever (XF) then XF",
    ],
)
def test_brackets_that_the_words_before_do_not_spell_out_define_nothing(text):
    assert mentions(text, "fever") == ["fever"]


def test_a_word_in_another_case_is_no_use_of_an_abbreviation():
    assert mentions("aortic stenosis (AS) as such", "aortic stenosis") == ["aortic stenosis", "AS"]


def test_a_use_inside_a_longer_span_is_left_to_it():
    text = "renal failure (RF), acute RF"
    assert mentions(text, "renal failure", "acute RF") == ["renal failure", "RF", "acute RF"]


def test_a_use_never_cuts_a_token():
    text = "renal failure ( RF ) RF-induced"
    assert mentions(text, "renal failure", tokens=split_at_spaces(text)) == ["renal failure", "RF"]
