"""brat standoff: NAME.ann beside NAME.txt, alone or in a folder."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.labels import label_name
from hintner.formats.marks import fits, settle_spans, unknown_outside
from hintner.formats.notes import Notes, shown
from hintner.formats.readers.folder import files_in
from hintner.text.document import Document, Extent, Span

_ENTITY = re.compile(r"(T\S*)\s+(\S+) ((?:\d{1,12} \d{1,12};)*\d{1,12} \d{1,12})(?:\s(.*))?")
_EVENT = re.compile(r"E\S*\s+[^\s:]+:(\S+)")
_OTHER = re.compile(r"([REAMN]\d\S*|#\S*|\*)\s")


class _Entity(NamedTuple):
    name: str
    label: str
    fragments: list[Extent]
    text: str
    place: str


def has_annotations(file: InputFile) -> bool:
    """Whether this is a `.txt` file with an `.ann` file beside it."""
    return file.suffix == ".txt" and file.path.with_suffix(".ann").is_file()


def read_texts(file: InputFile) -> Iterator[Document]:
    """The text that goes with an `.ann` file."""
    yield _text_of(file)


def read_spans(file: InputFile) -> Iterator[Document]:
    """One document, from either file of the pair."""
    if file.suffix == ".txt":
        yield _document(InputFile(file.path.with_suffix(".ann"), file.reading), file.notes)
    else:
        yield _document(file, file.notes)


def read_folder(folder: InputFile) -> Iterator[Document]:
    """A document for each pair of files, at any depth."""
    folder.layout.append("brat")
    for path in files_in(folder.path):
        file = InputFile(path, folder.reading)
        if file.suffix == ".ann":
            yield _document(file, folder.notes)
        elif file.suffix == ".txt" and not has_annotations(file):
            folder.notes.count("texts left out because they have no .ann file", file.name)
        elif file.suffix not in (".txt", ".conf"):
            advice = "A folder of spans is read as brat. Name other files directly."
            folder.notes.count("files left out", file.name, advice)


def _text_of(annotations: InputFile) -> Document:
    path = annotations.path.with_suffix(".txt")
    if not path.is_file():
        raise HintnerError(f"{annotations.name}: its text, {path}, is missing. Put it beside it.")
    text = InputFile(path, annotations.reading).text()
    return Document(text, fields={"file": str(path)}, origin=annotations.name)


def _document(file: InputFile, notes: Notes) -> Document:
    document = _text_of(file)
    text = document.text
    entities = _aligned(_entities(file, notes), text, file, notes)
    if not entities:
        notes.count("files that mark nothing, read as having no entities", file.name)
    spans, unknown = [], []
    for name, label, fragments, _, place in entities:
        start, end = min(fragments)[0], max(end for _, end in fragments)
        # brat stores a selection that crosses lines as fragments too.
        if any(text[left[1] : right[0]].strip() for left, right in itertools.pairwise(fragments)):
            notes.count("discontinuous spans read as unknown", f"{place}, {name}")
            unknown.append((start, end))
        else:
            spans.append(Span(start, end, label_name(label)))
    spans = settle_spans(text, spans, file.name, notes)
    return replace(document, spans=spans, unknown=unknown_outside(text, unknown, spans))


def _entities(file: InputFile, notes: Notes) -> list[_Entity]:
    entities = []
    triggers = set()
    for number, line in file.lines():
        if match := _ENTITY.fullmatch(line):
            offsets = [int(offset) for offset in re.split("[ ;]", match[3])]
            fragments = sorted(zip(offsets[::2], offsets[1::2], strict=True))
            entities.append(_Entity(match[1], match[2], fragments, match[4] or "", file.at(number)))
        elif event := _EVENT.match(line):
            triggers.add(event[1])
        elif _OTHER.match(line):
            notes.count("relations, attributes and notes not used", file.at(number))
        elif line.strip():
            raise HintnerError(
                f"{file.at(number)}: {shown(line)} is not a brat annotation. An entity is its id, "
                "a tab, its type, start and end with spaces between, a tab, and its text."
            )
    for entity in entities:
        if entity.name in triggers:
            notes.count("event triggers left out", f"{entity.place}, {entity.name}")
    return [entity for entity in entities if entity.name not in triggers]


def _aligned(entities: list[_Entity], text: str, file: InputFile, notes: Notes) -> list[_Entity]:
    """Offsets may count CRLF as one character, or count a byte-order mark. The texts tell."""
    wrong = next((entity for entity in entities if not _fits(entity, text)), None)
    if wrong is None:
        return entities
    breaks = [match.start() - index for index, match in enumerate(re.finditer("\r\n", text))]
    for ends, mark in ((breaks, 0), ([], 1), (breaks, 1)):
        moved = [_moved(entity, ends, mark) for entity in entities]
        if all(entity.text and _fits(entity, text) for entity in moved):
            how = "count CRLF as one character" if ends else "count a byte-order mark"
            notes.count(f"files whose offsets {how}, converted", file.name)
            return moved
    offsets = ";".join(f"{start}-{end}" for start, end in wrong.fragments[:5])
    raise HintnerError(
        f"{wrong.place}: {wrong.name} at {offsets} says {shown(wrong.text)}, but the text there is "
        f"{shown(_found(wrong, text))}. Restore the .txt file as it was when it was annotated."
    )


def _moved(entity: _Entity, breaks: list[int], mark: int) -> _Entity:
    def move(offset: int) -> int:
        return offset - mark + bisect_left(breaks, offset - mark)

    return entity._replace(fragments=[(move(start), move(end)) for start, end in entity.fragments])


def _found(entity: _Entity, text: str) -> str:
    return " ".join(text[start:end] for start, end in entity.fragments)


def _fits(entity: _Entity, text: str) -> bool:
    if not all(fits(text, Span(start, end, entity.label)) for start, end in entity.fragments):
        return False
    return not entity.text or _found(entity, text).split() == entity.text.split()
