"""Sort what a caller passed into files and runs of Python data."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.notes import Notes, shown
from hintner.formats.reading import Reading
from hintner.text.document import Document

Source = str | os.PathLike[str] | Document | Iterable[Any]
"""A path ("-" is standard input), a data frame, or an iterable of paths, records and texts."""


class PythonData:
    """Values that came from no file, each with its place for messages."""

    def __init__(self, name: str, items: Iterable[tuple[int, Any]], reading: Reading) -> None:
        self.name = name
        self.reading = reading
        self.notes = Notes(name)
        self.layout: list[str] = []
        self.items = ((f"{name}, item {number}", item) for number, item in items)


Input = InputFile | PythonData


def open_inputs(source: Source, reading: Reading, *, strings_are_paths: bool) -> Iterator[Input]:
    """The inputs in order. Unless the source is itself lazy, a missing file raises at once."""
    if isinstance(source, str):
        source = Path(source)
    kinds = (str, os.PathLike) if strings_are_paths else (os.PathLike,)
    items = items_of(source)
    if isinstance(items, Sequence):
        for item in items:
            if isinstance(item, kinds):
                InputFile(Path(item), reading)
    name = "the data frame" if is_frame(source) else "the list"
    return _runs(items, kinds, name, reading)


def items_of(source: Source) -> Iterable[Any]:
    """The source as an iterable: the rows of a frame, or a single value alone."""
    if is_frame(source):
        return _frame_records(source)
    if isinstance(source, str | os.PathLike | Document | Mapping):
        return [source]
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise HintnerError(f"{shown(source)} cannot be read. Give a path, a list or a data frame.")
    return source


def is_frame(value: object) -> bool:
    """Whether this is a pandas data frame, without importing pandas."""
    return hasattr(value, "columns") and hasattr(value, "itertuples")


def _frame_records(frame: Any) -> Iterator[dict[str, Any]]:
    names = [str(name) for name in frame.columns]
    filled = frame.astype(object).where(frame.notna(), None)
    for row in filled.itertuples(index=False, name=None):
        values = (value.tolist() if hasattr(value, "tolist") else value for value in row)
        yield dict(zip(names, values, strict=True))


def _runs(
    items: Iterable[Any], path_kinds: tuple[type, ...], name: str, reading: Reading
) -> Iterator[Input]:
    def kind(numbered: tuple[int, Any]) -> str:
        item = numbered[1]
        return "path" if isinstance(item, path_kinds) else "frame" if is_frame(item) else "data"

    for run_kind, run in itertools.groupby(enumerate(items, 1), kind):
        if run_kind == "path":
            yield from (InputFile(Path(path), reading) for _, path in run)
        elif run_kind == "frame":
            for _, frame in run:
                yield PythonData("the data frame", enumerate(_frame_records(frame), 1), reading)
        else:
            yield PythonData(name, run, reading)
