"""What a user's word overrules after the model has spoken."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace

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
        matches = self._matcher.find(document) if self._matcher.labels else []
        ends = [match.end for match in matches]
        kept = []
        for span in found:
            index = bisect_right(ends, span.start)
            if index < len(matches) and matches[index].start < span.end:
                matches[index] = _judged(matches[index], span)
            elif (span.score or 0) >= self._min_score and key_of(span.text) not in self._excluded:
                kept.append(span)
        return sorted(kept + matches, key=lambda span: span.start)


def _judged(match: Span, span: Span) -> Span:
    """Where the model found the same span, it adds a score and chooses among several labels."""
    same = (match.start, match.end) == (span.start, span.end)
    if same and span.label in (match.labels or [match.label]):
        # A match has the id of its first label's term, which says nothing of another label.
        its_id = match.id if span.label == match.label else None
        return replace(match, label=span.label, score=span.score, id=its_id, labels=())
    return match
