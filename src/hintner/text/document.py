"""The plain data that every other part passes around."""

from dataclasses import dataclass, field
from typing import Any

from hintner.text.markup import STYLE, Palette, marked_document

Extent = tuple[int, int]
"""Start and exclusive end, in code points."""


@dataclass(frozen=True, slots=True)
class Span:
    """A mention: `text` is the document's `text[start:end]`.

    `score` is the probability that a model gives to the span. `id` comes from a term list.
    `labels` is filled only where a hint allows several, and `label` is then the first of them.
    """

    start: int
    end: int
    label: str
    text: str = ""
    score: float | None = field(default=None, kw_only=True)
    id: str | None = field(default=None, kw_only=True)
    labels: tuple[str, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its spans, which are in order and do not overlap.

    `unknown` lists stretches that are neither an entity nor known to be outside one. `tokens` are
    the words of a file that came tokenised. `fields` holds the rest of the input record, and
    `origin` names its file and line for messages.
    """

    text: str
    spans: list[Span] = field(default_factory=list)
    unknown: list[Extent] = field(default_factory=list, kw_only=True)
    tokens: list[Extent] | None = field(default=None, kw_only=True, repr=False)
    fields: dict[str, Any] = field(default_factory=dict, kw_only=True)
    origin: str = field(default="", kw_only=True, compare=False, repr=False)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        markup = f"<style>{STYLE}</style>{marked_document(self, Palette())}"
        return markup.encode(errors="backslashreplace").decode()
