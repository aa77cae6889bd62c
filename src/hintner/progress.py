"""Notes and progress bars, all on standard error."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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
    started = reported = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, reported
        done += amount
        now = time.monotonic()
        if 0 < done < total and now - reported >= _SECONDS_BETWEEN_LINES:
            reported = now
            left = (now - started) * (total - done) / done
            log.info("%s: %.0f%%, about %.0f s left", title, 100 * done / total, left)

    return advance
