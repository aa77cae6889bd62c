"""Findings in words: in full for `check`, and in short for `train`."""

from dataclasses import astuple, fields

from hintner.formats.notes import listed
from hintner.hints.findings import Findings, LabelCounts
from hintner.progress import log
from hintner.render.table import table

_SHOWN = 20


def in_full(findings: Findings) -> str:
    """Everything but how the files were read, which has been logged."""
    counts = [(label, *astuple(counts)) for label, counts in findings.labels.items()]
    parts = [
        _size(findings),
        table(["label", *(field.name for field in fields(LabelCounts))], counts),
    ]
    if findings.most_matched:
        rows = map(astuple, findings.most_matched)
        parts.append(
            "The terms that match most. An ordinary word among them can ruin a model: "
            "remove it, or list it under --exclude.\n"
            + table(["term", "label", "matches", "context"], rows)
        )
    if never := findings.never_matched:
        parts.append(f"Terms that never match ({len(never):,}): {listed(never, _SHOWN)}")
    if several := findings.terms_with_several_labels:
        terms = (f"{term}: {' or '.join(labels)}" for term, labels in several.items())
        parts.append(f"Terms with several labels ({len(several):,}): {listed(terms, _SHOWN)}")
    if warnings := _warnings(findings):
        parts.append("\n".join(f"Warning: {warning}" for warning in warnings))
    return "\n\n".join(parts)


def log_in_short(findings: Findings) -> None:
    """Log the size, the commonest terms and the warnings."""
    log.info("%s", _size(findings))
    if findings.most_matched:
        terms = ", ".join(f"{each.term} ({each.count:,})" for each in findings.most_matched[:5])
        log.info("The terms that match most: %s.", terms)
    for warning in _warnings(findings):
        log.warning("%s", warning)


def _size(findings: Findings) -> str:
    answers = ", ".join(f"{count:,} {kind}" for kind, count in findings.review_answers.items())
    return (
        f"Documents: {findings.documents:,}. Words: {findings.words:,}. "
        f"Labels: {listed(findings.labels)}.{answers and f' Review answers: {answers}.'}"
    )


def _warnings(findings: Findings) -> list[str]:
    conflicts = [
        f"{cause.capitalize()}: {len(places):,}, such as {'; '.join(places[:3])}."
        for cause, places in findings.conflicts.items()
    ]
    return conflicts + findings.warnings
