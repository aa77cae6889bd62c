"""The options that settle what a file leaves open."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hintner.errors import HintnerError

_DEFAULT_ENCODING = "utf-8-sig"


@dataclass(frozen=True)
class Reading:
    """How to read files.

    `encoding` is NAME or FILE=NAME, or several of those. `pretokenized` splits words at white
    space only. `text_column` names the column or field that holds the text. `blank_means="no"`
    reads the blank cells of a yes/no table as no. `tag_names` names tags stored as integers.
    """

    encoding: str | Sequence[str] = _DEFAULT_ENCODING
    pretokenized: bool = False
    text_column: str | None = None
    blank_means: str | None = None
    tag_names: Sequence[str] = ()

    def __post_init__(self) -> None:
        for file, name in self._encodings():
            _check_encoding(file, name)
        if len(general := {name for file, name in self._encodings() if not file}) > 1:
            raise HintnerError(
                f"--encoding has several values for all files: {', '.join(sorted(general))}. "
                "Say which file has which, as --encoding FILE=NAME."
            )
        if self.blank_means not in (None, "no"):
            raise HintnerError(
                f"--blank-means is {self.blank_means!r}, but its only value is 'no'. "
                "Without it, a blank cell is unknown."
            )
        names = self.tag_names.split(",") if isinstance(self.tag_names, str) else self.tag_names
        if not all(isinstance(name, str) and name.strip() for name in names):
            raise HintnerError(
                f"--tag-names is {self.tag_names!r}. Give a name for each integer from 0 up, "
                "such as O,B-DRUG,I-DRUG."
            )
        object.__setattr__(self, "tag_names", tuple(name.strip() for name in names))

    def encoding_of(self, path: Path) -> str:
        """The encoding given for this file, its bare name or its folder, else the general one."""
        entries = self._encodings()
        for file, name in entries:
            if file and (file == path.name or path.resolve().is_relative_to(Path(file).resolve())):
                return name
        return next((name for file, name in entries if not file), _DEFAULT_ENCODING)

    def _encodings(self) -> list[tuple[str, str]]:
        entries = [self.encoding] if isinstance(self.encoding, str) else self.encoding
        return [str(entry).rpartition("=")[::2] for entry in entries]


def _check_encoding(file: str, name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except (LookupError, ValueError):
        raise HintnerError(
            f"--encoding: {name!r} is not the name of a text encoding. Common ones are utf-8, "
            "utf-16, cp1252, latin-1 and gb18030. For one file, write --encoding FILE=NAME."
        ) from None
