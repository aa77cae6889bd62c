import pytest
import tiny

import hintner
from hintner import Document, HintnerError, Span

GOLD = [
    Document("folic acid for fever", [Span(0, 10, "DRUG"), Span(15, 20, "SYMPTOM")]),
    Document("a rash", [Span(2, 6, "SYMPTOM")]),
]
PREDICTED = [
    Document("folic acid for fever", [Span(6, 10, "DRUG"), Span(15, 20, "SYMPTOM")]),
    Document("a rash"),
]


def test_predictions_count_only_where_they_match_exactly():
    scores = hintner.evaluate(PREDICTED, GOLD)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 2, 1 / 3, 2 / 5))
    assert [measure.recall for measure in scores.labels.values()] == [0, 0.5]
    assert scores.muc["type"].precision == 1


def test_a_tagger_its_folder_and_its_predictions_score_the_same(attention_model):
    tagger, gold = hintner.load(attention_model), tiny.documents(30, seed=1)
    scores = hintner.evaluate(tagger, gold)
    assert scores.f1 > 0
    assert hintner.evaluate(str(attention_model), gold) == scores
    assert hintner.evaluate(tagger.tag_many(gold), iter(gold)) == scores


def test_a_yes_no_table_scores_sentences_and_skips_its_blanks():
    table = [
        {"text": "folic acid for fever", "DRUG": "yes", "SYMPTOM": ""},
        {"text": "a rash", "DRUG": "no", "SYMPTOM": "yes"},
    ]
    scores = hintner.evaluate(PREDICTED, table)
    assert (scores.precision, scores.recall, scores.muc) == (1, 0.5, None)
    assert scores.sentence_accuracy == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (PREDICTED[:1], "The predictions end before document 2"),
        (PREDICTED * 2, "The gold ends before document 3"),
        (PREDICTED[::-1], "has 'a rash' where .* has 'folic acid for fever'"),
    ],
)
def test_predictions_for_other_texts_are_refused(predictions, message):
    with pytest.raises(HintnerError, match=message):
        hintner.evaluate(predictions, GOLD)


def test_a_label_that_the_gold_never_uses_is_pointed_out(caplog):
    assert hintner.evaluate([Document("a rash", [Span(2, 6, "symptom")])], GOLD[1:]).f1 == 0
    assert "never used in the gold: symptom" in caplog.text
