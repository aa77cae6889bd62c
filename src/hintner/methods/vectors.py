"""The word vectors of a run, kept in a scratch file so that memory does not grow with the text."""

import tempfile
from collections.abc import Iterable
from typing import Self

import numpy as np
import torch

from hintner.arrays import Halves, Ints
from hintner.errors import HintnerError
from hintner.methods.loop import Batch


class WordVectors:
    """Rows of float16, end to end, with the `mean` and `spread` of each dimension."""

    def __init__(self, passages: Iterable[Halves], width: int) -> None:
        self.width = width
        self._file = tempfile.TemporaryFile(prefix="hintner-")  # noqa: SIM115
        sums = torch.zeros(2, width, dtype=torch.float64)
        count = 0
        try:
            for rows in passages:
                self._file.write(rows.tobytes())
                values = rows.astype(np.float32)
                sums += torch.from_numpy(np.stack([values.sum(0), np.square(values).sum(0)]))
                count += len(rows)
            self._file.flush()
        except OSError as error:
            raise HintnerError(
                f"The word vectors do not fit in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room, or lower --max-words."
            ) from error
        mean, squares = sums / count
        self.mean = mean.float()
        spread = (squares - mean**2).clamp(min=0).sqrt().float()
        # A dimension that never varied, such as capitals in text without any, taught nothing. It
        # must not stir the network when it varies later, and neither may a rare one be blown up.
        self.spread = torch.where(spread > 0, spread.clamp(min=spread.median() / 4), torch.inf)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def of(self, batch: Batch) -> torch.Tensor:
        """[words, width] for a batch."""
        return self.read(batch.firsts, batch.ends)

    def read(self, firsts: Ints, ends: Ints) -> torch.Tensor:
        """[words, width]: the vectors of these ranges of words, in float32."""
        rows = np.empty((int((ends - firsts).sum()), self.width), dtype=np.float16)
        filled = 0
        for first, end in zip(firsts.tolist(), ends.tolist(), strict=True):
            self._file.seek(first * self.width * rows.itemsize)
            self._file.readinto(rows[filled : filled + end - first].data)
            filled += end - first
        return torch.from_numpy(rows).float()
