"""Totals of what a reader or writer left out or changed, and the wording that messages share."""

from collections import Counter
from collections.abc import Iterable

from hintner.progress import log

_EXAMPLES = 5
_LONGEST_VALUE = 60


class Notes:
    """Counts causes as they occur, so that each gets one warning with its first few places."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._totals: Counter[tuple[str, str]] = Counter()
        self._places: dict[tuple[str, str], list[str]] = {}

    def count(self, cause: str, place: str, advice: str = "") -> None:
        """Note one occurrence. `cause` is a plural, such as "nested spans left out"."""
        self._totals[cause, advice] += 1
        places = self._places.setdefault((cause, advice), [])
        if len(places) < _EXAMPLES:
            places.append(place.removeprefix(f"{self._name}, "))

    def report(self) -> None:
        """Give the warnings."""
        for (cause, advice), total in self._totals.items():
            places = "; ".join(self._places[cause, advice]) + ("; …" if total > _EXAMPLES else "")
            log.warning("%s", f"{self._name}: {cause}: {total:,} ({places}). {advice}".rstrip())


def shown(value: object) -> str:
    """A user's value for a message: quoted, on one line, and short."""
    text = repr(value)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"


def listed(values: Iterable[object], most: int = 12) -> str:
    """The first few of a user's values, for a message."""
    items = list(values)
    return ", ".join(map(shown, items[:most])) + (", …" if len(items) > most else "")


def counted(number: int, noun: str) -> str:
    """The number with its noun, as in "1 term" and "2,000 terms"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
