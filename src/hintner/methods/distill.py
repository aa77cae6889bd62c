"""Teaching a student the probability that a teacher gives to each tag of each word."""

from itertools import pairwise

import numpy as np
import torch
from torch.nn import functional

from hintner.arrays import Ints, indices_of
from hintner.encoding.student import spell
from hintner.encoding.subwords import open_tokenizer
from hintner.errors import HintnerError
from hintner.formats.notes import counted
from hintner.methods.distill_lessons import Lessons, Vocabulary, lessons_of, vocabulary_of
from hintner.methods.distill_variants import variants_of
from hintner.methods.loop import Batch, fit, shuffled
from hintner.networks.student import INFO, Student, Text
from hintner.progress import log
from hintner.tagger.tagger import Tagger
from hintner.text.layout import PASSAGE_WORDS, Layout, Layouts

_PASSES = 14
_FEWEST_STEPS = 600
_BATCH_WORDS = 1024
_RATE = 4e-3
_DECAY = 0.05
_SWAPPED = 0.3


def distill(teacher: Tagger, layout: Layout, random: np.random.Generator) -> dict[str, bytes]:
    """The files of a student that has learned from the text, and from variants of it."""
    lessons = lessons_of("Reading the text", teacher, layout)
    if not len(lessons.spans):
        raise HintnerError(
            "The model finds no entity in this text, so there is nothing to learn. "
            "Give --text of the kind that it is to tag."
        )
    log.info(
        "The teacher finds %s in %s.",
        counted(len(lessons.spans), "span"),
        counted(len(layout), "word"),
    )
    vocabulary = vocabulary_of(teacher._model)
    variants = Layouts(variants_of(lessons, vocabulary)).whole
    lessons = lessons.followed_by(lessons_of("Reading variants of it", teacher, variants))
    return _teach(lessons, vocabulary, random)


def _teach(
    lessons: Lessons, vocabulary: Vocabulary, random: np.random.Generator
) -> dict[str, bytes]:
    spelled = spell(lessons.spellings, open_tokenizer(vocabulary.tokenizer), INFO.buckets)
    student = Student(vocabulary.table, lessons.probabilities.shape[1])
    swaps = _Swaps(lessons.spans, len(lessons.kinds), random)
    # bfloat16 is much faster where the processor has it, and much slower where it is emulated.
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", lambda: {})()
    in_bfloat16 = bool(capabilities.get("avx512_bf16"))

    def loss_of(batch: Batch) -> torch.Tensor:
        # Every batch is cut or repeated to one size, since torch compiles a kernel for each.
        words, places, passages = (
            np.resize(part, _BATCH_WORDS) for part in swaps.applied_to(batch)
        )
        text = Text(spelled, lessons.kinds[words], lessons.spaced[places], passages)
        with torch.autocast("cpu", torch.bfloat16, enabled=in_bfloat16):
            scores = student(text)
        targets = torch.from_numpy(lessons.probabilities[words]).float()
        return functional.cross_entropy(scores.float(), targets)

    steps = max(_FEWEST_STEPS, _PASSES * len(lessons.kinds) // _BATCH_WORDS)
    batches = shuffled(_sequences(lessons.passages, lessons.spans), _BATCH_WORDS, random)
    fit("Teaching the student", student, batches, loss_of, steps, _RATE, _DECAY)
    with torch.no_grad():
        return {
            "encoder.onnx": student.export_encoder(),
            "tokenizer.json": vocabulary.tokenizer.encode(),
            "head.onnx": student.export_head(),
        }


def _sequences(passages: Ints, spans: Ints) -> Ints:
    """The offsets of the passages, with very long ones cut between spans."""
    cuts = [
        cut
        for first, end in pairwise(passages.tolist())
        for cut in range(first, max(first + 1, end - PASSAGE_WORDS), PASSAGE_WORDS)
    ]
    return np.setdiff1d([*cuts, passages[-1]], indices_of(spans[:, 0] + 1, spans[:, 1]))


class _Swaps:
    """Puts other mentions of the same label in the place of some, each with its own targets."""

    def __init__(self, spans: Ints, words: int, random: np.random.Generator) -> None:
        self._random = random
        self._spans = spans[spans[:, 2].argsort(kind="stable")]
        self._by_label = self._spans[:, 2].searchsorted(np.arange(spans[:, 2].max() + 2))
        self._starting_at = np.full(words, -1)
        self._starting_at[self._spans[:, 0]] = np.arange(len(spans))

    def applied_to(self, batch: Batch) -> tuple[Ints, Ints, Ints]:
        """For each word: where it is from, where its spacing is from, and its passage."""
        starting = self._starting_at[batch.words]
        places = np.flatnonzero((starting >= 0) & (self._random.random(len(starting)) < _SWAPPED))
        old = self._spans[starting[places]]
        labels = old[:, 2]
        new = self._spans[self._random.integers(self._by_label[labels], self._by_label[labels + 1])]
        # Each word of the batch becomes a range: itself, a whole new mention, or nothing.
        firsts, lengths = batch.words.copy(), np.ones(len(starting), np.int64)
        lengths[indices_of(places, places + old[:, 1] - old[:, 0])] = 0
        firsts[places], lengths[places] = new[:, 0], new[:, 1] - new[:, 0]
        words = indices_of(firsts, firsts + lengths)
        spaced = words.copy()
        spaced[(lengths.cumsum() - lengths)[places]] = old[:, 0]
        passages = np.repeat(np.arange(len(batch.numbers)), batch.ends - batch.firsts)
        return words, spaced, passages.repeat(lengths)
