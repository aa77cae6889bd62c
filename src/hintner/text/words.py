"""The one word splitter, for text and terms alike, and the key by which words are compared."""

import re
import sys
import unicodedata

import numpy as np
import regex

from hintner.arrays import Ints
from hintner.text.document import Extent

SPLITTER_VERSION = 1
"""Stored in every model. A splitter that cuts text differently needs a new number."""

BLANK_LINE = regex.compile(r"(?:\r\n?+|\n)[\h\p{Cf}]*+[\r\n]|\u2029")
"""What parts paragraphs. No span crosses it."""

# Scripts written without spaces: each character is a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_LETTERS = rf"[{_LETTER}\p{{M}}]"
_WORD = regex.compile(
    rf"{_LETTER}{_LETTERS}*+(?:\p{{Cf}}++{_LETTERS}++)*+|(?![\s\p{{Cf}}\p{{Cc}}])\X", regex.V1
)
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+|[!-~]")
_TOKEN = regex.compile(r"\S+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")

# Most characters are cut in the same way whatever stands beside them. For those, a table says what
# `_WORD` does. It is filled as they are met.
_UNSEEN, _GAP, _IN_WORD, _ALONE, _CLINGING = range(5)
_PLAIN = r"(?![\p{M}\p{Cf}])(?=[\p{GCB=Other}\p{GCB=LV}\p{GCB=LVT}])"
_KINDS = (
    (_GAP, regex.compile(r"[\s\p{Cc}]")),
    (_IN_WORD, regex.compile(_PLAIN + _LETTER, regex.V1)),
    (_ALONE, regex.compile(_PLAIN)),
    (_CLINGING, regex.compile("")),
)
_kinds = np.zeros(sys.maxunicode + 1, np.uint8)


def split_words(text: str) -> list[Extent]:
    """Cut at white space, and around each punctuation mark, symbol and Chinese character."""
    pattern = _ASCII_WORD if text.isascii() else _WORD
    return [match.span() for match in pattern.finditer(text)]


def word_edges(text: str) -> tuple[Ints, Ints]:
    """The starts and the ends of `split_words`, many times faster on a long text."""
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), "<u4")
    if not (kinds := _kinds.take(codes)).all():
        for code in set(codes[kinds == _UNSEEN].tolist()):
            _kinds[code] = next(kind for kind, pattern in _KINDS if pattern.match(chr(code)))
        kinds = _kinds.take(codes)
    # These have an entry for each place between characters.
    before, after = kinds[:-1], kinds[1:]
    parted = (before != _IN_WORD) | (after != _IN_WORD)
    opens, closes = parted & (after != _GAP), parted & (before != _GAP)
    if len(clinging := np.flatnonzero(after == _CLINGING)):
        # No word holds a line feed, so only the lines with such a character need the pattern.
        feeds = np.concatenate([[0], np.flatnonzero(codes == ord("\n")), [len(text) + 1]])
        for line in set(feeds.searchsorted(clinging, "right").tolist()):
            first, end = feeds[line - 1], feeds[line]
            extents = first + np.array(split_words(text[first : end - 1]), np.int64).reshape(-1, 2)
            opens[first:end] = closes[first:end] = False
            opens[extents[:, 0]] = closes[extents[:, 1]] = True
    return np.flatnonzero(opens), np.flatnonzero(closes)


def split_at_spaces(text: str) -> list[Extent]:
    """The tokens of text that is already tokenised."""
    return [match.span() for match in _TOKEN.finditer(text)]


def encodable(text: str) -> str:
    """The text with U+FFFD for each half of a character, which compiled libraries refuse."""
    return _SURROGATE.sub("\ufffd", text)


def normalise(word: str) -> str:
    """The word in NFKC and without invisible characters. Its case is kept."""
    return word if word.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", word))
