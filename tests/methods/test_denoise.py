import csv
import json
import random
from itertools import pairwise

import numpy as np
import pytest
import tiny
import torch

import hintner
from hintner.crf import TagScheme
from hintner.methods import resuming
from hintner.methods.denoise_agent import Agent, label_scores
from hintner.methods.denoise_reward import count_right_and_wrong
from hintner.methods.partial_training import Trainer
from hintner.methods.settings import DenoiseSettings

DISTANT = [document.text for document in tiny.documents(100, seed=2) if document.spans]


@pytest.fixture
def train(tiny_bert, tmp_path_factory):
    """Gives the model's folder. Keywords that are no hints are settings of the agent."""

    def train(hints=(), **settings):
        arguments = {"gold": tiny.records(50), "text": DISTANT, "terms": tiny.terms()}
        config = {"partial": {"epochs": 2, "rate": 0.02}, "partial-rl": {"epochs": 4} | settings}
        arguments |= {"method": "partial-rl", "encoder": tiny_bert, "config": config}
        folder = tmp_path_factory.mktemp("denoised")
        hintner.train(**arguments | dict(hints)).save(folder)
        return folder

    return train


def summary(folder):
    return json.loads((folder / "report" / "denoising.json").read_text())


def removed(folder):
    return list(map(json.loads, (folder / "report" / "removed.jsonl").read_text().splitlines()))


