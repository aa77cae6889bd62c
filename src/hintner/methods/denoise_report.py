"""What `--method partial-rl` leaves under a model's `report/`."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hintner.arrays import Bools, Floats
from hintner.formats import to_record
from hintner.hints.distant import DistantSet
from hintner.hints.evidence import Evidence
from hintner.text.document import Document, Span


class Outcome(NamedTuple):
    """The agent's last decision and its `chances`, [sentences] both, and a row for each epoch."""

    removed: Bools
    chances: Floats
    epochs: list[tuple[int, float, float]]  # Sentences removed, score, reward.


def report_of(outcome: Outcome, removed: list[Document], score: str) -> dict[str, str]:
    """The files by name. `removed` is what the model was in the end trained without."""
    summary = {
        "score": score,
        "distant_sentences": len(outcome.removed),
        "removed_by_agent": int(outcome.removed.sum()),
        "removed": len(removed),
    }
    rows = (
        f"{epoch},{count},{value:.6f},{reward:.6f}\n"
        for epoch, (count, value, reward) in enumerate(outcome.epochs)
    )
    records = map(to_record, removed)
    return {
        "denoising.json": json.dumps(summary, indent=1) + "\n",
        "rewards.csv": "epoch,removed,score,reward\n" + "".join(rows),
        "removed.jsonl": "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records),
    }


def removed_sentences(
    evidence: Evidence, distant: DistantSet, removed: Bools, chances: Floats
) -> Iterator[Document]:
    """Each removed sentence, with its matches as spans."""
    starts = np.ascontiguousarray(evidence.matches[:, 0])
    for number in np.flatnonzero(removed):
        first, end = distant.firsts[number], distant.ends[number]
        layout, offset = evidence.layout_at(first)
        sentence = layout.span(first - offset, end - offset, "")
        spans = []
        for match in range(*starts.searchsorted([first, end])):
            label = evidence.scheme.labels[evidence.match_labels[match].argmax()]
            low, high = evidence.matches[match] - offset
            span = layout.span(low, high, label)
            spans.append(
                Span(span.start - sentence.start, span.end - sentence.start, label, span.text)
            )
        yield Document(sentence.text, spans, fields={"chance": round(float(chances[number]), 4)})
