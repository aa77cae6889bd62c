"""Teaching a student the probability that a teacher gives to each tag of each word."""

from itertools import pairwise

import numpy as np
import torch
from torch.nn import functional

from hintner.arrays import Ints, indices_of
from hintner.encoding.student import spell
from hintner.encoding.subwords import open_tokenizer
from hintner.methods.distill_lessons import Lessons
from hintner.methods.loop import Batch, fit, shuffled
from hintner.networks.student import INFO, Student, Text
from hintner.text.layout import PASSAGE_WORDS

_PASSES = 12
_FEWEST_STEPS = 600
_BATCH_WORDS = 768
_RATE = 4e-3
_DECAY = 0.05
_TEMPERATURE = 2
_SWAPPED = 0.3


def teach(lessons: Lessons, random: np.random.Generator) -> dict[str, bytes]:
    """The files of a trained student."""
    layout = lessons.layout
    numbers: dict[str, int] = {}
    kinds = np.array([numbers.setdefault(word, len(numbers)) for word in layout.words()])
    spelled = spell(list(numbers), open_tokenizer(lessons.tokenizer), INFO.buckets)
    spaced, sequences = layout.spaced(), _sequences(lessons)
    student = Student(lessons.table, lessons.probabilities.shape[1])
    swaps = _Swaps(lessons.spans, len(layout), random)

    def loss_of(batch: Batch) -> torch.Tensor:
        words, places, passages = swaps.applied_to(batch)
        scores = student(Text(spelled, kinds[words], spaced[places], passages))
        softened = torch.from_numpy(lessons.probabilities[words]).float() ** (1 / _TEMPERATURE)
        return functional.cross_entropy(scores, functional.normalize(softened, 1))

    steps = max(_FEWEST_STEPS, _PASSES * len(layout) // _BATCH_WORDS)
    batches = shuffled(sequences, _BATCH_WORDS, random)
    fit("Teaching the student", student, batches, loss_of, steps, _RATE, _DECAY)
    with torch.no_grad():
        for weights in student.score.parameters():
            weights.mul_(_TEMPERATURE)
        return {
            "encoder.onnx": student.export_encoder(),
            "tokenizer.json": lessons.tokenizer.encode(),
            "head.onnx": student.export_head(),
        }


def _sequences(lessons: Lessons) -> Ints:
    """The offsets of the passages, with very long ones cut between spans."""
    layout, spans = lessons.layout, lessons.spans
    cuts = [
        cut
        for first, end in pairwise(layout.passages.tolist())
        for cut in range(first, max(first + 1, end - PASSAGE_WORDS), PASSAGE_WORDS)
    ]
    return np.setdiff1d([*cuts, len(layout)], indices_of(spans[:, 0] + 1, spans[:, 1]))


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
