from pathlib import Path

import pytest

from hintner import HintnerError
from hintner.formats import Question, read_answers
from hintner.formats.readers.answers import answer_line
from hintner.review import journal

FIRST, SECOND = (Question("span", text, 0, 4, ("DRUG",)) for text in ("iron pills", "zinc pills"))


def test_the_answers_lie_beside_the_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert journal.beside(Path("out/v1.2/")) == Path("out/v1.2.answers.jsonl")
    assert journal.beside(Path()) == tmp_path.with_name(f"{tmp_path.name}.answers.jsonl")


@pytest.mark.parametrize(
    "content",
    [
        answer_line(FIRST, "yes") + answer_line(SECOND, "yes")[:40],
        answer_line(FIRST, "yes").strip(),
    ],
    ids=["cut by a crash", "edited by hand"],
)
def test_an_answer_is_added_whatever_the_file_ends_with(tmp_path, content):
    (file := tmp_path / "a.jsonl").write_bytes(content)
    journal.append(file, SECOND, "no")
    assert read_answers(file) == {FIRST: "yes", SECOND: "no"}


def test_only_one_review_at_a_time_has_the_file(tmp_path):
    file = tmp_path / "a.jsonl"
    with (
        journal.claimed(file),
        pytest.raises(HintnerError, match="Another hintner review"),
        journal.claimed(file),
    ):
        pass
    with journal.claimed(file):
        journal.append(file, FIRST, "yes")
