from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np
import torch
from torch import nn

from hintner.arrays import offsets_of
from hintner.methods.loop import (
    fit,
    in_order,
    of_like_lengths,
    one_thread,
    record_curve,
    recording,
    repeatable,
    shuffled,
    take_steps,
)
from hintner.progress import log

OFFSETS = offsets_of([3, 1, 4, 2, 5])


def test_batches_in_order_hold_every_word_once_in_whole_sequences():
    batches = list(in_order(OFFSETS, words=4))
    assert [batch.numbers.tolist() for batch in batches] == [[0, 1], [2], [3, 4]]
    assert np.concatenate([batch.words for batch in batches]).tolist() == list(range(15))
    assert batches[2].offsets.tolist() == [0, 2, 7]


def test_each_shuffled_pass_holds_the_chosen_sequences_once_in_a_new_order():
    batches = shuffled(OFFSETS, 1, np.random.default_rng(0), np.array([0, 2, 3, 4]))
    passes = np.reshape([batch.numbers for batch in islice(batches, 20)], (5, 4))
    assert (np.sort(passes) == [0, 2, 3, 4]).all()
    assert len(np.unique(passes, axis=0)) > 1


def test_shuffling_no_sequences_ends():
    assert list(shuffled(offsets_of([]), 10, np.random.default_rng(0))) == []


def test_batches_of_like_lengths_keep_short_and_long_apart():
    offsets = offsets_of([2, 50] * 8 + [500])
    batches = of_like_lengths(offsets, 4, np.random.default_rng(0), np.arange(17))
    assert sorted(np.concatenate([batch.numbers for batch in batches])) == list(range(17))
    assert all(len(set(batch.ends - batch.firsts)) == 1 for batch in batches)


def test_a_seed_repeats_its_draws_and_leaves_the_callers_alone():
    before, draws = torch.get_rng_state(), []
    for seed in (1, 1, 2):
        with repeatable(seed):
            draws.append(torch.rand(()).item())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(torch.get_rng_state(), before)


def test_fitting_takes_its_steps_and_learns_even_where_the_caller_turned_gradients_off():
    modes = []

    def loss_of(batch):
        modes.append(network.training)
        return (network(torch.ones(1)) - 3).square().sum()

    with torch.no_grad(), repeatable(0):
        network = nn.Linear(1, 1)
        fit("Fitting", network, shuffled(OFFSETS, 4, np.random.default_rng(0)), loss_of, 100, 0.2)
    assert modes == [True] * 100
    assert not network.training
    assert loss_of(None) < 0.01


def test_clipping_bounds_a_step():
    network = nn.ParameterList([torch.zeros(1)])
    optimiser = torch.optim.SGD(network.parameters(), 1)
    take_steps(network, optimiser, [None], lambda _: 1000 * network[0].sum(), clip=2)
    assert round(network[0].item(), 3) == -2


def test_a_recording_holds_the_curves_and_warnings_of_its_own_thread_alone():
    def elsewhere():
        record_curve("Other", "loss", [1.0])
        log.warning("Not this run's.")

    record_curve("Before", "loss", [1.0])
    with recording() as record:
        network = nn.ParameterList([torch.ones(1)])
        fit("Fitting", network, [None] * 500, lambda _: network[0].square().sum(), 500, 0.1)
        log.warning("The list for %r looks wrong.", "DRUG")
        with ThreadPoolExecutor() as pool:
            pool.submit(elsewhere).result()
    log.warning("After.")
    [curve] = record.curves
    assert (curve.title, curve.length, len(curve.values)) == ("Fitting", "500 steps", 50)
    assert curve.values[-1] < 0.01 < curve.values[0]
    assert record.warnings == ["The list for 'DRUG' looks wrong."]


def test_the_callers_threads_come_back_after_work_on_one(request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(3)
    with one_thread():
        assert torch.get_num_threads() == 1
    assert torch.get_num_threads() == 3
