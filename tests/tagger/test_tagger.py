import itertools
import random
from pathlib import Path

import pytest
import tiny

import hintner
from hintner import Document, HintnerError
from hintner.tagger import reading
from hintner.text.words import split_at_spaces

SENTENCE = "She took folic acid for her fever in room 12."
AWKWARD = [
    *("aspirin", "chest pain", "ＡＳＰＩＲＩＮ", "fe\u00adver", "ﬁ", "İ", "ß", "e\u0301", "\u0301"),
    *("👩‍👩‍👧", "𝒜", "中文", "عربي", "\ufdfa", "¨", "\u3164", "\ufffd", "\U0010ffff", "[SEP]"),
    *("\0", "\x1b", "\x85", "\ufeff", "\u200b", "\u202e", "\u2029", "\xa0", "\r\n", "\n\n", ". "),
    *[" "] * 12,
]


@pytest.fixture(scope="module")
def student_model():
    return Path(__file__).parents[1] / "fixtures" / "models" / "1" / "student"


@pytest.fixture(scope="module", params=["crf_model", "attention_model", "student_model"])
def tagger(request):
    return hintner.load(request.getfixturevalue(request.param))


def mentions(document):
    return [(span.text, span.label) for span in document.spans]


def test_a_loaded_model_finds_spans_with_labels_and_probabilities(crf_model):
    tagger = hintner.load(crf_model)
    document = tagger.tag(SENTENCE)
    assert tagger.labels == tiny.LABELS
    assert mentions(document) == [("folic acid", "DRUG"), ("fever", "SYMPTOM")]
    assert all(0.5 < span.score <= 1 for span in document.spans)


def test_results_depend_on_neither_neighbours_nor_threads(tagger, monkeypatch):
    texts = [*tiny.texts(40, seed=5), "", " ".join(tiny.texts(30))]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = [tagger.tag(text, explain=True) for text in texts]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert list(tagger.tag_many(texts[::-1], explain=True)) == alone[::-1]
    assert any(document.spans for document in alone)


def test_a_student_reads_in_windows_what_it_would_read_whole(student_model, monkeypatch):
    text = " ".join(tiny.texts(20)).replace(".", "")
    whole = hintner.load(student_model).tag(text, explain=True)
    monkeypatch.setattr(reading, "_BLOCK_WORDS", 100)
    monkeypatch.setattr(reading, "_WINDOW_WORDS", 33)
    assert hintner.load(student_model).tag(text, explain=True) == whole


def test_tagging_reads_only_a_little_ahead(attention_model):
    read = itertools.count()
    endless = (SENTENCE + " " * 5000 for _ in read)
    tagged = hintner.load(attention_model).tag_many(endless)
    assert next(read) == 0
    assert next(tagged).text.startswith(SENTENCE)
    assert next(read) < 100


@pytest.mark.parametrize("stop", [".", ""], ids=["sentences", "one sentence"])
def test_a_line_of_100_000_words_is_tagged_to_its_end(crf_model, stop):
    text = f"The patient complained of fever at night in room 7{stop} " * 10_000
    spans = hintner.load(crf_model).tag(text).spans
    assert sum(span.text == "fever" for span in spans) > 9_500
    assert spans[-1].start > len(text) - 200


def test_spans_are_slices_of_the_untouched_text_in_any_unicode(tagger):
    draws = random.Random(0)
    texts = ["".join(draws.choices(AWKWARD, k=draws.choice([1, 30, 300]))) for _ in range(60)]
    documents = [
        Document(text, tokens=draws.choice([None, split_at_spaces(text)])) for text in texts
    ]
    tagged = list(tagger.tag_many(documents, explain=True))
    assert [document.text for document in tagged] == texts
    assert sum(len(document.spans) for document in tagged) > 20
    for document in tagged:
        assert all(s.text == document.text[s.start : s.end] != "" for s in document.spans)
        assert all(a.end <= b.start for a, b in itertools.pairwise(document.spans))


def test_half_a_character_is_tagged_or_refused_with_a_message(attention_model):
    text = "She took \ud83d aspirin."
    try:
        assert hintner.load(attention_model).tag(text).text == text
    except HintnerError as error:
        assert "ud83d" in str(error).lower()


def test_no_span_cuts_a_token(tagger):
    texts = ["She took aspirin/codeine for her fever-rash, and (warfarin)", "took folic acid-x"]
    for document in tagger.tag_many(Document(t, tokens=split_at_spaces(t)) for t in texts):
        starts, ends = zip(*document.tokens, strict=True)
        assert all(span.start in starts and span.end in ends for span in document.spans)


def test_fields_pass_through_and_earlier_spans_do_not(tagger):
    given = Document("", [hintner.Span(0, 0, "OLD")], unknown=[(0, 0)], fields={"id": 7})
    assert list(tagger.tag_many([given])) == [Document("", fields={"id": 7})]


def test_an_explanation_points_at_the_entity(crf_model):
    tagger = hintner.load(crf_model)
    fields = tagger.tag(
        "The doctor prescribed aspirin this morning in room 5.", explain=True
    ).fields
    assert fields["presence"]["DRUG"] > 0.5 > fields["presence"]["SYMPTOM"]
    most = max(fields["words"], key=lambda word: word["attention"]["DRUG"])
    assert (most["start"], most["end"], most["text"]) == (22, 29, "aspirin")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tagger: tagger.tag(["a", "b"]), "Use tag_many"),
        (lambda tagger: tagger.tag_many("a text"), "For one text, use tag"),
        (lambda tagger: list(tagger.tag_many(["a", None])), "One of the texts is None"),
        (lambda tagger: tagger.tag_many([], min_score=50), "from 0 to 1"),
    ],
)
def test_a_wrong_argument_is_not_guessed_at(attention_model, call, message):
    with pytest.raises(HintnerError, match=message):
        call(hintner.load(attention_model))
