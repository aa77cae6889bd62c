import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crf.enumeration import SCHEME, Case, distributions, random_case, steps_of
from hintner.arrays import offsets_of
from hintner.crf import TagScheme, forward_backward, span_probabilities, viterbi

TAGS = SCHEME.size


def with_transitions(case, share_forbidden):
    """A pattern of forbidden steps that has nothing to do with IOBES."""
    random = np.random.default_rng(0)
    transitions = random.normal(size=case.transitions.shape).astype(np.float32)
    transitions[random.random(transitions.shape) < share_forbidden] = -np.inf
    return case._replace(transitions=transitions)


def with_allowed_tags_sunk(case):
    return case._replace(scores=case.scores + np.where(case.allowed, -1000, 1000).astype("f"))


def hidden_span():
    """The best path starts and ends 1,000 behind, so each direction alone would lose it."""
    scores = np.zeros((4, TAGS), np.float32)
    scores[:, 1:] = -1000
    scores[1:3, 2] = 1000.5
    return Case(scores, SCHEME.constrain(0), offsets_of([4]), np.ones(scores.shape, bool))


CASES = {
    **{f"masked {seed}": random_case(seed) for seed in range(4)},
    **{f"scores of {size}": random_case(size, spread=size) for size in (60, 150, 1000)},
    **{f"transitions of {size}": random_case(size, transition_spread=size) for size in (15, 1000)},
    "everything allowed": random_case(4, share=1),
    "longer spans": random_case(5, lengths=(6, 5), share=0.4),
    "one word": random_case(6, lengths=(1,)),
    "only empty sequences": random_case(7, lengths=(0, 0)),
    "no sequences": random_case(8, lengths=()),
    "allowed tags far below the others": with_allowed_tags_sunk(random_case(9)),
    "hidden span": hidden_span(),
    "dense transitions": with_transitions(random_case(10, lengths=(3, 1, 2)), 0),
    "scattered transitions": with_transitions(random_case(11, lengths=(3, 2), share=1), 0.5),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@every_case
def test_posterior_matches_enumeration(case):
    weights = np.linspace(-1, 2, len(case.offsets) - 1)
    log_partition = []
    marginals = np.zeros(case.scores.shape)
    counts = np.zeros(case.transitions.shape)
    for weight, (first, log_total, paths) in zip(weights, distributions(case), strict=True):
        log_partition.append(log_total)
        for path, probability in paths.items():
            for word, tag in enumerate(path, first):
                marginals[word, tag] += probability
            for step in steps_of(path, TAGS):
                counts[step] += weight * probability

    posterior = forward_backward(*case, weights=weights)

    assert_allclose(posterior.log_partition, log_partition, rtol=1e-12, atol=1e-9)
    assert_allclose(posterior.marginals, marginals, atol=1e-6)
    assert_allclose(posterior.transition_counts, counts, atol=1e-6)


@every_case
def test_viterbi_finds_the_likeliest_path(case):
    best = [tag for *_, paths in distributions(case) for tag in max(paths, key=paths.get)]
    assert viterbi(*case).tolist() == best


@every_case
def test_span_probabilities_match_enumeration(case):
    spans, expected = [], []
    for first, _, paths in distributions(case):
        length = len(next(iter(paths)))
        for start, end in itertools.combinations(range(length + 1), 2):
            for label in range(len(SCHEME.labels)):
                tags = tuple(SCHEME.span_tags(label, end - start))
                spans.append((first + start, first + end, label))
                expected.append(sum(p for path, p in paths.items() if path[start:end] == tags))

    found = span_probabilities(*case[:3], np.array(spans[::-1]), case.allowed)

    assert_allclose(found, expected[::-1], atol=1e-6)


def test_no_mask_allows_every_tag():
    case = random_case(0, share=1)
    for unmasked, masked in zip(forward_backward(*case[:3]), forward_backward(*case), strict=True):
        assert_array_equal(unmasked, masked)


def test_a_score_of_minus_infinity_disallows_the_tag():
    case = random_case(0)
    sunk = np.where(case.allowed, case.scores, -np.inf), case.transitions, case.offsets
    assert_allclose(forward_backward(*sunk).marginals, forward_backward(*case).marginals, atol=1e-6)
    assert_array_equal(viterbi(*sunk), viterbi(*case))


def test_allowing_one_path_makes_it_certain():
    scores, transitions, offsets, allowed = random_case(1, lengths=(9, 12), share=0)
    path = allowed.argmax(axis=1)
    assert_array_equal(viterbi(scores, transitions, offsets, allowed), path)
    assert_allclose(forward_backward(scores, transitions, offsets, allowed).marginals, allowed)
    spans = SCHEME.spans(path)
    assert_allclose(span_probabilities(scores, transitions, offsets, spans, allowed), 1)


def test_a_sequence_does_not_depend_on_its_neighbours():
    scores, transitions, offsets, allowed = random_case(2, lengths=(7, 30, 5))
    scores[:7] *= 1000
    together = forward_backward(scores, transitions, offsets, allowed)
    alone = forward_backward(scores[7:37], transitions, offsets_of([30]), allowed[7:37])
    assert together.log_partition[1] == alone.log_partition[0]
    assert_array_equal(together.marginals[7:37], alone.marginals)


def test_strided_and_read_only_arrays_give_the_same_result():
    case = random_case(3)
    allowed = case.allowed.copy()
    allowed.flags.writeable = False
    odd = np.asfortranarray(case.scores), case.transitions, case.offsets.astype(np.int32), allowed
    assert_array_equal(forward_backward(*odd).marginals, forward_backward(*case).marginals)


@pytest.mark.parametrize("spread", [1e10, 1e20, 1e37])
def test_marginals_sum_to_one_whatever_the_scores(spread):
    case = random_case(0, lengths=(40, 40), spread=spread, transition_spread=500)
    posterior = forward_backward(*case)
    assert np.isfinite(posterior.log_partition).all()
    assert_allclose(posterior.marginals.sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("spread", [2, 1000])
def test_a_long_sequence_equals_its_parts_where_outside_words_divide_it(spread):
    words, part = 100_000, 50
    scores = np.random.default_rng(0).normal(0, spread, (words, TAGS)).astype(np.float32)
    allowed = np.ones(scores.shape, bool)
    allowed[::part, 1:] = False
    whole = scores, SCHEME.constrain(0), offsets_of([words]), allowed
    parts = scores, SCHEME.constrain(0), offsets_of([part] * (words // part)), allowed

    long, short = forward_backward(*whole), forward_backward(*parts)

    assert long.log_partition[0] == pytest.approx(short.log_partition.sum(), rel=1e-10)
    assert_allclose(long.marginals, short.marginals, atol=1e-6)
    assert_array_equal(viterbi(*whole), viterbi(*parts))


def test_many_labels_share_a_word_equally_when_nothing_favours_one():
    scheme = TagScheme(tuple(map(str, range(100))))
    scores = np.zeros((2, scheme.size), np.float32)
    posterior = forward_backward(scores, scheme.constrain(0), offsets_of([2]))
    # Each word is O or S, or the two are one span.
    assert np.exp(posterior.log_partition[0]) == pytest.approx(101 * 101 + 100)


@pytest.mark.parametrize("function", [forward_backward, viterbi])
@pytest.mark.parametrize(
    "choices",
    [[[0], []], [[2], [3]], [[0], [1]], [[1], [7]]],
    ids=["no tag", "starts inside", "ends open", "changes label"],
)
def test_a_lattice_with_no_path_is_refused(function, choices):
    case = random_case(0, lengths=(1, 2), share=1)
    case.allowed[1:] = [[tag in row for tag in range(TAGS)] for row in choices]
    with pytest.raises(ValueError, match="Sequence 1 has no path"):
        function(*case)


@pytest.mark.parametrize("function", [forward_backward, viterbi])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": np.zeros(3)}, r"scores of shape \[words, tags\]"),
        ({"scores": np.full((3, TAGS), np.nan)}, "NaN"),
        ({"transitions": np.zeros((TAGS, TAGS))}, r"transitions of shape \(10, 10\)"),
        ({"allowed": np.ones((2, TAGS), bool)}, r"mask of shape \(3, 9\)"),
        ({"offsets": np.array([0, 4])}, "rise from 0 to 3"),
        ({"offsets": np.array([0, 5, 3])}, "rise from 0 to 3"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(function, change, message):
    with pytest.raises(ValueError, match=message):
        function(*random_case(0, lengths=(3,))._replace(**change))


def test_weights_need_one_entry_for_each_sequence():
    with pytest.raises(ValueError, match=r"weights of shape \(5,\)"):
        forward_backward(*random_case(0), weights=np.ones(4))


@pytest.mark.parametrize("span", [(1, 3, 0), (1, 1, 0), (-1, 1, 0), (4, 5, 0), (0, 1, 2)])
def test_a_span_needs_a_known_label_and_one_sequence(span):
    with pytest.raises(ValueError, match="each inside one sequence"):
        span_probabilities(*random_case(0, lengths=(2, 2))[:3], np.array([span]))
