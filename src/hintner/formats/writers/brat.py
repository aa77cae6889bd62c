"""brat standoff: a folder with a `.txt` and an `.ann` file for each document."""

import re
from collections.abc import Iterable
from pathlib import Path

from hintner.errors import HintnerError
from hintner.formats.notes import Notes
from hintner.formats.output import staged
from hintner.formats.writers.fitting import note_lost_unknown, unspaced_label
from hintner.text.document import Document, Span

# An annotation is one line, so brat stores a span that crosses lines as fragments.
_FRAGMENT = re.compile(r"\S+(?:[ \xa0\u3000]+\S+)*")


def write(documents: Iterable[Document], out: Path | None, notes: Notes) -> None:
    """The files are numbered in order, and `annotation.conf` lists the types."""
    if out is None or out.suffix.lower() == ".ann":
        raise HintnerError("brat is a folder of files. Write it with --to brat -o FOLDER.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise HintnerError(f"{out} already exists. Give brat a new or empty folder.")
    types: set[str] = set()
    with staged(out) as folder:
        folder.mkdir()
        for number, document in enumerate(documents, 1):
            note_lost_unknown(document, notes)
            labels = [unspaced_label(span, notes) for span in document.spans]
            types.update(labels)
            lines = [
                f"T{index}\t{label} {_position(span, document.text)}\n"
                for index, (span, label) in enumerate(zip(document.spans, labels, strict=True), 1)
            ]
            _save(folder / f"{number:06}.txt", document.text)
            _save(folder / f"{number:06}.ann", "".join(lines))
        sections = ["[entities]", *sorted(types), "[relations]", "[events]", "[attributes]"]
        _save(folder / "annotation.conf", "\n".join(sections) + "\n")
        if out.is_dir():
            out.resolve().rmdir()


def _position(span: Span, text: str) -> str:
    fragments = list(_FRAGMENT.finditer(text, span.start, span.end))
    offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
    mention = " ".join(fragment[0] for fragment in fragments)
    return f"{offsets or f'{span.start} {span.end}'}\t{mention}"


def _save(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace", newline="")
