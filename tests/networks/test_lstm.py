import numpy as np
import pytest
import torch

from hintner.encoding.lstm import LstmEncoder, LstmInfo, Speller
from hintner.encoding.runtime import open_session
from hintner.methods.loop import repeatable
from hintner.networks.lstm import CharacterNetwork, LanguageModel, Table, WordNetwork, join

PASSAGES = [["She", " took", " unseen", " 5", "%"], ["x"], ["", " took", "茶" * 99]]


def build(unit):
    speller = Speller(unit=unit, characters=tuple(" Sehkot茶"), words=("she", "took", "unseen"))
    with repeatable(0):
        characters = Table(torch.randn(8, 4), torch.randn(1, 4))
        if unit == "characters":
            return speller, CharacterNetwork(characters, 6, 5, 0.5).eval()
        words = Table(torch.randn(3, 7), torch.randn(1, 7))
        return speller, WordNetwork(characters, words, 6, 5, 0.5, 1).eval()


@pytest.mark.parametrize("unit", ["words", "characters"])
def test_the_graphs_give_each_passage_the_scores_that_torch_gives_a_batch(unit):
    speller, network = build(unit)
    with torch.no_grad():
        expected = network.score(network.states(join([*map(speller.spell, PASSAGES)]))[0])
    graph, head = network.export()
    vectors = LstmEncoder(LstmInfo(), graph, speller.model_dump_json()).encode(PASSAGES)
    scores = [open_session(head).run(None, {"vectors": rows})[0] for rows in vectors]
    np.testing.assert_allclose(np.concatenate(scores), expected, atol=1e-5)


def test_a_long_passage_is_read_in_windows_that_overlap():
    speller, network = build("words")
    graph, passage = network.export()[0], [" She", " took", " x"] * 100
    whole, windowed = (
        next(LstmEncoder(LstmInfo(window=size), graph, speller.model_dump_json()).encode([passage]))
        for size in (300, 128)
    )
    np.testing.assert_allclose(windowed, whole, atol=0.01)


def test_the_language_model_trains_the_character_lstm_alone():
    speller, network = build("words")
    network.train().states(join([*map(speller.spell, PASSAGES)]))[1].backward()
    reached = {name.split(".")[0] for name, p in network.named_parameters() if p.grad is not None}
    assert reached == {"read", "language_model"}


def test_the_language_model_predicts_neighbours_within_a_sequence():
    speller, _ = build("words")
    model = LanguageModel(2, 4, 0)
    states = torch.arange(12.0).reshape(3, 4) / 12
    loss = model(states, join([speller.spell(["She", " took"]), speller.spell(["unseen"])]))
    next_word = model.predict(model.highways[0](states[0, :2])).log_softmax(0)[2]
    previous_word = model.predict(model.highways[1](states[1, 2:])).log_softmax(0)[1]
    assert loss.item() == pytest.approx(-(next_word + previous_word).item())


def test_a_character_state_has_not_seen_the_word_that_it_predicts():
    speller, network = build("words")
    one, other = (
        network.read(join([speller.spell([first, " took", last])]))[1]
        for first, last in (("She", " She"), ("She", " took"))
    )
    assert torch.allclose(one[:6], other[:6])
    assert not torch.allclose(one[6:], other[6:])
