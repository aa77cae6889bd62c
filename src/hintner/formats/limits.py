"""The sizes past which input is refused. docs/formats.md states each of them."""

RECORD_CHARACTERS = 10_000_000
"""One line, record, or file that is read as one document."""

SENTENCE_TOKENS = 500_000
"""Lines of CoNLL with no blank one among them."""

NESTING = 100
"""Levels of JSON or XML, or of spans within spans."""

LABELS = 1_000
"""Different labels in one file."""

COLUMNS = 2_000
"""Cells in one row of a table."""

GZIP_RATIO = 250
GZIP_FREE_BYTES = 5_000_000
"""Gzip streams, so it may be of any size. Past this much, it must keep within the ratio."""

UNPACKED_BYTES = 300_000_000
"""A workbook or DocBin, which is unpacked whole."""

SHEET_CELLS = 20_000_000
"""Rows times columns of one sheet, empty cells included."""
