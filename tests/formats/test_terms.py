import datetime
import gzip

import pandas as pd
import pytest

from hintner.errors import HintnerError
from hintner.formats import read_phrases, read_strings, read_terms

ROWS = [("aspirin", "DRUG"), ("1,4-dioxane", "DRUG"), ("back pain", "SYMPTOM")]
BY_TYPE = {"DRUG": ["aspirin", "1,4-dioxane"], "SYMPTOM": ["back pain"]}


def pairs(source):
    return {(term.text, term.label) for found in read_terms(source) for term in found.terms}


@pytest.mark.parametrize(
    "content",
    [
        'term,label\naspirin,DRUG\n"1,4-dioxane",DRUG\nback pain,SYMPTOM',
        'Term, Label\raspirin, DRUG\r"1,4-dioxane", DRUG\rback pain, SYMPTOM\r',
        'Label, Term\nDRUG, aspirin\nDRUG, "1,4-dioxane"\nSYMPTOM, back pain\n',
        "sep=;\nTERM;ENTITY TYPE\naspirin;DRUG\n1,4-dioxane;DRUG\nback pain;SYMPTOM\n",
        "aspirin;DRUG\n1,4-dioxane;DRUG\n;\nback pain;SYMPTOM\n",
        "DRUG|aspirin\nDRUG|1,4-dioxane\nSYMPTOM|back pain\n",
        "My list\n\naspirin\tDRUG\n1,4-dioxane\tDRUG\nback pain\tSYMPTOM\n",
        '"term"\t"label"\n"aspirin"\t"DRUG"\n"1,4-dioxane"\t"DRUG"\n"back pain"\t"SYMPTOM"\n',
        ";;\n;term;label;\n;aspirin;DRUG;\n;term;label\n;1,4-dioxane;DRUG\n;back pain;SYMPTOM",
        ";term;group\n0;aspirin;DRUG\n1;1,4-dioxane;DRUG\n2;back pain;SYMPTOM\n",
        "Exported;today\nname;type\naspirin;DRUG\n1,4-dioxane;DRUG\nback pain;SYMPTOM\n",
        "term;label\naspirin;DRUG\n\ufeffterm;label\n1,4-dioxane;DRUG\nback pain;SYMPTOM\n",
        "DRUG;SYMPTOM;Remarks\naspirin;back pain;ok\n1,4-dioxane;;ok\n",
        "DRUG;SYMPTOM\naspirin;back pain\n1,4-dioxane;\n",
        "Ward list\nDRUG\tSYMPTOM\naspirin\tback pain\n1,4-dioxane\n",
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(save, content):
    assert pairs(save("terms.csv", content)) == set(ROWS)


@pytest.mark.parametrize(
    "source",
    [
        BY_TYPE,
        ROWS,
        [{"term": term, "label": label} for term, label in ROWS],
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, columns=["term", "label"]),
        pd.DataFrame({"DRUG": ["aspirin", "1,4-dioxane"], "SYMPTOM": ["back pain", None]}),
        {label: pd.Series(terms) for label, terms in BY_TYPE.items()},
    ],
)
def test_python_data(source):
    assert pairs(source) == set(ROWS)


def test_json_and_gzip(save):
    assert pairs(save("terms.json", [BY_TYPE])) == set(ROWS)
    assert pairs(save("terms.tsv.gz", gzip.compress(b"term\tlabel\nflu\tILL\n"))) == {
        ("flu", "ILL")
    }


def test_a_label_can_be_given_with_the_file(save):
    path = save("a=b.txt", 'term\n1,4-dioxane\n"x" ray\n')
    expected = {("1,4-dioxane", "S"), ('"x" ray', "S")}
    assert pairs(f"S={path}") == pairs({"S": path}) == expected
    assert pairs(str(path)) == {("1,4-dioxane", "a=b"), ('"x" ray', "a=b")}


def test_a_given_label_never_cuts_a_term_at_its_comma(save, notes):
    content = "Adams, John\nAdams, Abigail\n"
    assert ("Adams, John", "P") in pairs(f"P={save('a.txt', content)}")
    assert "may have columns" in notes.text
    with pytest.raises(HintnerError, match="cannot tell"):
        pairs(f"P={save('a.csv', content)}")


def test_one_column_needs_no_quotation_marks(save):
    path = save("solvent.csv", "Term\n1,4-dioxane\nN,N-dimethylformamide\n")
    assert pairs(path) == {("1,4-dioxane", "solvent"), ("N,N-dimethylformamide", "solvent")}


@pytest.mark.parametrize(
    "content",
    ["id,term,label\nD1,aspirin,DRUG\nD2,codeine,DRUG", "aspirin,DRUG,D1\ncodeine,DRUG,D2"],
)
def test_ids_are_kept(save, content):
    [found] = read_terms(save("terms.csv", content))
    assert found.terms == [("aspirin", "DRUG", "D1"), ("codeine", "DRUG", "D2")]


def test_data_that_looks_like_a_header_is_data(save):
    assert len(pairs(save("t.csv", "Smith,NAME\nJones,NAME\nParis,PLACE"))) == 3
    assert len(pairs(save("t.csv", "if,KEYWORD\ntype,KEYWORD\nint,TYPE"))) == 3
    assert len(pairs(save("t.csv", "DRUG,SYMPTOM\na,b\nc\nd\ne\n"))) == 5


def test_a_first_row_that_may_be_a_header_is_reported(save, notes):
    read_terms(save("t.csv", "Wirkstoff,Gruppe\naspirin,Drug\ncodeine,Drug"))
    assert "If this is a header" in notes.text


def test_labels_that_look_the_same_are_the_same(save):
    path = save("t.csv", "term,label\na,Caf\xe9 name\nb,Cafe\u0301\xa0name\n")
    assert pairs(path) == {("a", "Café name"), ("b", "Café name")}


def test_a_label_with_commas_and_spaces_is_one_label(save):
    path = save("t.tsv", "term\tlabel\ninsulin\tAmino Acid, Peptide, or Protein\n")
    assert pairs(path) == {("insulin", "Amino Acid, Peptide, or Protein")}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "aspirin,pill\nfever,ill", "line 1: cannot tell the terms from the labels"),
        ("t.csv", "1,4-dioxane\n1,2-diol\n2,2-dimethylbutane", "cannot tell"),
        ("t.csv", "term,label\naspirin,DRUG\nfever,", "line 3: the term 'fever' has no label"),
        ("t.csv", 'term,label\n"aspirin,DRUG\nfever,ILL', "line 2: a quotation mark"),
        ("t.csv", "term,label\n", "found no terms"),
        ("t.txt", "aspirin,DRUG\ncodeine,DRUG", "one term, or a term and its label"),
        ("t.conll", "a O\nb B-X\n", r"\(CoNLL\) cannot be read as terms"),
        ("t.obo", "[Term]\nsynonym: flu EXACT", "line 2: the synonym"),
        ("t.xls", "", "Save it as .xlsx"),
        ("t.xlsx", "term,label", "cannot be opened as an Excel workbook"),
    ],
)
def test_unclear_files_are_refused(save, name, content, message):
    with pytest.raises(HintnerError, match=message):
        read_terms(save(name, content))


