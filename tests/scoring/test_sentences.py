import pytest

from hintner.scoring import Measure, score_sentences


def test_yes_is_scored_by_label_and_overall():
    scores = score_sentences(
        [
            ({"DRUG": True, "SYMPTOM": True}, {"DRUG"}),
            ({"DRUG": False, "SYMPTOM": True}, ["DRUG", "SYMPTOM"]),
            ({"DRUG": False, "SYMPTOM": True}, ()),
        ]
    )
    assert scores.labels["DRUG"] == Measure(1 / 2, 1, 2 / 3, 1)
    assert scores.labels["SYMPTOM"] == Measure(1, 1 / 3, 1 / 2, 3)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((2 / 3, 1 / 2, 4 / 7))
    assert (scores.support, scores.sentence_accuracy) == (4, 0.5)
    assert scores.to_dict()["muc"] is None


def test_a_label_with_no_answer_counts_for_nothing():
    scores = score_sentences([({"DRUG": True}, {"DRUG", "SYMPTOM"}), ({}, {"DRUG"})])
    assert (scores.f1, scores.sentence_accuracy, list(scores.labels)) == (1, 1, ["DRUG"])


def test_no_answers_give_zeros():
    scores = score_sentences([])
    assert (scores.f1, scores.support, scores.sentence_accuracy) == (0, 0, 0)
