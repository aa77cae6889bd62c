"""Short stretches of users' text around something to show."""

from collections.abc import Iterable, Sequence

import regex

from hintner.render.pages import Excerpt
from hintner.text.document import Extent
from hintner.text.markup import Heat, Mark

_CONTEXT = 90
_LONGEST_FOCUS = 200
_SENTENCE_GAP = regex.compile(r"(?<=[.!?؟])\s+(?![\p{Ll}\s])|(?<=[。！？])|\s*\n\s*")
_SPACE = regex.compile(r"\s")


def excerpt(
    text: str, focus: Extent, marks: Iterable[Mark] = (), heat: Sequence[Heat] = ()
) -> Excerpt:
    """The sentence around `focus`, or as much as fits. An ellipsis stands where it was cut."""
    start, end = focus[0], min(focus[1], focus[0] + _LONGEST_FOCUS)
    (low, opening), (high, closing) = _beginning(text, start), _ending(text, end)
    shift = len(opening) - low
    inside = [
        mark._replace(start=max(mark.start, low) + shift, end=min(mark.end, high) + shift)
        for mark in marks
        if low < mark.end and mark.start < high
    ]
    shaded = [
        word._replace(start=word.start + shift, end=word.end + shift)
        for word in heat
        if low <= word.start and word.end <= high
    ]
    return Excerpt(opening + text[low:high] + closing, inside, shaded)


def _beginning(text: str, start: int) -> tuple[int, str]:
    low = max(0, start - _CONTEXT)
    gaps = [gap.end() for gap in _SENTENCE_GAP.finditer(text, low, start + 1) if gap.end() <= start]
    if gaps or not low:
        return max(gaps, default=0), ""
    space = _SPACE.search(text, low, start)
    return space.end() if space else low, "… "


def _ending(text: str, end: int) -> tuple[int, str]:
    high = min(len(text), end + _CONTEXT)
    if gap := _SENTENCE_GAP.search(text, end, high):
        return gap.start(), ""
    if high == len(text):
        return high, ""
    return max((space.start() for space in _SPACE.finditer(text, end, high)), default=high), " …"
