"""Word vectors in the text formats of GloVe, word2vec and fastText."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hintner.arrays import Floats
from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.notes import counted, shown
from hintner.formats.reading import Reading
from hintner.progress import log
from hintner.text.words import normalise

MOST_UNSEEN = 100_000
"""Files list their commonest words first. Past this many, only the wanted ones are kept."""

_HEADER = re.compile(r"(\d{1,12}) (\d{1,6})", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class Vectors(NamedTuple):
    """Distinct `words`, normalised and case-folded, and their `rows` [words, size]."""

    words: list[str]
    rows: Floats


def read_vectors(
    path: str | os.PathLike[str], reading: Reading, wanted: Container[str] = ()
) -> Vectors:
    """The first vector of each word. A row of the wrong length is refused."""
    if not isinstance(path, str | os.PathLike):
        raise HintnerError(f"--vectors is {shown(path)}. Give the path of a text file.")
    file = InputFile(Path(path), reading)
    header = _HEADER.fullmatch(_tidied(file.first_line()))
    size = int(header[2]) if header else _usual_size(file)
    if not size:
        raise _not_vectors(file)
    kept: dict[str, Floats] = {}
    total = 0
    for total, (place, spelling, values) in enumerate(_rows(file, size, bool(header)), 1):
        word = normalise(spelling).casefold()
        if word not in kept and (total <= MOST_UNSEEN or word in wanted):
            kept[word] = _numbers(place, values)
    if not total:
        raise _not_vectors(file)
    if header and int(header[1]) != total:
        log.warning("%s announces %s vectors and has %d. Is it whole?", file.name, header[1], total)
    log.info("%s: %s of %d numbers.", file.name, counted(total, "vector"), size)
    return Vectors(list(kept), np.stack(list(kept.values())))


def _tidied(line: str) -> str:
    # Only ASCII white space parts fields: a no-break space can be a word.
    return line.replace("\t", " ").rstrip(" \r\n")


def _count_numbers(line: str) -> int:
    """How many numbers end a row. Its first field is a word even if it looks like one."""
    fields = line.split(" ")[:0:-1]
    return next((i for i, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))


def _usual_size(file: InputFile) -> int:
    sizes = Counter(map(_count_numbers, filter(None, map(_tidied, file.head()))))
    return sizes.most_common(1)[0][0] if sizes else 0


def _rows(file: InputFile, size: int, has_header: bool) -> Iterator[tuple[str, str, list[str]]]:
    lines = ((number, tidy) for number, line in file.lines() if (tidy := _tidied(line)))
    if has_header:
        next(lines)
    for number, line in lines:
        word, *values = line.rsplit(" ", size)
        _, gap, last = word.rpartition(" ")
        # A word may hold spaces, but one that ends in a number is more likely a row too long.
        if len(values) < size or (gap and _NUMBER.fullmatch(last)):
            raise HintnerError(
                f"{file.at(number)}: {shown(line)} has {counted(_count_numbers(line), 'number')}, "
                f"where {size} are expected. Correct or remove the row."
            )
        yield file.at(number), word, values


def _numbers(place: str, values: list[str]) -> Floats:
    try:
        with np.errstate(over="ignore"):
            row = np.array(values, dtype=np.float32)
        if np.isfinite(row).all():
            return row
    except ValueError:
        pass
    raise HintnerError(
        f"{place}: {shown(' '.join(values))} is not {len(values)} finite numbers. "
        "Correct or remove the row."
    )


def _not_vectors(file: InputFile) -> HintnerError:
    return HintnerError(
        f"{file.name}: found no vectors. Give GloVe or word2vec text, with a word and its numbers "
        "on each line."
    )
