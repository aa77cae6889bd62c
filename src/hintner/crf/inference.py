"""What the CRF is asked: the posterior, the best path, and the probability of a span."""

from typing import NamedTuple

import numpy as np

from hintner.arrays import Bools, Doubles, Floats, Ints
from hintner.crf.lattice import Lattice, build_lattice
from hintner.crf.scheme import BEGIN, END, INSIDE, ROLES, SINGLE, first_tag


class Posterior(NamedTuple):
    """The log partition and its gradients, with respect to the scores and the transitions."""

    log_partition: Doubles  # [sequences]
    marginals: Floats  # [words, tags]
    transition_counts: Floats  # [tags + 1, tags + 1], summed over the sequences


class _Sweep(NamedTuple):
    posterior: Posterior
    forward: Doubles  # [words, tags]: proportional to a tag's probability given the words so far
    in_logs: Bools  # [sequences]: those whose rows of `forward` are logarithms


def forward_backward(
    scores: Floats,
    transitions: Floats,
    offsets: Ints,
    allowed: Bools | None = None,
    weights: Floats | Doubles | None = None,
) -> Posterior:
    """Sum over the allowed paths. `weights`, [sequences], scales the transition counts only."""
    return _sweep(build_lattice(scores, transitions, offsets, allowed), weights).posterior


def viterbi(
    scores: Floats, transitions: Floats, offsets: Ints, allowed: Bools | None = None
) -> Ints:
    """[words]: the tags on the best allowed path of each sequence."""
    from hintner.crf.kernels import best_path

    lattice = build_lattice(scores, transitions, offsets, allowed)
    path = np.empty(len(scores), np.int64)
    blocked = best_path.viterbi(*lattice, path)
    if blocked >= 0:
        raise _no_path(blocked)
    return path


def span_probabilities(
    scores: Floats, transitions: Floats, offsets: Ints, spans: Ints, allowed: Bools | None = None
) -> Doubles:
    """[spans]: the probability that a path has each span, with those ends and that label.

    `spans` is [spans, 3], as `TagScheme.spans` gives them, in any order; they may overlap.
    """
    lattice = build_lattice(scores, transitions, offsets, allowed)
    firsts, ends, labels = np.asarray(spans, np.int64).reshape(len(spans), 3).T
    sequences = _sequences_of(lattice, firsts, ends, labels)
    posterior, forward, in_logs = _sweep(lattice, None)

    # Start from the marginal of a span's last tag, then multiply by the probability of each
    # earlier tag given the one after it. Each such pair of words is a link.
    links = ends - firsts - 1  # [spans]
    last_tags = first_tag(labels) + np.where(links == 0, SINGLE, END)
    probabilities: Doubles = posterior.marginals[ends - 1, last_tags].astype(np.float64)

    span = np.repeat(np.arange(len(links)), links)  # [links], as are the next three
    rank = np.arange(len(span)) - (links.cumsum() - links)[span]
    tag = first_tag(labels[span]) + np.where(rank == 0, BEGIN, INSIDE)
    next_tag = first_tag(labels[span]) + np.where(rank == links[span] - 1, END, INSIDE)

    sent = forward[firsts[span] + rank]  # [links, tags]
    with np.errstate(divide="ignore"):
        np.log(sent, out=sent, where=~in_logs[sequences[span], None])
    sent += transitions[:-1, next_tag].T
    np.multiply.at(probabilities, span, _share(sent, tag))
    return probabilities


def _sweep(lattice: Lattice, weights: Floats | Doubles | None) -> _Sweep:
    """Run the fast kernel, then the safe one on any sequence that needs it."""
    from hintner.crf.kernels import logarithmic, scaled

    words, tags = lattice.scores.shape
    sequences = len(lattice.offsets) - 1
    factors = np.ones(sequences) if weights is None else np.array(weights, np.float64)
    if factors.shape != (sequences,):
        raise ValueError(f"Expected weights of shape {(sequences,)}, got {factors.shape}.")
    log_partition = np.zeros(sequences)
    forward = np.zeros((words, tags))
    marginals = np.zeros((words, tags), np.float32)
    counts = np.zeros((tags + 1, tags + 1))  # [tags + 1, places + 1]

    sizes = np.abs(np.append(lattice.steps, lattice.closings))
    if sizes.max(initial=0, where=sizes < np.inf) <= scaled.LARGEST_TRANSITION:
        exponentiated = lattice._replace(
            steps=np.exp(lattice.steps), closings=np.exp(lattice.closings)
        )
        scaled.forward_backward(*exponentiated, factors, log_partition, forward, marginals, counts)
    else:
        log_partition[np.diff(lattice.offsets) > 0] = np.nan

    in_logs = np.isnan(log_partition)
    if in_logs.any():
        logarithmic.forward_backward(*lattice, factors, log_partition, forward, marginals, counts)
        if log_partition.min() == -np.inf:
            raise _no_path(int(log_partition.argmin()))

    transition_counts = counts.astype(np.float32)
    transition_counts[:, lattice.order] = counts[:, :tags]
    return _Sweep(Posterior(log_partition, marginals, transition_counts), forward, in_logs)


def _sequences_of(lattice: Lattice, firsts: Ints, ends: Ints, labels: Ints) -> Ints:
    """[spans]: the sequence that holds each span. Raises `ValueError` if none does."""
    offsets = lattice.offsets
    sequences = np.searchsorted(offsets, firsts, side="right") - 1
    valid = (firsts >= 0) & (firsts < ends) & (ends <= offsets.take(sequences + 1, mode="clip"))
    valid &= (labels >= 0) & (labels < lattice.scores.shape[1] // ROLES)
    if not valid.all():
        wrong = valid.argmin()
        raise ValueError(
            "Expected spans with a known label, each inside one sequence, "
            f"got words {firsts[wrong]}-{ends[wrong]} with label {labels[wrong]}."
        )
    return sequences


def _share(log_masses: Doubles, columns: Ints) -> Doubles:
    """[rows]: the share of each row's mass that is in its column; zero if the row has none."""
    peaks = log_masses.max(axis=1, keepdims=True, initial=np.finfo(np.float64).min)
    masses = np.exp(log_masses - peaks)
    # The peak alone weighs one, so the floor changes only the rows with no mass.
    shares: Doubles = masses[np.arange(len(columns)), columns] / np.maximum(masses.sum(axis=1), 1)
    return shares


def _no_path(sequence: int) -> ValueError:
    return ValueError(f"Sequence {sequence} has no path through its allowed tags.")
