"""The names of entity types, as every reader takes them."""

import unicodedata
from collections.abc import Collection

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.notes import listed


def label_name(written: str) -> str:
    """One spelling for labels that look the same: accents composed, and plain single spaces."""
    return " ".join(unicodedata.normalize("NFC", written).split())


def check_label_count(labels: Collection[str], place: str) -> None:
    """Refuse more labels than any real task has."""
    if len(labels) > limits.LABELS:
        raise HintnerError(
            f"{place}: more than {limits.LABELS:,} different labels, such as {listed(labels, 3)}. "
            "Labels are entity types: check that identifiers or terms are not in their place."
        )
