"""Finding a pretrained encoder by hub name or folder, and turning it into an `Encoder` once."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from tokenizers import normalizers

from hintner.encoding.cache import Cache
from hintner.encoding.encoder import Encoder, EncoderInfo
from hintner.errors import HintnerError
from hintner.networks.transformer import ACTIVATIONS, ARCHITECTURES, Transformer, activation_of
from hintner.progress import log

_LONGEST_WINDOW = 254
_PARTS = ("info", "graph", "tokenizer")


class Pretrained:
    """An encoder that is known to exist and to be of a kind that can be run."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._local = Path(name).is_dir()
        folder = Path(name) if self._local else _download_configuration(name).parent
        self.revision = _folder_revision(folder) if self._local else folder.name
        try:
            config = json.loads((folder / "config.json").read_bytes())
            architecture = config["model_type"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise HintnerError(
                f"The encoder {name} has no readable config.json with a model_type ({error}). "
                "Give a folder that transformers' save_pretrained wrote."
            ) from error
        if architecture not in ARCHITECTURES:
            raise HintnerError(
                f"The encoder {name} is a {architecture!r} model. "
                f"Choose one of these kinds: {', '.join(ARCHITECTURES)}."
            )
        self.depth: int = config.get("num_hidden_layers") or config.get("n_layers")
        if not isinstance(self.depth, int):
            raise HintnerError(
                f"The config.json of the encoder {name} gives no number of layers. "
                "Give a folder that transformers' save_pretrained wrote."
            )

    @cached_property
    def transformer(self) -> Transformer:
        """The weights in full precision, downloaded if need be."""
        with self._loading() as transformers:
            model, report = transformers.AutoModel.from_pretrained(
                self.name, dtype=torch.float32, output_loading_info=True, **self._where()
            )
        config = model.config
        faults = [
            f"no weight {key}" for key in report["missing_keys"] if not key.startswith("pooler")
        ]
        if activation_of(config) not in ACTIVATIONS:
            faults.append(f"the activation {activation_of(config)!r}")
        if getattr(config, "position_embedding_type", "absolute") != "absolute":
            faults.append("relative positions")
        if faults:
            raise HintnerError(f"The encoder {self.name} has {faults[0]}. Choose another encoder.")
        return Transformer.from_model(model)

    def encoder(self, layers: Sequence[int], precision: str, cache: Cache) -> Encoder:
        """The encoder that averages these layers, from the cache where it has been made before."""
        if max(layers) > self.depth:
            raise HintnerError(
                f"The encoder {self.name} has {self.depth} layers, so there is no layer "
                f"{max(layers)}. Correct encoder.layers in --config."
            )
        recipe = repr((version("hintner"), self.name, self.revision, tuple(layers), precision))
        keys = [hashlib.sha256(f"{recipe} {part}".encode()).digest() for part in _PARTS]
        found = cache.get(keys)
        if len(found) == len(keys):
            info, graph, tokenizer = (found[key] for key in keys)
            return Encoder(EncoderInfo.model_validate_json(info), graph, tokenizer.decode())
        log.info("Preparing the encoder %s.", self.name)
        encoder = self.export(layers, precision)
        del self.transformer
        parts = (encoder.info.model_dump_json().encode(), encoder.graph, encoder.tokenizer.encode())
        cache.put(dict(zip(keys, parts, strict=True)))
        return encoder

    def export(self, layers: Sequence[int], precision: str) -> Encoder:
        """An encoder with the weights that `transformer` has now, fine-tuned or not."""
        transformer = self.transformer
        for layer in transformer.layers:
            layer.cpu()
        with self._loading() as transformers:
            wrapper = transformers.AutoTokenizer.from_pretrained(self.name, **self._where())
        tokenizer, unknown = wrapper.backend_tokenizer, wrapper.unk_token_id
        fits = len(wrapper.all_special_ids) < len(wrapper) <= len(transformer.subwords)
        if not fits or None in (wrapper.cls_token_id, wrapper.sep_token_id):
            raise HintnerError(
                f"The encoder {self.name} has no tokenizer that fits its weights. "
                "Save the model's tokenizer in the same folder."
            )
        # Some vocabularies, Chinese BERT's among them, lack capitals and yet do not fold case.
        if unknown in tokenizer.encode("B").ids and unknown not in tokenizer.encode("b").ids:
            steps = filter(None, [normalizers.Lowercase(), tokenizer.normalizer])
            tokenizer.normalizer = normalizers.Sequence(list(steps))
        info = EncoderInfo(
            name=Path(self.name).resolve().name if self._local else self.name,
            revision=self.revision,
            layers=tuple(layers),
            precision=precision,
            width=transformer.layers[0].narrow.out_features,
            window=min(_LONGEST_WINDOW, len(transformer.positions) - 2),
            opening=wrapper.cls_token_id,
            closing=wrapper.sep_token_id,
            unknown=unknown,
        )
        graph = transformer.export(layers, int8=precision == "int8")
        return Encoder(info, graph, tokenizer.to_str())

    def _where(self) -> dict[str, Any]:
        return {"trust_remote_code": False} | ({} if self._local else {"revision": self.revision})

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        """Yield the transformers library, which is slow to import, with its reports hushed."""
        import transformers

        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        # Its own switch for bars would hide those of downloads too. Early releases have no hook.
        set_hook = getattr(transformers.logging, "set_tqdm_hook", lambda _: None)
        hook = set_hook(_hidden_bar)
        try:
            yield transformers
        except Exception as error:  # Damaged files raise whatever their reader meets first.
            raise HintnerError(
                f"The encoder {self.name} could not be loaded: {error}\n"
                "Check the network and the disk, or give a complete folder as the encoder."
            ) from error
        finally:
            transformers.logging.set_verbosity(verbosity)
            set_hook(hook)


def _hidden_bar(make: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    return make(*arguments, **options | {"disable": True})


def _download_configuration(name: str) -> Path:
    """The hub is asked only for a model that this machine has not seen."""
    try:
        known = huggingface_hub.try_to_load_from_cache(name, "config.json")
        if isinstance(known, str):
            return Path(known)
        return Path(str(huggingface_hub.hf_hub_download(name, "config.json")))
    except LocalEntryNotFoundError as error:
        raise HintnerError(
            f"The encoder {name} is not on this machine, and the Hugging Face hub did not give it. "
            "Check its name and the network, or give a folder as --encoder."
        ) from error
    except (OSError, ValueError) as error:
        raise HintnerError(
            f"The encoder {name} is neither a folder nor a public model on the Hugging Face hub. "
            "Check the spelling of --encoder."
        ) from error


def _folder_revision(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.is_file())
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr((folder.resolve(), stamps)).encode()).hexdigest()[:40]
