"""Time hintner's CRF against pytorch-crf: the loss with its gradient, and Viterbi.

Both get the same scores, gold paths and threads. Their runs alternate, so that other load on the
machine slows both alike. pytorch-crf does not know IOBES, so it sums over illegal paths too.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import harness
import numpy as np
import torch
import torchcrf

from hintner.arrays import offsets_of
from hintner.crf import TagScheme, viterbi
from hintner.networks.crf import Crf

Job = Callable[[], object]
WARM_UP = 5


def jobs(sequences: int, length: int, scheme: TagScheme) -> dict[str, tuple[Job, Job]]:
    """For each task, pytorch-crf's way and hintner's."""
    torch.manual_seed(0)
    theirs, ours = torchcrf.CRF(scheme.size, batch_first=True), Crf(scheme)
    torch.nn.init.uniform_(ours.weights, -0.1, 0.1)
    padded = torch.randn(sequences, length, scheme.size, requires_grad=True)
    ragged = padded.detach().flatten(0, 1).requires_grad_()
    scores, transitions = ragged.detach().numpy(), ours.transitions()
    offsets = offsets_of([length] * sequences)
    gold = viterbi(torch.randn_like(ragged).numpy(), transitions, offsets)
    padded_gold = torch.from_numpy(gold).view(sequences, length)
    mask = torch.ones(sequences, length, dtype=torch.bool)
    one_path = np.eye(scheme.size, dtype=bool)[gold]
    # Half of the words unknown: more work for hintner, and a loss that pytorch-crf lacks.
    partial = one_path | (torch.rand(len(gold), 1) < 0.5).numpy()

    def their_loss() -> None:
        (-theirs(padded, padded_gold, mask)).backward()

    return {
        "gold loss with gradient": (
            their_loss,
            lambda: ours.loss(ragged, offsets, one_path).backward(),
        ),
        "partial loss with gradient": (
            their_loss,
            lambda: ours.loss(ragged, offsets, partial).backward(),
        ),
        "Viterbi": (
            torch.no_grad()(lambda: theirs.decode(padded, mask)),
            lambda: viterbi(scores, transitions, offsets),
        ),
    }


def median_seconds(rivals: tuple[Job, Job], repeats: int) -> list[float]:
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(WARM_UP + repeats):
        for job, record in zip(rivals, times, strict=True):
            start = time.perf_counter()
            job()
            record.append(time.perf_counter() - start)
    return [statistics.median(record[WARM_UP:]) for record in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", type=int, default=32)
    parser.add_argument("--length", type=int, default=30)
    parser.add_argument("--labels", type=int, default=4)
    parser.add_argument("--threads", type=int, default=1, help="hintner's kernels use only one")
    parser.add_argument("--repeats", type=int, default=100)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    scheme = TagScheme(tuple(map(str, range(options.labels))))

    print(f"{harness.processor()}, threads: {options.threads}")
    print(f"{options.sequences} × {options.length} words, {scheme.size} tags")
    print(f"{'':28}{'pytorch-crf':>12}{'hintner':>12}{'ratio':>8}")
    for name, rivals in jobs(options.sequences, options.length, scheme).items():
        theirs, ours = median_seconds(rivals, options.repeats)
        print(f"{name:28}{theirs * 1000:9.2f} ms{ours * 1000:9.2f} ms{theirs / ours:7.1f}×")


if __name__ == "__main__":
    main()
