"""The training loop that every method shares, and the batches that it runs on."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import nn

from hintner.arrays import Ints, chunks, indices_of
from hintner.progress import progress


@dataclass(frozen=True)
class Batch:
    """Some sequences of the evidence: their `numbers`, and their ranges of words."""

    numbers: Ints
    firsts: Ints
    ends: Ints

    @cached_property
    def words(self) -> Ints:
        """Where each word of the batch is in the evidence."""
        return indices_of(self.firsts, self.ends)

    @cached_property
    def offsets(self) -> Ints:
        """The offsets of the sequences within the batch."""
        return np.append(0, (self.ends - self.firsts).cumsum())


@contextmanager
def recording() -> Iterator[list[object]]:
    """Collect the curves of all training within."""
    yield []


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed torch for a while, and leave the caller's random numbers as they were."""
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        yield


def in_order(offsets: Ints, words: int = 4096, numbers: Ints | None = None) -> Iterator[Batch]:
    """Batches of about this many words, of the sequences with these `numbers` or of all."""
    lengths = np.diff(offsets).tolist()
    order = range(len(lengths)) if numbers is None else numbers.tolist()
    for chunk in chunks(order, words, lengths.__getitem__):
        chosen = np.array(chunk, dtype=np.int64)
        yield Batch(chosen, offsets[chosen], offsets[chosen + 1])


def shuffled(
    offsets: Ints, words: int, random: np.random.Generator, numbers: Ints | None = None
) -> Iterator[Batch]:
    """The same in a new order for each pass, without end."""
    numbers = np.arange(len(offsets) - 1) if numbers is None else numbers
    while len(numbers):
        yield from in_order(offsets, words, random.permutation(numbers))


def of_like_lengths(
    offsets: Ints, size: int, random: np.random.Generator, numbers: Ints
) -> list[Batch]:
    """One shuffled pass in batches of `size` sequences that need little padding."""
    blurred = np.diff(offsets)[numbers] * random.uniform(0.7, 1.3, len(numbers))
    groups = np.split(numbers[blurred.argsort()], range(size, len(numbers), size))
    chosen = (groups[index] for index in random.permutation(len(groups)))
    return [Batch(group, offsets[group], offsets[group + 1]) for group in chosen]


def take_steps(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Iterable[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    advance: Callable[[float], None] = lambda _: None,
    clip: float | None = None,
) -> None:
    """One step for each batch. The network is left ready to predict."""
    network.train()
    for batch in batches:
        optimiser.zero_grad()
        loss_of(batch).backward()
        if clip is not None:
            nn.utils.clip_grad_norm_(network.parameters(), clip)
        optimiser.step()
        advance(1)
    network.eval()


def fit(
    title: str,
    network: nn.Module,
    batches: Iterable[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    steps: int,
    rate: float,
    decay: float = 0.01,
) -> None:
    """Train with AdamW, at a rate that rises quickly and then falls to nothing."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(20 * (step + 1) / steps, 1 - step / steps)
    )
    with progress(title, steps) as advance:

        def after_step(amount: float) -> None:
            schedule.step()
            advance(amount)

        take_steps(network, optimiser, islice(batches, steps), loss_of, after_step)
