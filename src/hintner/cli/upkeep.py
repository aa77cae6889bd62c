"""The commands that need none of a user's files."""

from typing import Annotated

import typer
from rich.filesize import decimal

from hintner.demo import run_demo
from hintner.encoding.cache import Cache


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete what it holds.")] = False,
) -> None:
    """Show where the cache of word vectors is, and its size."""
    store = Cache()
    if clear:
        store.clear()
    typer.echo(f"{store.path.parent}: {decimal(store.size())} of at most {decimal(store.cap)}")


def demo() -> None:
    """Train on a few hundred clinic notes, and tag new ones."""
    run_demo()
