import json
from pathlib import Path

import pytest

from hintner import HintnerError, Span
from hintner.formats import Question, read_answers
from hintner.formats.readers.answers import answer_line

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "answers" / "1.jsonl"
ASPIRIN = Question("span", "She took aspirin.", 9, 16, ("DRUG",))


def test_answers_of_version_1_are_still_read():
    answers = read_answers(VERSION_1)
    assert [(q.kind, q.subject, q.labels, answer) for q, answer in answers.items()] == [
        ("span", "aspirin", ("DRUG",), "yes"),
        ("sentence", "她坐了公交车。", ("SYMPTOM",), "no"),
        ("span", "tired", ("SYMPTOM",), "skip"),
        ("audit", "We saw a rash.", ("DRUG", "SYMPTOM"), (Span(18, 22, "SYMPTOM", "rash"),)),
    ]


def test_what_is_written_today_is_version_1():
    lines = VERSION_1.read_bytes().splitlines(keepends=True)
    assert all(answer_line(*pair) in lines for pair in read_answers(VERSION_1).items())


def test_any_text_comes_back_as_it_was(tmp_path):
    question = Question("span", 'a\u2028b\x85c\r\n"\\ \ud83d 药', 0, 1, ("<b>",))
    (tmp_path / "a.jsonl").write_bytes(answer_line(question, "no"))
    assert read_answers(tmp_path / "a.jsonl") == {question: "no"}


def test_a_later_file_wins_and_says_so(tmp_path, caplog):
    for answer in ("yes", "no"):
        (tmp_path / f"{answer}.jsonl").write_bytes(answer_line(ASPIRIN, answer))
    assert read_answers([tmp_path / "yes.jsonl", tmp_path / "no.jsonl"]) == {ASPIRIN: "no"}
    assert "replace those of an earlier file" in caplog.text


def test_a_last_line_cut_anywhere_costs_only_that_line(tmp_path, caplog):
    last = answer_line(Question("span", "吃了药", 2, 3, ("药",)), "yes")
    for length in range(1, len(last) - 1):
        (tmp_path / "a.jsonl").write_bytes(answer_line(ASPIRIN, "yes") + last[:length])
        assert read_answers(tmp_path / "a.jsonl") == {ASPIRIN: "yes"}
    assert "unfinished last lines" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "Upgrade hintner"),
        ({"version": "1"}, "Mend or delete"),
        ({"question": "word"}, "is not span, sentence or audit"),
        ({"text": None}, "not a string"),
        ({"label": ""}, "a label is missing"),
        ({"end": 99}, "no range of characters"),
        ({"start": 8, "end": 9}, "hold no word"),
        ({"text": "She takes aspirin."}, "offsets point at"),
        ({"answer": "maybe"}, '"yes", "no" or "skip"'),
        ({"question": "audit", "labels": ["DRUG"]}, "a list of spans"),
        (
            {
                "question": "audit",
                "labels": ["A"],
                "answer": [{"start": 9, "end": 16, "label": "B"}],
            },
            "not among its labels",
        ),
    ],
)
def test_a_faulty_answer_is_refused_with_its_line(tmp_path, change, message):
    good = answer_line(ASPIRIN, "yes").decode()
    (tmp_path / "a.jsonl").write_text(f"{good}{json.dumps(json.loads(good) | change)}\n")
    with pytest.raises(HintnerError, match=rf"a\.jsonl, line 2: .*{message}"):
        read_answers(tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("name", "message"), [("gold.jsonl", "--gold"), ("answers.csv", "--presence")]
)
def test_another_kind_of_file_is_pointed_to_its_option(corpus, name, message):
    with pytest.raises(HintnerError, match=message):
        read_answers(corpus / name)
