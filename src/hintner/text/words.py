"""The one word splitter, for text and terms alike, and the key by which words are compared."""

import re
import unicodedata

import regex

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


def split_words(text: str) -> list[Extent]:
    """Cut at white space, and around each punctuation mark, symbol and Chinese character."""
    pattern = _ASCII_WORD if text.isascii() else _WORD
    return [match.span() for match in pattern.finditer(text)]


def split_at_spaces(text: str) -> list[Extent]:
    """The tokens of text that is already tokenised."""
    return [match.span() for match in _TOKEN.finditer(text)]


def encodable(text: str) -> str:
    """The text with U+FFFD for each half of a character, which compiled libraries refuse."""
    return _SURROGATE.sub("\ufffd", text)


def normalise(word: str) -> str:
    """The word in NFKC and without invisible characters. Its case is kept."""
    return word if word.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", word))
