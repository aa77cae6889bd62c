"""`report/terms.json`: the terms that a model was trained on, by which `suggest` tells new ones."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from hintner.errors import HintnerError
from hintner.report.doubts import Listed
from hintner.text.terms import Term, TermList
from hintner.text.words import encodable

NAME = "terms.json"
_VERSION = 1


class Remembered(NamedTuple):
    """The lists without their ids, and the terms that training found `unlike` the others."""

    lists: list[TermList]
    unlike: set[Listed]


def to_json(lists: Iterable[TermList], unlike: Iterable[Listed]) -> str:
    """Lists stay apart, since whether a term's case counts depends on its list."""
    stored = []
    for term_list in lists:
        by_label: dict[str, list[str]] = {}
        for text, label, _ in term_list.terms:
            by_label.setdefault(label, []).append(text)
        stored.append(by_label)
    content = {"version": _VERSION, "lists": stored, "unlike": sorted(unlike)}
    return encodable(json.dumps(content, ensure_ascii=False)) + "\n"


def carried_over(report: Mapping[str, str], folder: Path | None) -> dict[str, str]:
    """The file by name, if a model has it in its `report` or in the `folder` it came from."""
    if NAME in report:
        return {NAME: report[NAME]}
    if folder is None or not _path(folder).is_file():
        return {}
    return {NAME: _path(folder).read_text("utf-8", errors="replace")}


def recall(report: Mapping[str, str], folder: Path | None) -> Remembered | None:
    """What that file holds."""
    if (content := carried_over(report, folder).get(NAME)) is None:
        return None
    path = _path(folder or Path())
    try:
        stored = json.loads(content)
        if stored["version"] > _VERSION:
            raise HintnerError(f"{path} is in a newer format than this hintner reads. Upgrade it.")
        lists = [
            TermList(str(path), [Term(t.strip(), label) for label in each for t in each[label]])
            for each in stored["lists"]
        ]
        return Remembered(lists, {(key, label) for key, label in stored["unlike"]})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise HintnerError(
            f"{path} is damaged. Delete it, and give your list as --terms."
        ) from error


def _path(folder: Path) -> Path:
    return folder / "report" / NAME
