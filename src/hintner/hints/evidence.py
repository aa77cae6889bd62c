"""What the hints say about each word. Methods learn from this, and never see files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hintner.arrays import Bools, Ints, indices_of, numbered, offsets_of
from hintner.crf.scheme import ROLES, TagScheme
from hintner.text.document import Span
from hintner.text.layout import PASSAGE_WORDS, Layout

NO, YES, UNANSWERED = 0, 1, -1


class Verdict(NamedTuple):
    """Whether a range of words is a span with the label, if `exact`, or else holds any."""

    first: int
    end: int
    label: int
    exact: bool
    yes: bool


@dataclass(frozen=True)
class Evidence:
    """The words of all documents, end to end, and the hints about them.

    Firm hints, which are gold spans, "no" answers and excluded strings, have been applied to
    `allowed` [words, tags], where a path always remains. `gold` [words] marks the text of gold
    files. Term matches and partial marks may be wrong, so methods decide what to do with them:
    `matches` [matches, 2] holds their ranges of words, and `match_labels` [matches, labels] the
    labels that each may take. `answers` [documents, labels] is NO, YES or UNANSWERED. `counts` says
    how many hints of each kind were used, and `conflicts` where one was not, by cause.
    `phrases` [words] marks what `--phrases` says may be an entity. `verdicts` are the answers that
    were given in `hintner review`.
    """

    scheme: TagScheme
    layouts: list[Layout]
    allowed: Bools
    gold: Bools
    matches: Ints
    match_labels: Bools
    answers: Ints
    counts: Counter[str]
    conflicts: dict[str, list[str]]
    phrases: Bools | None = None
    verdicts: Sequence[Verdict] = ()

    def __len__(self) -> int:
        return len(self.allowed)

    @cached_property
    def documents(self) -> Ints:
        """The offsets of the documents."""
        return offsets_of(map(len, self.layouts))

    @cached_property
    def may_start(self) -> Bools:
        """[words]: whether a token starts here."""
        return np.concatenate([layout.may_start for layout in self.layouts])

    @cached_property
    def on_token_edges(self) -> Bools:
        """[words, tags]: the tags that keep every token whole."""
        return self.scheme.keeping_tokens(self.may_start)

    @cached_property
    def spaced(self) -> Bools:
        """[words]: whether anything parts the word from the one before."""
        return np.concatenate([layout.spaced() for layout in self.layouts])

    @cached_property
    def spellings(self) -> tuple[list[str], Ints]:
        """The distinct words, and [words] the place of each among them."""
        return numbered(word for layout in self.layouts for word in layout.words())

    @cached_property
    def vocabulary(self) -> tuple[list[str], Ints]:
        """The same, whatever the case."""
        spellings, places = self.spellings
        folded, kinds = numbered(map(str.casefold, spellings))
        return folded, kinds[places]

    @cached_property
    def classes(self) -> Bools:
        """[words, 1 + labels]: `allowed` without the roles. Outside comes first."""
        in_label = self.allowed[:, 1:].reshape(len(self), -1, ROLES).any(axis=2)
        return np.column_stack([self.allowed[:, 0], in_label])

    @cached_property
    def in_gold(self) -> Bools:
        """[labels]: whether any gold span has the label."""
        return np.asarray(self.classes[~self.classes[:, 0], 1:].any(axis=0))

    @cached_property
    def sequences(self) -> Ints:
        """The offsets of what is trained on as one: passages, with very long ones in parts."""
        may_cut = np.append(self.may_start & self.allowed[:, self.scheme.may_open].any(1), True)
        may_cut[indices_of(self.matches[:, 0] + 1, self.matches[:, 1])] = False
        passages = [
            layout.passages[:-1] + offset
            for layout, offset in zip(self.layouts, self.documents.tolist(), strict=False)
        ]
        parts = [
            np.linspace(first, end, max(1, (end - first) // PASSAGE_WORDS), False, dtype=np.int64)
            for first, end in pairwise(np.concatenate([*passages, [len(self)]]).tolist())
        ]
        places = np.flatnonzero(may_cut)
        return np.unique(places[places.searchsorted(np.concatenate([*parts, [len(self)]]))])

    def spelled_passages(self) -> Iterator[list[str]]:
        """What an encoder reads."""
        return (passage for layout in self.layouts for passage in layout.spelled_passages())

    def layout_at(self, word: int) -> tuple[Layout, int]:
        """The layout of the document that has the word, and that document's offset."""
        number = self.documents.searchsorted(word, "right") - 1
        return self.layouts[number], int(self.documents[number])

    def text_of(self, first: int, end: int) -> str:
        """A range of words as it is written, on one line."""
        layout, offset = self.layout_at(first)
        return " ".join(layout.span(first - offset, end - offset, "").text.split())

    def spans_by_document(self, spans: Ints) -> list[list[Span]]:
        """For each document, its share of `spans` [spans, 3], which are in order."""
        cuts = spans[:, 0].searchsorted(self.documents).tolist()
        return [
            [
                layout.span(first - offset, end - offset, self.scheme.labels[label])
                for first, end, label in spans[low:high].tolist()
            ]
            for layout, offset, (low, high) in zip(
                self.layouts, self.documents.tolist(), pairwise(cuts), strict=False
            )
        ]
