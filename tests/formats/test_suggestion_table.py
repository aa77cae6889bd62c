import csv

import pytest

from hintner.errors import HintnerError
from hintner.formats import read_terms, suggestion_table

TERMS = [
    ("=HYPERLINK(1)", "@LABEL"),
    ("-ve", "Amino acid, peptide"),
    ("a,+b;=c", "A,B"),
    ("'tis 5'-end", "Label"),
    ('27" monitor', "<script>"),
    ("term", "label"),
    ("阿司匹林", "药"),
]


@pytest.mark.parametrize("name", ["new.csv", "new.tsv", "new.txt", "new.csv.gz", "new"])
def test_the_table_reads_back_as_terms_with_no_warning(tmp_path, notes, name):
    rows = [(term, label, 2, 0.5, f"+ [{term}]; it | is, O") for term, label in TERMS]
    suggestion_table.write(rows, tmp_path / name)
    [read] = read_terms(tmp_path / name)
    assert [(term.text, term.label) for term in read.terms] == TERMS
    assert [note.levelname for note in notes.records] == ["INFO"]


@pytest.mark.parametrize("separator", [",", ";"])
def test_no_cell_starts_a_formula_whatever_the_spreadsheet_splits_at(capsys, separator):
    suggestion_table.write([(term, label, 1, 1.0, f"@{term}") for term, label in TERMS], None)
    rows = list(csv.reader(capsys.readouterr().out.splitlines(), delimiter=separator))
    assert len(rows) == 1 + len(TERMS)
    assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for row in rows for cell in row)


def test_columns_may_be_moved_and_added_and_the_label_replaced(save, notes):
    edited = save("new.csv", "label;id;term;mine;example;score;count\nA,B;7;'-ve;ok;x;0,5;1\n")
    assert read_terms(edited)[0].terms == [("-ve", "A,B", "7")]
    assert "columns not used: 1 ('mine')" in notes.text
    assert read_terms(f"SIGN={edited}")[0].terms == [("-ve", "SIGN", "7")]


def test_without_its_labels_the_counts_are_not_taken_for_them(save):
    edited = save("new.csv", "term,count,score\n" + "".join(f"t{n},1,0.{n}\n" for n in range(9)))
    with pytest.raises(HintnerError, match="Name that column 'label'"):
        read_terms(edited)


def test_other_tables_keep_their_apostrophes(save):
    [read] = read_terms(save("terms.csv", "term,label\n'-ve,SIGN\n"))
    assert read.terms[0].text == "'-ve"


@pytest.mark.parametrize("name", ["new.xlsx", "new.jsonl.gz", ""])
def test_a_name_that_would_not_read_back_is_refused(tmp_path, name):
    with pytest.raises(HintnerError, match=r"such as new\.csv"):
        suggestion_table.write([], tmp_path / name)
    assert not list(tmp_path.iterdir())
