"""Find listed terms in text, as whole words, with offsets into the untouched text."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hintner.progress import log
from hintner.text.document import Document, Extent, Span
from hintner.text.terms import Term, TermList
from hintner.text.words import BLANK_LINE, normalise, split_words

_LONGEST_ACRONYM = 5
# NFKC keeps these apart, yet one typist's "Crohn’s" is another's "Crohn's". The dotless i is here
# because its capital is the plain I.
_LOOKALIKES = str.maketrans("‘’ʼ′´“”‐–−ı", "'''''\"\"---i")

_Candidate = tuple[int, int, int]
"""The negated length to try next, the first word, and the bit set of lengths still to try."""


class _Entry(NamedTuple):
    """One meaning of a key. `spelling` is set where the term matches only as written."""

    label: str
    id: str | None
    spelling: str | None


class TermMatcher:
    """Matches term lists against documents.

    The match with the most words wins, across all lists, and then the earlier. White space between
    words is ignored, but no match crosses a blank line. Case is ignored, except for a term of up to
    five characters in capitals whose list has small letters elsewhere: "WHO" is not "who".

    Strings in `exclude` compete as terms do, in any case, and beat a term with the same words.
    """

    def __init__(self, lists: Sequence[TermList], exclude: Iterable[str] = ()) -> None:
        # An excluded string is a key with no entries.
        self._entries: dict[str, tuple[_Entry, ...]] = {}
        # For each pair of words, bit n is set if a key of n words begins with it.
        self._lengths: dict[str, int] = {}
        self._add_lists(lists)
        self.labels: tuple[str, ...] = tuple(
            sorted({entry.label for entries in self._entries.values() for entry in entries})
        )
        for text in exclude:
            if words := _folded_words(text)[0]:
                self._entries[self._index(words)] = ()

    def find(self, document: Document) -> list[Span]:
        """The matches, in order and without overlaps."""
        return self.scan(document)[0]

    def scan(self, document: Document) -> tuple[list[Span], list[Extent]]:
        """The matches, and the places where an excluded string won, each in order.

        In a document with tokens, only what begins and ends on their edges competes.
        """
        words, extents = _folded_words(document.text)
        candidates = self._candidates(words)
        if not candidates:
            return [], []
        may_start, may_end = _edges(document, extents)
        taken = [False] * len(words)
        spans: list[Span] = []
        excluded: list[Extent] = []
        while candidates:
            negated_length, first, lengths = heapq.heappop(candidates)
            if taken[first] or not may_start[first]:
                continue
            length = -negated_length
            last = first + length - 1
            found = None
            # Earlier winners are at least as long, so any that overlaps covers an end.
            if last < len(words) and may_end[last] and not taken[last]:
                key = " ".join(words[first : last + 1])
                found = self._look_up(key, document.text, extents[first][0], extents[last][1])
            if found is None:
                if shorter := lengths ^ 1 << length:
                    heapq.heappush(candidates, _candidate(first, shorter))
                continue
            taken[first : last + 1] = [True] * length
            if isinstance(found, Span):
                spans.append(found)
            else:
                excluded.append(found)
        return sorted(spans, key=lambda span: span.start), sorted(excluded)

    def _candidates(self, words: list[str]) -> list[_Candidate]:
        """A heap of the places where a key may begin.

        Each offers its greatest length, and a shorter one only once that has failed, so nested
        terms ("a a", "a a a", "a a a a") are never all enumerated.
        """
        lengths_by_start = map(self._lengths.get, map(" ".join, pairwise(words)))
        candidates = [
            _candidate(first, lengths) for first, lengths in enumerate(lengths_by_start) if lengths
        ]
        candidates += [
            _candidate(first, 1 << 1) for first, word in enumerate(words) if word in self._entries
        ]
        heapq.heapify(candidates)
        return candidates

    def _look_up(self, key: str, text: str, start: int, end: int) -> Span | Extent | None:
        """A span for a term, a bare extent for an excluded string, None for neither."""
        listed = self._entries.get(key)
        if listed is None:
            return None
        mention = text[start:end]
        if not mention.isprintable() and BLANK_LINE.search(mention):
            return None
        if not listed:
            return start, end
        entries = [
            entry
            for entry in listed
            if entry.spelling is None or entry.spelling == _spelling(mention)
        ]
        if not entries:
            return None
        labels = tuple(dict.fromkeys(entry.label for entry in entries))
        ids = (entry.id for entry in entries if entry.id is not None and entry.label == labels[0])
        return Span(
            start, end, labels[0], mention, id=next(ids, None), labels=labels if labels[1:] else ()
        )

    def _add_lists(self, lists: Sequence[TermList]) -> None:
        wordless: list[tuple[str, str]] = []
        for term_list in lists:
            for term, spelling in _with_spellings(term_list):
                if words := _folded_words(term.text)[0]:
                    self._add(self._index(words), _Entry(term.label, term.id, spelling))
                else:
                    wordless.append((term.text, term_list.name))
        if wordless:
            log.warning(
                "Terms left out because they have no words: %d. The first is %a in %s.",
                len(wordless),
                *wordless[0],
            )

    def _add(self, key: str, new: _Entry) -> None:
        entries = self._entries.get(key, ())
        for entry in entries:
            repeated = entry.label == new.label and entry.spelling == new.spelling
            if repeated and (entry.id is not None or new.id is None):
                return
        self._entries[key] = (*entries, new)

    def _index(self, words: list[str]) -> str:
        """Note that something of this length begins with these words, and return its key."""
        if len(words) > 1:
            pair = f"{words[0]} {words[1]}"
            self._lengths[pair] = self._lengths.get(pair, 0) | 1 << len(words)
        return " ".join(words)


def key_of(text: str) -> str:
    """The form in which a term or a mention is compared: "Wi-Fi" gives "wi - fi".

    A match has the key of its term. The reverse can fail: "who" is no match for the term "WHO".
    """
    return " ".join(_folded_words(text)[0])


def count_by_term(lists: Sequence[TermList], matches: Iterable[Span]) -> dict[Term, int]:
    """How many of a matcher's spans each term accounts for, with 0 where it never matched.

    The terms keep their order. A span counts for every term that it is a match of.
    """
    counts: Counter[tuple[str, str | None]] = Counter()
    for mention, count in Counter(span.text for span in matches).items():
        key = key_of(mention)
        counts[key, None] += count
        counts[key, _spelling(mention)] += count
    by_term: dict[Term, int] = {}
    for term_list in lists:
        for term, spelling in _with_spellings(term_list):
            by_term[term] = max(by_term.get(term, 0), counts[key_of(term.text), spelling])
    return by_term


def _candidate(first: int, lengths: int) -> _Candidate:
    return 1 - lengths.bit_length(), first, lengths


def _folded_words(text: str) -> tuple[list[str], list[Extent]]:
    """The visible words in the form that is compared, and where each is in the text.

    One word can fold to several, which then share its extent: "℃" is "°" and "c".
    """
    extents = split_words(text)
    if text.isascii():
        lowered = text.lower()
        return [lowered[start:end] for start, end in extents], extents
    folded = [_fold(text[start:end]) for start, end in extents]
    return (
        [piece for pieces in folded for piece in pieces],
        [extent for extent, pieces in zip(extents, folded, strict=True) for _ in pieces],
    )


def _fold(word: str) -> list[str]:
    if word.isascii():
        return [word.lower()]
    # Folding "İ" leaves its dot behind as a mark, and can undo composition elsewhere.
    folded = _plain(_plain(word).casefold().replace("i\u0307", "i"))
    if folded == word:
        return [word]
    return [folded[start:end] for start, end in split_words(folded)]


def _plain(text: str) -> str:
    # NFKC takes some lookalikes apart ("´") and produces others (from the non-breaking hyphen).
    return normalise(text.translate(_LOOKALIKES)).translate(_LOOKALIKES)


def _with_spellings(term_list: TermList) -> Iterator[tuple[Term, str | None]]:
    """Each term, with its spelling if it matches only as written."""
    mixed_case = any(character.islower() for term in term_list.terms for character in term.text)
    for term in term_list.terms:
        yield term, _spelling(term.text) if mixed_case and _is_acronym(term.text) else None


def _spelling(text: str) -> str:
    """The visible characters, with their case kept."""
    return "".join(_plain(text).split())


def _is_acronym(text: str) -> bool:
    if not text.isupper():
        return False
    spelling = _spelling(text)
    letters = filter(str.isalpha, spelling)
    return len(spelling) <= _LONGEST_ACRONYM and all(letter.isupper() for letter in letters)


def _edges(document: Document, words: list[Extent]) -> tuple[list[bool], list[bool]]:
    """For each folded word, whether a match may start with it, and whether one may end with it."""
    if document.text.isascii():
        may_start = may_end = [True] * len(words)
    else:
        apart = [left != right for left, right in pairwise(words)]
        may_start, may_end = [True, *apart], [*apart, True]
    if document.tokens is None:
        return may_start, may_end
    starts = {start for start, _ in document.tokens}
    ends = {end for _, end in document.tokens}
    return (
        [may and start in starts for may, (start, _) in zip(may_start, words, strict=True)],
        [may and end in ends for may, (_, end) in zip(may_end, words, strict=True)],
    )
