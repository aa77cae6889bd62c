from itertools import pairwise

import numpy as np
import pytest

from hintner.encoding.subwords import Subwords, open_tokenizer, split_subwords, windows_over


@pytest.fixture(scope="module", params=["tiny_bert", "tiny_roberta"])
def tokenizer(request):
    folder = request.getfixturevalue(request.param)
    return open_tokenizer((folder / "tokenizer.json").read_text("utf-8"))


@pytest.mark.parametrize("size", [1, 2, 5, 16, 62])
def test_windows_keep_every_subword_once_and_overlap_by_a_quarter(size):
    for count in range(6 * size):
        places, windows = range(count), windows_over(count, size)
        assert [p for w in windows for p in places[w.read][w.kept]] == list(places)
        assert all(len(places[window.read]) == min(size, count) for window in windows)
        assert all(a.read.stop - b.read.start >= size // 4 for a, b in pairwise(windows))


def test_a_kept_subword_has_context_on_both_sides():
    for left, right in pairwise(windows_over(1000, 64)):
        assert left.kept.stop <= 64 - 8
        assert right.kept.start >= 8


def test_each_word_owns_the_subwords_that_spell_it(tokenizer):
    words = ["she", " took", " ibuprofen", ",", " 12", " (", "xyz", ")"]
    ids, firsts, ends = split_subwords(tokenizer, words)
    spelled = [
        "".join(tokenizer.id_to_token(n).lstrip("#Ġ") for n in ids[first:end])
        for first, end in zip(firsts, ends, strict=True)
    ]
    assert spelled == [word.strip() for word in words]
    assert ends[2] - firsts[2] > 1


def test_a_special_token_in_a_text_is_plain_text(tokenizer):
    words = ["a", " [", "SEP", "]", " <", "/", "s", ">", " [", "CLS", "]", " <", "mask", ">"]
    ids, firsts, ends = split_subwords(tokenizer, words)
    assert not set(ids.tolist()) & set(tokenizer.get_added_tokens_decoder())
    assert (ends > firsts).all()


def test_a_word_is_the_mean_of_its_subwords_or_zero_if_it_has_none():
    subwords = Subwords(np.arange(3), firsts=np.array([0, 1, 1]), ends=np.array([1, 1, 3]))
    vectors = np.array([[1, 2], [3, 4], [5, 8]], np.float16)
    assert subwords.pool(vectors).tolist() == [[1, 2], [0, 0], [4, 6]]