@pytest.mark.parametrize(
    "source", [{"aspirin": "DRUG"}, {"term": ["aspirin"], "label": ["DRUG"]}, [("aspirin",)], 7]
)
def test_unclear_python_data_is_refused(source):
    with pytest.raises(HintnerError):
        read_terms(source)


def test_workbooks_keep_numbers_whole_and_report_dates(workbook, notes):
    rows = [
        [],
        [None, "Label", "Term"],
        [None, "JET", 747],
        [None, "GENE", datetime.date(2024, 9, 2)],
    ]
    path = workbook(Notes=[["Ask before editing"]], Terms=rows)
    assert pairs(path) == {("747", "JET"), ("2024-09-02", "GENE")}
    assert "dates: 1 (sheet 'Terms', row 4" in notes.text
    assert "sheets not used, for want of a known header: 1 ('Notes')" in notes.text


def test_sheets_of_one_column_are_labelled_by_their_names(workbook):
    path = workbook(DRUG=[["term"], ["aspirin"]], SYMPTOM=[["term"], ["fever"]])
    assert pairs(path) == {("aspirin", "DRUG"), ("fever", "SYMPTOM")}


def test_obo_scopes_modifiers_and_continued_lines(save):
    content = (
        'synonymtypedef: UK "British" EXACT\n[Term]\nid: X:1\nname: 2-{[a]b} \\\nacid {by="x"}\n'
        'synonym: "colour!" RELATED UK []\nexact_synonym: "old" []\nsynonym: "vague" []\n'
    )
    assert {term for term, _ in pairs(save("x.obo", content))} == {
        "2-{[a]b} acid",
        "colour!",
        "old",
    }


def test_strings_come_from_lists_tables_and_python(save):
    sources = [save("a.txt", "lead, tin \n\n"), save("b.csv", "term,note\nice,cold"), "ice", "may"]
    assert read_strings(sources) == ["lead, tin", "ice", "may"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.txt", "fume hood\n"),
        ("p.txt", "Run 2\n0.9\tfume hood\n0.1\tof the\n"),
        ("p.csv", "phrase;score\nfume hood;0,9\nof the;0,1\n"),
    ],
)
def test_phrases(save, name, content):
    assert read_phrases(save(name, content)) == ["fume hood"]
