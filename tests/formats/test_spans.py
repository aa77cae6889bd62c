import sys

import pytest

from hintner.errors import HintnerError
from hintner.formats import read_annotated
from hintner.text.document import Document, Span


def mentions(source):
    return [[(span.text, span.label) for span in each.spans] for each in read_annotated(source)]


def result(start, end, label):
    value = {"start": start, "end": end, "labels": [label]}
    return {"type": "labels", "to_name": "note", "value": value}


@pytest.mark.parametrize(
    "tags",
    [
        "I-A I-A I-A B-A O I-B",
        "B-A I-A I-A B-A O B-B",
        "B-A I-A E-A S-A O S-B",
        "B-A I-A L-A U-A O U-B",
        "B-A M-A E-A S-A O S-B",
        "b-A i_A I-A B_A o B-B",
    ],
)
@pytest.mark.parametrize("line", ["{1} {2}", "{1}\t{2} ", "{1}  -X- _ {2}", "{0}\t{1}\t_\t{2}"])
def test_every_scheme_and_layout_of_conll(save, tags, line):
    rows = zip(range(1, 7), "abcdef", tags.split(), strict=True)
    path = save("train.txt", "\n".join(line.format(*row) for row in rows))
    assert mentions(path) == [[("a b c", "A"), ("d", "A"), ("f", "B")]]


def test_conll_named_tsv_with_a_space_as_a_token(save):
    assert mentions(save("a.tsv", "买\tO\na\tB-X\n \tI-X\nb\tI-X\n")) == [[("a b", "X")]]


def test_b_unk_is_a_type(save):
    assert mentions(save("a.conll", "a B-UNK\nb UNK\n")) == [[("a", "UNK")]]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "🎉 Take aspirin", "spans": [{"start": 7, "end": 14, "label": "D"}]},
        {"text": "🎉 Take aspirin", "spans": [{"start": "6", "end": 14.0, "label": " D"}]},
        {"text": "🎉 Take aspirin now", "label": [[7, 14, "D"]]},
        {"text": "🎉 Take aspirin now", "label": [[8, 15, "D"]]},
        {"data": "Take aspirin", "label": [[5, 12, "D"]]},
        ["Take aspirin", {"entities": [[5, 12, "D"]]}],
        {"text": "Take aspirin.", "words": ["Take", "aspirin", "."], "tags": ["O", "B-D", "O"]},
        {
            "data": {"note": "Take aspirin", "by": "A"},
            "completions": [{"result": [result(5, 12, "D")]}],
        },
        {
            "text": "Take aspirin",
            "ner": [result(5, 12, "D")["value"]],
            "annotator": 1,
            "annotation_id": 2,
        },
    ],
)
def test_dialects_of_json_and_python(save, record):
    assert mentions(save("a.jsonl", [record])) == mentions([record]) == [[("aspirin", "D")]]


def test_the_same_span_with_two_labels_allows_either():
    [document] = read_annotated(
        [{"text": "Java", "spans": [[0, 4, "A"], [0, 4, "B"], [0, 4, "A"]]}]
    )
    assert document.spans == [Span(0, 4, "A", "Java", labels=("A", "B"))]


def test_documents_are_checked_too():
    assert mentions([Document("a b", [Span(2, 3, "X"), Span(0, 1, "Y")])]) == [
        [("a", "Y"), ("b", "X")]
    ]
    with pytest.raises(HintnerError, match="item 1: span 0-9 exceeds"):
        mentions([Document("a", [Span(0, 9, "X")])])


def test_prodigy_suggestions_are_not_gold(notes):
    suggested = {"text": "a", "spans": [[0, 1, "X"]], "_task_hash": 1}
    assert mentions([suggested, {"text": "b", "answer": "accept"}]) == [[]]
    assert "nobody accepted them: 1" in notes.text


def test_label_studio_prefers_ground_truth_and_then_the_latest(notes):
    first, second = ({"result": [result(0, 1, label)]} for label in "AB")
    tasks = [
        {"data": {"note": "a"}, "annotations": annotations}
        for annotations in ([first, second], [{**first, "ground_truth": True}, second])
    ]
    assert mentions(tasks) == [[("a", "B")], [("a", "A")]]
    assert "several annotations: 2" in notes.text


def test_a_brat_folder(save, notes):
    save("brat/a.txt", "x\r\ntook\r\nback\r\npain")
    save("brat/a.ann", "T1\tS 7 11;12 16\tback pain\nT2\tTake 2 6\ttook\nE1\tTake:T2\n")
    folder = save("brat/b.txt", "never opened").parent
    assert mentions(folder) == [[("back\r\npain", "S")]]
    for report in ("CRLF as one character", "event triggers left out: 1", "no .ann file: 1"):
        assert report in notes.text


def test_semeval_opinions(save):
    opinions = [("NULL", 0, 0), ("Food", 0, 4), ("Food", 0, 4)]
    marked = "".join('<Opinion target="{}" from="{}" to="{}"/>'.format(*each) for each in opinions)
    path = save("a.xml", f"<Reviews><sentence><text>Food!</text>{marked}</sentence></Reviews>")
    assert mentions(path) == [[("Food", "ASPECT")]]


def test_docbin_without_spacy_names_the_extra(in_cases, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(HintnerError, match=r"pip install .\.\[spacy\]"):
        mentions("gold_docbin.spacy")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", [{"text": "a"}], 'line 1: this record has no "spans"'),
        ("a.jsonl", [{"text": "a", "spans": [[0, 1, 7]]}], "has the label 7"),
        ("a.jsonl", [{"text": "a", "spans": [[-1, 1, "X"]]}], "starts before the text"),
        ("a.jsonl", [{"text": "a", "spans": [[0, True, "X"]]}], "True is not an offset"),
        ("a.jsonl", [{"text": "a", "spans": [], "unknown": [[0, 5]]}], "stretch 0-5"),
        ("a.jsonl", [{"tokens": ["a", "b"], "ner_tags": ["O"]}], "2 tokens, but .* 1 tag"),
        ("a.json", [{"data": {"text": "s3://b/a"}, "annotations": [{}]}], "holds the address"),
        ("a.conll", "a O\nb PERSON\n", "line 2: 'PERSON' is not a tag"),
        ("a.ann", "T1\tX 0 1\ta\n", "a.txt, is missing"),
        ("a.txt", "1|t|Title\n2\t0\t5\tTitle\tX\n", "line 2: .* does not belong"),
        ("a.txt", "1|t|Title\n1\t0\t4\tTitle\tX\n", "says 'Title', but the text there is 'Titl'"),
        ("a.xml", "<sentences>\n<text>a & b</text>", "line 2: this is not well-formed XML"),
        ("a.spacy", "text", "cannot load this as a DocBin"),
        ("a.csv", "text,start\n", "cannot be read as spans"),
    ],
)
def test_faults_are_named(save, name, content, message):
    with pytest.raises(HintnerError, match=message):
        mentions(save(name, content))
