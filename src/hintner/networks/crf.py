"""The CRF's transitions as torch parameters, and its loss as a differentiable function."""

from typing import Any

import torch
from torch import Tensor, nn

from hintner.arrays import Bools, Floats, Ints
from hintner.crf import TagScheme, forward_backward


class Crf(nn.Module):
    """Learns the transitions between the tags of a scheme. `hintner.crf` does the sums."""

    def __init__(self, scheme: TagScheme) -> None:
        super().__init__()
        self.scheme = scheme
        self.weights = nn.Parameter(torch.zeros(scheme.size + 1, scheme.size + 1))

    def transitions(self) -> Floats:
        """[tags + 1, tags + 1]: a copy of the weights, with -inf where IOBES forbids a step."""
        return self.scheme.constrain(_to_numpy(self.weights))

    def loss(
        self, scores: Tensor, offsets: Ints, allowed: Bools, within: Bools | None = None
    ) -> Tensor:
        """The negative log probability of the allowed paths, summed over the sequences.

        `scores` and both masks are [words, tags]. With `within`, paths outside that mask do not
        exist: they are neither allowed nor competing.
        """
        if within is not None:
            allowed = allowed & within
        loss: Tensor = _NegativeLogLikelihood.apply(  # type: ignore[no-untyped-call]
            scores, self.weights, self.transitions(), offsets, allowed, within
        )
        return loss


class _NegativeLogLikelihood(torch.autograd.Function):
    """log Z(within) - log Z(allowed). The gradient of each term is its expected counts."""

    @staticmethod
    def forward(
        context: Any,
        scores: Tensor,
        weights: Tensor,
        transitions: Floats,
        offsets: Ints,
        allowed: Bools,
        within: Bools | None,
    ) -> Tensor:
        values = _to_numpy(scores)
        possible = forward_backward(values, transitions, offsets, within)
        wanted = forward_backward(values, transitions, offsets, allowed)
        context.save_for_backward(
            torch.from_numpy(possible.marginals - wanted.marginals).to(scores.device),
            torch.from_numpy(possible.transition_counts - wanted.transition_counts).to(weights),
        )
        loss = float((possible.log_partition - wanted.log_partition).sum())
        return torch.tensor(loss, dtype=torch.float32, device=scores.device)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        to_scores, to_weights = context.saved_tensors
        return upstream * to_scores, upstream.to(to_weights) * to_weights, None, None, None, None


def _to_numpy(tensor: Tensor) -> Floats:
    return tensor.detach().to("cpu", torch.float32).numpy()
