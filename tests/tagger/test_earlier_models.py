import json
from pathlib import Path

import pytest

import hintner
from hintner.tagger.folder import FORMAT_VERSION

MODELS = Path(__file__).parents[1] / "fixtures" / "models"


@pytest.mark.parametrize("kind", ["crf", "attention", "student"])
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_model_of_every_format_version_finds_what_it_did_when_it_was_made(version, kind):
    tagger = hintner.load(MODELS / str(version) / kind)
    lines = (MODELS / str(version) / f"{kind}.jsonl").read_text("utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    assert any(record["spans"] for record in records)
    for record in records:
        found = tagger.tag(record["text"]).spans
        assert len(found) == len(record["spans"])
        for span, expected in zip(found, record["spans"], strict=True):
            # Processors round differently.
            expected["score"] = pytest.approx(expected["score"], abs=0.02)
            assert {field: getattr(span, field) for field in expected} == expected
