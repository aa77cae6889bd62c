"""Yes/no answers about texts, as plain data."""

from typing import NamedTuple

from hintner.text.document import Document


class AnsweredRow(NamedTuple):
    """Whether a text holds an entity of each type. A type that is absent is unknown."""

    document: Document
    answers: dict[str, bool]


class PresenceTable(NamedTuple):
    """The rows of one file or one Python value, and its name for messages."""

    name: str
    labels: tuple[str, ...]
    rows: list[AnsweredRow]
