"""The commands that write documents with spans."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hintner import formats
from hintner.cli import options
from hintner.cli.outputs import check_not_an_input
from hintner.hints.matching import TermMatcher
from hintner.loading import load
from hintner.parallel import tag_in_parallel
from hintner.progress import counting


def tag(
    model: Annotated[Path, Argument(metavar="MODEL", help="The folder that train wrote.")],
    files: options.Files,
    out: options.Out = None,
    to: options.To = None,
    terms: Annotated[
        list[str] | None, Option(metavar="FILE|LABEL=FILE", help="Make every match a span too.")
    ] = None,
    exclude: options.Exclude = None,
    min_score: Annotated[float, Option(metavar="P", help="Leave out less likely spans.")] = 0.0,
    explain: Annotated[
        bool, Option("--explain", help="Add each label's probability and each word's attention.")
    ] = False,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Tag in N processes, with one core each.")
    ] = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    tag_names: options.TagNames = None,
) -> None:
    """Find entities with a model."""
    check_not_an_input(out, files, terms, exclude)
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names)
    texts = formats.read_texts(files, reading)
    tag_many = (
        load(model, device=device).tag_many
        if jobs is None
        else partial(tag_in_parallel, model, jobs=jobs, device=device)
    )
    tagged = tag_many(
        texts,
        terms=terms,
        exclude=exclude,
        min_score=min_score,
        explain=explain,
        encoding=reading.encoding,
    )
    formats.write_documents(tagged if out is None else counting("Tagging", tagged), out, to)


def match(
    files: options.Files,
    terms: options.Terms,
    exclude: options.Exclude = None,
    out: options.Out = None,
    to: options.To = None,
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    tag_names: options.TagNames = None,
) -> None:
    """Find the terms of a list, with no model."""
    check_not_an_input(out, files, terms, exclude)
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names)
    texts = formats.read_texts(files, reading)
    excluded = formats.read_strings(exclude, reading) if exclude else []
    matcher = TermMatcher(formats.read_terms(terms or [], reading), excluded)
    formats.write_documents((replace(text, spans=matcher.find(text)) for text in texts), out, to)


def convert(
    file: Annotated[Path, Argument(metavar="FILE", help="Text with spans. - is standard input.")],
    out: options.Out = None,
    to: options.To = None,
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    tag_names: options.TagNames = None,
) -> None:
    """Write a file of spans in another format."""
    check_not_an_input(out, [file])
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names)
    formats.write_documents(formats.read_annotated(file, reading), out, to)
