import re
import shutil
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    """Tests run in a folder with a model named as in the docs."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(TESTS / "fixtures" / "models" / "1" / "crf", tmp_path / "model")


@pytest.fixture(scope="session")
def recipe():
    """The Python under a heading of docs/deployment.md."""

    def under(heading):
        page = (TESTS.parent / "docs" / "deployment.md").read_text("utf-8")
        return re.search(rf"## {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]

    return under
