import itertools
import re

import numpy as np

from hintner.crf import BEGIN, END, OUTSIDE, SINGLE, TagScheme

SCHEME = TagScheme(("DRUG", "DISEASE"))
LETTERS = "OBIESbies"


def letters(tags):
    return "".join(LETTERS[tag] for tag in tags)


def test_each_label_has_four_tags_after_outside():
    assert SCHEME.size == 9
    assert LETTERS[OUTSIDE] == "O"
    second = LETTERS[SCHEME.tags_of(1)]
    assert (second[BEGIN], second[END], second[SINGLE]) == ("b", "e", "s")
    assert letters(np.flatnonzero(SCHEME.may_open)) == "OBSbs"
    assert letters(np.flatnonzero(SCHEME.may_close)) == "OESes"


def test_the_legal_paths_are_those_made_of_whole_spans():
    for path in itertools.product(range(9), repeat=3):
        legal = all(SCHEME.legal[step] for step in itertools.pairwise([9, *path, 9]))
        assert legal == bool(re.fullmatch("(O|S|s|BI*E|bi*e)*", letters(path)))


def test_constraining_changes_only_the_illegal_steps():
    weights = np.ones((10, 10), np.float32)
    transitions = SCHEME.constrain(weights)
    assert transitions.dtype == np.float32
    assert (transitions[SCHEME.legal] == 1).all()
    assert (transitions[~SCHEME.legal] == -np.inf).all()
    assert (weights == 1).all()


def test_span_tags():
    assert [letters(SCHEME.span_tags(1, length)) for length in (1, 2, 4)] == ["s", "be", "biie"]


def test_spans_that_touch_stay_apart():
    path = np.array([LETTERS.index(letter) for letter in "SOBIEbesBE"])
    assert SCHEME.spans(path).tolist() == [[0, 1, 0], [2, 5, 0], [5, 7, 1], [7, 8, 1], [8, 10, 0]]


def test_a_path_may_have_no_spans():
    for length in (0, 3):
        assert SCHEME.spans(np.zeros(length, np.int64)).shape == (0, 3)


def test_marking_allows_only_the_spans_and_leaves_other_words_alone():
    allowed = np.ones((7, 9), bool)
    labels = np.array([[True, False], [True, True], [False, True]])
    SCHEME.mark(allowed, np.array([[0, 1], [1, 4], [5, 7]]), labels)
    rows = [letters(np.flatnonzero(row)) for row in allowed]
    assert rows == ["S", "Bb", "Ii", "Ee", LETTERS, "b", "e"]


def test_marking_no_spans_changes_nothing():
    allowed = np.ones((2, 9), bool)
    SCHEME.mark(allowed, np.zeros((0, 2), np.int64), np.zeros((0, 2), bool))
    assert allowed.all()


def test_keeping_tokens_allows_just_the_paths_whose_spans_are_whole_tokens():
    legal = [
        np.array(path)
        for path in itertools.product(range(9), repeat=4)
        if all(SCHEME.legal[step] for step in itertools.pairwise([9, *path, 9]))
    ]
    for inner in itertools.product([False, True], repeat=3):
        is_edge = np.array([True, *inner, True])
        allowed = SCHEME.keeping_tokens(is_edge[:-1])
        for path in legal:
            assert allowed[range(4), path].all() == is_edge[SCHEME.spans(path)[:, :2]].all()


def test_keeping_the_tokens_of_no_words_gives_no_rows():
    assert SCHEME.keeping_tokens(np.zeros(0, bool)).shape == (0, 9)
