"""The results of scoring, and the counts that they come from."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Measure:
    """Precision, recall and F1, from 0 to 1. `support` is how many there were to find."""

    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True, slots=True)
class Scores:
    """The micro average over all labels, and each label's own measure under `labels`.

    `muc` has the keys `text`, `type` and `micro`, and is None where the gold has no spans to
    compare boundaries with. `sentence_accuracy` is how often a label's presence in a document was
    predicted rightly. A ratio with nothing to count is 0.
    """

    precision: float
    recall: float
    f1: float
    support: int
    labels: dict[str, Measure]
    muc: dict[str, Measure] | None
    sentence_accuracy: float

    def to_dict(self) -> dict[str, Any]:
        """The scores as `hintner evaluate --json` prints them."""
        return asdict(self)


@dataclass(slots=True)
class Tally:
    """How many things were in the gold, how many were predicted, and how many were both."""

    gold: int = 0
    predicted: int = 0
    correct: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.gold + other.gold, self.predicted + other.predicted, self.correct + other.correct
        )

    def measure(self) -> Measure:
        """The ratios of these counts."""
        return Measure(
            precision=ratio(self.correct, self.predicted),
            recall=ratio(self.correct, self.gold),
            f1=ratio(2 * self.correct, self.gold + self.predicted),
            support=self.gold,
        )


def summarise(
    by_label: Mapping[str, Tally], muc: dict[str, Measure] | None, sentence_accuracy: float
) -> Scores:
    """Scores from each label's counts, with the labels in alphabetical order."""
    micro = sum(by_label.values(), Tally()).measure()
    labels = {label: by_label[label].measure() for label in sorted(by_label)}
    return Scores(
        micro.precision, micro.recall, micro.f1, micro.support, labels, muc, sentence_accuracy
    )


def ratio(part: int, whole: int) -> float:
    """The share, or 0 where the whole is empty."""
    return part / whole if whole else 0.0
