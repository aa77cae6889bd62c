"""Write documents in any of the output formats."""

from collections.abc import Iterable
from pathlib import Path

from hintner.errors import HintnerError
from hintner.formats.catalogue import WRITER_NAMES, WRITERS, Writer
from hintner.formats.notes import Notes
from hintner.text.document import Document


def write_documents(
    documents: Iterable[Document], out: Path | None = None, format: str | None = None
) -> None:
    """Stream to standard output, or to `out`, which appears whole or not at all.

    Without `format`, the suffix of `out` decides, and failing that the output is JSON Lines.
    """
    out = None if out is None or str(out) == "-" else Path(out)
    notes = Notes("standard output" if out is None else str(out))
    _writer(out, format).write(documents, out, notes)
    notes.report()


def _writer(out: Path | None, name: str | None) -> Writer:
    if name is None:
        file = "" if out is None else out.name.lower().removesuffix(".gz")
        return next((writer for writer in WRITERS if file.endswith(writer.suffixes)), WRITERS[0])
    if name.lower() not in WRITER_NAMES:
        raise HintnerError(f"--to {name}: no such format. Choose {', '.join(WRITER_NAMES)}.")
    return WRITERS[WRITER_NAMES.index(name.lower())]
