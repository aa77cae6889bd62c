import pytest

from hintner.report.excerpts import excerpt
from hintner.text.markup import Heat, Mark


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He came. She took X with E. coli. It helped.", "She took X with E. coli."),
        ("他来了。她服用了X。好了。", "她服用了X。"),
        ("Title\nX helped\nnext", "X helped"),
        ("It ended. X", "X"),
        ("word " * 50 + "X" + " word" * 50, "… " + "word " * 17 + "X" + " word" * 17 + " …"),
    ],
)
def test_an_excerpt_is_the_sentence_or_whole_words_around_the_focus(text, expected):
    at = text.index("X")
    shown = excerpt(text, (at, at + 1), [Mark(at, at + 1, "A")], [Heat(at, at + 1, "A", 1)])
    assert shown.text == expected
    assert [shown.text[start:end] for start, end, *_ in (*shown.marks, *shown.heat)] == ["X", "X"]


def test_a_huge_span_is_cut_and_marks_elsewhere_are_left_out():
    marks = [Mark(0, 5, "A"), Mark(1000, 900_000, "B")]
    shown = excerpt("x" * 1_000_000, (1000, 900_000), marks)
    assert len(shown.text) < 400
    assert [(mark.label, shown.text[mark.end :]) for mark in shown.marks] == [("B", " …")]
