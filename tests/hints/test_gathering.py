import json

import pytest
import tiny

from hintner.formats import Reading
from hintner.hints.gathering import Sources, gather
from hintner.text.words import split_words

TEXTS = tiny.texts()


def gathered(max_words=10_000, seed=0, reading=None, **sources):
    return gather(Sources(**sources), reading or Reading(), max_words, seed)


def sample(text=TEXTS, **options):
    return [e.document.text for e in gathered(text=text, terms=tiny.terms(), **options).examples]


def words_in(texts):
    return sum(len(split_words(text)) for text in texts)


def record(text, *spans):
    return {"text": text, "spans": [{"start": s, "end": e, "label": x} for s, e, x in spans]}


def test_text_within_the_limit_is_all_used_without_a_word(caplog):
    assert sample(max_words=words_in(TEXTS)) == TEXTS
    assert "--max-words" not in caplog.text


def test_text_beyond_the_limit_is_sampled_in_order_and_the_user_is_told(caplog):
    kept = sample(max_words=500)
    assert 450 < words_in(kept) <= 500
    assert kept == [text for text in TEXTS if text in kept]
    assert f"{words_in(kept)} of the {words_in(TEXTS):,} words" in caplog.text


def test_a_sample_comes_from_all_of_the_text_and_follows_the_seed():
    kept = sample(max_words=800)
    assert 0.3 < len(set(kept) & set(TEXTS[:100])) / len(kept) < 0.7
    assert kept == sample(max_words=800) != sample(max_words=800, seed=1)


@pytest.mark.parametrize("pretokenized", [False, True])
def test_one_long_document_is_sampled_in_parts(pretokenized):
    whole = " ".join(TEXTS)
    kept = sample([whole], max_words=500, reading=Reading(pretokenized=pretokenized))
    assert 300 < words_in(kept) <= 500
    assert all(part in whole for part in kept)


def test_annotated_text_is_never_sampled():
    hints = gathered(10, gold=tiny.records(20, seed=1), presence=tiny.answers(20, seed=2))
    assert len(hints.examples) == 40


def test_hints_about_one_text_come_together():
    text = "aspirin for fever"
    [example] = gathered(
        text=[text],
        gold=[record(text, (0, 7, "DRUG"))],
        partial=[record(text, (12, 17, "SYMPTOM"))],
        presence=[{"text": text, "SYMPTOM": "yes"}],
    ).examples
    assert [span.text for span in example.document.spans + example.marks] == ["aspirin", "fever"]
    assert example.answers == [{"SYMPTOM": True}]


def test_each_gold_file_is_complete_for_its_own_labels_and_an_unmarked_one_for_all(tmp_path):
    files = [record("aspirin", (0, 7, "DRUG")), record("rash", (0, 4, "SYMPTOM")), record("bus")]
    paths = [tmp_path / f"{number}.jsonl" for number in range(3)]
    for path, content in zip(paths, files, strict=True):
        path.write_text(json.dumps(content))
    complete = [example.gold_labels for example in gathered(gold=paths).examples]
    assert complete == [{"DRUG"}, {"SYMPTOM"}, {"DRUG", "SYMPTOM"}]


def test_predictions_given_as_gold_get_a_warning(caplog):
    gathered(gold=[{"text": "rash", "spans": [{"start": 0, "end": 4, "label": "X", "score": 0.9}]}])
    assert "give it as --partial" in caplog.text
