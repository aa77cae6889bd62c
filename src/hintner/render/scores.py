"""Scores as a table of plain text."""

from rich.cells import cell_len

from hintner.progress import printable
from hintner.scoring import Measure, Scores


def scores_table(scores: Scores) -> str:
    """A row for each label, the micro average, and the MUC scores where there are any."""
    rows = [(printable(label), measure) for label, measure in scores.labels.items()]
    rows.append(
        ("all (micro)", Measure(scores.precision, scores.recall, scores.f1, scores.support))
    )
    rows += [(f"MUC {name}", measure) for name, measure in (scores.muc or {}).items()]
    width = max(cell_len(name) for name, _ in rows)
    lines = [f"{'':{width}}  precision  recall     F1  support"]
    lines += [
        f"{name}{'':{width - cell_len(name)}}  {100 * m.precision:9.1f}  {100 * m.recall:6.1f}"
        f"  {100 * m.f1:5.1f}  {m.support:7,}"
        for name, m in rows
    ]
    return "\n".join([*lines, f"Sentence-level accuracy: {100 * scores.sentence_accuracy:.1f}"])
