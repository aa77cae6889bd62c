"""Train a named-entity recogniser from the hints you already have.

The names below are the public interface. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hintner.distilling import distill as distill
    from hintner.errors import HintnerError as HintnerError
    from hintner.evaluation import evaluate as evaluate
    from hintner.loading import load as load
    from hintner.parallel import tag_in_parallel as tag_in_parallel
    from hintner.scoring import Measure as Measure
    from hintner.scoring import Scores as Scores
    from hintner.suggesting import Suggestions as Suggestions
    from hintner.suggesting import suggest as suggest
    from hintner.tagger.tagger import Tagger as Tagger
    from hintner.text.document import Document as Document
    from hintner.text.document import Span as Span
    from hintner.training import train as train

# Imported on first use, since spaCy imports this package for every pipeline that it makes.
_MODULES = {
    "Document": "text.document",
    "HintnerError": "errors",
    "Measure": "scoring",
    "Scores": "scoring",
    "Span": "text.document",
    "Suggestions": "suggesting",
    "Tagger": "tagger.tagger",
    "distill": "distilling",
    "evaluate": "evaluation",
    "load": "loading",
    "suggest": "suggesting",
    "tag_in_parallel": "parallel",
    "train": "training",
}

if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'hintner' has no attribute {name!r}")
        return getattr(import_module(f"hintner.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
