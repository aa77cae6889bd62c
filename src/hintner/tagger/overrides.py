"""What a user's word overrules after the model has spoken."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hintner import formats
from hintner.errors import HintnerError
from hintner.formats import Reading, Source
from hintner.hints.matching import TermMatcher, key_of
from hintner.text.document import Document, Span


class Overrides:
    """Drops excluded strings and unlikely spans, and makes every term match a span."""

    def __init__(self, matcher: TermMatcher, excluded: Iterable[str], min_score: float = 0) -> None:
        self._matcher = matcher
        self._excluded = set(map(key_of, excluded))
        self._min_score = min_score

    def apply(self, document: Document, found: list[Span]) -> list[Span]:
        """The final spans. A match replaces the model's spans that overlap it."""
        if not (self._matcher.labels or self._excluded or self._min_score):
            return found
        matches = self._matcher.find(document) if self._matcher.labels else []
        ends = [match.end for match in matches]
        kept = []
        for span in found:
            index = bisect_right(ends, span.start)
            if index < len(matches) and matches[index].start < span.end:
                matches[index] = _judged(matches[index], span)
            elif (span.score or 0) >= self._min_score and not self._is_excluded(span):
                kept.append(span)
        return sorted(kept + matches, key=lambda span: span.start)

    def _is_excluded(self, span: Span) -> bool:
        return bool(self._excluded) and key_of(span.text) in self._excluded


def read_overrides(
    own_excluded: Iterable[str],
    terms: Source | None,
    exclude: Source | None,
    min_score: float,
    encoding: str | Sequence[str],
) -> Overrides:
    """What the arguments of `Tagger.tag_many` ask of a model that excludes `own_excluded`."""
    if not 0 <= min_score <= 1:
        raise HintnerError(f"--min-score is {min_score}. Give a probability from 0 to 1.")
    reading = Reading(encoding=encoding)
    lists = [] if terms is None else formats.read_terms(terms, reading)
    excluded = [] if exclude is None else formats.read_strings(exclude, reading)
    excluded += own_excluded
    return Overrides(TermMatcher(lists, excluded), excluded, min_score)


def _judged(match: Span, span: Span) -> Span:
    """Where the model found the same span, it adds a score and chooses among several labels."""
    same = (match.start, match.end) == (span.start, span.end)
    if same and span.label in (match.labels or [match.label]):
        # A match has the id of its first label's term, which says nothing of another label.
        its_id = match.id if span.label == match.label else None
        return replace(match, label=span.label, score=span.score, id=its_id, labels=())
    return match
