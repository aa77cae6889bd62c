import json
import shutil

import pytest
import tiny
from huggingface_hub.utils import are_progress_bars_disabled, tqdm

from hintner import HintnerError
from hintner.encoding.cache import Cache
from hintner.networks.pretrained import Pretrained


@pytest.fixture
def folder(tiny_bert, tmp_path):
    return shutil.copytree(tiny_bert, tmp_path / "encoder")


def edit(path, **changes):
    content = json.loads(path.read_text("utf-8")) | changes
    path.write_text(json.dumps(content), "utf-8")


def prepare(folder, layers=(1,)):
    return Pretrained(str(folder)).encoder(layers, "int8", Cache())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "gpt2"}, "is a 'gpt2' model. Choose one of these kinds: bert"),
        ({"num_hidden_layers": None}, "gives no number of layers"),
        ({"num_hidden_layers": 4}, "has no weight encoder.layer.3"),
        ({"hidden_act": "relu"}, "has the activation 'relu'"),
        ({"position_embedding_type": "relative_key"}, "has relative positions"),
        ({"hidden_size": 32}, "could not be loaded"),
    ],
)
def test_an_encoder_that_the_graph_cannot_follow_is_refused(folder, changes, message):
    edit(folder / "config.json", **changes)
    with pytest.raises(HintnerError, match=message):
        prepare(folder)


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        ("config.json", "no readable config.json"),
        ("model.safetensors", "could not be loaded"),
        ("tokenizer*", "no tokenizer that fits|could not be loaded"),
    ],
)
def test_an_incomplete_folder_is_refused(folder, lost, message):
    for path in list(folder.glob(lost)):
        path.unlink()
    with pytest.raises(HintnerError, match=message):
        prepare(folder)


def test_a_tokenizer_with_no_opening_token_is_refused(folder):
    edit(
        folder / "tokenizer_config.json", tokenizer_class="PreTrainedTokenizerFast", cls_token=None
    )
    with pytest.raises(HintnerError, match="no tokenizer that fits"):
        prepare(folder)


def test_a_layer_above_the_top_is_refused(tiny_distilbert):
    with pytest.raises(HintnerError, match="has 3 layers, so there is no layer 4"):
        prepare(tiny_distilbert, (2, 4))


def test_an_encoder_is_prepared_once_and_again_when_its_folder_changes(folder, caplog):
    caplog.set_level("INFO", "hintner")
    first, second = prepare(folder), prepare(folder)
    assert (first.info, first.graph, first.tokenizer) == (
        second.info,
        second.graph,
        second.tokenizer,
    )
    assert caplog.text.count("Preparing the encoder") == 1
    tiny.write_encoder(folder, "bert", width=32)
    assert prepare(folder).info.width == 32


def test_a_vocabulary_without_capitals_reads_them_as_small_letters(folder):
    edit(folder / "tokenizer_config.json", do_lower_case=False)
    encoder = prepare(folder)
    assert encoder.split(["Aspirin"]).ids.tolist() == encoder.split(["aspirin"]).ids.tolist()


def test_loading_shows_no_bar_but_a_download_does(folder, capsys, monkeypatch):
    import transformers

    load = transformers.AutoModel.from_pretrained

    def download_and_load(*arguments, **options):
        list(tqdm(range(3), desc="Downloading", disable=False))
        return load(*arguments, **options)

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", download_and_load)
    prepare(folder)
    shown = capsys.readouterr().err
    assert "Loading weights" not in shown
    assert ("Downloading" in shown) != are_progress_bars_disabled()
