from pathlib import Path

import pytest

from hintner import HintnerError
from hintner.report.terms import NAME, recall, to_json
from hintner.text.terms import Term

VERSION_1 = (Path(__file__).parents[1] / "fixtures" / "terms" / "1.json").read_text()


def test_version_1_still_opens_and_what_is_written_reads_back():
    remembered = recall({NAME: VERSION_1}, None)
    assert [each.terms for each in remembered.lists] == [
        [Term("aspirin", "DRUG"), Term("folic acid", "DRUG"), Term("fever", "SYMPTOM")],
        [Term("WHO", "DRUG")],
    ]
    assert remembered.unlike == {("fever", "SYMPTOM")}
    assert recall({NAME: to_json(*remembered)}, None) == remembered


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VERSION_1[:40], "is damaged"),
        ("[]", "is damaged"),
        (VERSION_1.replace('"aspirin"', "7"), "is damaged"),
        ('{"version": 2}', "newer format"),
    ],
)
def test_a_file_that_cannot_be_used_is_named(tmp_path, content, message):
    (tmp_path / "report").mkdir()
    (tmp_path / "report" / NAME).write_text(content)
    with pytest.raises(HintnerError, match=f"{NAME} .*{message}"):
        recall({}, tmp_path)
