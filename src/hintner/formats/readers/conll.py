"""CoNLL columns: a token a line, its tag last, and a blank line after each sentence."""

import itertools
import re
from collections.abc import Iterator

from hintner.errors import HintnerError
from hintner.formats import limits
from hintner.formats.files import InputFile
from hintner.formats.notes import shown
from hintner.formats.tags import (
    OUTSIDE,
    Tag,
    are_characters,
    join_tokens,
    not_a_tag,
    parse_tag,
    tagged_document,
)
from hintner.text.document import Document

_Sentence = list[tuple[int, list[str]]]
"""The number and the fields of each line."""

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
    # These are decided once for the file, so that "3D" in a Chinese file is not read as "3 D".
    first = list(itertools.islice(sentences, _SENTENCES_TO_JUDGE))
    column = 1 if _are_numbered(first) else 0
    unspaced = are_characters([fields[column] for sentence in first for _, fields in sentence])
    if column:
        file.layout.append("numbered lines, with the token in column 2")
    if unspaced:
        file.layout.append("characters joined without spaces")
    known = {"O": OUTSIDE}
    for sentence in itertools.chain(first, sentences):
        tokens = [fields[min(column, len(fields) - 1)] for _, fields in sentence]
        text, extents = join_tokens(tokens, "" if unspaced else " ")
        origin = file.at(sentence[0][0])
        if with_tags:
            tags = [_tag(fields[column:] or fields, known, file, at) for at, fields in sentence]
            yield tagged_document(text, extents, tags, origin)
        else:
            yield Document(text, tokens=extents, origin=origin)


def _tag(fields: list[str], known: dict[str, Tag], file: InputFile, number: int) -> Tag:
    if len(fields) == 1:
        raise HintnerError(
            f"{file.at(number)}: the token {shown(fields[0])} has no tag. "
            "End each line with one: O for no entity, UNK for unknown."
        )
    tag = fields[-1]
    if tag not in known:
        if (meaning := parse_tag(tag, file.reading.tag_names)) is None:
            raise not_a_tag(tag, file.reading.tag_names, file.at(number))
        known[tag] = meaning
    return known[tag]


def _are_numbered(sentences: list[_Sentence]) -> bool:
    """Files after CoNLL-U count the tokens in their first column."""
    return any(len(sentence) > 1 for sentence in sentences) and all(
        len(fields) > 2 and fields[0] == str(index)
        for sentence in sentences
        for index, (_, fields) in enumerate(sentence, 1)
    )


def _sentences(file: InputFile) -> Iterator[_Sentence]:
    sentence: _Sentence = []
    for number, line in file.lines():
        fields = _fields(line)
        if not fields or fields[0] == "-DOCSTART-":
            if sentence:
                yield sentence
            sentence = []
        elif sentence or not _is_comment(line, fields):
            sentence.append((number, fields))
            if len(sentence) > limits.SENTENCE_TOKENS:
                raise HintnerError(
                    f"{file.at(sentence[0][0])}: this sentence has more than "
                    f"{limits.SENTENCE_TOKENS:,} tokens. Put a blank line after each sentence."
                )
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
