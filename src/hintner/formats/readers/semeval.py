"""SemEval's aspect-term XML, of 2014 and of 2015 and 2016."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NoReturn
from xml.parsers import expat

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.files import InputFile, too_long
from hintner.formats.marks import settle_spans, stated_span
from hintner.text.document import Document

_LABEL = "ASPECT"
_WITHOUT_SPANS = ("text", "aspectTerms", "Opinions", "aspectCategories", "aspectCategory")


@dataclass
class _Sentence:
    place: str
    id: str | None
    text: list[str] = field(default_factory=list)
    terms: list[dict[str, str]] = field(default_factory=list)

    def document(self) -> Document:
        fields = {} if self.id is None else {"id": self.id}
        return Document("".join(self.text), fields=fields, origin=self.place)


def looks_like_xml(file: InputFile) -> bool:
    """Whether the file opens as SemEval's do."""
    return file.first_line().startswith(("<?xml", "<sentences>", "<Reviews>"))


def read_texts(file: InputFile) -> Iterator[Document]:
    """A document for each sentence."""
    return (sentence.document() for sentence in _Parser(file).sentences())


def read_spans(file: InputFile) -> Iterator[Document]:
    """The aspect terms, all with one label. Categories have no place in the text."""
    for sentence in _Parser(file).sentences():
        document, place = sentence.document(), sentence.place
        spans = [
            stated_span(term.get("from"), term.get("to"), _LABEL, mention, place)
            for term in sentence.terms
            if (mention := term.get("term", term.get("target"))) != "NULL" or "term" in term
        ]
        yield replace(document, spans=settle_spans(document.text, spans, place, file.notes))


class _Parser:
    """expat, fed a line at a time, with entity declarations refused."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._path: list[str] = []
        self._open: _Sentence | None = None
        self._closed: list[_Sentence] = []
        self._expat = expat.ParserCreate()
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._characters
        self._expat.EntityDeclHandler = self._refuse_entity
        self._expat.SkippedEntityHandler = self._refuse_entity

    def sentences(self) -> Iterator[_Sentence]:
        size = 0
        try:
            for piece in self._file.pieces():
                self._expat.Parse(piece, False)
                size = 0 if self._closed else size + len(piece)
                if size > limits.RECORD_CHARACTERS:
                    raise too_long(self._place(), "element")
                yield from self._closed
                self._closed.clear()
            self._expat.Parse("", True)
        except expat.ExpatError as error:
            raise HintnerError(
                f"{self._file.at(error.lineno)}: this is not well-formed XML "
                f"({expat.ErrorString(error.code)}). Check that the file is whole, and that & and "
                "< are written as &amp; and &lt;."
            ) from None
        yield from self._closed

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._path.append(name)
        if len(self._path) > limits.NESTING:
            raise HintnerError(
                f"{self._place()}: nested more than {limits.NESTING} deep. Close each element."
            )
        if name == "sentence":
            self._open = _Sentence(self._place(), attributes.get("id"))
        elif self._open and name in ("aspectTerm", "Opinion"):
            if name == "aspectTerm" or "target" in attributes:
                self._open.terms.append(attributes)
        elif self._open and name not in _WITHOUT_SPANS:
            self._file.notes.count("elements not used", f"{self._place()}, <{name[:40]}>")

    def _end(self, name: str) -> None:
        self._path.pop()
        if name == "sentence" and self._open:
            if not self._open.text:
                self._file.notes.count("sentences with no <text>", self._open.place)
            self._closed.append(self._open)
            self._open = None

    def _characters(self, data: str) -> None:
        if self._open and "text" in self._path:
            self._open.text.append(data)

    def _refuse_entity(self, name: str, *_: object) -> NoReturn:
        raise HintnerError(
            f"{self._place()}: XML entities of a file's own, such as &{name[:40]};, are not read. "
            "Write out their text and remove the DOCTYPE."
        )

    def _place(self) -> str:
        return self._file.at(self._expat.CurrentLineNumber)
