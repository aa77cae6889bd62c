"""A pattern of spaCy's EntityRuler, if it is a fixed string."""

from collections.abc import Mapping
from typing import Any

from hintner.errors import HintnerError
from hintner.formats.notes import Notes, shown

_LITERAL_KEYS = ("ORTH", "TEXT", "LOWER")


def pattern_text(pattern: Any, place: str, notes: Notes) -> str | None:
    """The pattern's words, or None, with a note, if it describes more than one string."""
    if isinstance(pattern, str):
        return pattern
    if not isinstance(pattern, list) or not all(isinstance(token, Mapping) for token in pattern):
        raise HintnerError(
            f"{place}: the pattern {shown(pattern)} is neither a string nor a list of tokens."
        )
    loose = [key for token in pattern for key in _loose_keys(token)]
    if loose:
        where = f"{place}, with {', '.join(list(dict.fromkeys(loose))[:5])}"
        notes.count("patterns left out because they are not fixed strings", where)
        return None
    return " ".join(next(iter(token.values())) for token in pattern)


def _loose_keys(token: Mapping[Any, Any]) -> list[str]:
    loose = [
        str(key).upper()
        for key, value in token.items()
        if str(key).upper() not in _LITERAL_KEYS or not isinstance(value, str)
    ]
    return loose if token else ["a wildcard"]
