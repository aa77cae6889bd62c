import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tiny

import hintner
from hintner import progress

SMALL_LSTM = {"lstm": {"units": 12}, "partial": {"epochs": 3, "rate": 0.03, "dropout": 0.1}}
SAVED_LSTM = Path(__file__).parents[1] / "fixtures" / "lstm_model"


def train_lstm(**arguments):
    arguments = {"gold": tiny.records(60), "config": SMALL_LSTM} | arguments
    return hintner.train(method="partial", encoder="lstm", **arguments)


def mentions(tagger, text):
    return [(span.text, span.label) for span in tagger.tag(text).spans]


def test_matches_teach_mentions_that_the_gold_lacks_and_unmatched_ones_are_not_unlearned(tiny_bert):
    gold = [record for record in tiny.records(100) if "warfarin" not in record["text"]]
    tagger = hintner.train(
        gold=gold,
        text=tiny.texts(300, seed=2),
        terms={"DRUG": ["warfarin"]},
        method="partial",
        encoder=tiny_bert,
        config={"partial": {"epochs": 6, "rate": 0.01}},
    )
    expected = [("warfarin", "DRUG"), ("fever", "SYMPTOM")]
    assert mentions(tagger, "She took warfarin for her fever in room 7.") == expected
    assert hintner.evaluate(tagger, tiny.records(60, seed=1)).f1 > 0.9


def test_terms_alone_give_a_model_that_does_not_tag_everything(tiny_bert):
    config = {"partial": {"epochs": 4, "rate": 0.01}}
    tagger = hintner.train(
        text=tiny.texts(), terms=tiny.terms(), method="partial", encoder=tiny_bert, config=config
    )
    like_the_distant_set = [record for record in tiny.records(60, seed=1) if record["spans"]]
    assert hintner.evaluate(tagger, like_the_distant_set).precision > 0.8


def test_progress_is_shown_within_an_epoch(monkeypatch, caplog):
    caplog.set_level("INFO", "hintner")
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    train_lstm(config=SMALL_LSTM | {"partial": {"epochs": 1}}, cache=False)
    shares = [int(share) for share in re.findall(r"Training: (\d+)%", caplog.text)]
    assert shares == sorted(shares)
    assert shares[0] < 25 < 75 < shares[-1] <= 100


def test_an_lstm_is_saved_and_loaded_and_scores_as_it_did_in_training(tmp_path, caplog):
    caplog.set_level("INFO", "hintner")
    dev = tiny.records(40, seed=1)
    tagger = train_lstm(dev=dev)
    tagger.save(tmp_path / "model")
    loaded = hintner.load(tmp_path / "model")
    f1 = hintner.evaluate(loaded, dev).f1
    assert f1 > 0.8
    assert f"F1 on --dev is {100 * f1:.1f}" in caplog.text
    texts = [*tiny.texts(10, seed=3), "", "茶 \U0001f600"]
    assert list(loaded.tag_many(texts)) == [tagger.tag(text) for text in texts]


def test_chinese_is_read_by_character_and_vectors_reach_unseen_ones(run_cli, tmp_path):
    goods, frames = "茶米油盐", ["我要买{}", "我要买{}吗", "{}多少钱"]
    records = [{"text": frame.format("啥"), "spans": []} for frame in frames * 4]
    for text, good in ((frame.format(good), good) for good in goods for frame in frames):
        span = {"start": text.index(good), "end": text.index(good) + 1, "label": "GOOD"}
        records.append({"text": text, "spans": [span]})
    files = {
        "gold.jsonl": "\n".join(map(json.dumps, records)),
        "vectors.txt": "".join(f"{good} 1 1 0\n" for good in goods + "醋") + "啥 -1 0 1\n谁 -1 0 1",
        "config.toml": "[lstm]\nunits = 8\n[partial]\nepochs = 5\nrate = 0.03\ndropout = 0",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    options = [part for name in files for part in (f"--{Path(name).stem}", tmp_path / name)]
    outcome = run_cli(
        "train", *options, "--method", "partial", "--encoder", "lstm", "--out", tmp_path / "model"
    )
    assert "The LSTM reads characters" in outcome.err
    tagger = hintner.load(tmp_path / "model")
    assert mentions(tagger, "我要买醋") == [("醋", "GOOD")]
    assert mentions(tagger, "我要买谁") == []


@pytest.mark.parametrize(("optimiser", "rate"), [("sgd", 0.05), ("rmsprop", 0.01)])
def test_the_papers_optimisers_learn_too(tiny_bert, optimiser, rate):
    config = {"partial": {"epochs": 3, "optimiser": optimiser, "rate": rate, "decay": 0.05}}
    gold = tiny.records(60)
    tagger = hintner.train(gold=gold, method="partial", encoder=tiny_bert, config=config)
    assert hintner.evaluate(tagger, gold).f1 > 0.7


def test_a_saved_lstm_keeps_loading_and_tags_without_torch():
    script = (
        "import sys, hintner\n"
        "spans = hintner.load(sys.argv[1]).tag('She took codeine for her chest pain.').spans\n"
        "print([(span.text, span.label) for span in spans], 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, SAVED_LSTM], text=True)
    assert printed.strip() == "[('codeine', 'DRUG'), ('chest pain', 'SYMPTOM')] False"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"phrases": "auto"}, "--method auto cannot use --phrases"),
        ({"encoder": "lstm"}, "With --encoder lstm, choose --method partial or partial-rl"),
        ({"method": "partial", "vectors": "v.txt"}, "Only --encoder lstm reads --vectors"),
        ({"method": "partial", "presence": tiny.answers()}, "cannot use --presence"),
        ({"method": "partial", "config": {"lstm": {"units": 3}}}, r"\[lstm\] .* does not apply"),
        ({"method": "partial-rl", "encoder": "lstm"}, "nothing to denoise"),
        ({"config": {"partial-rl": {"epochs": 0}}}, "partial-rl.epochs = 0"),
    ],
)
def test_what_would_be_ignored_is_refused(arguments, message):
    with pytest.raises(hintner.HintnerError, match=message):
        hintner.train(gold=tiny.records(20), **arguments)


def test_vectors_of_another_language_are_refused(tmp_path):
    (tmp_path / "v.txt").write_text("茶 1 2\n", "utf-8")
    with pytest.raises(hintner.HintnerError, match="none of the text's words"):
        train_lstm(vectors=tmp_path / "v.txt")
