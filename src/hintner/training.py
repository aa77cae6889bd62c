"""Hints in, a tagger out."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from hintner.encoding.cache import Cache
from hintner.errors import HintnerError
from hintner.evaluation import Reference
from hintner.formats import Reading, Source
from hintner.hints.evidence import Evidence
from hintner.hints.gathering import MAX_WORDS, Hints, Sources, gather
from hintner.hints.matching import key_of
from hintner.hints.review import vet
from hintner.hints.settling import settle, without_hints
from hintner.methods.settings import Settings, read_settings
from hintner.progress import log
from hintner.tagger.folder import Manifest, Model
from hintner.tagger.tagger import Tagger
from hintner.text.document import Span

if TYPE_CHECKING:
    from hintner.methods.run import Trained

DEFAULT_ENCODER = "google-bert/bert-base-cased"
METHODS = ("auto",)
_LIBRARIES = ("hintner", "numpy", "onnxruntime", "sentencex", "tokenizers", "torch", "transformers")
_NEW_MENTIONS_SHOWN = 8


def train(
    *,
    text: Source | None = None,
    terms: Source | None = None,
    exclude: Source | None = None,
    presence: Source | None = None,
    gold: Source | None = None,
    partial: Source | None = None,
    dev: Source | None = None,
    method: str = "auto",
    encoder: str | os.PathLike[str] = DEFAULT_ENCODER,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    cache: bool = True,
    encoding: str | Sequence[str] = Reading.encoding,
    pretokenized: bool = False,
    text_column: str | None = None,
    blank_means: str | None = None,
    tag_names: Sequence[str] = (),
) -> Tagger:
    """Train a tagger on any mix of hints. Each is a path, a list, a dictionary or a data frame.

    The arguments are the options of `hintner train`. Notes go to the logger "hintner", and a
    mistake in the input raises `HintnerError`.
    """
    if method not in METHODS:
        raise HintnerError(f"--method {method}: no such method. Choose {', '.join(METHODS)}.")
    if not 0 <= seed < 2**63:
        raise HintnerError(f"--seed is {seed}. Give a small whole number, such as 0 or 1.")
    settings = read_settings(config)
    reading = Reading(encoding, pretokenized, text_column, blank_means, tag_names)
    hints = gather(Sources(text, terms, exclude, presence, gold, partial), reading, max_words, seed)
    evidence = settle(hints)
    reference = None if dev is None else Reference(dev, reading)
    vet(hints, evidence, None if reference is None else reference.documents)
    store = Cache(enabled=cache)
    trained = _learn(method, evidence, reference, os.fspath(encoder), settings, store, seed)
    _summarise(hints, evidence, trained.found)
    manifest = Manifest(
        labels=hints.labels,
        excluded=tuple(hints.excluded),
        encoder=trained.encoder.info,
        decoder=trained.decoder,
        training={
            "method": method,
            "seed": seed,
            "settings": settings.model_dump(mode="json", include={"encoder", method}),
            "hints": {"words": len(evidence), **evidence.counts},
            "libraries": {name: version(name) for name in _LIBRARIES},
        },
    )
    files = {
        "encoder.onnx": trained.encoder.graph,
        "tokenizer.json": trained.encoder.tokenizer.encode(),
        "head.onnx": trained.head,
    }
    return Tagger(Model(manifest, files, trained.report))


def _learn(
    method: str,
    evidence: Evidence,
    reference: Reference | None,
    encoder: str,
    settings: Settings,
    cache: Cache,
    seed: int,
) -> "Trained":
    # torch takes seconds to import, which a mistake in the files should not cost.
    from hintner.methods import auto, loop
    from hintner.methods.run import Run, Validation
    from hintner.networks.pretrained import Pretrained

    dev = None
    if reference is not None:
        dev = Validation(
            without_hints(reference.documents, evidence.scheme),
            lambda found: reference.score(
                [span for span in spans if span.label in reference.labels] for spans in found
            ),
        )
    with ExitStack() as scratch, loop.repeatable(seed):
        random = np.random.default_rng(seed)
        return auto.train(Run(evidence, dev, Pretrained(encoder), settings, cache, random, scratch))


def _summarise(hints: Hints, evidence: Evidence, found: list[list[Span]]) -> None:
    used = ", ".join(f"{count:,} {kind}" for kind, count in evidence.counts.items())
    log.info("Learned from %s in %s words.", used, f"{len(evidence):,}")
    given = {key_of(term.text) for term_list in hints.term_lists for term in term_list.terms}
    for example in hints.examples:
        given.update(key_of(span.text) for span in example.document.spans + example.marks)
    new: dict[str, Counter[str]] = {label: Counter() for label in hints.labels}
    for span in (span for spans in found for span in spans if key_of(span.text) not in given):
        new[span.label][" ".join(span.text.split())] += 1
    for label, mentions in new.items():
        if mentions:
            shown = ", ".join(mention for mention, _ in mentions.most_common(_NEW_MENTIONS_SHOWN))
            log.info("New %s mentions (%s), such as: %s", label, f"{mentions.total():,}", shown)
