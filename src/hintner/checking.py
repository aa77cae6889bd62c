"""All that `train` does before it needs an encoder."""

import logging
from typing import NamedTuple

from hintner.evaluation import Reference
from hintner.formats import Reading, Source
from hintner.hints.evidence import Evidence
from hintner.hints.findings import Findings, examine
from hintner.hints.gathering import Hints, Sources, gather
from hintner.hints.settling import settle
from hintner.hints.verdicts import with_answered_texts
from hintner.hints.withholding import withhold
from hintner.progress import log


class Checked(NamedTuple):
    """Hints that a model can be trained on."""

    hints: Hints
    evidence: Evidence
    dev: Reference | None
    findings: Findings


def check(
    sources: Sources,
    dev: Source | None,
    reading: Reading,
    max_words: int,
    seed: int = 0,
    for_audit: bool = False,
) -> Checked:
    """Read and examine the hints. Raises `HintnerError` if nothing can be learned from them.

    Audited text is always left out. `for_audit` leaves out a sample that may yet be audited.
    """
    notes: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        notes.append(record.getMessage())
        return True

    log.addFilter(keep)
    try:
        hints = gather(sources, reading, max_words, seed)
        reference = None if dev is None else Reference(dev, reading)
    finally:
        log.removeFilter(keep)
    hints = withhold(with_answered_texts(hints, reading), for_audit)
    evidence = settle(hints)
    findings = examine(hints, evidence, [] if reference is None else reference.documents, notes)
    return Checked(hints, evidence, reference, findings)
