"""Tokens with a tag each, in IOB1, IOB2, IOBES, BILOU or BMES, as a document."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from hintner.errors import HintnerError
from hintner.formats.labels import label_name
from hintner.formats.notes import shown
from hintner.text.document import Document, Extent, Span

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_ENTITY_TAG = re.compile(r"([BIESLUM])(?:[-_](.*\S.*))?", re.IGNORECASE)
_UNTYPED_LABEL = "ENTITY"


class Tag(NamedTuple):
    """`role` is a letter of the scheme, "O" for outside or "?" for unknown."""

    role: str
    label: str = ""


OUTSIDE = Tag("O")
UNKNOWN = Tag("?")


def parse_tag(tag: str, names: Sequence[str] = ()) -> Tag | None:
    """The meaning of a tag, or None if it is not one. `names` are those of integer tags."""
    if re.fullmatch("[0-9]{1,6}", tag) and int(tag) < len(names):
        tag = names[int(tag)]
    if tag in ("O", "o"):
        return OUTSIDE
    if tag.upper() in ("UNK", "-", "-100"):
        return UNKNOWN
    if match := _ENTITY_TAG.fullmatch(tag):
        return Tag(match[1].upper(), label_name(match[2] or _UNTYPED_LABEL))
    return None


def not_a_tag(tag: str, names: Sequence[str], place: str) -> HintnerError:
    """The error for a value that `parse_tag` refused."""
    if not re.fullmatch("[0-9]{1,6}", tag):
        fix = "Tags are O, UNK for unknown, or a prefix and a type, as in B-DRUG and I-DRUG."
    elif not names:
        fix = "Name the integers in order, from 0, as in --tag-names O,B-DRUG,I-DRUG."
    elif int(tag) >= len(names):
        fix = f"--tag-names names only the integers from 0 to {len(names) - 1}."
    else:
        fix = f"--tag-names calls it {shown(names[int(tag)])}: use names such as O and B-DRUG."
    return HintnerError(f"{place}: {shown(tag)} is not a tag. {fix}")


def are_characters(tokens: Sequence[str]) -> bool:
    """Whether these are single characters of a script that is written without spaces."""
    return all(len(token) == 1 for token in tokens) and any(map(_UNSPACED.match, tokens))


def join_tokens(tokens: Sequence[str], separator: str) -> tuple[str, list[Extent]]:
    """The text that the tokens make, and where each is in it."""
    extents = []
    start = 0
    for token in tokens:
        extents.append((start, start + len(token)))
        start += len(token) + len(separator)
    return separator.join(tokens), extents


def tagged_document(text: str, tokens: list[Extent], tags: Sequence[Tag], origin: str) -> Document:
    """Read all five schemes by one rule.

    An entity opens at B, S or U, at a change of type, and after anything that closes one.
    """
    runs: list[tuple[int, int, str]] = []
    previous = OUTSIDE
    for (start, end), tag in zip(tokens, tags, strict=True):
        if tag != OUTSIDE and start < end:
            if tag.label == previous.label and tag.role not in "BSU" and previous.role in "BIM?":
                start = runs.pop()[0]
            runs.append((start, end, tag.label))
        previous = tag if start < end else previous
    return Document(
        text,
        [Span(start, end, label, text[start:end]) for start, end, label in runs if label],
        unknown=[(start, end) for start, end, label in runs if not label],
        tokens=[(start, end) for start, end in tokens if start < end],
        origin=origin,
    )
