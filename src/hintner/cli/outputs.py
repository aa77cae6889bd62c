"""Keeping `-o` from overwriting what a command reads."""

from pathlib import Path

from hintner.errors import HintnerError


def check_not_an_input(
    out: Path | None,
    files: list[Path],
    terms: list[str] | None = None,
    exclude: list[Path] | None = None,
) -> None:
    """Raise if `out` is one of these. Each of `terms` may be FILE or LABEL=FILE."""
    names = [name for term in terms or [] for name in (term, term.partition("=")[2]) if name]
    inputs = [*files, *map(Path, names), *(exclude or [])]
    if out and out.exists() and any(file.exists() and out.samefile(file) for file in inputs):
        raise HintnerError(f"{out} is an input, and would be overwritten. Give -o another name.")
