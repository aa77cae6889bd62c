"""Stream the records of JSON Lines, or of one JSON array, in constant memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.files import InputFile, too_long
from hintner.formats.notes import shown

# NaN and Infinity are not JSON, so they must not pass through to the output.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_OPENING = re.compile(r'(\[\s*)?\{\s*("[^"]*"\s*:|$)|\[$')
_TEXT_PAIR = re.compile(r'\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*\{')
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_READ_AHEAD = 65_536


def looks_like_json(file: InputFile) -> bool:
    """Whether the file opens as an object, or as an array of them."""
    line = file.first_line()
    if line not in ("[", "{"):
        return bool(_OPENING.match(line))
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', "".join(file.head())))


def json_values(file: InputFile) -> Iterator[tuple[str, Any]]:
    """Each record with its place. A record may be spread over several lines."""
    cursor = _Cursor(file)
    while opening := cursor.peek():
        # ["text", {...}] is a record of spaCy's old training data, not an array of records.
        if opening == "[" and not cursor.opens_text_pair():
            yield from _array_items(cursor)
        else:
            yield cursor.place(), cursor.value()


class _Cursor:
    """A position in the text, with as little of what follows as a value needs."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._pieces = file.pieces()
        self._text = ""
        self._position = 0
        self._line = 1

    def place(self) -> str:
        return self._file.at(self._line)

    def peek(self) -> str:
        """Move to the next visible character and return it, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._position)
            self._move_to(space.end() if space else self._position)
            if self._position < len(self._text) or not self._read(1):
                return self._text[self._position : self._position + 1]

    def skip(self) -> None:
        self._position += 1

    def opens_text_pair(self) -> bool:
        return bool(_TEXT_PAIR.match(self._text, self._position))

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
                break
            except json.JSONDecodeError as error:
                self._read_on(error)
            except RecursionError:
                raise self._too_deep() from None
            except ValueError:
                raise HintnerError(f"{self.place()}: a number is too long. Quote it.") from None
        if end - self._position > limits.RECORD_CHARACTERS:
            raise too_long(self.place(), "record")
        brackets = sum(self._text.count(mark, self._position, end) for mark in "[{")
        if brackets > limits.NESTING and _is_too_deep(value):
            raise self._too_deep()
        self._move_to(end)
        return value

    def _read_on(self, error: json.JSONDecodeError) -> None:
        """Fetch more text if the value may be merely unfinished, else raise."""
        size = len(self._text) - self._position
        rest = self._text[error.pos :]
        line = self._line + _line_ends(self._text, self._position, error.pos)
        if not rest.strip() or not re.search("[\r\n]", rest):
            if size > limits.RECORD_CHARACTERS:
                raise too_long(self.place(), "record")
            if self._read(max(size, _READ_AHEAD)):
                return
        found = f"at {shown(rest.splitlines()[0])}" if rest.strip() else "at the end of the file"
        begun = f" The record begins on line {self._line}." if line != self._line else ""
        raise HintnerError(
            f"{self._file.at(line)}: this is not valid JSON ({error.msg.removesuffix(' at')} "
            f"{found}).{begun} Write one complete record a line, with double quotes."
        )

    def _read(self, wanted: int) -> bool:
        pieces = []
        for piece in self._pieces:
            pieces.append(piece)
            if (wanted := wanted - len(piece)) <= 0:
                break
        self._text, self._position = self._text[self._position :] + "".join(pieces), 0
        return bool(pieces)

    def _move_to(self, position: int) -> None:
        self._line += _line_ends(self._text, self._position, position)
        self._position = position

    def _too_deep(self) -> HintnerError:
        return HintnerError(
            f"{self.place()}: this record is nested more than {limits.NESTING} deep. Flatten it."
        )


def _array_items(cursor: _Cursor) -> Iterator[tuple[str, Any]]:
    cursor.skip()
    number = 0
    while cursor.peek() != "]":
        number += 1
        yield f"{cursor.place()}, record {number}", cursor.value()
        if cursor.peek() == ",":
            cursor.skip()
        elif cursor.peek() != "]":
            raise HintnerError(
                f"{cursor.place()}: this is not valid JSON: a comma or ] is missing after a "
                "record. Check that the file is whole."
            )
    cursor.skip()


def _line_ends(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) or text.count("\r", start, end)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True
