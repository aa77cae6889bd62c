"""Find listed terms in text, as whole words, with offsets into the untouched text."""

import heapq
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from hintner.progress import log
from hintner.text.document import Document, Extent, Span
from hintner.text.terms import Term, TermList
from hintner.text.words import normalise, split_words

_LONGEST_ACRONYM = 5
_BLANK_LINE = regex.compile(r"(?:\r\n?+|\n)[\h\p{Cf}]*+[\r\n]|\u2029")
# NFKC keeps these apart, yet one typist's "Crohn’s" is another's "Crohn's". The dotless i is here
# because its capital is the plain I.
_LOOKALIKES = str.maketrans("‘’“”‐–ı", "''\"\"--i")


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
        self._entries: dict[str, tuple[_Entry, ...]] = {}
        self._excluded: set[str] = set()
        # For each first word, bit n is set if a term of n words begins with it.
        self._lengths: dict[str, int] = {}
        self._add_lists(lists)
        for text in exclude:
            if words := _folded_words(text)[0]:
                self._excluded.add(self._index(words))
        labels = {entry.label for entries in self._entries.values() for entry in entries}
        self.labels: tuple[str, ...] = tuple(sorted(labels))

    def find(self, document: Document) -> list[Span]:
        """The matches, in order and without overlaps."""
        return self.scan(document)[0]

    def scan(self, document: Document) -> tuple[list[Span], list[Extent]]:
        """The matches, and the places where an excluded string won, each in order.

        In a document with tokens, only what begins and ends on their edges competes.
        """
        words, extents = _folded_words(document.text)
        may_start, may_end = _token_edges(document, extents)
        # Each word offers its longest candidate, and a shorter one only once that has failed, so
        # nested terms ("a", "a a", "a a a") are never all enumerated.
        candidates = [
            (-_longest(lengths, len(words) - first), first)
            for first, word in enumerate(words)
            if (lengths := self._lengths.get(word)) and may_start[first]
        ]
        heapq.heapify(candidates)
        taken = [False] * len(words)
        spans: list[Span] = []
        excluded: list[Extent] = []
        while candidates:
            negated_length, first = heapq.heappop(candidates)
            length = -negated_length
            if taken[first] or not length:
                continue
            last = first + length - 1
            found = None
            # Earlier winners are at least as long, so any that overlaps covers an end.
            if may_end[last] and not taken[last]:
                key = " ".join(words[first : last + 1])
                found = self._look_up(key, document.text, extents[first][0], extents[last][1])
            if found is None:
                if shorter := _longest(self._lengths[words[first]], length - 1):
                    heapq.heappush(candidates, (-shorter, first))
                continue
            taken[first : last + 1] = [True] * length
            if isinstance(found, Span):
                spans.append(found)
            else:
                excluded.append(found)
        return sorted(spans, key=lambda span: span.start), sorted(excluded)

    def _look_up(self, key: str, text: str, start: int, end: int) -> Span | Extent | None:
        """A span for a term, a bare extent for an excluded string, None for neither."""
        if key not in self._entries and key not in self._excluded:
            return None
        mention = text[start:end]
        if not mention.isprintable() and _BLANK_LINE.search(mention):
            return None
        if key in self._excluded:
            return start, end
        entries = [
            entry
            for entry in self._entries[key]
            if entry.spelling is None or entry.spelling == _spelling(mention)
        ]
        if not entries:
            return None
        first = entries[0]
        labels = tuple(dict.fromkeys(entry.label for entry in entries))
        return Span(
            start, end, first.label, mention, id=first.id, labels=labels if labels[1:] else ()
        )

    def _add_lists(self, lists: Sequence[TermList]) -> None:
        wordless: list[tuple[str, str]] = []
        for name, terms in lists:
            mixed_case = any(character.islower() for term in terms for character in term.text)
            for term in terms:
                if words := _folded_words(term.text)[0]:
                    self._add(term, words, as_written=mixed_case and _is_acronym(term.text))
                else:
                    wordless.append((term.text, name))
        if wordless:
            log.warning(
                "Terms left out because they have no words: %d. The first is %a in %s.",
                len(wordless),
                *wordless[0],
            )

    def _add(self, term: Term, words: list[str], *, as_written: bool) -> None:
        key = self._index(words)
        spelling = _spelling(term.text) if as_written else None
        entries = self._entries.get(key, ())
        for entry in entries:
            if entry.label == term.label and entry.spelling == spelling:
                return
        self._entries[key] = (*entries, _Entry(term.label, term.id, spelling))

    def _index(self, words: list[str]) -> str:
        """Note that something of this length begins with this word, and return its key."""
        self._lengths[words[0]] = self._lengths.get(words[0], 0) | 1 << len(words)
        return " ".join(words)


def _longest(lengths: int, limit: int) -> int:
    """The greatest length in the bit set that is within the limit, or 0."""
    if lengths.bit_length() > limit:
        lengths &= (2 << limit) - 1
    return (lengths | 1).bit_length() - 1


def _folded_words(text: str) -> tuple[list[str], list[Extent]]:
    """The visible words in the form that is compared, and where each is in the text."""
    extents = split_words(text)
    if text.isascii():
        lowered = text.lower()
        return [lowered[start:end] for start, end in extents], extents
    words = [_fold(text[start:end]) for start, end in extents]
    visible = [extent for extent, word in zip(extents, words, strict=True) if word]
    return [word for word in words if word], visible


def _fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    # Folding "İ" leaves its dot behind as a mark, and can undo composition elsewhere.
    folded = normalise(word).casefold().replace("i\u0307", "i")
    return normalise(folded).translate(_LOOKALIKES)


def _spelling(text: str) -> str:
    """The visible characters, with their case kept."""
    return "".join(normalise(text).translate(_LOOKALIKES).split())


def _is_acronym(text: str) -> bool:
    if not text.isupper():
        return False
    spelling = _spelling(text)
    letters = filter(str.isalpha, spelling)
    return len(spelling) <= _LONGEST_ACRONYM and all(letter.isupper() for letter in letters)


def _token_edges(document: Document, words: list[Extent]) -> tuple[list[bool], list[bool]]:
    """For each word, whether a match may start with it, and whether one may end with it."""
    if document.tokens is None:
        anywhere = [True] * len(words)
        return anywhere, anywhere
    starts = {start for start, _ in document.tokens}
    ends = {end for _, end in document.tokens}
    return [start in starts for start, _ in words], [end in ends for _, end in words]
