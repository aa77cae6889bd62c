"""Notes and progress bars, all on standard error."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

log = logging.getLogger("hintner")
"""Carries every note. Warnings say what was not used, or what looks wrong."""

_SECONDS_BETWEEN_LINES = 15
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_Item = TypeVar("_Item")


def printable(text: str) -> str:
    """The text with its control codes spelled out, so that a terminal does not obey them."""
    return _CONTROL_CODES.sub(lambda code: ascii(code[0])[1:-1], text)


def counting(title: str, documents: Iterable[_Item]) -> Iterator[_Item]:
    """Pass on a stream of unknown length, and say now and then how far it has come."""
    reported = time.monotonic()
    for count, document in enumerate(documents, 1):
        if time.monotonic() - reported >= _SECONDS_BETWEEN_LINES:
            reported = time.monotonic()
            log.info("%s: %s documents so far", title, f"{count:,}")
        yield document


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a bar with the time left, and yield the function that advances it.

    Where standard error is no terminal, the `hintner` logger gets a line now and then instead.
    """
    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        yield _line_reporter(title, total)
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
    )
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda amount: bar.advance(task, amount)


def _line_reporter(title: str, total: float) -> Callable[[float], None]:
    started = reported = first = done = 0.0

    def advance(amount: float) -> None:
        nonlocal started, reported, first, done
        done += amount
        now = time.monotonic()
        if not first:
            # The first step may compile or load, so the pace is measured from its end.
            started, reported, first = now, now, done
        elif first < done < total and now - reported >= _SECONDS_BETWEEN_LINES:
            reported = now
            left = (now - started) * (total - done) / (done - first)
            log.info("%s: %.0f%%, about %.0f s left", title, 100 * done / total, left)

    return advance
