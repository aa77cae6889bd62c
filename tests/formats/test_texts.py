import gzip
import io
import itertools
import subprocess
import sys

import pandas as pd
import pytest

from hintner.errors import HintnerError
from hintner.formats import Reading, read_texts, to_record
from hintner.text.document import Document, Span

TEXTS = ['She said "no", twice.', " Two\nlines"]


def texts(source, **options):
    return [document.text for document in read_texts(source, Reading(**options))]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_line_with_anything_on_it_is_a_document(save, end):
    path = save("a.txt", end.join(["\ufeff one ", "", "  ", "two\u2028too\x0c"]))
    assert [(each.text, each.fields) for each in read_texts(path)] == [
        (" one ", {"file": str(path), "line": 1}),
        ("two\u2028too\x0c", {"file": str(path), "line": 4}),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Plan B\nVitamin E\n",
        "Review|Part 1\nHello, you\n",
        "Review, then sign.\nok\n",
        "{laughs} well\n",
        "[1] See\n",
        "0.5, or so\nno\n",
    ],
)
def test_prose_is_not_taken_for_another_format(save, content):
    assert texts(save("a.txt", content)) == content.splitlines()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,Text\n1,"She said ""no"", twice."\n,\n2," Two\nlines"\n'),
        ("a.CSV", 'Export\r\n\r\nsentence;id\r\n"She said ""no"", twice.";1\r\n" Two\nlines";2'),
        ("a.tsv", 'id\ttext\n1\tShe said "no", twice.\n2\t" Two\nlines"\n'),
        ("a.txt", 'id\ttext\n1\tShe said "no", twice.\n2\t" Two\nlines"\n'),
        ("a.csv", 'text\nShe said "no", twice.\n" Two\nlines"\n'),
        ("a.jsonl", [{"text": text} for text in TEXTS]),
        ("a.txt", [{"Text": text} for text in TEXTS]),
        ("a.json", [TEXTS]),
        (
            "a.json",
            '[\n {\n  "text": "She said \\"no\\", twice."\n },\n {"text": " Two\\nlines"}\n]',
        ),
    ],
)
def test_tables_and_records(save, name, content):
    assert texts(save(name, content)) == TEXTS


def test_an_unclosed_quotation_mark_in_tsv_swallows_no_rows(save):
    assert texts(save("a.tsv", 'id\ttext\n1\t"Go\n2\tStop"\n')) == ['"Go', 'Stop"']


def test_the_text_column_can_be_named(save, workbook):
    path = workbook(Sheet=[["Ticket", "Complaint"], [7, "It leaks"], [8, None]])
    with pytest.raises(HintnerError, match=r"'Ticket', 'Complaint'.*--text-column"):
        texts(path)
    documents = list(read_texts(path, Reading(text_column="complaint")))
    assert [(each.text, each.fields) for each in documents] == [
        ("It leaks", {"Ticket": "7"}),
        ("", {"Ticket": "8"}),
    ]


def test_other_fields_pass_through_and_annotations_do_not(save):
    record = {"text": "a b", "spans": [{"start": 9}], "meta": {"n": [1]}, "tokens": 2, "labels": []}
    [document] = read_texts(save("a.jsonl", [record]))
    assert to_record(document) == {**record, "spans": []}


def test_python_data(save):
    frame = pd.DataFrame({"text": ["row", None], "n": [1, 2]})
    marked = Document("doc", [Span(0, 3, "X", "doc")])
    source = ["a.txt", {"text": "dict"}, save("b.txt", "file"), marked, frame]
    assert texts(source) == ["a.txt", "dict", "file", "doc", "row", ""]
    assert [each.fields for each in read_texts(frame)] == [{"n": 1}, {"n": 2}]
    assert texts(frame["text"]) == ["row", ""]


def test_an_endless_source_streams():
    assert next(read_texts(itertools.repeat("again"))).text == "again"


def test_a_folder_gives_its_text_files_in_order(save, notes):
    for name in ("notes/b.txt", "notes/a", "notes/.hidden", "notes/scan.pdf"):
        folder = save(name, f"{name}\r\nmore").parent
    save("notes/sub/c.md.gz", gzip.compress(b"packed", mtime=0))
    assert texts(folder) == ["notes/a\r\nmore", "notes/b.txt\r\nmore", "packed"]
    assert "scan.pdf" in notes.text


def test_standard_input(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO('{"text": "é"}\n'.encode()), encoding="ascii")
    monkeypatch.setattr(sys, "stdin", stdin)
    assert texts("-") == ["é"]
    assert not stdin.closed


def test_pretokenized_text_has_tokens():
    [document] = read_texts(["U.S.  ,"], Reading(pretokenized=True))
    assert document.tokens == [(0, 4), (6, 7)]


def test_half_an_emoji_is_replaced_and_reported(save, notes):
    assert texts(save("a.jsonl", '{"text": "cut \\ud83d"}')) == ["cut \ufffd"]
    assert "half a character" in notes.text


def test_a_missing_file_raises_before_iteration(save):
    with pytest.raises(HintnerError, match="no such file"):
        read_texts([save("a.txt", "a"), save("b.txt", "b").with_name("c.txt")])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\n \n", "found no documents"),
        ("a.txt", b"fine\n" * 5000 + b"caf\xe9\n", "line 5001: this is not UTF-8"),
        ("a.txt", "text".encode("utf-16-le"), "--encoding"),
        ("a.txt.gz", gzip.compress(b"a\n" * 99, mtime=0)[:-9], "not a whole gzip file"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": \'b\'}\n', "line 3: this is not valid JSON"),
        ("a.json", '[{"text": "a"}', "Check that the file is whole"),
        ("a.jsonl", '{"text": ["a"]}', "must be a string"),
        ("a.csv", "id,text\n1,one, two\n", "line 2: 3 cells"),
    ],
)
def test_faults_are_named(save, name, content, message):
    with pytest.raises(HintnerError, match=message):
        texts(save(name, content))


def test_each_file_can_have_its_encoding(save):
    files = [save("a.txt", "é".encode("cp1252")), save("b.txt", "é".encode("utf-16"))]
    assert texts(files, encoding=["utf-16", f"{files[0]}=cp1252"]) == ["é", "é"]


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "a.txt=hex"},
        {"encoding": ["utf-8", "latin-1"]},
        {"blank_means": "yes"},
        {"tag_names": ["O", ""]},
    ],
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(HintnerError, match=r"^--"):
        Reading(**options)


def test_importing_the_package_loads_no_heavy_library():
    heavy = "{'torch', 'spacy', 'pandas', 'python_calamine'}"
    check = f"import sys, hintner.formats; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
