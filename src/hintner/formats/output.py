"""Write to standard output, or to a file that appears whole or not at all."""

import gzip
import io
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from hintner.errors import HintnerError


@contextmanager
def open_text(out: Path | None) -> Iterator[TextIO]:
    """A UTF-8 stream, whatever the locale, that leaves line ends as they are written."""
    if out is None and not hasattr(sys.stdout, "buffer"):
        yield sys.stdout  # A notebook's, which takes text.
        return
    with open_bytes(out) as stream:
        # Half a character in a field becomes the very escape that JSON had for it.
        text = io.TextIOWrapper(
            stream, "utf-8", "backslashreplace", newline="", line_buffering=out is None
        )
        try:
            yield text
        finally:
            text.detach()


@contextmanager
def open_bytes(out: Path | None) -> Iterator[BinaryIO]:
    """A byte stream, packed with gzip if the name ends in `.gz`."""
    if out is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif out.is_dir():
        raise HintnerError(f"{out} is a folder. Give the name of a file to write.")
    elif out.exists() and not out.is_file():
        with out.open("wb") as device:
            yield device
    else:
        with staged(out) as draft, draft.open("xb") as stream:
            if out.is_file():
                shutil.copymode(out, draft)
            if out.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield stream


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A path to build a file or folder at. It takes the place of `out` only on success."""
    target = out.resolve()
    draft = target.with_name(f".hintner-{secrets.token_hex(6)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise HintnerError(f"{out}: cannot be written ({error.strerror or error}).") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()
