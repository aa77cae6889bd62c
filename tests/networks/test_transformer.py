import numpy as np
import pytest
import tiny
import torch
import transformers

from hintner.encoding.runtime import open_session
from hintner.networks.pretrained import Pretrained

IDS = np.random.default_rng(0).integers(5, 150, (2, 17))


@pytest.fixture(scope="module")
def tiny_electra(tmp_path_factory):
    folder = tmp_path_factory.mktemp("electra")
    return tiny.write_encoder(folder, "electra", embedding_size=32, hidden_act="gelu_new")


@pytest.fixture(scope="module", params=["bert", "roberta", "distilbert", "electra"])
def folder(request):
    return request.getfixturevalue(f"tiny_{request.param}")


@pytest.fixture(scope="module")
def transformer(folder):
    return Pretrained(str(folder)).transformer


@pytest.fixture(scope="module")
def hidden_states(folder):
    with torch.no_grad():
        model = transformers.AutoModel.from_pretrained(folder)
        return model(torch.from_numpy(IDS), output_hidden_states=True).hidden_states


def vectors_of(transformer, layers, ids=IDS, int8=False):
    return open_session(transformer.export(layers, int8=int8)).run(None, {"ids": ids})[0]


@pytest.mark.parametrize("layer", [0, 1, 3])
def test_the_graph_gives_the_hidden_states_of_transformers(transformer, hidden_states, layer):
    np.testing.assert_allclose(vectors_of(transformer, [layer]), hidden_states[layer], atol=1e-5)


def test_several_layers_give_the_mean_of_their_normalised_states(transformer, hidden_states):
    first, third = (torch.nn.functional.layer_norm(hidden_states[n], [64]) for n in (1, 3))
    np.testing.assert_allclose(vectors_of(transformer, [1, 3]), (first + third) / 2, atol=1e-5)


def test_int8_is_close_to_full_precision(transformer, hidden_states):
    exact = hidden_states[3].numpy()
    errors = np.linalg.norm(vectors_of(transformer, [3], int8=True) - exact, axis=2)
    assert 0 < (errors / np.linalg.norm(exact, axis=2)).max() < 0.03


def test_a_torch_layer_equals_its_graph_whatever_the_padding(transformer):
    below = torch.full((2, 17, 64), 9.0)
    below[0] = torch.from_numpy(vectors_of(transformer, [2])[0])
    below[1, :5] = torch.from_numpy(vectors_of(transformer, [2], IDS[1:, :5])[0])
    with torch.no_grad():
        above = transformer.layers[2](below, torch.arange(17) < torch.tensor([[17], [5]]))
    np.testing.assert_allclose(above[0], vectors_of(transformer, [3])[0], atol=1e-5)
    np.testing.assert_allclose(
        above[1, :5], vectors_of(transformer, [3], IDS[1:, :5])[0], atol=1e-5
    )


def test_a_full_window_fits_the_positions(folder):
    encoder = Pretrained(str(folder)).export([1], "int8")
    [vectors] = encoder.read([np.full(encoder.info.window, 7)])
    assert len(vectors) == (126 if "roberta" in folder.name else 128)
