"""A model and raw text in, a small fast model out."""

import os
from collections.abc import Sequence
from copy import copy
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np

from hintner import formats
from hintner.encoding.cache import Cache
from hintner.encoding.student import StudentInfo
from hintner.errors import HintnerError
from hintner.formats import Reading, Source
from hintner.hints.gathering import MAX_WORDS, sample
from hintner.loading import load
from hintner.progress import log
from hintner.report.terms import carried_over
from hintner.scoring import score_spans
from hintner.tagger.decoders import TagDecoder
from hintner.tagger.folder import Manifest, Model
from hintner.tagger.tagger import Tagger
from hintner.text.document import Document
from hintner.text.layout import Layouts

_LIBRARIES = ("hintner", "onnxruntime", "tokenizers", "torch")
_HELD_OUT = slice(9, None, 40)
_FEWEST_SPANS_TO_COMPARE = 30
_AGREEMENT_TO_WARN_OF = 0.8


def distill(
    model: Tagger | str | os.PathLike[str],
    *,
    text: Source,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    cache: bool = True,
    device: str = "auto",
    encoding: str | Sequence[str] = Reading.encoding,
    pretokenized: bool = False,
    text_column: str | None = None,
    tag_names: Sequence[str] = (),
) -> Tagger:
    """Teach a small, fast student what a tagger or a model folder makes of raw text.

    The arguments are the options of `hintner distill`. `device` is where a folder is opened.
    """
    if not find_spec("torch"):
        raise HintnerError("distill needs torch. In hintner's folder, run: pip install .")
    if not isinstance(model, Tagger | str | os.PathLike):
        raise HintnerError(f"The teacher is {model!r:.60}. Give a model folder or a Tagger.")
    if text is None or (isinstance(text, list | tuple) and not text):
        raise HintnerError("A student learns from raw text. Give --text.")
    reading = Reading(encoding, pretokenized, text_column, None, tag_names)
    texts = formats.read_texts(text, reading)
    teacher = model if isinstance(model, Tagger) else load(model, device=device)
    if isinstance(teacher._model.manifest.encoder, StudentInfo):
        raise HintnerError("This model is a student already. Give the model that train wrote.")
    documents = sample(texts, max_words, seed)
    held_out = documents[_HELD_OUT]
    del documents[_HELD_OUT]
    layout = Layouts(documents).whole
    if not len(layout):
        raise HintnerError("The text has no words. Check that these are the right files.")

    # torch takes seconds to import, which a mistake in the files should not cost.
    from hintner.methods import distill as method
    from hintner.methods.loop import repeatable
    from hintner.networks.student import INFO

    teacher = copy(teacher)
    teacher._cache = Cache(enabled=cache)
    with repeatable(seed):
        files = method.distill(teacher, layout, np.random.default_rng(seed))
    own = teacher._model.manifest
    manifest = Manifest(
        labels=own.labels,
        excluded=own.excluded,
        follows_abbreviations=own.follows_abbreviations,
        encoder=INFO,
        decoder=TagDecoder(),
        training={
            "method": "distill",
            "seed": seed,
            "words": len(layout),
            "teacher": {"encoder": own.encoder.model_dump(mode="json"), "training": own.training},
            "libraries": {name: version(name) for name in _LIBRARIES},
        },
    )
    student = Tagger(Model(manifest, files, carried_over(teacher._model.report, teacher._folder)))
    _compare(teacher, student, held_out)
    return student


def _compare(teacher: Tagger, student: Tagger, held_out: list[Document]) -> None:
    taught = list(teacher.tag_many(held_out))
    count = sum(len(document.spans) for document in taught)
    if count < _FEWEST_SPANS_TO_COMPARE:
        log.warning(
            "There is too little text to check the student on, so probably too little to learn "
            "from. Give it 100,000 words or more."
        )
        return
    agreement = score_spans(zip(taught, student.tag_many(held_out), strict=True)).f1
    log.info(
        "On held-out text with %s spans, it agrees with its teacher at F1 %.1f. That is not its "
        "accuracy.",
        f"{count:,}",
        100 * agreement,
    )
    if agreement < _AGREEMENT_TO_WARN_OF:
        log.warning("The student often differs from its teacher. Give it more text.")
