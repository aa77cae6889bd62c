"""The agent of section 3.3 of Nooralahzadeh et al. (2019): its states, policy and update."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hintner.arrays import Bools, Floats
from hintner.hints.distant import DistantSet
from hintner.methods.partial_training import Learner, Trainer
from hintner.methods.resuming import Notebook
from hintner.methods.settings import DenoiseSettings

_SIZING_NOISE = 1.5


def states_of(trainer: Trainer, learner: Learner, words: int) -> Tensor:
    """[sentences, 2 × units + words]: the first and last outputs, and the label scores.

    Each part is centred and scaled over the distant set, since the tagger's scale keeps changing.
    """
    distant, evidence = trainer.distant, trainer.run.evidence
    edges = np.union1d(distant.firsts, distant.ends - 1)
    places, outputs = [], []
    scores = np.zeros(len(evidence), np.float32)
    for batch, scored in learner.read(evidence, trainer.sequences_with(distant.words_of())):
        scores[batch.words] = label_scores(scored.scores.numpy(), distant.allowed[batch.words])
        at_edge = np.isin(batch.words, edges)
        places.append(batch.words[at_edge])
        outputs.append(scored.states[torch.from_numpy(at_edge)])
    ordered = torch.cat(outputs)[torch.from_numpy(np.concatenate(places).argsort())]
    ends = torch.from_numpy(edges.searchsorted(np.column_stack([distant.firsts, distant.ends - 1])))
    parts = ordered[ends].flatten(1), torch.from_numpy(_ranked(scores, distant, words))
    return torch.cat([_standardised(part) for part in parts], 1)


def _standardised(rows: Tensor) -> Tensor:
    """Centred, and scaled alike so that their mean squared length is 1."""
    centred = rows - rows.mean(0)
    return centred / (centred.square().sum(1).mean().sqrt() + 1e-6)


def label_scores(scores: Floats, allowed: Bools) -> Floats:
    """[words]: the score of a word's tag, or the mean over those that it may take."""
    means: Floats = np.mean(scores, axis=1, where=allowed)
    return means


def _ranked(scores: Floats, distant: DistantSet, width: int) -> Floats:
    """[sentences, width]: each sentence's scores from the highest down, and then zeros.

    In the order of the words, the policy would have to learn about each position separately.
    """
    rows = np.zeros((len(distant), width), np.float32)
    for row, first, end in zip(rows, distant.firsts.tolist(), distant.ends.tolist(), strict=True):
        row[: end - first] = np.sort(scores[first:end])[::-1][:width]
    return rows


class Agent:
    """Decides which sentences to remove, and learns from what changed since its last decision.

    Independent draws remove much the same share and kinds of sentences in every epoch, which leaves
    the reward little to tell apart. So the first epochs are for sizing: the last bias, which sets
    the share, is shaken and learns alone. The other weights learn after that.

    `memory` holds the `epoch` and the set `removed` (the paper's Ψ) of the last decision, the
    `inputs` and the `chances` behind it, and the `mean` of the removed states (s*).
    """

    def __init__(self, sentences: int, width: int, settings: DenoiseSettings) -> None:
        self._settings = settings
        units, share = settings.policy_units, settings.initial_share
        first, last = nn.Linear(2 * width, units), nn.Linear(units, 1)
        middle = nn.Linear(units, units)
        self._bias, self._first_bias = last.bias, math.log(share / (1 - share))
        # States have about unit length. Until a reward says otherwise, all are treated alike.
        nn.init.normal_(first.weight, std=0.5)
        nn.init.orthogonal_(middle.weight)
        nn.init.zeros_(last.weight)
        nn.init.constant_(last.bias, self._first_bias)
        self.policy = nn.Sequential(first, nn.Tanh(), middle, nn.Tanh(), last, nn.Flatten(0))
        self._weights = [each for each in self.policy.parameters() if each is not last.bias]
        self.optimiser = torch.optim.Adam(self._weights, settings.policy_rate)
        self.optimiser.add_param_group({"params": [last.bias], "lr": settings.sizing_rate})
        self.memory = Notebook(
            epoch=0,
            removed=torch.zeros(sentences, dtype=torch.bool),
            inputs=torch.zeros(sentences, 2 * width),
            mean=torch.zeros(width),
        )
        self._before = dict(self.memory)

    @property
    def removed(self) -> Bools:
        """[sentences]: the latest decision."""
        return np.asarray(self.memory["removed"])

    @property
    def _is_sizing(self) -> bool:
        return bool(self.memory["epoch"] <= self._settings.sizing_share * self._settings.epochs)

    def act(self, states: Tensor, random: np.random.Generator) -> None:
        """Draw a decision for each of `states` [sentences, width]."""
        self._before = dict(self.memory)
        self.memory["epoch"] += 1
        inputs = torch.cat([states, self.memory["mean"].expand_as(states)], dim=1)
        with torch.no_grad():
            chances = (self.policy(inputs) + self._noise(inputs, random)).sigmoid()
        removed = torch.from_numpy(random.random(len(states))) < chances
        mean = states[removed].sum(0) / removed.sum().clamp(min=1)
        self.memory.update(removed=removed, inputs=inputs, chances=chances, mean=mean)

    def _noise(self, inputs: Tensor, random: np.random.Generator) -> Tensor | float:
        """The change in log-odds from one random change to the policy's last layer."""
        if self._is_sizing:
            return random.normal(0, _SIZING_NOISE)
        if not self._settings.policy_noise or self.memory["epoch"] == self._settings.epochs:
            return 0
        hidden = _standardised(self.policy[:-2](inputs))
        change = random.normal(0, self._settings.policy_noise, hidden.shape[1])
        return hidden @ torch.from_numpy(change).float()

    def learn(self, reward: float) -> None:
        """Equations 5 and 6: the newly removed get the reward, and the newly kept its opposite."""
        now, before = self.memory, self._before
        newly_removed = now["inputs"][now["removed"] & ~before["removed"]]
        newly_kept = before["inputs"][before["removed"] & ~now["removed"]]
        if not reward or not len(newly_removed) + len(newly_kept):
            return
        gained, lost = (
            functional.logsigmoid(self.policy(inputs)).sum()
            for inputs in (newly_removed, newly_kept)
        )
        self.optimiser.zero_grad()
        (-reward * (gained - lost)).backward(
            inputs=[self._bias] if self._is_sizing else self._weights
        )
        self.optimiser.step()
        # An agent that removes next to nothing could not go on to learn which.
        self._bias.data.clamp_(min=self._first_bias)
