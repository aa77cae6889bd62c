"""Epochs that go on after a kill, from a checkpoint in the cache."""

import hashlib
import io
import time
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np
import torch

from hintner.encoding.cache import Cache
from hintner.progress import log, progress

SECONDS_BETWEEN_CHECKPOINTS = 20.0
# In a long run they come ever less often, so that they do not push vectors out of the cache.
LARGEST_SHARE_LOST = 0.2


class Stateful(Protocol):
    """What torch's modules and optimisers can do."""

    def state_dict(self) -> dict[str, Any]:
        """Tensors and plain values."""

    def load_state_dict(self, state: dict[str, Any], /) -> object:
        """The reverse."""


class Notebook(dict[str, Any]):
    """Values that a checkpoint is to hold besides."""

    def state_dict(self) -> dict[str, Any]:
        """The values."""
        return dict(self)

    def load_state_dict(self, state: dict[str, Any], /) -> None:
        """Take these values."""
        self.update(state)


def fingerprint(*parts: object) -> bytes:
    """A key for arrays, and for values that their `repr` describes in full."""
    whole = hashlib.sha256()
    for part in parts:
        content = part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        whole.update(hashlib.sha256(content).digest())
    return whole.digest()


def resumable(
    title: str, cache: Cache, key: bytes, epochs: int, *parts: Stateful
) -> Iterator[tuple[int, Callable[[float], None]]]:
    """The epochs that are still to do, counting from 1, with `parts` as the one before left them.

    Each comes with the function that advances the progress bar, in all by 1 an epoch.
    `key` must cover all that decides the result, and each epoch must seed its own random numbers.
    """
    done = _restore(cache, key, epochs, parts)
    if done:
        log.info("%s: %d of %d epochs are taken from the cache.", title, done, epochs)
    started = saved = time.monotonic()
    with progress(title, epochs - done) as advance:
        for epoch in range(done + 1, epochs + 1):
            yield epoch, advance
            now = time.monotonic()
            pause = max(SECONDS_BETWEEN_CHECKPOINTS, LARGEST_SHARE_LOST * (now - started))
            if epoch == epochs or now - saved >= pause:
                content = io.BytesIO()
                torch.save([part.state_dict() for part in parts], content)
                cache.put({fingerprint(key, epoch): content.getvalue()})
                saved = now


def _restore(cache: Cache, key: bytes, epochs: int, parts: tuple[Stateful, ...]) -> int:
    for epoch in range(epochs, 0, -1):
        for content in cache.get([fingerprint(key, epoch)]).values():
            states = torch.load(io.BytesIO(content), weights_only=True)
            for part, state in zip(parts, states, strict=True):
                part.load_state_dict(state)
            return epoch
    return 0
