"""What `auto` takes for true of the text at one point of its training."""

from dataclasses import dataclass, replace

import numpy as np

from hintner.arrays import Bools, Doubles, Floats, Ints, indices_of, offsets_of
from hintner.crf.scheme import ROLES
from hintner.hints.abbreviations import follow_abbreviations
from hintner.hints.evidence import Evidence


@dataclass(frozen=True)
class Beliefs:
    """Sure spans, as `ranges` [spans, 2] with their `labels` [spans, labels], and `possible`.

    That is [words, labels]: what any other word may be, besides outside.
    """

    evidence: Evidence
    ranges: Ints
    labels: Bools
    possible: Bools

    @classmethod
    def of_gold(cls, evidence: Evidence) -> "Beliefs":
        """Nothing but gold spans is an entity, unless a gold file leaves it unknown."""
        unknown = evidence.gold & evidence.classes.all(axis=1)
        possible = np.repeat(unknown[:, None], len(evidence.scheme.labels), axis=1)
        return cls(evidence, evidence.matches[:0], evidence.match_labels[:0], possible)

    @classmethod
    def of_matches(cls, evidence: Evidence) -> "Beliefs":
        """The same, and every match is right."""
        return replace(cls.of_gold(evidence), ranges=evidence.matches, labels=evidence.match_labels)

    def words(self) -> Bools:
        """[words, labels]: what the sure spans cover."""
        covered = np.zeros_like(self.possible)
        covered[indices_of(*self.ranges.T)] = self.labels.repeat(np.diff(self.ranges)[:, 0], axis=0)
        return covered

    def covered(self) -> Bools:
        """[words]: the same, whatever the label."""
        return np.asarray(self.words().any(axis=1))

    def spans(self) -> Ints:
        """[spans, 3]: the sure spans in order, each with its first label."""
        spans = np.column_stack([self.ranges, self.labels.argmax(axis=1)])
        return spans[spans[:, 0].argsort()]

    def keeping(self, chosen: Bools) -> "Beliefs":
        """With only the `chosen` [spans] sure."""
        return replace(self, ranges=self.ranges[chosen], labels=self.labels[chosen])

    def allowing(self, possible: Bools) -> "Beliefs":
        """With more words that may be entities."""
        return replace(self, possible=self.possible | possible)

    def adding(self, spans: Ints) -> "Beliefs":
        """With those `spans` [spans, 3] that overlap no sure span and break no firm hint."""
        firsts, ends, labels = spans.T
        words, of_word = indices_of(firsts, ends), labels.repeat(ends - firsts)
        classes = self.evidence.classes
        free = ~self.covered()[words] & classes[words, 0] & classes[words, 1 + of_word]
        sequences = self.evidence.sequences
        fits = np.logical_and.reduceat(free, offsets_of(ends - firsts)[:-1])
        fits &= sequences.searchsorted(firsts, "right") == sequences.searchsorted(ends)
        added = np.equal(labels[fits, None], np.arange(self.labels.shape[1]))
        return replace(
            self,
            ranges=np.concatenate([self.ranges, spans[fits, :2]]),
            labels=np.concatenate([self.labels, added]),
        )

    def widened(self, spans: Ints) -> "Beliefs":
        """With these `spans` in the place of the sure spans that they hold."""
        wider = Beliefs.of_gold(self.evidence).adding(spans)
        return self.keeping(sum_over(wider.covered(), self.ranges) == 0).adding(wider.spans())

    def with_abbreviations(self) -> "Beliefs":
        """With the abbreviations that documents define for sure spans."""
        evidence = self.evidence
        by_document = evidence.spans_by_document(self.spans())
        found = [
            (*(offset + at for at in layout.words_touching(span.start, span.end)), span.label)
            for layout, offset, spans in zip(
                evidence.layouts, evidence.documents.tolist(), by_document, strict=False
            )
            for span in follow_abbreviations(layout, spans)
        ]
        spans = [(first, end, evidence.scheme.labels.index(label)) for first, end, label in found]
        return self.adding(np.array(spans, dtype=np.int64).reshape(-1, 3))

    def lattice(self) -> Bools:
        """[words, tags]: the tags that agree. A sure span may grow over possible neighbours."""
        covered = self.words()
        free = ~covered.any(axis=1, keepdims=True)
        allowed = np.hstack([free, np.where(free, self.possible, covered).repeat(ROLES, axis=1)])
        continuing = indices_of(self.ranges[:, 0] + 1, self.ranges[:, 1])
        allowed[continuing] &= ~self.evidence.scheme.may_open
        allowed[~self.evidence.classes[:, 0]] = True
        return np.logical_and(allowed, self.evidence.allowed)


def sum_over(values: Bools | Floats, ranges: Ints) -> Doubles:
    """For each of `ranges` [spans, 2], the sum of `values` [words, …] over its words."""
    running: Doubles = np.insert(values.cumsum(axis=0, dtype=np.float64), 0, 0, axis=0)
    return running[ranges[:, 1]] - running[ranges[:, 0]]
