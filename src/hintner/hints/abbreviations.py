"""Abbreviations that a document defines, as in "acute renal failure (ARF)".

Long forms are found in the manner of Schwartz and Hearst (2003).
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

import regex

from hintner.hints.matching import TermMatcher
from hintner.text.document import Document, Span
from hintner.text.layout import Layout
from hintner.text.terms import Term, TermList

_IN_BRACKETS = regex.compile(r"\( ?((?=[\w-]{0,9}\p{Lu})\w[\w-]{1,9}) ?[);,]")
_LONGEST_LONG_FORM = 200


def follow_abbreviations(layout: Layout, spans: list[Span]) -> list[Span]:
    """The spans, with each abbreviation an entity wherever it stands if its long form is one.

    It takes the long form's label and score. If that is no entity, the abbreviation is none.
    """
    by_end = {span.end: span for span in spans}
    long_forms: dict[str, Span | None] = {}
    for short, end in _definitions(layout.text):
        long_forms[short] = long_forms.get(short) or by_end.get(end)
    if not long_forms:
        return spans
    kept = [span for span in spans if span.text not in long_forms]
    ends = [span.end for span in kept]
    terms = [Term(short, "") for short, long_form in long_forms.items() if long_form]
    added = []
    for use in TermMatcher([TermList("abbreviations", terms)]).find(Document(layout.text)):
        following = bisect_right(ends, use.start)
        free = following == len(kept) or use.end <= kept[following].start
        if (long_form := long_forms.get(use.text)) and free and layout.words_of(use.start, use.end):
            added.append(replace(use, label=long_form.label, score=long_form.score))
    return sorted(kept + added, key=lambda span: span.start)


def _definitions(text: str) -> Iterator[tuple[str, int]]:
    """Each abbreviation in brackets that the words before it spell out, and where those end."""
    for found in _IN_BRACKETS.finditer(text):
        start = max(0, found.start() - _LONGEST_LONG_FORM)
        before = text[start : found.start()].rstrip()
        if _spells_out(before.lower(), [c for c in found[1].lower() if c.isalnum()]):
            yield found[1], start + len(before)


def _spells_out(before: str, letters: list[str]) -> bool:
    """Whether the last few words hold the letters in order, the first at the start of a word."""
    place = len(before)
    for letter in reversed(letters):
        place = before.rfind(letter, 0, place)
        if place < 0:
            return False
    while place > 0 and before[place - 1].isalnum():
        place = before.rfind(letters[0], 0, place)
    return place >= 0 and len(before[place:].split()) <= min(len(letters) + 3, 2 * len(letters))
