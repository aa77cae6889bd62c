"""Tables of plain text."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from hintner.progress import printable


def table(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    """Text to the left, numbers to the right. Whole numbers are counts, and others percentages."""
    values = list(rows)
    numeric = [not isinstance(value, str) for value in (values[0] if values else header)]
    cells = [list(header), *([_cell(value) for value in row] for row in values)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, right: bool) -> str:
        gap = " " * (width - cell_len(cell))
        return gap + cell if right else cell + gap

    return "\n".join("  ".join(map(padded, row, widths, numeric)).rstrip() for row in cells)


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return printable(value)
    return f"{value:,}" if isinstance(value, int) else f"{100 * value:.1f}"
