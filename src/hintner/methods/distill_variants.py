"""Stretches of a text with other words in them, which the teacher reads as well.

Most of a student's mistakes are on words that its text lacks. The variants show it what the teacher
makes of such words. Each has one subword exchanged for a similar one of the vocabulary.
"""

from collections import defaultdict

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from hintner.arrays import Bools, Ints, chunks, indices_of
from hintner.encoding.subwords import open_tokenizer
from hintner.methods.distill_lessons import Lessons, Vocabulary
from hintner.text.document import Document
from hintner.text.words import encodable

_MOST_WORDS = 200_000
_NEIGHBOURS = 48
_WORDS_AROUND = 5, 12
_RARE = 5
# The chance that a word is changed: in a mention, a rare word, any other.
_CHANCES = 0.6, 0.5, 0.02
# How WordPiece marks the inside of a word, and byte pairs and SentencePiece its start.
_MARKS = ("##", "Ġ", "▁")


def variants_of(lessons: Lessons, vocabulary: Vocabulary) -> list[Document]:
    """About as many words as the text has. They take no seed, so the cache serves every run."""
    random = np.random.default_rng(0)
    spellings, kinds, spaced = lessons.spellings, lessons.kinds, lessons.spaced
    respeller = _Respeller(spellings, vocabulary, random)
    counts = np.bincount(kinds)[kinds]
    in_span = np.zeros(len(kinds), bool)
    in_span[indices_of(lessons.spans[:, 0], lessons.spans[:, 1])] = True
    chances = np.select([in_span, counts <= _RARE], _CHANCES[:2], _CHANCES[2])
    chances *= respeller.changeable[kinds]
    if not chances.any():
        return []

    weights = chances / np.sqrt(counts)
    total = min(len(kinds), _MOST_WORDS)
    centres = random.choice(len(kinds), total, p=weights / weights.sum())
    passages = lessons.passages.searchsorted(centres, "right")
    before, after = random.integers(*_WORDS_AROUND, (2, total))
    firsts = np.maximum(lessons.passages[passages - 1], centres - before)
    ends = np.minimum(lessons.passages[passages], centres + after)
    enough = (ends - firsts).cumsum().searchsorted(total) + 1
    variants = []
    for first, centre, end in zip(firsts[:enough], centres, ends, strict=False):
        changed = random.random(end - first) < chances[first:end]
        changed[centre - first] = True
        words = (
            " " * int(space) + (respeller.respell(kind) if change else spellings[kind])
            for kind, space, change in zip(
                kinds[first:end], spaced[first:end], changed, strict=True
            )
        )
        variants.append(Document("".join(words).lstrip()))
    return variants


class _Respeller:
    """Changes those of the words that are `changeable`: all letters, and known to the tokenizer."""

    def __init__(
        self, words: list[str], vocabulary: Vocabulary, random: np.random.Generator
    ) -> None:
        self._words, self._random = words, random
        self._tokenizer, table = open_tokenizer(vocabulary.tokenizer), vocabulary.table
        spaced = [f" {encodable(word)}" for word in words]
        self._ids = [e.ids for e in self._tokenizer.encode_batch(spaced, add_special_tokens=False)]
        seen = np.zeros(len(table), bool)
        seen[[number for ids in self._ids for number in ids]] = True
        self._neighbours = _neighbours(self._tokenizer, table, seen)
        self.changeable = np.array(
            [bool(ids) and all(map(self._neighbours.__contains__, ids)) for ids in self._ids]
        )

    def respell(self, kind: int) -> str:
        """The word with one subword changed, in the same case."""
        word, ids = self._words[kind], self._ids[kind].copy()
        place = self._random.integers(len(ids))
        options = self._neighbours[ids[place]]
        ids[place] = int(options[self._random.integers(len(options))])
        new: str = self._tokenizer.decode(ids).strip()
        if word.isupper() and len(word) > 1:
            return new.upper()
        return new[:1].upper() + new[1:] if word[0].isupper() else new


def _neighbours(tokenizer: Tokenizer, table: torch.Tensor, seen: Bools) -> dict[int, Ints]:
    """For each `seen` subword of letters, the nearest unseen ones that fit in its place."""
    groups = defaultdict(list)
    for subword, number in sorted(tokenizer.get_vocab().items()):
        mark = next(filter(subword.startswith, _MARKS), "")
        if subword.removeprefix(mark).isalpha():
            groups[mark, subword.removeprefix(mark).isascii()].append(number)
    vectors = functional.normalize(table)
    neighbours: dict[int, Ints] = {}
    for group in map(np.array, groups.values()):
        unseen = group[~seen[group]]
        if count := min(_NEIGHBOURS, len(unseen)):
            candidates = vectors[unseen].T
            for numbers in chunks(group[seen[group]].tolist(), 256):
                nearest = (vectors[numbers] @ candidates).topk(count).indices.numpy()
                neighbours.update(zip(numbers, unseen[nearest], strict=True))
    return neighbours
