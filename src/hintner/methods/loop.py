"""The training loop that every method shares, and the batches that it runs on."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import nn

from hintner.arrays import Ints, chunks, indices_of
from hintner.formats.notes import counted
from hintner.methods.record import Curve, Record
from hintner.progress import log, progress

_CURVE_POINTS = 50
_record: ContextVar[Record | None] = ContextVar("record", default=None)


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
def recording() -> Iterator[Record]:
    """Collect the curves and the warnings of all training within, on this thread."""
    record = Record([], [])

    def keep(note: logging.LogRecord) -> bool:
        if note.levelno >= logging.WARNING and _record.get() is record:
            record.warnings.append(note.getMessage())
        return True

    token = _record.set(record)
    log.addFilter(keep)
    try:
        yield record
    finally:
        log.removeFilter(keep)
        _record.reset(token)


def record_curve(title: str, measure: str, values: Sequence[float], unit: str = "epoch") -> None:
    """Add to any recording a value for each `unit`. A long curve is averaged to a few points."""
    if (record := _record.get()) is not None and values:
        parts = np.array_split(np.array(values), min(len(values), _CURVE_POINTS))
        points = [float(part.mean()) for part in parts]
        record.curves.append(Curve(title, measure, points, counted(len(values), unit)))


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed torch for a while, and leave the caller's random numbers as they were."""
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """Small steps gain little from more threads, which on a busy machine wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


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
) -> list[float]:
    """One step for each batch, whose losses are returned. The network is left ready to predict."""
    network.train()
    losses = []
    for batch in batches:
        optimiser.zero_grad()
        loss = loss_of(batch)
        loss.backward()
        if clip is not None:
            nn.utils.clip_grad_norm_(network.parameters(), clip)
        optimiser.step()
        losses.append(loss.item())
        advance(1)
    network.eval()
    return losses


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

        losses = take_steps(network, optimiser, islice(batches, steps), loss_of, after_step)
    record_curve(title, "loss", losses, "step")
