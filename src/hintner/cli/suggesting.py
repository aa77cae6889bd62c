"""The command that proposes changes to a term list."""

from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hintner import suggesting
from hintner.cli import options
from hintner.cli.outputs import check_not_an_input
from hintner.formats import formats_holding, suggestion_table
from hintner.formats.notes import counted
from hintner.loading import load
from hintner.progress import log
from hintner.render.table import table

_DOUBTS_SHOWN = 50


def suggest(
    model: Annotated[Path, Argument(metavar="MODEL", help="The folder that train wrote.")],
    text: Annotated[
        list[Path], Option(metavar="FILE", help=f"Text to search: {formats_holding('texts')}.")
    ],
    out: options.Out = None,
    terms: Annotated[
        list[str] | None,
        Option(metavar="FILE|LABEL=FILE", help="Your list, if not the one that was trained on."),
    ] = None,
    exclude: options.Exclude = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    tag_names: options.TagNames = None,
) -> None:
    """Rank new terms in a table that --terms reads, and name listed terms that look wrong."""
    check_not_an_input(out, text, terms, exclude)
    suggestion_table.check_name(out)
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names)
    suggestions = suggesting.suggest(
        load(model, device=device),
        text,
        terms=terms,
        exclude=exclude,
        encoding=reading.encoding,
        pretokenized=pretokenized,
        text_column=text_column,
        tag_names=reading.tag_names,
    )
    suggestions.save(out or "-")
    log.info("Suggested %s.", counted(len(suggestions.new), "new term"))
    if doubted := suggestions.doubted:
        most = f" These {_DOUBTS_SHOWN} match most." if doubted[_DOUBTS_SHOWN:] else ""
        header = [field.name for field in fields(suggesting.DoubtedTerm)]
        shown = table(header, map(astuple, doubted[:_DOUBTS_SHOWN]))
        log.info("Listed terms that look wrong: %s.%s\n%s", f"{len(doubted):,}", most, shown)
