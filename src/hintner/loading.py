"""Opening a model on the CPU or on a GPU."""

import os
import shutil
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from hintner.encoding.encoder import Encoder, EncoderInfo
from hintner.errors import HintnerError
from hintner.tagger import tagger
from hintner.tagger.tagger import Tagger

if TYPE_CHECKING:
    from hintner.networks.accelerated import Accelerator

DEVICES = ("auto", "cpu", "cuda")


def load(path: str | os.PathLike[str], *, device: str = "auto") -> Tagger:
    """Open a model folder. That needs no network and no cache.

    A transformer runs on `device`: "cpu", "cuda", or "auto" for a GPU where there is one.
    """
    # Looking for a GPU takes seconds, which a model with no transformer should not cost.
    if device != "auto":
        accelerator_for(device)
    return tagger.load(path, partial(encoder_on, device))


def accelerator_for(device: str) -> "Accelerator | None":
    """The GPU that `--device` stands for, or None for the CPU."""
    if device not in DEVICES:
        raise HintnerError(f"--device {device}: no such device. Choose {', '.join(DEVICES)}.")
    if device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi")):
        return None
    if gpu := _torch_gpu():
        from hintner.networks.accelerated import Accelerator

        return Accelerator(gpu)
    if device == "cuda":
        raise HintnerError(
            "--device cuda: torch finds no GPU. Install a CUDA build of torch and NVIDIA's "
            "driver, or give --device cpu."
        )
    return None


def _torch_gpu() -> str | None:
    if not (find_spec("torch") and find_spec("onnx")):
        return None
    import torch

    return "cuda" if torch.cuda.is_available() else None


def encoder_on(device: str, info: EncoderInfo, graph: bytes, tokenizer: str) -> Encoder:
    """An encoder that runs where `--device` says."""
    if accelerator := accelerator_for(device):
        from hintner.networks.accelerated import AcceleratedEncoder

        return AcceleratedEncoder(info, graph, tokenizer, accelerator)
    return Encoder(info, graph, tokenizer)
