import json
import logging
from pathlib import Path

import pytest


@pytest.fixture
def in_cases(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1] / "fixtures" / "cases")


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
