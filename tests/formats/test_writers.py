import csv
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hintner.errors import HintnerError
from hintner.formats import WRITER_NAMES, read_annotated, spreadsheet_text, write_documents
from hintner.formats.output import open_text
from hintner.text.document import Document, Span

seeded = settings(max_examples=60, derandomize=True, database=None, deadline=None)

AWKWARD = ' \t\r\n\x85\xa0\u2028\u3000\u200b\u0301#"=-O中🎉'
CHARACTERS = st.sampled_from(AWKWARD) | st.characters(codec="utf-8", exclude_characters="\0\ufeff")
EXAMPLE = Document(
    "Take  aspirin, or not",
    [Span(6, 13, "Pain killer", "aspirin", score=0.5, id="D1", labels=("Pain killer", "X"))],
    unknown=[(18, 21)],
    fields={"id": 7},
)


@st.composite
def documents(draw):
    """Any text, cut anywhere into spans, unknown stretches and plain text."""
    pieces = st.tuples(st.text(CHARACTERS, max_size=6), st.sampled_from(["", "?", "A", "药-物"]))
    text, spans, unknown = "", [], []
    for piece, label in [*draw(st.lists(pieces, max_size=8)), ("end", "")]:
        start = len(text) + len(piece) - len(piece.lstrip())
        end = start + len(piece.strip())
        text += piece
        if start < end and label == "?" and not unknown:
            unknown.append((start, end))
        elif start < end and label not in ("", "?"):
            spans.append(Span(start, end, label, piece.strip()))
    return Document(text, spans, unknown=unknown)


def written(batch, name, read, format=None):
    with tempfile.TemporaryDirectory() as folder:
        write_documents(batch, Path(folder, name), format)
        return list(read(Path(folder, name)))


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def accepted_tasks(path):
    tasks = json.loads(path.read_bytes())
    return read_annotated(
        [{"data": task["data"], "annotations": task["predictions"]} for task in tasks]
    )


batches = st.lists(documents(), min_size=1, max_size=3)


@seeded
@given(batches, st.sampled_from(["a.jsonl", "a.jsonl.gz", "a.spacy"]))
def test_jsonl_and_docbin_hold_text_spans_and_unknown(batch, name):
    assert [replace(each, tokens=None) for each in written(batch, name, read_annotated)] == batch


@seeded
@given(batches)
def test_brat_and_label_studio_hold_text_and_spans(batch):
    for found in (
        written(batch, "a", read_annotated, "brat"),
        written(batch, "a.json", accepted_tasks, "label-studio"),
    ):
        assert [(each.text, each.spans) for each in found] == [
            (each.text, each.spans) for each in batch
        ]


@seeded
@given(batches)
def test_conll_holds_each_span_but_not_its_spacing(batch):
    def visible(document):
        return [("".join(filter(str.isalnum, span.text)), span.label) for span in document.spans]

    found = written(batch, "a.conll", read_annotated)
    assert list(map(visible, found)) == list(map(visible, batch))
    assert all(each.text[s.start : s.end] == s.text for each in found for s in each.spans)


@seeded
@given(batches)
def test_csv_has_a_row_for_each_span_and_no_formula(batch):
    found = written(batch, "a.csv", rows)
    assert [
        (int(row["document"]), int(row["start"]), int(row["end"]), row["text"]) for row in found
    ] == [
        (number, span.start, span.end, spreadsheet_text(span.text))
        for number, document in enumerate(batch, 1)
        for span in document.spans
    ]
    assert not any(
        cell.lstrip().startswith(tuple("=+-@")) for row in found for cell in row.values()
    )


def test_no_csv_cell_starts_a_formula_whatever_the_separator():
    document = Document("a;=1", [Span(0, 4, "@L", id="-1")], fields={"=key": "+2", "id": -3})
    [row] = written([document], "a.csv", rows)
    assert (row["text"], row["label"], row["id"]) == ("a;'=1", "'@L", "'-1")
    assert (row["'=key"], row["document id"]) == ("'+2", "-3")


def test_jsonl_holds_everything():
    document = replace(EXAMPLE, tokens=[(0, 4), (6, 14), (15, 17), (18, 21)])
    assert written([document], "a.out", read_annotated) == [document]


def test_conll_is_iob2_with_unknown_words(capsys):
    write_documents([EXAMPLE], None, "conll")
    assert capsys.readouterr().out == "Take\tO\naspirin\tB-Pain_killer\n,\tO\nor\tO\nnot\tUNK\n\n"


@pytest.mark.parametrize(
    ("format", "losses"),
    [
        ("conll", ["spacing", "several labels", "spaces written as _"]),
        ("csv", ["unknown stretches"]),
        ("brat", ["unknown stretches", "several labels", "spaces written as _"]),
        ("docbin", ["several labels"]),
        ("label-studio", ["unknown stretches"]),
    ],
)
def test_writers_say_what_they_cannot_hold(tmp_path, notes, format, losses):
    write_documents([EXAMPLE], tmp_path / "out", format)
    assert all(loss in notes.text for loss in losses)
    assert len(notes.records) == len(losses)


def test_pre_annotations_never_read_back_as_gold():
    with pytest.raises(HintnerError, match="found no documents"):
        written([EXAMPLE], "a.json", read_annotated, "label-studio")


@pytest.mark.parametrize("format", WRITER_NAMES)
def test_a_failed_run_leaves_nothing_behind(tmp_path, format):
    def failing():
        yield EXAMPLE
        raise HintnerError("stop")

    with pytest.raises(HintnerError, match="stop"):
        write_documents(failing(), tmp_path / "out", format)
    assert not list(tmp_path.iterdir())


def test_an_earlier_file_survives_a_failure(save):
    path = save("out.txt", "earlier")
    with pytest.raises(KeyboardInterrupt), open_text(path) as stream:
        stream.write("later")
        raise KeyboardInterrupt
    assert path.read_text() == "earlier"


def test_brat_overwrites_nothing(save):
    with pytest.raises(HintnerError, match="already exists"):
        write_documents([EXAMPLE], save("work/a.txt", "mine").parent, "brat")


@pytest.mark.parametrize("format", ["brat", "docbin", "yaml"])
def test_formats_that_cannot_go_to_standard_output(format):
    with pytest.raises(HintnerError):
        write_documents([EXAMPLE], None, format)


def test_standard_output_is_utf8_whatever_the_locale():
    script = "from hintner.formats import *; write_documents(read_texts(['\\u4e2d']))"
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert output.decode() == '{"text": "中", "spans": []}\n'
