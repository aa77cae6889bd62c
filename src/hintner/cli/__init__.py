"""The command line: a thin front for the Python functions."""

import io
import logging
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from hintner.cli import distilling, learning, reviewing, serving, suggesting, tagging, upkeep
from hintner.errors import HintnerError
from hintner.progress import log, printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _command in (
    learning.train,
    tagging.tag,
    learning.evaluate,
    learning.check,
    tagging.match,
    tagging.convert,
    suggesting.suggest,
    reviewing.review,
    distilling.distill,
    serving.serve,
    upkeep.cache,
    upkeep.demo,
):
    app.command()(_command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"hintner {version('hintner')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Train a named-entity recogniser from the hints you already have."""


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Looked up each time, since a progress bar swaps it to keep notes above itself.
        sys.stderr.write(f"{prefix}{printable(record.getMessage())}\n")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake ends it with one message and the exit code 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Reports quote users' text, which the locale's encoding may be unable to spell.
        sys.stdout.reconfigure(errors="backslashreplace")
    handler, level = _Notes(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="hintner")
    except (HintnerError, OSError) as error:
        if isinstance(error, BrokenPipeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        sys.stderr.write(f"Error: {printable(str(error))}\n")
        sys.exit(2)
    except ModuleNotFoundError as error:  # An environment for tagging alone has only the least.
        sys.stderr.write(
            f"Error: This needs {error.name}. In hintner's folder, run: pip install .\n"
        )
        sys.exit(2)
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
