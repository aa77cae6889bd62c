import pandas as pd
import pytest

from hintner.errors import HintnerError
from hintner.formats import holds_presence, read_presence

EXPECTED = [("a, b", {"DRUG": True, "PAIN": False}), ("c", {"DRUG": False, "PAIN": True})]


def answers(source):
    return [
        (row.document.text, row.answers) for table in read_presence(source) for row in table.rows
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", ',text,DRUG,PAIN\n0,"a, b",1,0\n1,c,0,1\n'),
        ("a.csv", "Round 2;;\n\nDRUG;SENTENCE;PAIN\n1,00;a, b;FALSCH\nnein;c;✓\n;;\n"),
        ("a.txt", "text\tDRUG\tPAIN\ttype\r\na, b\tY\tN\tweb\r\nc\tN\tY\tfax\r\n"),
        ("a.csv", "text;DRUG;PAIN\na, b;1.00E+00;０\nc;0.0;✔️\n"),
        ("a.csv", "text|Label\na, b|DRUG\nc|['PAIN']\n"),
        ("a.jsonl", [{"text": text, **given} for text, given in EXPECTED]),
        ("a.jsonl", [{"text": text, "labels": given} for text, given in EXPECTED]),
        ("a.jsonl", [{"text": "a, b", "labels": ["DRUG"]}, {"text": "c", "labels": ["PAIN"]}]),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(save, name, content):
    path = save(name, content)
    assert holds_presence(path)
    assert answers(path) == EXPECTED


def test_workbooks_and_frames(workbook):
    rows = [["text", "DRUG", "PAIN"], ["a, b", True, 0], ["c", False, 1]]
    for source in (workbook(Sheet=rows), pd.DataFrame(rows[1:], columns=rows[0])):
        assert holds_presence(source)
        assert answers(source) == EXPECTED


def test_missing_values_are_unknown():
    frame = pd.DataFrame({"text": ["a", "b"], "DRUG": [1, None]})
    assert answers(frame) == [("a", {"DRUG": True}), ("b", {})]


def test_an_empty_list_does_not_decide_what_a_file_holds():
    nothing = {"text": "a", "labels": []}
    assert holds_presence([nothing, {"text": "b", "labels": ["X"]}])
    assert not holds_presence([nothing, {"text": "b", "labels": [[0, 1, "X"]]}])


@pytest.mark.parametrize(
    "name", ["gold_pubtator.txt", "gold_brat.txt", "gold_doccano.jsonl", "gold_zh.bmes", "."]
)
def test_span_files_hold_no_answers(in_cases, name):
    assert not holds_presence(name)


def test_a_type_that_is_never_yes_is_reported(save, notes):
    read_presence(save("a.csv", "text,DRUG,PAIN\na,1,0\nb,0,0\n"))
    assert "never yes: 1 ('PAIN')" in notes.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("remark,DRUG\na,1\n", "'remark', 'DRUG'.*--text-column"),
        ("text,DRUG\na,1\nb,2\nc,1\n", "line 3, column 'DRUG': '2'"),
        ("text,DRUG,DRUG\na,1,0\n", "two columns are named 'DRUG'"),
        ("text,author\na,Ann\n", "holds yes/no answers"),
        ("text,DRUG\n", "no rows"),
    ],
)
def test_faults_are_named(save, content, message):
    with pytest.raises(HintnerError, match=message):
        read_presence(save("a.csv", content))