def column(folder, name):
    with (folder / "report" / "rewards.csv").open() as file:
        return [float(row[name]) for row in csv.DictReader(file)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_given_a_clean_reward_planted_false_matches_go_twice_as_often(train, monkeypatch):
    draws = random.Random(0)
    planted = np.isin(
        range(len(DISTANT)), draws.sample(range(len(DISTANT)), len(DISTANT) * 3 // 10)
    )
    # The list has an ordinary word, which these sentences are given.
    text = [
        line.replace(" in room", " at work in room" if spoiled else " at night in room")
        for line, spoiled in zip(DISTANT, planted, strict=True)
    ]
    terms = tiny.terms() | {"DRUG": [*tiny.MENTIONS["DRUG"], "work"]}
    learn, accuracy = Agent.learn, [1 - planted.mean()]

    def learn_from_the_truth(agent, _):
        accuracy.append((agent.removed == planted).mean())
        learn(agent, accuracy[-1] - accuracy[-2])

    monkeypatch.setattr(Agent, "learn", learn_from_the_truth)
    model = train({"text": text, "terms": terms, "cache": False}, epochs=100)
    gone = np.isin(text, [record["text"] for record in removed(model)])
    assert gone[planted].mean() >= 2 * gone[~planted].mean()
    assert gone[planted].any()


def chances_by_epoch(score, **settings):
    """[100 epochs, sentences], of an agent that is paid by the change in a noisy `score`."""
    torch.manual_seed(0)
    draws = np.random.default_rng(0)
    states = torch.from_numpy(draws.normal(0, 0.35, (2000, 8))).float()
    agent, before, chances = Agent(*states.shape, DenoiseSettings(**settings)), score(0), []
    for _ in range(100):
        agent.act(states, draws)
        now = score(agent.removed.mean()) + draws.normal(0, 0.005)
        agent.learn(now - before)
        before = now
        chances.append(agent.memory["chances"].numpy())
    return np.array(chances)


def test_sizing_finds_out_that_nearly_all_should_go():
    assert chances_by_epoch(lambda share: 0.2 * share)[30].mean() > 0.9
    assert chances_by_epoch(lambda share: 0.2 * share, sizing_share=0)[30].mean() < 0.6


def test_sizing_treats_all_alike_and_never_lowers_the_share():
    chances = chances_by_epoch(lambda share: -0.2 * share)
    assert np.ptp(chances[:31], axis=1).max() < 1e-6
    assert chances[30] == pytest.approx(0.3, abs=1e-6)


def test_policy_noise_favours_some_sentences_but_not_in_the_last_decision():
    spreads = chances_by_epoch(
        lambda share: 0, sizing_share=0, policy_noise=2, policy_rate=1e-9
    ).std(axis=1)
    assert spreads[:-1].min() > 0.1
    assert spreads[-1] < 1e-6


def test_the_update_is_equation_5_on_the_set_differences_alone():
    settings = DenoiseSettings(policy_units=4, initial_share=0.5, sizing_share=0)
    agent, draws = Agent(30, 3, settings), np.random.default_rng(0)
    torch.nn.init.normal_(agent.policy[4].weight)
    earlier, later = torch.from_numpy(draws.normal(size=(2, 30, 3))).float()
    agent.act(earlier, draws)
    before = agent.removed
    agent.act(later, draws)
    now = agent.removed
    assert (now & before).any()

    def log_chance(state, mean):
        return agent.policy(torch.cat([state, mean])[None]).sigmoid().log().sum()

    objective = sum(0.3 * log_chance(s, earlier[before].mean(0)) for s in later[now & ~before])
    objective += sum(-0.3 * log_chance(s, torch.zeros(3)) for s in earlier[before & ~now])
    all_but_the_last_bias = list(agent.policy.parameters())[:-1]
    expected = torch.autograd.grad(objective, all_but_the_last_bias)
    agent.learn(0.3)
    for weights, gradient in zip(all_but_the_last_bias, expected, strict=True):
        assert torch.allclose(-weights.grad, gradient, atol=1e-5)


def test_a_label_score_is_the_tags_or_the_mean_where_that_is_unknown():
    scores = np.array([[1, 2, 6], [1, 2, 6]], np.float32)
    allowed = np.array([[False, True, False], [True, True, True]])
    assert label_scores(scores, allowed).tolist() == [2, 3]


def test_a_span_in_an_unknown_stretch_is_neither_right_nor_wrong():
    scheme = TagScheme(("A",))
    allowed = np.zeros((7, scheme.size), dtype=bool)
    allowed[:, 0] = allowed[6] = True
    scheme.mark(allowed, np.array([[0, 2], [3, 5]]), np.ones((2, 1), dtype=bool))
    exact_short_and_unknown = np.array([1, 3, 0, 4, 0, 0, 4])
    assert count_right_and_wrong(scheme, exact_short_and_unknown, allowed) == (1, 2)


@pytest.mark.parametrize(
    ("hints", "score"),
    [
        ({"dev": tiny.records(30, seed=1)}, "F1 on --dev"),
        ({"dev": tiny.answers(30, seed=1)}, "F1 on --dev"),
        ({}, "F1 on held-out gold"),
        ({"gold": None}, "agreement with held-out matches"),
    ],
)
def test_the_report_has_the_removed_sentences_and_each_reward(train, hints, score):
    model = train(hints)
    assert summary(model)["score"] == score
    scores, rewards = column(model, "score"), column(model, "reward")
    assert len(scores) == 5
    assert 0.5 < scores[-1] <= 1
    assert rewards[1:] == pytest.approx([new - old for old, new in pairwise(scores)], abs=1e-5)
    assert 0 < len(removed(model)) == summary(model)["removed"] == column(model, "removed")[-1]
    for record in removed(model):
        assert record["text"] in DISTANT
        span = record["spans"][0]
        assert record["text"][span["start"] : span["end"]] in tiny.MENTIONS[span["label"]]


def test_without_gold_there_is_no_sizing(train):
    def counts(hints, share):
        return column(train(hints, sizing_share=share), "removed")

    assert counts({"gold": None}, 0.9) == counts({"gold": None}, 0)
    assert counts({}, 0.9) != counts({}, 0)


def test_held_out_gold_is_taught_only_in_the_last_training(train, monkeypatch):
    teach, gold_left_out = Trainer.teach, []

    def spy(trainer, learner, optimiser, left_out, *more, **options):
        gold_left_out.append(left_out[trainer.run.evidence.gold].mean())
        teach(trainer, learner, optimiser, left_out, *more, **options)

    monkeypatch.setattr(Trainer, "teach", spy)
    train({"cache": False})
    assert gold_left_out == pytest.approx([0.2] * 6 + [0] * 2, abs=0.06)


@pytest.mark.parametrize(
    ("hints", "share", "warning", "left_out"),
    [
        ({}, 1 - 1e-9, "removed all", len(DISTANT)),
        ({"gold": None}, 1 - 1e-9, "are kept after all", 0),
        ({}, 1e-9, "removed none", 0),
    ],
)
def test_removing_all_or_none_is_reported_and_leaves_a_usable_model(
    train, caplog, hints, share, warning, left_out
):
    model = train(hints, initial_share=share)
    assert warning in caplog.text
    assert summary(model)["removed"] == left_out
    assert hintner.evaluate(model, tiny.records(40, seed=1)).f1 > 0.7


@pytest.mark.parametrize(("hints", "left_out"), [({}, len(DISTANT) - 2), ({"gold": None}, 0)])
def test_removing_nearly_all_is_reported_and_spares_labels_that_have_no_gold(
    train, caplog, monkeypatch, hints, left_out
):
    monkeypatch.setattr(Agent, "removed", np.arange(len(DISTANT)) >= 2)
    assert summary(train(hints))["removed"] == left_out
    assert f"{len(DISTANT) - 2} of the {len(DISTANT)} distant sentences, so" in caplog.text


def test_a_rare_label_with_no_gold_keeps_the_sentences_that_show_what_it_is_not(train, caplog):
    hints = {
        "text": [*DISTANT, "She took aspirin in Oslo.", "He had a fever in Oslo."],
        "terms": tiny.terms() | {"CITY": ["Oslo"]},
    }
    model = train(hints, initial_share=1 - 1e-9)
    assert hintner.evaluate(model, tiny.records(40, seed=1)).f1 > 0.7
    assert summary(model)["removed"] == 0
    assert "kept after all: only they teach 'CITY'" in caplog.text


def test_a_label_with_no_gold_keeps_its_last_mentions(train, caplog, monkeypatch):
    texts = ["She took aspirin in Oslo.", *DISTANT]
    monkeypatch.setattr(Agent, "removed", np.arange(len(texts)) < 5)
    model = train({"text": texts, "terms": tiny.terms() | {"CITY": ["Oslo"]}})
    assert summary(model)["removed"] == 4
    assert "The sentences with 'CITY' are kept after all" in caplog.text


@pytest.mark.parametrize(("share", "warned"), [(1 - 1e-9, True), (1e-9, False)])
def test_removing_sentences_that_helped_is_reported(train, caplog, share, warned):
    gold = [record for record in tiny.records(80) if "warfarin" not in record["text"]]
    train({"gold": gold, "dev": tiny.records(60, seed=1)}, initial_share=share)
    assert ("Denoising lowered F1 on --dev" in caplog.text) == warned


def test_the_controls_keep_the_number_removed_or_the_rewards(train):
    hints = {"gold": tiny.records(8), "dev": tiny.records(100, seed=1)}
    real, at_random, shuffled = (
        train(hints, epochs=8, tagger_rate_share=1, control=control)
        for control in (None, "random-removal", "shuffled-rewards")
    )
    assert len(removed(at_random)) == len(removed(real))
    assert removed(at_random) != removed(real)
    assert sorted(column(shuffled, "reward")) == sorted(column(real, "reward"))
    assert column(shuffled, "reward") != column(real, "reward")


@pytest.mark.parametrize("passes_before_the_kill", [4, 7])
def test_a_killed_run_goes_on_where_it_was_to_the_same_model(
    train, empty_cache, monkeypatch, passes_before_the_kill
):
    hints = {"gold": tiny.records(8), "dev": tiny.records(30, seed=1)}
    expected = contents(train(hints | {"cache": False}))
    monkeypatch.setattr(resuming, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(resuming, "LARGEST_SHARE_LOST", 0)
    teach, calls = Trainer.teach, []

    def mortal(*arguments, **options):
        calls.append(None)
        if len(calls) == passes_before_the_kill + 1:
            raise KeyboardInterrupt
        return teach(*arguments, **options)

    monkeypatch.setattr(Trainer, "teach", mortal)
    with pytest.raises(KeyboardInterrupt):
        train(hints)
    assert contents(train(hints)) == expected
    assert len(calls) == 2 + 4 + 2 + 1


def test_other_answers_for_the_same_dev_text_do_not_resume(train):
    dev = tiny.records(30, seed=1)
    first = train({"dev": dev})
    second = train({"dev": [record | {"spans": record["spans"][:1]} for record in dev]})
    assert column(second, "score")[0] < column(first, "score")[0]


def test_one_sentence_is_enough_to_finish_with_an_lstm(train):
    config = {"lstm": {"units": 4}, "partial": {"epochs": 1}, "partial-rl": {"epochs": 2}}
    model = train({"gold": None, "text": ["aspirin"], "encoder": "lstm", "config": config})
    assert summary(model)["distant_sentences"] == 1
    assert hintner.load(model).labels == tiny.LABELS
