"""Fine-tuning an encoder's top layers, on the cached states of the frozen layers beneath."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from hintner.arrays import Halves, indices_of, offsets_of
from hintner.encoding.encoder import Encoder
from hintner.encoding.subwords import windows_over
from hintner.hints.evidence import Evidence
from hintner.methods.loop import Batch
from hintner.methods.run import Run
from hintner.methods.vectors import WordVectors
from hintner.networks.transformer import Layer
from hintner.progress import progress


class TunedVectors:
    """Word vectors through which a gradient reaches the `top` layers."""

    def __init__(self, run: Run, lower: Encoder, top: Sequence[Layer], evidence: Evidence) -> None:
        self._top, self._accelerator = top, run.accelerator
        self._passages = [lower.split(words) for words in evidence.spelled_passages()]
        self._windows = [windows_over(len(p.ids), lower.info.window) for p in self._passages]
        self._first_words = offsets_of(len(passage.firsts) for passage in self._passages)
        self._first_windows = offsets_of(map(len, self._windows))
        ids = [
            passage.ids[window.read]
            for passage, windows in zip(self._passages, self._windows, strict=True)
            for window in windows
        ]
        self._first_states = offsets_of(len(window) + 2 for window in ids)
        with progress("Encoding", int(self._first_states[-1])) as advance:

            def states() -> Iterator[Halves]:
                for rows in lower.read(ids, run.cache):
                    advance(len(rows))
                    yield rows

            self._states = run.scratch.enter_context(WordVectors(states(), lower.info.width))

    def of(self, batch: Batch) -> torch.Tensor:
        """[words, width] for a batch of whole documents."""
        firsts, ends = (self._first_words.searchsorted(at) for at in (batch.firsts, batch.ends))
        passages = indices_of(firsts, ends)
        windows = indices_of(self._first_windows[passages], self._first_windows[passages + 1])
        starts, stops = self._first_states[windows], self._first_states[windows + 1]
        lengths = (stops - starts).tolist()
        states = pad_sequence(list(self._states.read(starts, stops).split(lengths)), True)
        present = torch.arange(states.shape[1]) < torch.tensor(lengths)[:, None]
        outputs = iter(self._tuned(states, present).unbind())
        words = []
        for number in passages.tolist():
            kept = torch.cat([next(outputs)[1:][window.kept] for window in self._windows[number]])
            _, first, end = self._passages[number]
            owners = torch.from_numpy(np.repeat(np.arange(len(first)), end - first))
            sums = kept.new_zeros(len(first), kept.shape[1])
            sums = sums.index_add(0, owners, kept[indices_of(first, end)])
            words.append(sums / torch.from_numpy(np.maximum(end - first, 1))[:, None])
        return torch.cat(words)

    def _tuned(self, states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        if (accelerator := self._accelerator) is None:
            return self._through_top(states, present)
        for layer in self._top:
            layer.to(accelerator.device)

        def run(part: slice) -> torch.Tensor:
            inputs = (values[part].to(accelerator.device) for values in (states, present))
            with accelerator.in_bf16():
                # Recomputing a slice for its gradient keeps only one in memory at a time.
                tuned = checkpoint(self._through_top, *inputs, use_reentrant=False)
            return torch.as_tensor(tuned).float().cpu()

        return torch.cat(list(accelerator.in_batches(len(states), run)))

    def _through_top(self, states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        for layer in self._top:
            states = layer(states, present)
        return states
