from itertools import pairwise

import numpy as np
import pytest
import torch
from torch import nn

from hintner.arrays import offsets_of
from hintner.encoding.runtime import open_session
from hintner.methods.loop import repeatable
from hintner.networks.attention import AttentionClassifier
from hintner.networks.graph import Graph
from hintner.networks.head import Dropout, Head
from hintner.networks.recurrent import Recurrent

OFFSETS = offsets_of([4, 1, 7, 2])
PARTS = [slice(first, end) for first, end in pairwise(OFFSETS)]
VECTORS = torch.randn(14, 10, generator=torch.Generator().manual_seed(0))


@pytest.fixture(autouse=True)
def seeded():
    with repeatable(0), torch.no_grad():
        yield


def one_by_one(graph):
    """Each output of the graph, for each sequence alone."""
    session = open_session(graph)
    return zip(*(session.run(None, {"vectors": VECTORS[p].numpy()}) for p in PARTS), strict=True)


def test_a_head_on_a_batch_equals_its_graph_on_each_sequence():
    head = Head(torch.randn(10), torch.rand(10) + 0.5, tags=9, units=6).eval()
    [scores] = one_by_one(head.export())
    np.testing.assert_allclose(np.concatenate(scores), head(VECTORS, OFFSETS), atol=1e-5)


@pytest.mark.parametrize("units", [5, None])
def test_a_classifier_on_a_batch_equals_its_graph_on_each_row(units):
    network = AttentionClassifier(8, labels=3, units=units, key_size=4, dropout=0.5).eval()
    logits, attention = network(VECTORS, OFFSETS)
    presences, attentions = one_by_one(network.export())
    np.testing.assert_allclose(np.stack(presences), logits.sigmoid(), atol=1e-5)
    np.testing.assert_allclose(np.concatenate(attentions), attention, atol=1e-5)


def test_a_classifier_judges_the_sum_of_the_states_weighted_by_each_labels_attention():
    network = AttentionClassifier(10, labels=3, units=5, key_size=4, dropout=0).eval()
    logits, attention = network(VECTORS, OFFSETS)
    states = network.gru(VECTORS, OFFSETS)
    for row, part in enumerate(PARTS):
        summaries = attention[part].T @ states[part]
        np.testing.assert_allclose(attention[part].sum(0), 1, atol=1e-5)
        np.testing.assert_allclose(network.classifiers(summaries).diag(), logits[row], atol=1e-5)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("cell", [nn.GRU, nn.LSTM])
def test_a_recurrent_layer_on_a_batch_equals_its_cell_and_its_graph_on_each(cell, backward):
    layer = Recurrent(cell, 10, 5, backward)
    turn = (lambda rows: rows.flip(0)) if backward else (lambda rows: rows)
    expected = torch.cat([turn(layer.cell(turn(VECTORS[part]))[0]) for part in PARTS])
    graph = Graph()
    graph.output("states", layer.export(graph, graph.input("vectors", np.float32, ["words", 10])))
    [states] = one_by_one(graph.to_bytes())
    np.testing.assert_allclose(layer(VECTORS, OFFSETS), expected, atol=1e-5)
    np.testing.assert_allclose(np.concatenate(states), expected, atol=1e-5)


@pytest.mark.parametrize("words", [300, 5000])
def test_dropout_zeroes_its_share_and_keeps_the_mean_only_while_training(words):
    dropout, ones = Dropout(0.25, 32), torch.ones(words, 32)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.02)
    assert dropped.mean() == pytest.approx(1, abs=0.03)
    assert not torch.equal(dropped, dropout(ones))
    assert torch.equal(dropout.eval()(ones), ones)
