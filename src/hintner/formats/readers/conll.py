"""CoNLL columns: a token a line, its tag last, and a blank line after each sentence."""

import itertools
import re
from collections.abc import Iterator

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.files import InputFile, too_long
from hintner.formats.notes import shown
from hintner.formats.tags import (
    OUTSIDE,
    are_characters,
    join_tokens,
    not_a_tag,
    parse_tag,
    tagged_document,
)
from hintner.text.document import Document

_Sentence = list[tuple[int, str, str]]
"""Line number, token and tag. The tag is "" where a line has only one field."""

_COMMENT = re.compile(r"# ?[\w.:-]+ ?=( |$)|# (newdoc|newpar|id)\b")
_SPACES = re.compile(" +")
_SENTENCES_TO_JUDGE = 50


def looks_like_conll(file: InputFile) -> bool:
    """Whether the first lines all end in tags, as lines of prose never do."""
    tags = []
    for line in file.head():
        if (fields := _fields(line.rstrip("\r\n"))) and not _is_comment(line, fields):
            if fields[0] == "-DOCSTART-":
                return True
            tag = parse_tag(fields[-1], file.reading.tag_names)
            if tag is None or len(fields) == 1 or len(fields[0].split()) > 3:
                return False
            tags.append(fields[-1])
    typed = any(len(tag) > 2 for tag in tags)
    return (typed and len(tags) > 1 and "O" in tags) or (len(tags) > 10 and (typed or "O" in tags))


def read_spans(file: InputFile) -> Iterator[Document]:
    """A document for each sentence."""
    return _documents(file, with_tags=True)


def read_texts(file: InputFile) -> Iterator[Document]:
    """The sentences and their tokens. The tags may be missing."""
    return _documents(file, with_tags=False)


def _documents(file: InputFile, *, with_tags: bool) -> Iterator[Document]:
    sentences = _sentences(file)
    # One decision for the file, so that "3D" in a Chinese file is not read as "3 D".
    first = list(itertools.islice(sentences, _SENTENCES_TO_JUDGE))
    unspaced = are_characters([token for sentence in first for _, token, _ in sentence])
    known = {"O": OUTSIDE}
    for sentence in itertools.chain(first, sentences):
        tokens = [token for _, token, _ in sentence]
        text, extents = join_tokens(tokens, "" if unspaced else " ")
        origin = file.at(sentence[0][0])
        if not with_tags:
            yield Document(text, tokens=extents, origin=origin)
            continue
        for number, token, tag in sentence:
            if not tag:
                raise HintnerError(
                    f"{file.at(number)}: the token {shown(token)} has no tag. "
                    "End each line with one: O for no entity, UNK for unknown."
                )
            if tag not in known:
                if (meaning := parse_tag(tag, file.reading.tag_names)) is None:
                    raise not_a_tag(tag, file.reading.tag_names, file.at(number))
                known[tag] = meaning
        yield tagged_document(text, extents, [known[tag] for _, _, tag in sentence], origin)


def _sentences(file: InputFile) -> Iterator[_Sentence]:
    sentence: _Sentence = []
    size = 0
    numbered = False
    for number, line in file.lines():
        fields = _fields(line)
        if not fields or fields[0] == "-DOCSTART-":
            if sentence:
                yield sentence
            sentence, size = [], 0
        elif sentence or not _is_comment(line, fields):
            if not sentence:
                numbered = False
            sentence.append((number, fields[numbered], fields[-1] if fields[1:] else ""))
            if (size := size + len(line) + 1) > limits.RECORD_CHARACTERS:
                raise too_long(file.at(sentence[0][0]), "sentence")
    if sentence:
        yield sentence


def _fields(line: str) -> list[str]:
    """Only tabs and plain spaces separate: a no-break or ideographic space is a token."""
    if not (content := line.strip(" \t")):
        return []
    if line.startswith((" \t", "  ")) and parse_tag(content) and " " not in content:
        return [" ", content]  # Files of characters have the space as a token too.
    if "\t" in content:
        return [field.strip(" ") for field in content.split("\t")]
    return _SPACES.split(content)


def _is_comment(line: str, fields: list[str]) -> bool:
    """`#` is also a token, so a comment has a key or at least does not end in a tag."""
    if not line.startswith("#"):
        return False
    return bool(_COMMENT.match(line)) or (
        line[1:2] == " " and parse_tag(fields[-1]) is None and len(fields) > 2
    )
