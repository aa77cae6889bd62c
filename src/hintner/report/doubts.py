"""Listed terms that look wrong, for the report and for `suggest`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from hintner.arrays import Floats, maximum_over
from hintner.hints.evidence import Evidence
from hintner.hints.matching import key_of
from hintner.render.pages import Excerpt
from hintner.report.excerpts import excerpt
from hintner.report.mistakes import overlapping
from hintner.text.document import Span
from hintner.text.markup import Mark

# As a share of the likeness of a label's median term.
_UNLIKE = 0.3
_FEWEST_TERMS = 10

Listed = tuple[str, str]
"""A term's key, and its label."""


class Doubt(NamedTuple):
    """A term, its number of matches, why it looks wrong, and a match in its context."""

    term: str
    label: str
    matches: int
    reason: str
    example: Excerpt


def unlike_terms(evidence: Evidence, matches: Iterable[Span], likeness: Floats) -> set[Listed]:
    """The terms whose matches have little in common with the other matches of their labels.

    A network learns a frequent term by heart, right or wrong. `likeness` [words, labels] judges a
    word without any occurrence of itself. `matches` are those of the evidence, in its order.
    """
    scores: dict[Listed, list[float]] = defaultdict(list)
    key = cache(key_of)
    # A term is as good as its most telling word: "of" says nothing of "loss of appetite".
    best = maximum_over(likeness, evidence.matches)
    best = np.where(evidence.match_labels, best, -np.inf).max(axis=1)
    for match, score in zip(matches, best.tolist(), strict=True):
        scores[key(match.text), match.label].append(score)
    by_label: dict[str, dict[str, float]] = defaultdict(dict)
    for (term, label), values in scores.items():
        by_label[label][term] = sum(values) / len(values)
    return {
        (term, label)
        for label, means in by_label.items()
        if len(means) >= _FEWEST_TERMS
        for bar in [_UNLIKE * float(np.median(list(means.values())))]
        for term, mean in means.items()
        if mean < bar
    }


def doubted_terms(
    documents: Iterable[tuple[str, list[Span], list[Span]]], unlike: Collection[Listed] = ()
) -> list[Doubt]:
    """From each text, its matches and the model's spans. Those that match most come first.

    A term is doubted if it is `unlike` the others, or if the model rejects most of its matches.
    A match within a longer span of its label is not rejected.
    """
    key = cache(key_of)
    verdicts: dict[Listed, Counter[str | None]] = defaultdict(Counter)
    places: dict[tuple[Listed, str | None], tuple[str, Span]] = {}
    for text, matches, found in documents:
        for match in matches:
            labels = [span.label for span in overlapping(found, match)]
            accepted = not set(labels).isdisjoint(match.labels or [match.label])
            verdict = match.label if accepted else next(iter(labels), None)
            term = key(match.text), match.label
            verdicts[term][verdict] += 1
            places.setdefault((term, verdict), (text, match))
    doubts = []
    for term, counts in verdicts.items():
        label, total = term[1], counts.total()
        if 2 * counts[label] < total:
            verdict, count = next(pair for pair in counts.most_common() if pair[0] != label)
            done = "not tagged" if verdict is None else f"tagged as {verdict}"
            reason = f"{done} in {count:,} of {total:,}"
        elif term in unlike:
            verdict, reason = label, "unlike the label's other terms"
        else:
            continue
        text, match = places[term, verdict]
        extent = match.start, match.end
        shown = excerpt(text, extent, [Mark(*extent, label, "untagged")])
        doubts.append(Doubt(" ".join(match.text.split()), label, total, reason, shown))
    return sorted(doubts, key=lambda doubt: -doubt.matches)
