"""An OBO ontology: the names and exact synonyms of its live terms."""

import re
from collections.abc import Iterator

from hintner.errors import HintnerError
from hintner.formats.files import InputFile
from hintner.formats.notes import shown
from hintner.text.terms import Term

_Stanza = list[tuple[int, str, str]]
"""Line number, tag and value."""

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(.*)', re.DOTALL)
_BEFORE_COMMENT = re.compile(r"(?:[^!\\]|\\.)*+")
# Chemical names hold braces too, but never key=value inside them.
_MODIFIERS = re.compile(r"\s\{[\w:/.#-]+=")
_ESCAPES = {"n": " ", "t": " ", "W": " "}
_SCOPES = ("EXACT", "BROAD", "NARROW", "RELATED")
_SYNONYM_TAGS = ("synonym", *(f"{scope.lower()}_synonym" for scope in _SCOPES))


def looks_like_obo(file: InputFile) -> bool:
    """Whether the file opens with OBO's header or a term."""
    return file.first_line().startswith(("format-version:", "[Term]"))


def read_terms(file: InputFile, label: str | None) -> Iterator[Term]:
    """Every term has the one label, and its stanza's id."""
    if label is None:
        label = file.stem
        file.layout.append(f"no labels, so they are named {shown(label)}")
    scope_of_type: dict[str, str] = {}
    for kind, stanza in _stanzas(file):
        if kind == "":
            scope_of_type = _default_scopes(stanza)
        elif kind == "[term]" and stanza:
            values = {
                tag: _plain(value) for _, tag, value in stanza if tag in ("id", "is_obsolete")
            }
            if values.get("is_obsolete", "").lower() == "true":
                file.notes.count("obsolete terms left out", file.at(stanza[0][0]))
                continue
            for text in _names(stanza, scope_of_type, file):
                yield Term(text, label, values.get("id") or None)


def _names(stanza: _Stanza, scope_of_type: dict[str, str], file: InputFile) -> Iterator[str]:
    for number, tag, value in stanza:
        if tag == "name" and (name := _plain(value)):
            yield name
        elif tag in _SYNONYM_TAGS:
            if not (match := _QUOTED.match(value)):
                raise HintnerError(
                    f"{file.at(number)}: the synonym {shown(value)} is not in quotation marks. "
                    'Write synonym: "text" EXACT [].'
                )
            words = re.split(r"[\[{!]", match[2])[0].split()
            scopes = [scope_of_type[word] for word in words if word in scope_of_type]
            scopes += [word.upper() for word in words if word.upper() in _SCOPES]
            if (*scopes, tag.partition("_")[0].upper())[0] != "EXACT":
                file.notes.count("synonyms left out because they are not EXACT", file.at(number))
            elif synonym := _unescaped(match[1]):
                yield synonym


def _default_scopes(header: _Stanza) -> dict[str, str]:
    """A synonym type's own scope overrides that of the synonyms which use it."""
    definitions = [_plain(value).split() for _, tag, value in header if tag == "synonymtypedef"]
    return {words[0]: words[-1] for words in definitions if words and words[-1] in _SCOPES}


def _stanzas(file: InputFile) -> Iterator[tuple[str, _Stanza]]:
    """The header, whose kind is "", then each stanza."""
    kind = ""
    stanza: _Stanza = []
    for number, line in _joined_lines(file):
        tag, colon, value = line.partition(":")
        if line.startswith("["):
            yield kind, stanza
            kind, stanza = _plain(line).lower(), []
        elif line and not line.startswith("!"):
            if not colon:
                raise HintnerError(
                    f"{file.at(number)}: {shown(line)} is not OBO. Each line is 'tag: value'."
                )
            stanza.append((number, tag.strip().lower(), value.strip()))
    yield kind, stanza


def _joined_lines(file: InputFile) -> Iterator[tuple[int, str]]:
    """A backslash at the end continues a line."""
    parts: list[str] = []
    number = 0
    for number, line in file.lines():
        if (len(line) - len(line.rstrip("\\"))) % 2:
            parts.append(line[:-1])
        else:
            yield number - len(parts), "".join([*parts, line]).strip()
            parts = []
    yield number, "".join(parts).strip()


def _plain(value: str) -> str:
    """An unquoted value without its modifiers and comment."""
    before = _BEFORE_COMMENT.match(value)
    return _unescaped(_MODIFIERS.split(before[0] if before else value, maxsplit=1)[0])


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text).strip()
