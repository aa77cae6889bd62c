"""The torch path. It runs on the CPU everywhere, and on a GPU too where there is one."""

import numpy as np
import pytest
import tiny
import torch

import hintner
from hintner import loading
from hintner.encoding.cache import Cache
from hintner.methods.auto import teacher
from hintner.networks.accelerated import AcceleratedEncoder, Accelerator
from hintner.networks.pretrained import Pretrained

NO_GPU = not torch.cuda.is_available()
PASSAGES = [[f" {word}" for word in text.split()] for text in [*tiny.texts(6), "so long " * 150]]


@pytest.fixture(
    params=["cpu", pytest.param("cuda", marks=pytest.mark.skipif(NO_GPU, reason="needs a GPU"))]
)
def gpu(request, monkeypatch):
    """The torch device that `--device cuda` stands for."""
    monkeypatch.setattr(loading, "_torch_gpu", lambda: request.param)
    return request.param


def both(folder, precision, gpu):
    plain = Pretrained(str(folder)).encoder((2, 3), precision, Cache(enabled=False))
    return plain, AcceleratedEncoder(plain.info, plain.graph, plain.tokenizer, Accelerator(gpu))


def least_cosine(first, second):
    first, second = (np.concatenate(list(rows)).astype(np.float32) for rows in (first, second))
    return torch.cosine_similarity(torch.tensor(first), torch.tensor(second)).min()


@pytest.mark.parametrize("precision", ["int8", "fp32"])
@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_padded_batches_give_the_vectors_that_onnxruntime_does(kind, precision, gpu, request):
    plain, accelerated = both(request.getfixturevalue(f"tiny_{kind}"), precision, gpu)
    assert least_cosine(plain.encode(PASSAGES), accelerated.encode(PASSAGES)) > 0.999


def test_the_cache_keeps_the_two_kinds_of_vectors_apart(tiny_bert, gpu, empty_cache, encoded):
    plain, accelerated = both(tiny_bert, "int8", gpu)
    list(accelerated.encode(PASSAGES[:1], Cache()))
    assert not encoded
    list(plain.encode(PASSAGES[:1], Cache()))
    assert len(encoded) == 1


def with_room_for(windows, encoder, monkeypatch):
    run = encoder._run_padded

    def cramped(batch):
        if len(batch) > windows:
            raise torch.OutOfMemoryError
        return run(batch)

    monkeypatch.setattr(encoder, "_run_padded", cramped)
    return encoder


def test_batches_shrink_until_they_fit(tiny_bert, gpu, monkeypatch):
    plain, accelerated = both(tiny_bert, "int8", gpu)
    cramped = with_room_for(2, accelerated, monkeypatch)
    assert least_cosine(plain.encode(PASSAGES), cramped.encode(PASSAGES)) > 0.999


def test_a_gpu_with_no_room_at_all_gets_a_message(tiny_bert, gpu, monkeypatch):
    full = with_room_for(0, both(tiny_bert, "int8", gpu)[1], monkeypatch)
    with pytest.raises(hintner.HintnerError, match="--device cpu"):
        list(full.encode(PASSAGES))


@pytest.mark.parametrize("trained_on", ["cpu", "cuda"])
def test_a_model_trained_on_one_device_tags_on_the_other(
    trained_on, tiny_bert, crf_model, gpu, tmp_path, monkeypatch
):
    folder = crf_model
    if trained_on == "cuda":
        folder, fit = tmp_path / "model", teacher.fit
        monkeypatch.setattr(teacher, "fit", lambda *given: fit(*given[:4], 80, 2 * given[5]))
        hintner.train(gold=tiny.records(), encoder=tiny_bert, device="cuda").save(folder)
    on_cpu, on_gpu = (
        hintner.evaluate(hintner.load(folder, device=device), tiny.records(60, seed=1)).f1
        for device in ("cpu", "cuda")
    )
    assert on_cpu > 0.9
    assert on_gpu == pytest.approx(on_cpu, abs=0.01)


def test_fine_tuning_changes_the_top_layer_and_the_model_tags_on_a_cpu(tiny_bert, gpu, tmp_path):
    settings = {"epochs": 1, "gru": False, "key_size": 16, "rate": 0.02, "dropout": 0}
    settings |= {"fine_tuned_layers": 1, "fine_tuning_rate": 1e-3}
    options = {"method": "attention", "encoder": tiny_bert, "config": {"attention": settings}}
    hintner.train(presence=tiny.answers(64), device="cuda", **options).save(tmp_path)
    untuned = Pretrained(str(tiny_bert)).encoder((3,), "int8", Cache(enabled=False))
    assert next(tmp_path.glob("encoder-*")).read_bytes() != untuned.graph
    tagger = hintner.load(tmp_path, device="cpu")
    assert hintner.evaluate(tagger, tiny.answers(64)).f1 > 0.7


def test_asking_for_a_gpu_that_is_not_there_names_the_fix(crf_model, monkeypatch):
    monkeypatch.setattr(loading, "_torch_gpu", lambda: None)
    with pytest.raises(hintner.HintnerError, match=r"finds no GPU.*--device cpu"):
        hintner.load(crf_model, device="cuda")
    with pytest.raises(hintner.HintnerError, match="Choose auto, cpu, cuda"):
        hintner.load(crf_model, device="tpu")


def test_auto_takes_a_gpu_where_the_driver_and_torch_both_have_one(gpu, monkeypatch):
    monkeypatch.setattr(loading.shutil, "which", lambda _: "nvidia-smi")
    assert loading.accelerator_for("auto").device.type == gpu
    monkeypatch.setattr(loading, "_torch_gpu", lambda: None)
    assert loading.accelerator_for("auto") is None
