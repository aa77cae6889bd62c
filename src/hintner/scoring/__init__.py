"""Precision, recall and F1, for spans and for yes/no answers."""

from hintner.scoring.scores import Measure, Scores
from hintner.scoring.sentences import score_sentences
from hintner.scoring.spans import score_spans

__all__ = ["Measure", "Scores", "score_sentences", "score_spans"]
