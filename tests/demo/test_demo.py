import re
from pathlib import Path

import huggingface_hub
import pytest

from hintner import demo

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DATA = Path(demo.__file__).parent / "data"


@pytest.fixture
def real_encoder():
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        if not isinstance(huggingface_hub.try_to_load_from_cache(ENCODER, name), str):
            try:
                huggingface_hub.hf_hub_download(ENCODER, name)
            except OSError as error:
                pytest.skip(f"{ENCODER} cannot be downloaded: {error}")
    return ENCODER


def test_the_demo_finds_and_stars_mentions_that_its_list_lacks(real_encoder, capsys, caplog):
    caplog.set_level("INFO", "hintner")
    demo.run_demo(real_encoder)
    spans = re.findall(r"\[([^][]+) (DRUG|SYMPTOM)(\*?)]", capsys.readouterr().out)
    listed = (DATA / "terms.tsv").read_text("utf-8").splitlines()
    for mention, label, star in spans:
        assert bool(star) != (f"{mention.lower()}\t{label}" in listed)
    new = {mention for mention, label, star in spans if star and label == "DRUG"}
    assert len(new & {"clopidogrel", "venlafaxine", "Cefalexin", "Pantoprazole", "atenolol"}) >= 2
    assert "model-written" in caplog.text
    assert not any(str(DATA) in message for message in caplog.messages)
