"""Train a named-entity recogniser from the hints you already have.

The names below are the public interface. Every submodule is internal.
"""

from hintner.errors import HintnerError
from hintner.evaluation import evaluate
from hintner.scoring import Measure, Scores
from hintner.tagger.tagger import Tagger, load
from hintner.text.document import Document, Span
from hintner.training import train

__all__ = [
    "Document",
    "HintnerError",
    "Measure",
    "Scores",
    "Span",
    "Tagger",
    "evaluate",
    "load",
    "train",
]
