"""`auto` on a made-up language, whose words' vectors lie around one centre for each class."""

import logging
import random
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import tiny

import hintner
from hintner import Document, Span
from hintner.encoding.runtime import open_session
from hintner.formats import Reading
from hintner.hints.gathering import Sources, gather
from hintner.hints.settling import settle
from hintner.methods import auto
from hintner.methods.auto import presence, runs, teacher
from hintner.methods.auto.beliefs import Beliefs
from hintner.methods.auto.coverage import Coverage, _share_by_likeness
from hintner.methods.auto.learned import hand_over
from hintner.methods.auto.likeness import Likeness
from hintner.methods.auto.names import with_whole_names
from hintner.methods.auto.strays import without_strays
from hintner.methods.loop import repeatable
from hintner.methods.vectors import WordVectors
from hintner.scoring import score_spans

WIDTH = 48
WORDS = {kind: [f"{kind}{n}" for n in range(200)] for kind in ("drug", "ill", "so", "and")}
LABELS = {"drug": "DRUG", "ill": "SYMPTOM"}


def sentences(count=700):
    draws = random.Random(0)
    for _ in range(count):
        words = [draws.choice(WORDS[draws.choice(["so", "and"])]) for _ in range(13)]
        for place, kind in zip(draws.sample(range(0, 13, 2), 2), LABELS, strict=True):
            if draws.random() < 0.6:
                words[place] = draws.choice(WORDS[kind])
        text = " ".join(words)
        found = re.finditer(r"(drug|ill)\d+", text)
        yield Document(text, [Span(*each.span(), LABELS[each[1]], each[0]) for each in found])


GOLD = list(sentences())
TEXTS = [document.text for document in GOLD]
ANSWERS = [
    {"text": d.text} | {label: label in {s.label for s in d.spans} for label in LABELS.values()}
    for d in GOLD
]


def listing(share):
    return {label: WORDS[kind][: round(200 * share)] for kind, label in LABELS.items()}


def evidence_of(**sources):
    return settle(gather(Sources(**sources), Reading(), 10**6, 0))


def vectors_of(evidence):
    draws = np.random.default_rng(0)
    words, kinds = evidence.vocabulary
    classes = [word.rstrip("0123456789") for word in words]
    centres = {kind: draws.normal(size=WIDTH) for kind in sorted(set(classes))}
    by_word = np.array([centres[kind] + draws.normal(size=WIDTH) * 0.6 for kind in classes])
    rows = by_word[kinds] + draws.normal(size=(len(kinds), WIDTH)) * 0.3
    return WordVectors([rows.astype(np.float16)], WIDTH)


@pytest.fixture
def f1_of(monkeypatch):
    """Run all of auto's lessons, shortened, and score what it finds in its own text."""
    fit = teacher.fit
    monkeypatch.setattr(teacher, "fit", lambda *given: fit(*given[:4], 50, 2 * given[5]))

    def run_lessons(coverage=None, **sources):
        evidence = evidence_of(**sources)
        run = SimpleNamespace(
            evidence=evidence, dev=None, coverage=coverage or {}, random=np.random.default_rng(0)
        )
        with vectors_of(evidence) as vectors, repeatable(0):
            lessons = teacher.Teacher(run, vectors, None)
            auto.teach(run, vectors, lessons)
            found = evidence.spans_by_document(lessons.spans(evidence.on_token_edges))
        by_text = {layout.text: s for layout, s in zip(evidence.layouts, found, strict=True)}
        return score_spans((gold, replace(gold, spans=by_text[gold.text])) for gold in GOLD).f1

    return run_lessons


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_coverage_is_estimated_from_the_matches_alone(share):
    evidence = evidence_of(text=TEXTS, terms=listing(share))
    matched = Beliefs.of_matches(evidence).words()
    with vectors_of(evidence) as vectors:
        coverage = Coverage(evidence, Likeness(evidence, vectors), matched, {})
    assert coverage.shares == pytest.approx([share, share], abs=0.2)


@pytest.mark.parametrize(("others_reach", "expected"), [(0, 0.72), (3, 0.8 / 0.92)])
def test_weaker_mentions_count_only_where_the_label_stands_apart(others_reach, expected):
    """The list has four in five of the plainest mentions, and fewer of the rest."""
    matches = np.linspace(1, 5, 400)
    unmatched = [np.linspace(3, 5, 50), np.linspace(1, 3, 110), np.linspace(-3, others_reach, 2000)]
    alike = np.concatenate([matches, *unmatched])
    share = _share_by_likeness(alike, np.arange(len(alike)) < len(matches))
    assert share == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    "counted", [{"gold": GOLD[:350]}, {"presence": ANSWERS}], ids=["gold", "answers"]
)
def test_gold_or_answers_correct_a_list_that_only_seems_complete(counted):
    """Half of the label is a kind of word that the list has none of."""

    def as_one(row):
        if isinstance(row, Document):
            return replace(row, spans=[replace(span, label="DRUG") for span in row.spans])
        return {"text": row["text"], "DRUG": row["DRUG"] or row["SYMPTOM"]}

    def share(**more):
        evidence = evidence_of(text=TEXTS, terms={"DRUG": WORDS["drug"]}, **more)
        matched = Beliefs.of_matches(evidence).words()
        with vectors_of(evidence) as vectors:
            return Coverage(evidence, Likeness(evidence, vectors), matched, {}).shares[0]

    assert share() > 0.9
    more = {name: list(map(as_one, rows)) for name, rows in counted.items()}
    assert 0.45 < share(**more) < 0.7


