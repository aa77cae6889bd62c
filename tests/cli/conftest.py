import shutil

import pytest

BRIEFLY = """
[encoder]
layers = [1, 2]

[attention]
gru = false
epochs = 1
key_size = 16
rate = 0.02
"""


@pytest.fixture(autouse=True)
def workplace(corpus, tmp_path, monkeypatch):
    """Commands run in a copy of the corpus, with settings for a short run in briefly.toml."""
    folder = shutil.copytree(corpus, tmp_path / "work")
    (folder / "briefly.toml").write_text(BRIEFLY)
    monkeypatch.chdir(folder)
    return folder
