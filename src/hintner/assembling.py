"""The end of a run: putting what was trained together as a tagger, and saying what it learned."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from hintner.checking import Checked
from hintner.hints.evidence import Evidence
from hintner.hints.gathering import Hints
from hintner.hints.matching import key_of
from hintner.loading import encoder_on
from hintner.progress import log
from hintner.tagger.folder import Manifest, Model
from hintner.tagger.tagger import Tagger
from hintner.text.document import Span

if TYPE_CHECKING:
    from hintner.methods.run import Trained

_LIBRARIES = ("hintner", "numpy", "onnxruntime", "sentencex", "tokenizers", "torch", "transformers")
_NEW_MENTIONS_SHOWN = 8


def assemble(
    trained: "Trained",
    checked: Checked,
    recipe: Mapping[str, Any],
    curves: Sequence[object] = (),
    device: str = "cpu",
) -> Tagger:
    """The tagger of a run. `recipe` holds its method, seed and settings, for the record."""
    hints, evidence = checked.hints, checked.evidence
    _summarise(hints, evidence, evidence.spans_by_document(trained.found))
    manifest = Manifest(
        labels=hints.labels,
        excluded=tuple(hints.excluded),
        follows_abbreviations=trained.follows_abbreviations,
        encoder=trained.encoder.info,
        decoder=trained.decoder,
        training={
            **recipe,
            "hints": {"words": len(evidence), **evidence.counts},
            "libraries": {name: version(name) for name in _LIBRARIES},
        },
    )
    files = {
        "encoder.onnx": trained.encoder.graph,
        "tokenizer.json": trained.encoder.tokenizer.encode(),
        "head.onnx": trained.head,
    }
    return Tagger(Model(manifest, files, trained.report), make_encoder=partial(encoder_on, device))


def _summarise(hints: Hints, evidence: Evidence, found: list[list[Span]]) -> None:
    used = ", ".join(f"{count:,} {kind}" for kind, count in evidence.counts.items())
    log.info("Learned from %s in %s words.", used, f"{len(evidence):,}")
    if not any(found):
        log.warning("The model finds nothing in its own training text. Give it more hints.")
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