def test_a_thin_list_teaches_the_mentions_that_it_lacks(f1_of):
    assert f1_of(text=TEXTS, terms=listing(0.3)) > 0.85


def test_ordinary_words_and_terms_of_another_label_are_set_aside_and_named(caplog):
    terms = listing(0.5)
    terms["DRUG"] += ["and0", "so0", "ill199"]
    evidence = evidence_of(text=TEXTS, terms=terms)
    with vectors_of(evidence) as vectors:
        matches = Beliefs.of_matches(evidence)
        kept = without_strays(matches, Likeness(evidence, vectors))
    words, kinds = evidence.vocabulary
    dropped = {words[kind] for kind in kinds[matches.covered() & ~kept.covered()]}
    assert dropped == {"and0", "so0", "ill199"}
    assert all(word in caplog.text for word in dropped)
    assert "looks wrong" not in caplog.text


def test_a_term_that_is_set_aside_is_named_as_it_is_written(caplog):
    texts = [*(f"{text} / so1" for text in TEXTS), *(f"so{n} and0/so0 and1" for n in range(5))]
    evidence = evidence_of(text=texts, terms={"DRUG": [*WORDS["drug"], "and0/so0"]})
    with vectors_of(evidence) as vectors:
        without_strays(Beliefs.of_matches(evidence), Likeness(evidence, vectors))
    assert "such as: and0/so0" in caplog.text


def test_a_list_whose_matches_are_largely_set_aside_looks_wrong(caplog):
    evidence = evidence_of(
        text=[f"{text} and0" for text in TEXTS], terms={"DRUG": [*WORDS["drug"], "and0"]}
    )
    with vectors_of(evidence) as vectors:
        without_strays(Beliefs.of_matches(evidence), Likeness(evidence, vectors))
    assert re.search(r"'DRUG' looks wrong: \d+% of its matches", caplog.text)


def test_a_few_terms_are_all_taken_on_trust():
    evidence = evidence_of(text=TEXTS, terms={"DRUG": [*WORDS["drug"][:6], "and0"]})
    with vectors_of(evidence) as vectors:
        kept = without_strays(Beliefs.of_matches(evidence), Likeness(evidence, vectors))
    assert len(kept.ranges) == len(evidence.matches)


def test_a_stated_coverage_overrules_the_estimate(f1_of):
    assert f1_of({"DRUG": 1, "SYMPTOM": 1}, text=TEXTS, terms=listing(0.3)) < 0.7


def test_yes_and_no_alone_teach_spans(f1_of):
    assert f1_of(presence=ANSWERS) > 0.85


def test_answers_about_some_rows_serve_for_all_the_text(f1_of):
    assert f1_of(presence=ANSWERS[:200], text=TEXTS) > 0.8


def test_answers_teach_a_label_that_the_list_lacks(f1_of):
    assert f1_of(presence=ANSWERS, terms={"DRUG": WORDS["drug"][:150]}) > 0.85


def test_answers_teach_a_label_that_gold_on_the_same_text_lacks(f1_of):
    drugs = [replace(d, spans=[s for s in d.spans if s.label == "DRUG"]) for d in GOLD]
    assert f1_of(gold=drugs, presence=ANSWERS) > 0.85


def test_a_list_that_gold_belies_is_set_aside(f1_of, caplog):
    assert f1_of(gold=GOLD[:150], text=TEXTS, terms={"DRUG": WORDS["so"][:50]}) > 0.9
    assert "matches for 'DRUG' are not used" in caplog.text


def test_a_list_of_unrelated_words_is_warned_of(caplog):
    terms = {"DRUG": ["drug0", "ill0", "so0", "so1", "and0", "and1"]}
    evidence = evidence_of(text=TEXTS, terms=terms)
    with vectors_of(evidence) as vectors, caplog.at_level(logging.WARNING, "hintner"):
        Coverage(evidence, Likeness(evidence, vectors), Beliefs.of_matches(evidence).words(), {})
    assert "list for 'DRUG' looks wrong" in caplog.text


def mentions(evidence, spans):
    return [span.text for found in evidence.spans_by_document(spans) for span in found]


