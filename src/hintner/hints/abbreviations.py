"""Abbreviations that a document defines, as in "acute renal failure (ARF)".

Long forms are found in the manner of Schwartz and Hearst (2003).
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

import regex

from hintner.text.document import Extent, Span
from hintner.text.layout import Layout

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
    entities = {short: long_form for short, long_form in long_forms.items() if long_form}
    added = []
    for start, end in _uses(layout, entities):
        following = bisect_right(ends, start)
        if following == len(kept) or end <= kept[following].start:
            short = layout.text[start:end]
            added.append(
                Span(start, end, entities[short].label, short, score=entities[short].score)
            )
    return sorted(kept + added, key=lambda span: span.start)


def _uses(layout: Layout, shorts: Iterable[str]) -> Iterator[Extent]:
    """Where the abbreviations stand as whole words. Of two that overlap, the first or longer."""
    places = []
    for short in shorts:
        start = -1
        while (start := layout.text.find(short, start + 1)) >= 0:
            places.append((start, start + len(short)))
    taken = 0
    for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
        if start >= taken and layout.words_of(start, end):
            taken = end
            yield start, end


def defined_in(text: str) -> set[str]:
    """The abbreviations whose tags `follow_abbreviations` decides."""
    return {short for short, _ in _definitions(text)}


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
