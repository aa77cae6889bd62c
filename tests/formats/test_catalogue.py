"""docs/formats.md and --help follow the table of formats and the limits."""

from pathlib import Path

import pytest

from hintner.formats import WRITER_NAMES, limits
from hintner.formats.catalogue import FORMATS

PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")


def table_under(first_cell):
    lines = PAGE[PAGE.index(f"| {first_cell} |") :].split("\n\n")[0].splitlines()[2:]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_the_docs_list_each_format_and_what_it_holds():
    kinds = ("texts", "spans", "terms", "presence", "strings", "phrases")
    assert table_under("Format") == [
        [
            format.title,
            " ".join(f"`{suffix}`" for suffix in format.suffixes),
            *("yes" if getattr(format, kind) else "" for kind in kinds),
        ]
        for format in FORMATS
    ]


def test_the_docs_list_each_writer():
    assert {row[0].strip("`") for row in table_under("`--to`")} >= set(WRITER_NAMES)


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_the_docs_state_each_limit(name):
    assert f" {getattr(limits, name):,} " in PAGE.partition("## Limits")[2]


def test_help_names_each_writer(run_cli):
    text = run_cli("convert", "--help").out
    assert all(name in text for name in WRITER_NAMES)
