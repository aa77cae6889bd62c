"""The distant set of Nooralahzadeh et al. (2019): sentences with a match, partly annotated."""

from dataclasses import dataclass

import numpy as np
import sentencex

from hintner.arrays import Bools, Ints, indices_of
from hintner.crf.scheme import OUTSIDE
from hintner.hints.evidence import Evidence
from hintner.hints.phrases import mine_phrases
from hintner.progress import log


@dataclass(frozen=True)
class DistantSet:
    """The ranges of words of the sentences, and the tags `allowed` [words, tags] in all text."""

    firsts: Ints
    ends: Ints
    allowed: Bools

    def __len__(self) -> int:
        return len(self.firsts)

    def words_of(self, chosen: Bools | None = None) -> Bools:
        """[words]: those of the `chosen` [sentences], or of all."""
        numbers = slice(None) if chosen is None else chosen
        words = np.zeros(len(self.allowed), dtype=bool)
        words[indices_of(self.firsts[numbers], self.ends[numbers])] = True
        return words


def distant_set(evidence: Evidence) -> DistantSet:
    """Matched words take their type. Others may take any tag, or with phrases only theirs may."""
    matched = evidence.matches[~evidence.gold[evidence.matches[:, 0]], 0]
    sentences = _sentences(evidence)
    numbers = np.unique(sentences.searchsorted(matched, "right") - 1)
    phrases = evidence.phrases
    if phrases is None and len(numbers) and not _gold_shows_what_is_outside(evidence):
        log.warning(
            "With no gold for some label, nothing says which words are outside it, and a partial "
            "CRF would tag them all. Going on with --phrases auto."
        )
        phrases = mine_phrases(evidence)
    allowed = evidence.allowed.copy()
    if phrases is not None:
        allowed[~evidence.gold & ~phrases, OUTSIDE + 1 :] = False
    evidence.scheme.mark(allowed, evidence.matches, evidence.match_labels)
    return DistantSet(sentences[numbers], sentences[numbers + 1], allowed)


def _gold_shows_what_is_outside(evidence: Evidence) -> bool:
    classes = evidence.classes[evidence.gold]
    return bool((~classes[classes[:, OUTSIDE], 1:]).any(axis=0).all())


def _sentences(evidence: Evidence) -> Ints:
    """The offsets of the sentences. None crosses a sequence or cuts a match."""
    may_cut = np.append(evidence.may_start, False)
    may_cut[indices_of(evidence.matches[:, 0] + 1, evidence.matches[:, 1])] = False
    cuts = [evidence.sequences]
    for layout, offset in zip(evidence.layouts, evidence.documents.tolist(), strict=False):
        if len(layout) and not evidence.gold[offset]:
            found = sentencex.get_sentence_boundaries("en", layout.text)
            firsts = offset + layout.starts.searchsorted([each["start_index"] for each in found])
            cuts.append(firsts[may_cut[firsts]])
    return np.unique(np.concatenate(cuts))
