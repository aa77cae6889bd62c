import shutil
import subprocess
import sys

import pytest
import tiny

import hintner
from hintner import HintnerError

TAG_ALONE = """
import sys
import hintner
from hintner.cli import main

gold, *models = sys.argv[1:]
for arguments in (["--help"], ["train", "--help"], *(["evaluate", m, gold] for m in models)):
    try:
        main(arguments)
    except SystemExit as stop:
        assert stop.code == 0
assert all(hintner.load(model).tag("She took aspirin.").spans for model in models)
assert not {"torch", "transformers", "onnx", "huggingface_hub"} & set(sys.modules)
"""


def contents(tagger, folder):
    tagger.save(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_same_seed_gives_the_same_model_and_another_seed_another(train_briefly, tmp_path):
    first, again, other = (
        contents(train_briefly(seed=seed, gru=False, dropout=0.3), tmp_path / str(number))
        for number, seed in enumerate([3, 3, 4])
    )
    assert first == again
    assert set(first) != set(other)


def test_the_same_seed_gives_the_same_crf(crf_model, corpus, tiny_bert, tmp_path):
    config = {"encoder": {"layers": [1, 2]}}
    again = hintner.train(gold=corpus / "gold.jsonl", encoder=tiny_bert, config=config, cache=False)
    assert contents(again, tmp_path / "a") == contents(hintner.load(crf_model), tmp_path / "b")


def test_a_second_run_encodes_nothing_and_gives_the_same_model(
    train_briefly, empty_cache, encoded, tmp_path
):
    first = contents(train_briefly(gru=False), tmp_path / "a")
    assert len(encoded) == 200
    assert contents(train_briefly(gru=False), tmp_path / "b") == first
    assert len(encoded) == 200


def test_training_goes_on_with_a_corrupt_cache(train_briefly, empty_cache, caplog):
    empty_cache.mkdir()
    (empty_cache / "cache-1.sqlite").write_bytes(b"not a database" * 100)
    assert any(tagged.spans for tagged in train_briefly(gru=False).tag_many(tiny.texts(20)))
    assert caplog.text.count("Going on without the cache") == 1


def test_a_model_tags_the_same_once_its_encoder_and_the_cache_are_gone(
    train_briefly, tiny_bert, empty_cache, tmp_path
):
    encoder = shutil.copytree(tiny_bert, tmp_path / "encoder")
    tagger = train_briefly(encoder=encoder, gru=False)
    tagger.save(tmp_path / "model")
    shutil.rmtree(encoder)
    shutil.rmtree(empty_cache)
    texts = tiny.texts(20, seed=2)
    assert list(hintner.load(tmp_path / "model").tag_many(texts)) == list(tagger.tag_many(texts))
    assert not empty_cache.exists()


def test_help_loading_and_tagging_import_no_training_library(corpus, crf_model, attention_model):
    command = [sys.executable, "-c", TAG_ALONE, corpus / "test.jsonl", crf_model, attention_model]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("extra", "warned"), [(" 他服用了阿司匹林", True), (" 药", False)])
def test_text_that_the_encoder_does_not_know_gets_a_warning(train_briefly, caplog, extra, warned):
    train_briefly([row | {"text": row["text"] + extra} for row in tiny.answers(40)], gru=False)
    assert ("unknown to the encoder" in caplog.text) == warned
    assert ("bert-base-chinese" in caplog.text) == warned


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "--method magic: no such method"),
        ({"method": "attention"}, "--method attention cannot use --terms"),
        ({"seed": -1}, "--seed is -1"),
        ({"max_words": 0}, "--max-words is 0"),
        ({"coverage": {"DRUGS": 0.5}}, "--coverage DRUGS=0.5"),
        ({"coverage": {"DRUG": 60}}, "--coverage DRUG=60"),
        ({"config": {"encoder": {"precision": "int4"}}}, "encoder.precision = 'int4'"),
        ({"dev": [{"text": "Bo", "spans": [{"start": 0, "end": 2, "label": "PER"}]}]}, "--dev has"),
    ],
)
def test_a_wrong_option_is_named_before_any_encoding(tiny_bert, empty_cache, options, message):
    with pytest.raises(HintnerError, match=message):
        hintner.train(text=tiny.texts(20), terms=tiny.terms(), encoder=tiny_bert, **options)
    assert not empty_cache.exists()
