"""Turn the spans that a file states into spans that are checked, in order and apart."""

import itertools
import operator
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.labels import label_name
from hintner.formats.notes import Notes, shown
from hintner.text.document import Extent, Span

_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def stated_span(start: Any, end: Any, label: Any, text: Any, place: str) -> Span:
    """A span as the file gives it, not yet compared with the document. Its text may be ""."""
    first, last = offset(start, place), offset(end, place)
    if not isinstance(label, str) or not label.strip():
        raise HintnerError(
            f"{place}: span {first}-{last} has the label {shown(label)}. "
            "Give each span the name of its type."
        )
    return Span(first, last, label_name(label), text if isinstance(text, str) else "")


def offset(value: Any, place: str) -> int:
    """A whole number, however a spreadsheet or a script has spelled it."""
    if hasattr(value, "__index__") and not isinstance(value, bool):
        return operator.index(value)
    if isinstance(value, float | str) and re.fullmatch(r"[0-9]{1,12}(\.0)?", str(value).strip()):
        return int(float(value))
    raise HintnerError(
        f"{place}: {shown(value)} is not an offset. A span needs a start and an end, "
        "as whole numbers of characters."
    )


def settle_spans(text: str, stated: list[Span], place: str, notes: Notes) -> list[Span]:
    """Check spans against the text, trim their white space, and keep the longer of any overlap."""
    if sum(min(span.end - span.start, len(text)) for span in stated) > limits.NESTING * len(text):
        raise HintnerError(
            f"{place}: spans are nested more than {limits.NESTING} deep. Keep the outer ones."
        )
    if wrong := next((span for span in stated if not fits(text, span)), None):
        converted = from_utf16(text, stated)
        if converted is None:
            raise _misfit(text, wrong, place)
        note_utf16(notes, place)
        stated = converted
    spans = []
    for span in stated:
        mention = text[span.start : span.end]
        if trimmed := mention.strip():
            start = span.start + len(mention) - len(mention.lstrip())
            spans.append(replace(span, start=start, end=start + len(trimmed), text=trimmed))
        if trimmed != mention or not mention:
            cause = "spans trimmed of white space" if trimmed else "blank spans left out"
            notes.count(cause, f"{place}, {span.start}-{span.end}")
    return _apart(spans, len(text), place, notes)


def fits(text: str, span: Span) -> bool:
    """Whether the span lies within the text, and has there the words that it states."""
    if not 0 <= span.start <= span.end <= len(text):
        return False
    found = text[span.start : span.end]
    # Label Studio stores a line break in a span's text as a backslash and an n.
    return not span.text or found.split() in (
        span.text.split(),
        span.text.replace("\\n", "\n").split(),
    )


def from_utf16(text: str, stated: list[Span]) -> list[Span] | None:
    """The spans if their offsets count UTF-16 units, as JavaScript does; None if they cannot."""
    wide = [match.start() + index for index, match in enumerate(_BEYOND_16_BITS.finditer(text))]
    halves = {unit + 1 for unit in wide}
    if any(span.start in halves or span.end in halves for span in stated):
        return None
    spans = [
        replace(
            span,
            start=span.start - bisect_left(wide, span.start),
            end=span.end - bisect_left(wide, span.end),
        )
        for span in stated
    ]
    return spans if all(fits(text, span) for span in spans) else None


def note_utf16(notes: Notes, place: str) -> None:
    """Count a record whose offsets were converted."""
    notes.count("records whose offsets count UTF-16 units, converted to characters", place)


def unknown_outside(text: str, stretches: Iterable[Extent], spans: Sequence[Span]) -> list[Extent]:
    """The stretches merged and in order, less the spans and the white space around them."""
    if not (stretches := list(stretches)):
        return []
    mask = bytearray(len(text))
    reached = 0
    for start, end in sorted(stretches):
        start, reached = max(start, reached), max(end, reached)
        mask[start:reached] = b"\1" * (reached - start)
    for span in spans:
        mask[span.start : span.end] = bytes(span.end - span.start)
    unknown = []
    for run in re.finditer(b"\1+", mask):
        stretch = text[run.start() : run.end()]
        if stretch.strip():
            start = run.end() - len(stretch.lstrip())
            unknown.append((start, start + len(stretch.strip())))
    return unknown


def _apart(spans: list[Span], length: int, place: str, notes: Notes) -> list[Span]:
    if all(left.end <= right.start for left, right in itertools.pairwise(spans)):
        return spans
    taken = bytearray(length)
    kept: dict[Extent, Span] = {}
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        where = f"{place}, {span.start}-{span.end} {span.label} {shown(span.text)}"
        if twin := kept.get((span.start, span.end)):
            labels = (*(twin.labels or [twin.label]), *(span.labels or [span.label]))
            if len(labels := tuple(dict.fromkeys(labels))) > 1:
                kept[span.start, span.end] = replace(twin, labels=labels)
                notes.count("spans marked with several labels, any of which is allowed", where)
        # Earlier spans are at least as long, so any that overlaps covers an end.
        elif taken[span.start] or taken[span.end - 1]:
            notes.count("nested or overlapping spans left out for a longer one", where)
        else:
            kept[span.start, span.end] = span
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
    return [kept[extent] for extent in sorted(kept)]


def _misfit(text: str, span: Span, place: str) -> HintnerError:
    if span.start > span.end or span.start < 0:
        fault = "starts before the text or after its own end"
    elif span.end > len(text):
        fault = f"exceeds the text ({len(text):,} characters)"
    else:
        fault = (
            f"says {shown(span.text)}, but the text there is {shown(text[span.start : span.end])}"
        )
    return HintnerError(
        f"{place}: span {span.start}-{span.end} {fault}. "
        "Offsets count characters from 0, and the end is exclusive."
    )
