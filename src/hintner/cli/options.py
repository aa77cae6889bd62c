"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hintner.errors import HintnerError
from hintner.formats import WRITER_NAMES, Reading, formats_holding
from hintner.loading import DEVICES


def _hint(text: str, metavar: str = "FILE") -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="Hints (each may repeat)")


def _reading(text: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel="Reading")


Paths = list[Path] | None
Text = Annotated[Paths, _hint(f"Raw text: {formats_holding('texts')}.")]
Terms = Annotated[
    list[str] | None, _hint(f"A term list: {formats_holding('terms')}.", "FILE|LABEL=FILE")
]
Exclude = Annotated[Paths, _hint("Strings that are never entities, one a line.")]
Presence = Annotated[Paths, _hint("A table of texts, with a yes/no column for each label.")]
Gold = Annotated[Paths, _hint(f"Text with every entity marked: {formats_holding('spans')}.")]
Partial = Annotated[Paths, _hint("Text with some entities marked. The rest is unknown.")]
Answers = Annotated[Paths, _hint("What hintner review saved.")]
Phrases = Annotated[
    list[str] | None,
    _hint("For partial and partial-rl: all that may be an entity. auto mines it.", "FILE|auto"),
]
Dev = Annotated[
    Paths, Option(metavar="FILE", help="Gold spans or a yes/no table to choose and report by.")
]
Coverage = Annotated[
    list[str] | None,
    Option(metavar="LABEL=SHARE", help="The share of mentions that the list finds, if known."),
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same model.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="Settings, in TOML.")]
NoCache = Annotated[bool, Option("--no-cache", help="Leave the disk cache alone.")]
ModelOut = Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The folder to write.")]
MaxWords = Annotated[int, Option(metavar="N", help="Raw text beyond this many words is sampled.")]

Files = Annotated[list[Path], Argument(metavar="FILE...", help="Texts. - is standard input.")]
Out = Annotated[Path | None, Option("--out", "-o", help="A file instead of standard output.")]
To = Annotated[
    str | None,
    Option(metavar="FORMAT", help=f"{', '.join(WRITER_NAMES)}. By default as -o ends, or jsonl."),
]
Device = Annotated[
    str, Option(metavar="|".join(DEVICES), help="Where the encoder runs. auto prefers a GPU.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

Encoding = Annotated[
    list[str] | None, _reading("How files are encoded, if not in UTF-8.", "NAME|FILE=NAME")
]
Pretokenized = Annotated[bool, _reading("Split words at white space only.", None, "--pretokenized")]
TextColumn = Annotated[str | None, _reading("The column or field that holds the text.", "NAME")]
BlankMeans = Annotated[str | None, _reading("Read blank cells of a yes/no table as no.", "no")]
TagNames = Annotated[str | None, _reading("The names of tags stored as integers.", "A,B,…")]


def phrases_of(values: list[str] | None) -> list[Path | str] | None:
    """`--phrases` as the Python interface takes it."""
    return [v if v == "auto" else Path(v) for v in dict.fromkeys(values or ())] or None


def coverage_of(values: list[str] | None) -> dict[str, float] | None:
    """`--coverage` as the Python interface takes it."""
    shares = {}
    for value in values or ():
        label, _, share = value.rpartition("=")
        try:
            shares[label] = float(share)
        except ValueError:
            raise HintnerError(
                f"--coverage {value}: write LABEL=SHARE, such as DRUG=0.6."
            ) from None
    return shares or None


def reading_of(
    encoding: list[str] | None,
    pretokenized: bool,
    text_column: str | None,
    tag_names: str | None,
    blank_means: str | None = None,
) -> Reading:
    """The reading options as one value."""
    names = tag_names.split(",") if tag_names else ()
    return Reading(encoding or Reading.encoding, pretokenized, text_column, blank_means, names)
