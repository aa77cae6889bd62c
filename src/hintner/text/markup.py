"""Marked text as HTML, for a notebook, `--to html` and the report alike."""

import zlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hintner.text.document import Document, Span

# Tints are translucent and the ink is inherited, so that marks suit light and dark pages.
STYLE = """
.hintner { margin: 0; line-height: 2; white-space: pre-wrap; overflow-wrap: anywhere; }
.hintner mark {
  padding: .14em .3em; border-radius: .3em; color: inherit;
  background: oklch(.68 .17 var(--hue) / .24);
}
.hintner mark bdi {
  margin-inline-start: .45em; font-size: .68em; font-weight: 700; letter-spacing: .03em;
  color: color-mix(in srgb, oklch(.6 .19 var(--hue)) 50%, currentColor); user-select: none;
}
.hintner mark.unknown { background: none; border: 1px dotted; }
.hintner.heat mark { background: none; box-shadow: 0 0 0 1px oklch(.62 .15 var(--hue)); }
.hintner span { border-radius: .2em; background: oklch(.68 .18 var(--hue) / var(--heat)); }
"""

_HUES = (255, 55, 160, 350, 295, 95, 205, 25, 130, 322)
_DEGREES_APART = 90
_FAINTEST, _STRONGEST_TINT = 0.02, 0.65


class Mark(NamedTuple):
    """A stretch with a label. `kind` is a CSS class, and `note` shows under the pointer."""

    start: int
    end: int
    label: str
    kind: str = ""
    note: str = ""


class Heat(NamedTuple):
    """A word's weight for a label, from 0 to 1."""

    start: int
    end: int
    label: str
    weight: float


class Palette:
    """A hue for each label: the same on every page, unless another label has one like it."""

    def __init__(self, labels: Iterable[str] = ()) -> None:
        self._hues: dict[str, int] = {}
        for label in labels:
            self.hue(label)

    def hue(self, label: str) -> int:
        """In degrees."""
        if label not in self._hues:
            first = zlib.crc32(label.encode(errors="replace")) % len(_HUES)
            self._hues[label] = max(_HUES[first:] + _HUES[:first], key=self._room_around)
        return self._hues[label]

    def _room_around(self, hue: int) -> int:
        gaps = (abs((hue - taken + 180) % 360 - 180) for taken in self._hues.values())
        return min([_DEGREES_APART, *gaps])


def marked_text(
    text: str, marks: Iterable[Mark], palette: Palette, heat: Sequence[Heat] = ()
) -> str:
    """A paragraph in which all of a user's strings are escaped. Marks and heat are in order."""
    words = [word for word in heat if word.weight >= _FAINTEST]
    parts, done = [], 0
    for mark in marks:
        parts += [
            _shaded(text, done, mark.start, words, palette),
            f'<mark class="{escape(mark.kind)}" style="--hue:{palette.hue(mark.label)}"',
            f' title="{escape(mark.note)}">' if mark.note else ">",
            _shaded(text, mark.start, mark.end, words, palette),
            f"<bdi>{escape(mark.label)}</bdi></mark>",
        ]
        done = mark.end
    parts.append(_shaded(text, done, len(text), words, palette))
    # Notebooks would otherwise set whatever stands between two dollar signs as a formula.
    classes = f"hintner tex2jax_ignore mathjax_ignore{' heat' if words else ''}"
    return f'<p class="{classes}" dir="auto">{"".join(parts)}</p>'


def marked_document(document: "Document", palette: Palette) -> str:
    """A document with its spans and unknown stretches, and the attention that `explain` adds."""
    marks = [*map(_mark_of, document.spans)]
    marks += [Mark(start, end, "?", "unknown") for start, end in document.unknown]
    apart: list[Mark] = []
    for mark in sorted(marks):
        done = apart[-1].end if apart else 0
        if mark.end > done:
            apart.append(mark._replace(start=max(mark.start, done)))
    return marked_text(document.text, apart, palette, _heat_of(document.fields.get("words")))


def _mark_of(span: "Span") -> Mark:
    notes = [] if span.score is None else [f"score {span.score:.2f}"]
    notes += [] if span.id is None else [f"id {span.id}"]
    return Mark(span.start, span.end, " or ".join(span.labels) or span.label, "", ", ".join(notes))


def _heat_of(words: object) -> list[Heat]:
    """Each word under its strongest label. A user's own field of that name gives none."""
    heat = []
    for word in words if isinstance(words, list) else ():
        match word:
            case {"start": int(start), "end": int(end), "attention": Mapping() as by_label}:
                weights = [(w, str(label)) for label, w in by_label.items() if isinstance(w, float)]
                weight, label = max(weights, default=(0.0, ""))
                heat.append(Heat(start, end, label, weight))
    return heat


def _shaded(text: str, start: int, end: int, words: list[Heat], palette: Palette) -> str:
    parts, done = [], start
    for index in range(bisect_right(words, start, key=lambda word: word.end), len(words)):
        word = words[index]
        if word.start >= end:
            break
        first = max(word.start, done)
        stop = max(first, min(word.end, end))
        tint = _STRONGEST_TINT * min(word.weight, 1) ** 0.5
        parts += [
            escape(text[done:first]),
            f'<span style="--hue:{palette.hue(word.label)};--heat:{tint:.2f}"',
            f' title="{escape(word.label)} {word.weight:.2f}">{escape(text[first:stop])}</span>',
        ]
        done = stop
    return "".join(parts) + escape(text[done:end])
