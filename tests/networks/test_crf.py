import itertools

import numpy as np
import pytest
import torch
from crf.enumeration import SCHEME, paths_of, random_case, score_of

from hintner.networks.crf import Crf


def network_of(case):
    crf = Crf(SCHEME)
    crf.weights.data = torch.from_numpy(np.where(SCHEME.legal, case.transitions, 0))
    return crf, torch.tensor(case.scores, requires_grad=True)


def enumerated_log_partition(crf, scores, offsets, allowed):
    scores, weights = scores.double(), crf.weights.double()
    total = 0
    for first, end in itertools.pairwise(np.unique(offsets)):
        paths = paths_of(allowed[first:end], crf.transitions())
        totals = [score_of(path, scores[first:end], weights) for path in paths]
        total += torch.stack(totals).logsumexp(0)
    return total


@pytest.mark.parametrize("spread", [2, 1000])
@pytest.mark.parametrize("limited", [False, True])
def test_loss_and_gradients_match_enumeration(spread, limited):
    case = random_case(0, lengths=(3, 0, 1, 2), spread=spread)
    crf, scores = network_of(case)
    # The same seed keeps one path in both masks. Neither mask holds the other.
    within = random_case(0, lengths=(3, 0, 1, 2), share=0).allowed
    within |= np.random.default_rng(1).random(within.shape) < (0.7 if limited else 1)
    expected = enumerated_log_partition(crf, scores, case.offsets, within)
    expected -= enumerated_log_partition(crf, scores, case.offsets, within & case.allowed)

    loss = crf.loss(scores, case.offsets, case.allowed, within if limited else None)

    torch.testing.assert_close(loss, expected.float())
    torch.testing.assert_close(
        torch.autograd.grad(3 * loss, [scores, crf.weights]),
        torch.autograd.grad(3 * expected, [scores, crf.weights]),
    )


def test_allowing_every_tag_costs_nothing():
    case = random_case(1, share=1)
    crf, scores = network_of(case)
    loss = crf.loss(scores, case.offsets, case.allowed)
    loss.backward()
    assert loss == 0
    assert not scores.grad.any()
    assert not crf.weights.grad.any()


def test_allowing_one_path_gives_the_ordinary_likelihood():
    case = random_case(2, lengths=(3,), share=0)
    crf, scores = network_of(case)
    gold = score_of(case.allowed.argmax(axis=1).tolist(), scores, crf.weights)
    everything = enumerated_log_partition(crf, scores, case.offsets, np.ones_like(case.allowed))
    loss = crf.loss(scores, case.offsets, case.allowed)
    torch.testing.assert_close(loss, (everything - gold).float())


def test_scores_may_have_half_precision():
    case = random_case(3)
    scores = torch.tensor(case.scores, dtype=torch.bfloat16, requires_grad=True)
    Crf(SCHEME).loss(scores, case.offsets, case.allowed).backward()
    assert scores.grad.dtype == torch.bfloat16


def test_a_new_network_only_forbids_illegal_steps():
    assert (Crf(SCHEME).transitions() == np.where(SCHEME.legal, 0, -np.inf)).all()
