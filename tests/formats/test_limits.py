import gzip
import zlib

import openpyxl
import pytest

from hintner.errors import HintnerError
from hintner.formats import limits, read_annotated, read_terms, read_texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a" * 2000, "line 1: this line has more than"),
        ("folder/a.txt", "a\n" * 1000, "this document has more than"),
        ("a.jsonl", '{"text": "' + "a" * 200_000, "this record has more than"),
        ("a.xml", "<a>" + "b\n" * 1000, "this element has more than"),
        ("a.pubtator", "1|t|a\n" + "1\tCID\n" * 1000, "this article has more than"),
        ("a.conll", "a O\n" * 1001, "this sentence has more than"),
        ("a.jsonl", '{"text": "a", "b": ' + "[" * 101 + "]" * 101 + "}", "nested more than 100"),
        ("a.jsonl", '{"a":' * 100_000, "more than"),
        ("a.xml", "<a>" * 101, "nested more than 100"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "XML entities"),
        ("a.xml", '<!DOCTYPE a SYSTEM "a.dtd"><a>&b;</a>', "XML entities"),
        ("a.txt.gz", gzip.compress((b" " * 999 + b"\n") * 6000, mtime=0), "more than 250 times"),
        ("a.spacy", zlib.compress(bytes(2000)), "unpacks to more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_input_past_a_limit_is_refused(save, monkeypatch, name, content, message):
    for limit in ("RECORD_CHARACTERS", "SENTENCE_TOKENS", "UNPACKED_BYTES"):
        monkeypatch.setattr(limits, limit, 1000)
    path = save(name, content)
    with pytest.raises(HintnerError, match=message):
        list(read_texts(path.parent if "/" in name else path))


def test_a_json_array_may_be_one_line_of_any_length(save, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    records = [{"text": f"é{number}", "flag": True} for number in range(20_000)]
    assert sum(1 for _ in read_texts(save("a.json", [records]))) == len(records)


def test_too_many_labels():
    numbers = range(limits.LABELS + 1)
    with pytest.raises(HintnerError, match="different labels"):
        read_terms([("a", f"L{number}") for number in numbers])
    with pytest.raises(HintnerError, match="different labels"):
        list(read_annotated({"text": "a", "spans": [[0, 1, f"L{number}"]]} for number in numbers))


def test_spans_nested_too_deep():
    with pytest.raises(HintnerError, match="spans are nested more than 100 deep"):
        list(read_annotated({"text": "a" * 999, "spans": [[n, 999, "A"] for n in range(200)]}))


def test_too_many_columns(save):
    with pytest.raises(HintnerError, match="2,000 columns"):
        read_terms(save("a.csv", "a," * 3000))


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "term"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(HintnerError, match="1,048,576 rows and 16,384 columns"):
        read_terms(tmp_path / "a.xlsx")
