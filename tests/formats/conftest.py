import json
import logging
from pathlib import Path
from typing import NamedTuple

import pytest

from hintner.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def in_cases(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1] / "fixtures" / "cases")


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def save(tmp_path):
    """Write text or bytes exactly, and anything else as JSON Lines."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        import openpyxl

        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "hintner")
    return caplog
