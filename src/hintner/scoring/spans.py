"""Score predicted spans against gold spans: exact match, the MUC measures and presence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from hintner.scoring.scores import Measure, Scores, Tally, ratio, summarise
from hintner.text.document import Document, Span


def score_spans(pairs: Iterable[tuple[Document, Document]]) -> Scores:
    """Score pairs of (gold, predicted) documents with the same text, one pair at a time.

    A prediction is correct if its boundaries and label are a gold span's. A gold span with several
    labels accepts any, and counts under the one predicted, or else under its first. A prediction
    that overlaps an unknown stretch is ignored, unless it has a gold span's boundaries.

    The MUC measures are those of Patra and Moniz (2019), section 5.2: `text` asks only for the
    right boundaries, `type` for the right label on an overlapping span, and `micro` pools the two.
    """
    by_label: defaultdict[str, Tally] = defaultdict(Tally)
    presence = _Presence()
    right_text = right_type = 0
    for gold, predicted in pairs:
        judged = _judged_spans(gold, predicted)
        right_text += _count_exact(gold.spans, judged, by_label)
        right_type += _count_right_types(gold.spans, judged)
        presence.add(gold, predicted)
    muc = _muc(sum(by_label.values(), Tally()), right_text, right_type)
    return summarise(by_label, muc, presence.accuracy(by_label))


def _judged_spans(gold: Document, predicted: Document) -> list[Span]:
    """The predictions that the gold can call right or wrong."""
    if not gold.unknown:
        return predicted.spans
    is_unknown = bytearray(len(gold.text))
    for start, end in gold.unknown:
        is_unknown[start:end] = b"\1" * (end - start)
    marked = {(span.start, span.end) for span in gold.spans}
    return [
        span
        for span in predicted.spans
        if (span.start, span.end) in marked or not any(is_unknown[span.start : span.end])
    ]


def _count_exact(gold: list[Span], predicted: list[Span], by_label: defaultdict[str, Tally]) -> int:
    """Add to each label's counts, and return how many gold spans' boundaries were found."""
    for span in predicted:
        by_label[span.label].predicted += 1
    label_at = {(span.start, span.end): span.label for span in predicted}
    right_text = 0
    for span in gold:
        label = label_at.get((span.start, span.end))
        right_text += label is not None
        if label is not None and _accepts(span, label):
            by_label[label] += Tally(gold=1, correct=1)
        else:
            by_label[span.label].gold += 1
    return right_text


def _count_right_types(gold: list[Span], predicted: list[Span]) -> int:
    """The most pairs of overlapping spans that agree on the label, using no span twice."""
    # Both lists are in order and free of overlaps, so taking each pair as it comes is optimal.
    pairs = gold_index = predicted_index = 0
    while gold_index < len(gold) and predicted_index < len(predicted):
        truth, guess = gold[gold_index], predicted[predicted_index]
        if truth.start < guess.end and guess.start < truth.end and _accepts(truth, guess.label):
            pairs += 1
            gold_index += 1
            predicted_index += 1
        elif truth.end <= guess.end:
            gold_index += 1
        else:
            predicted_index += 1
    return pairs


def _accepts(gold: Span, label: str) -> bool:
    return label == gold.label or label in gold.labels


def _muc(spans: Tally, right_text: int, right_type: int) -> dict[str, Measure]:
    text = Tally(spans.gold, spans.predicted, right_text)
    type_ = Tally(spans.gold, spans.predicted, right_type)
    return {"text": text.measure(), "type": type_.measure(), "micro": (text + type_).measure()}


class _Presence:
    """Counts the questions "has this document that label?" that the gold settles.

    The full set of labels is known only at the end, so a complete document's questions are
    multiplied out then.
    """

    def __init__(self) -> None:
        self._complete_documents = 0
        self._open_in_complete: Counter[str] = Counter()
        self._settled_in_incomplete = 0
        self._wrong = 0

    def add(self, gold: Document, predicted: Document) -> None:
        certain = {span.label for span in gold.spans if len(span.labels) < 2}
        found = {span.label for span in predicted.spans}
        self._wrong += len(certain - found)
        if gold.unknown:
            self._settled_in_incomplete += len(certain)
        else:
            possible = {label for span in gold.spans for label in span.labels} - certain
            self._complete_documents += 1
            self._open_in_complete.update(possible)
            self._wrong += len(found - certain - possible)

    def accuracy(self, labels: Collection[str]) -> float:
        settled = self._settled_in_incomplete + sum(
            self._complete_documents - self._open_in_complete[label] for label in labels
        )
        return ratio(settled - self._wrong, settled)
