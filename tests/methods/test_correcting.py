import itertools
import json

import numpy as np
import pytest
import tiny

import hintner
from hintner import Document
from hintner.crf import TagScheme
from hintner.formats import Question
from hintner.formats.readers.answers import answer_line
from hintner.hints.evidence import Verdict
from hintner.hints.settling import without_hints
from hintner.methods.auto.adjusting import Opinion
from hintner.methods.auto.claims import _SHARPNESS_OF_SENTENCES, _SLIPS, Claims
from hintner.methods.auto.correcting import corrected_lattice

SCHEME = TagScheme(("A", "B"))
EVIDENCE = without_hints([Document("one two three")], SCHEME)
FLAT = SCHEME.constrain(np.zeros((SCHEME.size + 1,) * 2, np.float32))
VERDICTS = [Verdict(0, 2, 1, exact, yes) for exact in (True, False) for yes in (True, False)]


def agrees(path, verdict):
    spans = SCHEME.spans(np.array(path)).tolist()
    if verdict.exact:
        return (list(verdict[:3]) in spans) == verdict.yes
    inside = [label for first, _, label in spans if first < verdict.end]
    return (verdict.label in inside) == verdict.yes


@pytest.mark.parametrize("verdict", VERDICTS)
def test_the_chance_of_an_answer_is_that_of_the_paths_that_agree(verdict):
    scores = np.random.default_rng(0).normal(size=(3, SCHEME.size)).astype(np.float32)
    paths = [
        path
        for path in itertools.product(range(SCHEME.size), repeat=3)
        if all(SCHEME.legal[step] for step in itertools.pairwise([-1, *path, -1]))
    ]

    def by_enumeration(scores):
        scores = scores.astype(np.float64) * (1 if verdict.exact else _SHARPNESS_OF_SENTENCES)
        masses = np.exp(scores[np.arange(3), paths].sum(axis=1, dtype=np.float64))
        share = masses[[agrees(path, verdict) for path in paths]].sum() / masses.sum()
        return -np.log((1 - _SLIPS) * share + _SLIPS * (1 - share))

    surprise, gradient = Claims(EVIDENCE, [verdict]).surprise(scores, FLAT)
    steps = 1e-4 * np.eye(scores.size).reshape(-1, *scores.shape)
    slopes = [(by_enumeration(scores + s) - by_enumeration(scores - s)) / 2e-4 for s in steps]
    assert surprise == pytest.approx(by_enumeration(scores), abs=1e-5)
    assert gradient.ravel() == pytest.approx(slopes, abs=1e-4)


@pytest.mark.parametrize("verdict", VERDICTS[:2] + VERDICTS[3:])
def test_the_lattice_obeys_a_verdict_that_the_scores_go_against(verdict):
    scores = np.zeros((3, SCHEME.size), np.float32)
    scores[:, 0] = 5
    if not verdict.yes:
        scores[[0, 1], SCHEME.span_tags(verdict.label, 2)] = 10
    lattice = corrected_lattice(EVIDENCE, [verdict], Opinion(scores, FLAT))
    assert lattice[:2, SCHEME.tags_of(verdict.label)].any(axis=1).tolist() == [verdict.yes] * 2
    assert lattice[:2, 0].tolist() == [not verdict.yes] * 2


def test_a_few_answers_mend_a_wrong_term_and_a_missing_one_in_new_text(tiny_bert):
    def answer(kind, about, reply):
        text = next(text for text in tiny.texts() if about in text)
        start = text.index(about)
        extent = (start, start + len(about)) if kind == "span" else (0, len(text))
        return json.loads(answer_line(Question(kind, text, *extent, ("DRUG",)), reply))

    def mentions(answers):
        terms = tiny.terms() | {"DRUG": [*tiny.MENTIONS["DRUG"][1:], "bus"]}
        tagger = hintner.train(
            text=tiny.texts(),
            terms=terms,
            answers=answers,
            coverage=dict.fromkeys(tiny.LABELS, 1),
            encoder=tiny_bert,
        )
        return {span.text for tagged in tagger.tag_many(tiny.texts(60, 1)) for span in tagged.spans}

    before = mentions(None)
    answers = [
        ("sentence", "bus and", "no"),
        ("span", "bus", "no"),
        ("span", "aspirin", "yes"),
    ]
    after = mentions([answer(*each) for each in answers])
    assert (before - after, after - before) == ({"bus"}, {"aspirin"})
