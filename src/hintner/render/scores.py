"""Scores as plain text."""

from dataclasses import astuple

from hintner.render.table import table
from hintner.scoring import Scores


def scores_table(scores: Scores) -> str:
    """A row for each label, the micro average, and the MUC scores where there are any."""
    rows = [(label, *astuple(measure)) for label, measure in scores.labels.items()]
    rows.append(("all (micro)", scores.precision, scores.recall, scores.f1, scores.support))
    rows += [(f"MUC {name}", *astuple(measure)) for name, measure in (scores.muc or {}).items()]
    accuracy = f"Sentence-level accuracy: {100 * scores.sentence_accuracy:.1f}"
    return f"{table(['', 'precision', 'recall', 'F1', 'support'], rows)}\n{accuracy}"
