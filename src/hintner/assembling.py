"""The end of a run: putting what was trained together as a tagger, and saying what it learned."""

from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from hintner.checking import Checked
from hintner.hints.evidence import Evidence
from hintner.loading import encoder_on
from hintner.methods.record import Record
from hintner.progress import log
from hintner.report.files import report_files
from hintner.report.mentions import Finds, Mentions, spans_as_tagged
from hintner.tagger.folder import Manifest, Model
from hintner.tagger.tagger import Tagger

if TYPE_CHECKING:
    from hintner.methods.run import Trained

_LIBRARIES = ("hintner", "numpy", "onnxruntime", "sentencex", "tokenizers", "torch", "transformers")
_NEW_MENTIONS_SHOWN = 8


def assemble(
    trained: "Trained",
    checked: Checked,
    recipe: Mapping[str, Any],
    record: Record,
    device: str = "cpu",
) -> Tagger:
    """The tagger of a run, with its report. `recipe` holds its method, seed and settings."""
    hints, evidence = checked.hints, checked.evidence
    found = spans_as_tagged(evidence, trained.found, trained.follows_abbreviations, hints.excluded)
    mentions = Mentions(hints, evidence, found)
    _summarise(evidence, mentions.finds)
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
    report = report_files(trained, checked, mentions, recipe, record)
    return Tagger(Model(manifest, files, report), make_encoder=partial(encoder_on, device))


def _summarise(evidence: Evidence, finds: Mapping[str, Finds]) -> None:
    used = ", ".join(f"{count:,} {kind}" for kind, count in evidence.counts.items())
    log.info("Learned from %s in %s words.", used, f"{len(evidence):,}")
    if not any(each.hinted + each.new for each in finds.values()):
        log.warning("The model finds nothing in its own training text. Give it more hints.")
    for label, each in finds.items():
        if each.strings:
            shown = ", ".join(mention for mention, _ in each.strings[:_NEW_MENTIONS_SHOWN])
            log.info("New %s mentions (%s), such as: %s", label, f"{each.new:,}", shown)