def test_a_listed_first_name_takes_in_the_surname_and_small_letters_are_dropped():
    texts = [f"so we all met Ann Lee{n} at the door, and had some tea" for n in range(40)]
    evidence = evidence_of(text=[*texts, "we may go"], terms={"PERSON": ["Ann", "May"]})
    with vectors_of(evidence) as vectors:
        likeness = Likeness(evidence, vectors)
    likeness.ties[:] = 0.4
    beliefs = with_whole_names(Beliefs.of_matches(evidence), likeness)
    assert mentions(evidence, beliefs.spans()) == [f"Ann Lee{n}" for n in range(40)]


def test_a_stop_word_joins_a_name_only_where_it_is_tied_to_both_sides():
    evidence = evidence_of(text=["Bank of England and Lloyds"], terms={"ORG": ["Lloyds"]})
    ties = np.array([0, 0.35, 0.3, 0.15, 0.15], dtype=np.float32)
    margins = np.full((5, 1), -1, dtype=np.float32)
    classes = runs.bridge(np.array([1, 0, 1, 0, 1]), margins, ties, evidence)
    spans = runs.spans_of(classes, ties, evidence)
    assert mentions(evidence, spans) == ["Bank of England", "Lloyds"]


def test_a_belief_never_overrules_a_no_or_another_span():
    rows = [{"text": "aspirin or tea", "DRUG": "yes"}, {"text": "tea only", "DRUG": "no"}]
    evidence = evidence_of(presence=rows, terms={"DRUG": ["aspirin"]})
    beliefs = Beliefs.of_matches(evidence).adding(np.array([[0, 2, 0], [2, 3, 0], [3, 4, 0]]))
    assert beliefs.spans().tolist() == [[0, 1, 0], [2, 3, 0]]


def test_every_kind_of_hint_at_once_gives_a_model_chosen_on_dev(tiny_roberta, caplog):
    marked = [record | {"spans": record["spans"][:1]} for record in tiny.records(20, seed=3)]
    with caplog.at_level(logging.INFO, "hintner"):
        tagger = hintner.train(
            text=tiny.texts(60),
            terms=tiny.terms(left_out=2),
            exclude=["room"],
            presence=tiny.answers(40, seed=1),
            gold=tiny.records(20, seed=2),
            partial=marked,
            dev=tiny.records(40, seed=4),
            encoder=tiny_roberta,
        )
    on_dev = [float(f1) for f1 in re.findall(r"F1 ([\d.]+) on dev", caplog.text)]
    final = 100 * hintner.evaluate(tagger, tiny.records(40, seed=4)).f1
    assert final == pytest.approx(max(on_dev), abs=0.1)
    assert final > 80


def test_a_thorough_model_is_the_mean_of_its_networks(tiny_bert, monkeypatch):
    fit, handed = teacher.fit, []
    monkeypatch.setattr(teacher, "fit", lambda *given: fit(*given[:4], 10, given[5]))

    def noting_scores(run, learned):
        rows = learned.vectors.read(run.evidence.sequences[:1], run.evidence.sequences[1:2])
        scores = [m.scores(learned.vectors, run.evidence)[: len(rows)] for m in learned.models]
        handed.extend([rows, scores, hand_over(run, learned)])
        return handed[-1]

    monkeypatch.setattr(auto, "hand_over", noting_scores)
    hintner.train(text=tiny.texts(30), terms=tiny.terms(), encoder=tiny_bert, thorough=True)
    rows, scores, trained = handed
    assert len(scores) == 3
    assert not np.allclose(scores[0], scores[1], atol=0.01)
    exported = open_session(trained.head).run(None, {"vectors": rows.numpy()})[0]
    assert exported == pytest.approx(np.mean(scores, axis=0) / 2, abs=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_scraps_of_any_hints_give_a_model_or_a_message(seed, tiny_bert, monkeypatch):
    fit = teacher.fit
    for module in (teacher, presence):
        monkeypatch.setattr(module, "fit", lambda *given: fit(*given[:4], 2, given[5]))
    draws = random.Random(seed)
    words = ["Ann", "Lee", "aspirin", "of", "(AL)", "U.S.", "头痛", "7", ",", "\u200b", "\n\n"]

    def text():
        return " ".join(draws.choices(words, k=draws.choice([1, 2, 9, 250])))

    def marked():
        content = "Ann " + text()
        return {"text": content, "spans": [{"start": 0, "end": 3, "label": draws.choice("AB")}]}

    def answered():
        return {"text": text()} | {label: draws.choice(["yes", "no", ""]) for label in "AC"}

    makers = {"text": text, "gold": marked, "partial": marked, "presence": answered}
    hints = {
        name: [make() for _ in range(draws.choice([1, 6]))]
        for name, make in makers.items()
        if draws.random() < 0.6
    }
    if draws.random() < 0.6:
        hints["terms"] = {"A": ["Ann Lee", "aspirin"], "B": ["aspirin", "头", "absent"]}
    try:
        tagger = hintner.train(**hints, encoder=tiny_bert, pretokenized=draws.random() < 0.5)
    except hintner.HintnerError as error:
        assert re.search(r"(Give|Add|Check) ", str(error))
    else:
        assert all(span.text and 0 <= span.score <= 1 for span in tagger.tag(text()).spans)
