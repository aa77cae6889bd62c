"""Score predictions against yes/no answers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from hintner.scoring.scores import Scores, Tally, ratio, summarise


def score_sentences(pairs: Iterable[tuple[Mapping[str, bool], Collection[str]]]) -> Scores:
    """Score the answer "yes" over pairs of (answers, labels predicted to be present).

    A label with no answer is unknown for that sentence, and counts for nothing.
    """
    by_label: defaultdict[str, Tally] = defaultdict(Tally)
    answered = right = 0
    for answers, predicted_labels in pairs:
        for label, present in answers.items():
            predicted = label in predicted_labels
            by_label[label] += Tally(int(present), int(predicted), int(present and predicted))
            answered += 1
            right += bool(present) == predicted
    return summarise(by_label, None, ratio(right, answered))
