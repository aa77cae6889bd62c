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
    centred = [part - part.mean(0) for part in parts]
    return torch.cat([part / (part.square().sum(1).mean().sqrt() + 1e-6) for part in centred], 1)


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

    `memory` holds the set `removed` (the paper's Ψ) of that decision, the `inputs` and the
    `chances` behind it, and the `mean` of the removed states (s*).
    """

    def __init__(self, sentences: int, width: int, settings: DenoiseSettings) -> None:
        units, share = settings.policy_units, settings.initial_share
        first, last = nn.Linear(2 * width, units), nn.Linear(units, 1)
        middle = nn.Linear(units, units)
        # States have about unit length. Until a reward says otherwise, all are treated alike.
        nn.init.normal_(first.weight, std=0.5)
        nn.init.orthogonal_(middle.weight)
        nn.init.zeros_(last.weight)
        nn.init.constant_(last.bias, math.log(share / (1 - share)))
        self.policy = nn.Sequential(first, nn.Tanh(), middle, nn.Tanh(), last, nn.Flatten(0))
        self.optimiser = torch.optim.Adam(self.policy.parameters(), settings.policy_rate)
        self.memory = Notebook(
            removed=torch.zeros(sentences, dtype=torch.bool),
            inputs=torch.zeros(sentences, 2 * width),
            mean=torch.zeros(width),
        )
        self._before = dict(self.memory)

    @property
    def removed(self) -> Bools:
        """[sentences]: the latest decision."""
        return np.asarray(self.memory["removed"])

    def act(self, states: Tensor, random: np.random.Generator) -> None:
        """Draw a decision for each of `states` [sentences, width]."""
        self._before = dict(self.memory)
        inputs = torch.cat([states, self.memory["mean"].expand_as(states)], dim=1)
        with torch.no_grad():
            chances = self.policy(inputs).sigmoid()
        removed = torch.from_numpy(random.random(len(states))) < chances
        mean = states[removed].sum(0) / removed.sum().clamp(min=1)
        self.memory.update(removed=removed, inputs=inputs, chances=chances, mean=mean)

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
        (-reward * (gained - lost)).backward()
        self.optimiser.step()
