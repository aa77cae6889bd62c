import zlib
from pathlib import Path

import numpy as np
import pytest

import hintner
from hintner.encoding import student
from hintner.encoding.student import SLOTS, spell
from hintner.encoding.subwords import open_tokenizer

STUDENT = Path(__file__).parents[1] / "fixtures" / "models" / "1" / "student"


@pytest.fixture(scope="module", params=["tiny_bert", "tiny_roberta"])
def tokenizer(request):
    return open_tokenizer((request.getfixturevalue(request.param) / "tokenizer.json").read_text())


@pytest.mark.parametrize("word", ["fever", "ibuprofen", "x1y2z3" * 4])
def test_a_word_has_its_own_subwords_from_the_first_to_the_last(tokenizer, word):
    own = tokenizer.encode(f" {word}", add_special_tokens=False).ids
    row = spell(["cough", "", word, "\ud83d"], tokenizer, 100).ids[2].tolist()
    assert (row[0], row[-1]) == (own[0], own[-1])
    assert set(row) == set(own) if len(own) <= SLOTS else set(row) <= set(own)


@pytest.mark.parametrize(
    ("word", "shape"),
    [("London", "Xxxx"), ("B12", "Xdd"), ("mRNAs", "xXXXx"), ("Éé٣", "Xxd"), ("中", "o"), ("", "")],
)
def test_the_first_hash_is_that_of_the_shape(tokenizer, word, shape):
    assert spell([word], tokenizer, 2**32).hashes[0, 0] == zlib.crc32(shape.encode())


def test_a_word_is_computed_once_and_again_only_when_too_many_are_kept(encoded, monkeypatch):
    encoder = hintner.load(STUDENT)._reader.encoder
    encoded.clear()
    vectors = encoder.encode(["fever", "rash", "fever"])
    assert np.array_equal(encoder.encode(["rash"]), vectors[1:2])
    assert len(encoded) == 2
    monkeypatch.setattr(student, "_MOST_KEPT", 0)
    assert np.array_equal(encoder.encode(["rash"]), vectors[1:2])
    assert len(encoded) == 3
