import numpy as np
import pytest
import tiny

from hintner import Document
from hintner.encoding.cache import Cache
from hintner.encoding.runtime import thread_count
from hintner.networks.pretrained import Pretrained
from hintner.text.layout import lay_out

PASSAGES = [
    words for text in tiny.texts(60) for words in lay_out(Document(text)).spelled_passages()
]
LONG = ["fever", *[" and", " ibuprofen", " cough"] * 150]


@pytest.fixture(scope="module")
def pretrained(tiny_bert):
    return Pretrained(str(tiny_bert))


@pytest.fixture(scope="module")
def encoder(pretrained):
    return pretrained.export([2, 3], "int8")


def bits(encoder, passages, cache=None):
    return [vectors.tobytes() for vectors in encoder.encode(passages, cache)]


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_vectors_are_the_same_to_the_bit_whatever_the_neighbours_or_threads(
    pretrained, precision, monkeypatch
):
    encoder, passages = pretrained.export([2, 3], precision), [*PASSAGES, LONG]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = [bits(encoder, [passage])[0] for passage in passages]
    assert bits(encoder, passages) == alone
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert thread_count() == 3
    assert bits(encoder, passages[::-1]) == alone[::-1]


def test_a_passage_longer_than_the_window_is_read_to_its_end(encoder, encoded):
    [vectors] = encoder.encode([LONG])
    assert vectors.shape == (len(LONG), encoder.width)
    assert max(map(len, encoded)) == encoder.info.window + 2
    # With random weights a word is most like itself, so a slip at a seam would show.
    [kinds] = encoder.encode([LONG[:4]])
    nearest = (vectors.astype(float) @ kinds.astype(float).T).argmax(axis=1)
    assert nearest.tolist() == [0, *[1, 2, 3] * 150]


def test_a_word_with_no_subword_gets_zeros_and_moves_no_other(encoder):
    # WordPiece drops the replacement character.
    passages = [["rash", " \ufffd", " fever"], ["rash", " fever"], ["\ufffd"], [""]]
    with_it, without, alone, empty = encoder.encode(passages)
    assert (with_it[[0, 2]] == without).all()
    assert not np.concatenate([with_it[1:2], alone, empty]).any()


def test_vectors_tell_the_case_that_an_uncased_encoder_cannot_see(encoder):
    [vectors] = encoder.encode([["Paris", " NATO", " city", " pH", " 7"]])
    cases = [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert vectors[:, encoder.info.width :].tolist() == cases


def test_only_new_passages_are_encoded_and_cached_ones_keep_their_bits(
    encoder, empty_cache, encoded
):
    expected = bits(encoder, PASSAGES)
    bits(encoder, PASSAGES[:50], Cache())
    encoded.clear()
    assert bits(encoder, PASSAGES, Cache()) == expected
    assert len(encoded) == 10


@pytest.mark.parametrize(("layers", "precision"), [([2], "int8"), ([2, 3], "fp32")])
def test_other_layers_or_precision_are_not_served_from_the_cache(
    pretrained, encoder, empty_cache, layers, precision
):
    cached, other = bits(encoder, PASSAGES, Cache()), pretrained.export(layers, precision)
    assert bits(other, PASSAGES, Cache()) == bits(other, PASSAGES) != cached
