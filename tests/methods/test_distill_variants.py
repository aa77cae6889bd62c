import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

from hintner import Document
from hintner.methods import distill_variants
from hintner.methods.distill_lessons import Lessons, Vocabulary
from hintner.methods.distill_variants import variants_of
from hintner.text.layout import Layouts

# Subwords of one meaning have the same vector.
MEANINGS = [
    ["[UNK]"],
    ["aspirin", "codeine", "##codone", "аспирин", "b12"],
    ["took"],
    ["ibu", "keto"],
    ["##profen", "##coxib", "naproxen"],
]


@pytest.fixture
def vocabulary(monkeypatch):
    monkeypatch.setattr(distill_variants, "_NEIGHBOURS", 1)
    subwords = [subword for meaning in MEANINGS for subword in meaning]
    tokenizer = Tokenizer(models.WordPiece({s: number for number, s in enumerate(subwords)}))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    table = torch.eye(len(MEANINGS)).repeat_interleave(torch.tensor(list(map(len, MEANINGS))), 0)
    return Vocabulary(tokenizer.to_str(), table)


def variants(text, vocabulary):
    """The variants of a text in which every word is a mention."""
    layout = Layouts([Document(text)] * 50).whole
    spellings, kinds = np.unique(layout.words(), return_inverse=True)
    spans = np.array([[word, word + 1, 0] for word in range(len(layout))])
    lessons = Lessons(spellings.tolist(), kinds, layout.spaced(), layout.passages, None, spans)
    return [document.text for document in variants_of(lessons, vocabulary)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aspirin", {"codeine"}),
        ("(Aspirin), 5", {"(Codeine), 5"}),
        ("ASPIRIN 中", {"CODEINE 中"}),
        ("ibuprofen", {"ketoprofen", "ibucoxib"}),
        ("b12 unknown", set()),
    ],
)
def test_a_subword_gives_way_to_the_nearest_new_one_that_fits(vocabulary, text, expected):
    assert set(variants(text, vocabulary)) == expected


def test_variants_are_as_long_as_the_text_and_always_the_same(vocabulary, monkeypatch):
    text = "took aspirin, took ibuprofen"
    assert variants(text, vocabulary) == variants(text, vocabulary)
    assert len(variants(text, vocabulary)) == 50
    monkeypatch.setattr(distill_variants, "_MOST_WORDS", 50)
    assert len(variants(text, vocabulary)) == 10
