"""PubTator: a title line, an abstract line, and a line for each mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.files import InputFile, too_long
from hintner.formats.marks import fits, settle_spans, stated_span
from hintner.formats.notes import shown
from hintner.text.document import Document, Span

_TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)


@dataclass
class _Article:
    id: str
    line: int
    parts: list[str]
    annotations: list[tuple[int, list[str]]] = field(default_factory=list)


def looks_like_pubtator(file: InputFile) -> bool:
    """Whether the file opens with a title line, as a table with vertical bars might not."""
    return bool(re.match(r"[\w.:-]+\|t\|", file.first_line()))


def read_texts(file: InputFile) -> Iterator[Document]:
    """The title, a space, and the abstract."""
    return (_document(article, file) for article in _articles(file))


def read_spans(file: InputFile) -> Iterator[Document]:
    """The articles with their mentions, whose concept ids become the spans' ids."""
    for article in _articles(file):
        document = _document(article, file)
        spans = []
        for number, cells in article.annotations:
            if cells[1].strip().isdigit():
                spans.append(_mention(cells, document.text, file, number))
            else:
                file.notes.count("relations not used", file.at(number))
        yield replace(
            document, spans=settle_spans(document.text, spans, document.origin, file.notes)
        )


def _mention(cells: list[str], text: str, file: InputFile, number: int) -> Span:
    _, start, end, mention, label, concept = (*cells, "", "", "", "")[:6]
    span = stated_span(start, end, label, mention, file.at(number))
    # The NCBI disease corpus writes a quotation mark in a mention as a space.
    if not fits(text, span) and text[span.start : span.end].replace('"', " ") == mention:
        span = replace(span, text="")
    return replace(span, id=None if concept.strip() in ("", "-", "-1") else concept.strip())


def _document(article: _Article, file: InputFile) -> Document:
    title, abstract = (*article.parts, "")[:2]
    text = f"{title} {abstract}" if abstract else title
    return Document(text, fields={"id": article.id}, origin=file.at(article.line))


def _articles(file: InputFile) -> Iterator[_Article]:
    article = None
    size = 0
    for number, line in file.lines():
        if not line.strip():
            continue
        match = _TEXT_LINE.fullmatch(line)
        if match and match[2] == "t":
            if article:
                yield article
            article, size = _Article(match[1], number, [match[3]]), 0
        elif article and match and match[1] == article.id and len(article.parts) == 1:
            article.parts.append(match[3])
        elif article and line.startswith(f"{article.id}\t"):
            article.annotations.append((number, line.split("\t")))
        else:
            raise HintnerError(
                f"{file.at(number)}: {shown(line)} does not belong to the article above it. Each "
                "has ID|t|title, ID|a|abstract, then mentions that begin with that ID and a tab."
            )
        if (size := size + len(line)) > limits.RECORD_CHARACTERS:
            raise too_long(file.at(article.line), "article")
    if article:
        yield article
