"""The command that makes a small, fast model from a trained one."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hintner import distilling
from hintner.cli import options
from hintner.hints.gathering import MAX_WORDS
from hintner.progress import log
from hintner.tagger.folder import check_student_destination


def distill(
    model: Annotated[Path, Argument(metavar="MODEL", help="The teacher: what train wrote.")],
    text: options.Text,
    out: Annotated[Path, Option("--out", "-o", metavar="SMALL", help="The folder to write.")],
    max_words: options.MaxWords = MAX_WORDS,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same model.")] = 0,
    device: options.Device = "auto",
    no_cache: Annotated[bool, Option("--no-cache", help="Leave the disk cache alone.")] = False,
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    tag_names: options.TagNames = None,
) -> None:
    """Teach a small, fast model what a trained one makes of raw text."""
    check_student_destination(out)
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names)
    student = distilling.distill(
        model,
        text=text or [],
        max_words=max_words,
        seed=seed,
        cache=not no_cache,
        device=device,
        encoding=reading.encoding,
        pretokenized=pretokenized,
        text_column=text_column,
        tag_names=reading.tag_names,
    )
    student.save(out)
    log.info("Saved the student in %s.", out)
