from pathlib import Path

import numpy as np
import pytest

from hintner import HintnerError
from hintner.formats import Reading, read_vectors
from hintner.formats.readers import vectors

CASES = Path(__file__).parents[1] / "fixtures" / "cases"


@pytest.fixture
def read(tmp_path):
    def read(content, wanted=()):
        (tmp_path / "v.txt").write_text(content, "utf-8")
        return read_vectors(tmp_path / "v.txt", Reading(), wanted)

    return read


def test_word2vec_has_a_header_trailing_spaces_and_a_no_break_space_for_a_word():
    words, rows = read_vectors(CASES / "vectors_word2vec.txt", Reading())
    assert words == ["</s>", "acetone", " ", "2024"]
    expected = [[0.01, -0.02, 0.03], [0.5, 0.25, -0.125], [0.1, 0.2, 0.3], [-1, 0, 1]]
    np.testing.assert_allclose(rows, expected, rtol=1e-6)


def test_in_glove_all_before_the_numbers_is_the_word():
    words, rows = read_vectors(CASES / "vectors_glove.txt", Reading())
    assert words == [",", '"', "nan", ". . .", "fume hood"]
    np.testing.assert_allclose(rows[[1, 4]], [[-0.4, 0.5, 6e-05], [0.3, 0.3, -0.3]], rtol=1e-6)


def test_tabs_part_fields_and_the_first_spelling_of_a_word_wins(read):
    words, rows = read("Paris\t1\t2\r\n\r\nparis\t3\t4\r\n茶\t5\t6\r\n")
    assert (words, rows.tolist()) == (["paris", "茶"], [[1, 2], [5, 6]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2 3\nb 1 2 3\nc 1 2\n", "line 3: 'c 1 2' has 2 numbers, where 3 are expected"),
        ("a 1 2 3\n\nb 1 2 3 4\nc 1 2 3\n", "line 3: .* has 4 numbers, where 3 are expected"),
        ("a 1 2\nb 1 2 3\nc 1 2 3\n", "line 1: .* has 2 numbers, where 3 are expected"),
        ("2 3\na 1 2\nb 1 2\n", "line 2: .* has 2 numbers, where 3 are expected"),
        ("a 1 2\nb 1 2\nfume hood 2\n", "line 3: .* not 2 finite numbers"),
        ("a 1 2\nb 1 2\nc 1 nan\n", "line 3: .* not 2 finite numbers"),
        ("a 1 2\nb 1 1e99\n", "line 2: .* not 2 finite numbers"),
        ("just some prose\n", "found no vectors"),
        ("3 2\n", "found no vectors"),
        ("", "found no vectors"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(read, content, message):
    with pytest.raises(HintnerError, match=message):
        read(content)


def test_a_file_that_is_cut_short_is_noted(read, caplog):
    read("3 2\na 1 2\n")
    assert "announces 3 vectors and has 1" in caplog.text


def test_of_a_long_file_the_start_and_the_wanted_words_are_kept(read, monkeypatch):
    monkeypatch.setattr(vectors, "MOST_UNSEEN", 2)
    assert read("a 1 2\nb 1 2\nc 1 2\nd 1 2\n", {"d"}).words == ["a", "b", "d"]
