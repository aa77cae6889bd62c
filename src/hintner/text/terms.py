"""Term lists as plain data."""

from typing import NamedTuple


class Term(NamedTuple):
    """One row of a term list. A string with two labels is two terms."""

    text: str
    label: str
    id: str | None = None


class TermList(NamedTuple):
    """The terms of one file or one Python value, and its name for messages."""

    name: str
    terms: list[Term]
