"""The IOBES tags of a set of labels: their numbers, their legal order, and the spans they mark."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hintner.arrays import Bools, Floats, Ints, indices_of

OUTSIDE = 0
# A word's role in its span: the place of its tag among the tags of the label.
BEGIN, INSIDE, END, SINGLE = range(4)
ROLES = 4


def first_tag(label_index: int | Ints) -> Ints:
    """The first tag of each label. Add a role to get that role's tag."""
    return 1 + ROLES * np.asarray(label_index, dtype=np.int64)


@dataclass(frozen=True)
class TagScheme:
    """Tag 0 is O, and each label has four tags after it, in the order B, I, E, S."""

    labels: tuple[str, ...]

    @property
    def size(self) -> int:
        """The number of tags."""
        return 1 + ROLES * len(self.labels)

    def tags_of(self, label_index: int) -> slice:
        """The four tags of a label."""
        first = int(first_tag(label_index))
        return slice(first, first + ROLES)

    @cached_property
    def may_open(self) -> Bools:
        """[tags]: those that continue no span: O, B and S."""
        return self._outside_or(BEGIN, SINGLE)

    @cached_property
    def may_close(self) -> Bools:
        """[tags]: those that leave no span open: O, E and S."""
        return self._outside_or(END, SINGLE)

    @cached_property
    def legal(self) -> Bools:
        """[tags + 1, tags + 1]: which tag may follow which, with the start and the end last."""
        legal = np.outer(np.append(self.may_close, True), np.append(self.may_open, True))
        for first in first_tag(np.arange(len(self.labels))):
            legal[np.ix_([first + BEGIN, first + INSIDE], [first + INSIDE, first + END])] = True
        legal.flags.writeable = False
        return legal

    def constrain(self, weights: Floats) -> Floats:
        """Transitions from `weights`, [tags + 1, tags + 1], with -inf where they are illegal."""
        return np.where(self.legal, weights, -np.inf).astype(np.float32, copy=False)

    def span_tags(self, label_index: int, length: int) -> Ints:
        """[length]: the tags of one span."""
        roles = [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
        return first_tag(label_index) + np.array(roles, dtype=np.int64)

    def mark(self, allowed: Bools, ranges: Ints, labels: Bools) -> None:
        """Allow only a span over each of `ranges` [spans, 2], with its `labels` [spans, labels]."""
        firsts, ends = ranges.T
        words = indices_of(firsts, ends)
        lengths = ends - firsts
        opens, closes = words == firsts.repeat(lengths), words == ends.repeat(lengths) - 1
        roles = np.select([opens & closes, opens, closes], [SINGLE, BEGIN, END], INSIDE)
        places, label_indices = labels.repeat(lengths, axis=0).nonzero()
        allowed[words] = False
        allowed[words[places], first_tag(label_indices) + roles[places]] = True

    def keeping_tokens(self, may_start: Bools) -> Bools:
        """[words, tags]: the tags with which no span starts or ends inside a token."""
        may_end = np.append(may_start[1:], True)[: len(may_start)]
        starts_span, ends_span = self.may_open.copy(), self.may_close.copy()
        starts_span[OUTSIDE] = ends_span[OUTSIDE] = False
        return ~(np.outer(~may_start, starts_span) | np.outer(~may_end, ends_span))

    def spans(self, path: Ints) -> Ints:
        """[spans, 3]: the first word, exclusive end and label index of each span of a legal path.

        The paths of several sequences may be joined end to end.
        """
        in_span = path != OUTSIDE
        firsts = np.flatnonzero(in_span & self.may_open[path])
        lasts = np.flatnonzero(in_span & self.may_close[path])
        return np.stack([firsts, lasts + 1, (path[firsts] - 1) // ROLES], axis=1, dtype=np.int64)

    def _outside_or(self, *roles: int) -> Bools:
        chosen = np.array([True] + [role in roles for role in range(ROLES)] * len(self.labels))
        chosen.flags.writeable = False
        return chosen
