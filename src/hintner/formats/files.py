"""Open a file, a gzip file or standard input, and read it as text within the limits."""

import gzip
import io
import itertools
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.notes import Notes
from hintner.formats.reading import Reading

_HEAD_LINES = 200
_HEAD_CHARACTERS = 1_000_000


class InputFile:
    """A file or folder to read once. Looking at its `head` first is safe even on a pipe.

    `suffix` is in small letters and ignores `.gz`. A reader sets `layout` to say what it found.
    """

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        self.is_stdin = str(path) == "-"
        self.name = "standard input" if self.is_stdin else str(path)
        self._packed = path.suffix.lower() == ".gz"
        unpacked = Path(path.stem) if self._packed else path
        self.stem, self.suffix = unpacked.stem, unpacked.suffix.lower()
        self.notes = Notes(self.name)
        self.layout: list[str] = []
        self._head: list[str] = []
        self._rest = self._decode()
        try:
            if not self.is_stdin:
                path.stat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise HintnerError(f"{self.name}: there is no such file. Check the path.") from None
        except OSError as error:
            raise self._unreadable(error) from None
        self.is_folder = not self.is_stdin and path.is_dir()

    def at(self, line: int) -> str:
        """The place of a line, for messages."""
        return f"{self.name}, line {line}"

    def head(self) -> Iterator[str]:
        """The first lines, with their line ends. Only as many are read as are asked for."""
        size = 0
        for index in range(_HEAD_LINES):
            if index == len(self._head):
                self._head.extend(itertools.islice(self._rest, 1))
            if index == len(self._head) or size > _HEAD_CHARACTERS:
                return
            size += len(self._head[index])
            yield self._head[index]

    def first_line(self) -> str:
        """The first line that is not blank, stripped."""
        return next(filter(None, map(str.strip, self.head())), "")

    def pieces(self) -> Iterator[str]:
        """The whole text, a line at a time, with over-long lines cut into several pieces."""
        return itertools.chain(self._head, self._rest)

    def lines_with_ends(self) -> Iterator[str]:
        """Every line. Only LF, CRLF and CR end one."""
        for number, line in enumerate(self.pieces(), 1):
            if len(line) > limits.RECORD_CHARACTERS:
                raise too_long(self.at(number), "line")
            yield line

    def lines(self) -> Iterator[tuple[int, str]]:
        """Every line without its line end, numbered from 1."""
        return enumerate((line.rstrip("\r\n") for line in self.lines_with_ends()), 1)

    def text(self) -> str:
        """The file as one document."""
        text = io.StringIO(newline="")
        for piece in self.pieces():
            text.write(piece)
            if text.tell() > limits.RECORD_CHARACTERS:
                raise too_long(self.name, "document")
        return text.getvalue()

    def data(self) -> bytes:
        """The bytes of a format that can only be read whole."""
        with self.open_bytes() as stream:
            data = stream.read(limits.UNPACKED_BYTES + 1)
        if len(data) > limits.UNPACKED_BYTES:
            raise too_big(self.name)
        return data

    @contextmanager
    def open_bytes(self) -> Iterator[BinaryIO]:
        """The unpacked bytes. Failures to read them become `HintnerError`."""
        try:
            with ExitStack() as stack:
                stream = sys.stdin.buffer if self.is_stdin else self.path.open("rb")
                if not self.is_stdin:
                    stack.enter_context(stream)
                yield io.BufferedReader(_Unpacked(stream, self.name)) if self._packed else stream
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise HintnerError(
                f"{self.name}: this is not a whole gzip file ({error}). Copy or pack it again."
            ) from None
        except OSError as error:
            raise self._unreadable(error) from None

    def _decode(self) -> Iterator[str]:
        encoding = self.reading.encoding_of(self.path)
        with self.open_bytes() as stream:
            text = io.TextIOWrapper(stream, encoding=encoding, newline="")
            number = 1
            try:
                line = text.readline(limits.RECORD_CHARACTERS + 2).removeprefix("\ufeff")
                if "\0" in line:
                    raise self._undecodable(number, encoding, "it holds zero bytes")
                while line:
                    yield line
                    number += 1
                    line = text.readline(limits.RECORD_CHARACTERS + 2)
            except UnicodeDecodeError as error:
                number += error.object.count(b"\n", 0, error.start)
                found = f"byte 0x{error.object[error.start]:02x}"
                raise self._undecodable(number, encoding, found) from None
            except UnicodeError as error:
                raise self._undecodable(number, encoding, str(error)) from None
            finally:
                # Otherwise the wrapper would close standard input when it is collected.
                if not stream.closed:
                    text.detach()

    def _undecodable(self, line: int, encoding: str, found: str) -> HintnerError:
        name = "UTF-8" if encoding == "utf-8-sig" else encoding
        return HintnerError(
            f"{self.at(line)}: this is not {name} text ({found}). Save it as UTF-8, or name its "
            f"encoding with --encoding {self.path}=NAME, such as cp1252, gb18030 or utf-16."
        )

    def _unreadable(self, error: OSError) -> HintnerError:
        return HintnerError(f"{self.name}: cannot be read ({error.strerror or error}).")


class _Unpacked(io.RawIOBase):
    """Gzip that stops if it grows out of all proportion."""

    def __init__(self, packed: BinaryIO, name: str) -> None:
        self._packed = packed
        self._name = name
        self._gzip = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._gzip.readinto1(buffer)
        if self._gzip.tell() > max(limits.GZIP_FREE_BYTES, limits.GZIP_RATIO * self._packed.tell()):
            raise HintnerError(
                f"{self._name}: unpacks to more than {limits.GZIP_RATIO} times its size. "
                "If that is right, unpack it first."
            )
        return size


def too_long(place: str, what: str) -> HintnerError:
    """The refusal of a line, record or document that is past the limit."""
    return HintnerError(
        f"{place}: this {what} has more than {limits.RECORD_CHARACTERS:,} characters. "
        "Split it into smaller ones."
    )


def too_big(name: str) -> HintnerError:
    """The refusal of a file that is too big to unpack whole."""
    return HintnerError(
        f"{name}: unpacks to more than {limits.UNPACKED_BYTES // 1_000_000} MB. "
        "Split it into several files."
    )
