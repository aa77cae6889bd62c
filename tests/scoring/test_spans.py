import itertools
import json
import random

import pytest
from seqeval.metrics import classification_report

from hintner.scoring import Measure, score_spans
from hintner.text.document import Document, Span

LENGTH = 12


def document(*spans, unknown=()):
    """A document from (start, end, labels), where each letter is a label."""
    made = [
        Span(start, end, labels[0], labels=tuple(labels) if labels[1:] else ())
        for start, end, labels in spans
    ]
    return Document("x" * LENGTH, made, unknown=list(unknown))


def random_document(rng, labels="ABC"):
    cuts = sorted(rng.sample(range(LENGTH + 1), rng.randrange(7)))
    pieces = [piece for piece in itertools.pairwise(cuts) if rng.random() < 0.7]
    return document(*[(start, end, rng.choice(labels)) for start, end in pieces])


def random_pairs(seed, count=60):
    rng = random.Random(seed)
    golds = [random_document(rng) for _ in range(count)]
    return [(gold, gold if rng.random() < 0.3 else random_document(rng, "ABD")) for gold in golds]


def tags_of(tagged):
    tags = ["O"] * LENGTH
    for span in tagged.spans:
        tags[span.start : span.end] = [f"I-{span.label}"] * (span.end - span.start)
        tags[span.start] = f"B-{span.label}"
    return tags


@pytest.mark.parametrize("seed", range(5))
def test_exact_scores_agree_with_seqeval(seed):
    pairs = random_pairs(seed)
    scores = score_spans(iter(pairs))
    report = classification_report(
        [tags_of(gold) for gold, _ in pairs],
        [tags_of(predicted) for _, predicted in pairs],
        output_dict=True,
        zero_division=0,
    )
    assert list(scores.labels) == list("ABCD")
    for name, ours in {"micro avg": scores, **scores.labels}.items():
        theirs = [report[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [ours.precision, ours.recall, ours.f1, ours.support] == pytest.approx(theirs)


def test_nothing_to_score_gives_zeros():
    scores = score_spans([])
    assert (scores.f1, scores.support, scores.labels, scores.sentence_accuracy) == (0, 0, {}, 0)


def test_the_dictionary_is_the_json_contract():
    gold = document((0, 2, "A"))
    perfect = {"precision": 1.0, "recall": 1.0, "f1": 1.0, "support": 1}
    assert json.loads(json.dumps(score_spans([(gold, gold)]).to_dict())) == {
        **perfect,
        "labels": {"A": perfect},
        "muc": {"text": perfect, "type": perfect, "micro": {**perfect, "support": 2}},
        "sentence_accuracy": 1.0,
    }


@pytest.mark.parametrize(
    ("extent", "precision"), [((4, 6), 1), ((3, 5), 1), ((5, 9), 1), ((2, 4), 0.5), ((6, 8), 0.5)]
)
def test_a_prediction_is_ignored_only_if_it_overlaps_an_unknown_stretch(extent, precision):
    gold = document((0, 2, "A"), unknown=[(4, 6)])
    scores = score_spans([(gold, document((0, 2, "A"), (*extent, "A")))])
    assert scores.precision == scores.muc["micro"].precision == precision


def test_a_gold_span_inside_an_unknown_stretch_is_still_judged():
    gold = document((0, 2, "A"), (4, 6, "A"), unknown=[(0, LENGTH)])
    scores = score_spans([(gold, document((0, 2, "A"), (4, 6, "B"), (8, 9, "A")))])
    assert (scores.precision, scores.recall) == (0.5, 0.5)


def test_a_gold_span_with_several_labels_accepts_any_of_them():
    gold = document((0, 2, "AB"))
    assert score_spans([(gold, document((0, 2, "B")))]).labels == {"B": Measure(1, 1, 1, 1)}
    missed = score_spans([(gold, document((0, 2, "C")))])
    assert missed.labels == {"A": Measure(0, 0, 0, 1), "C": Measure(0, 0, 0, 0)}


@pytest.mark.parametrize(
    ("span", "text", "type_"),
    [((2, 5, "A"), 1, 1), ((2, 5, "B"), 1, 0), ((1, 3, "A"), 0, 1), ((5, 7, "A"), 0, 0)],
)
def test_muc_judges_boundaries_and_labels_apart(span, text, type_):
    muc = score_spans([(document((2, 5, "A")), document(span))]).muc
    assert (muc["text"].f1, muc["type"].f1, muc["micro"].f1) == (text, type_, (text + type_) / 2)


def most_pairs(gold, predicted):
    if not gold:
        return 0
    first, *rest = gold
    paired = [
        1 + most_pairs(rest, [other for other in predicted if other is not span])
        for span in predicted
        if span.label == first.label and span.start < first.end and first.start < span.end
    ]
    return max([most_pairs(rest, predicted), *paired])


def test_muc_types_are_the_best_one_to_one_matching():
    for gold, predicted in random_pairs(seed=0, count=500):
        recall = score_spans([(gold, predicted)]).muc["type"].recall
        assert round(recall * len(gold.spans)) == most_pairs(gold.spans, predicted.spans)


def test_sentence_accuracy_is_the_mean_over_documents_and_labels():
    pairs = random_pairs(seed=0)
    right = [
        (f"B-{label}" in tags_of(gold)) == (f"B-{label}" in tags_of(predicted))
        for gold, predicted in pairs
        for label in "ABCD"
    ]
    assert score_spans(pairs).sentence_accuracy == pytest.approx(sum(right) / len(right))


def test_an_unknown_stretch_leaves_open_only_the_labels_that_are_not_marked():
    gold = document((0, 1, "A"), (2, 3, "B"), unknown=[(8, 9)])
    assert score_spans([(gold, document((5, 6, "A"), (6, 7, "C")))]).sentence_accuracy == 0.5


def test_a_span_with_several_labels_settles_the_presence_of_none():
    gold = document((0, 1, "AB"), (2, 3, "C"))
    predicted = document((0, 1, "B"), (2, 3, "C"), (4, 5, "D"))
    assert score_spans([(gold, predicted)]).sentence_accuracy == 0.5
