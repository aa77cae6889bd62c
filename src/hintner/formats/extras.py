"""The optional library that a format needs."""

import importlib
from typing import Any

from hintner.errors import HintnerError


def import_spacy(name: str) -> Any:
    """spaCy itself, because DocBin stores some strings as ids from its built-in table."""
    try:
        return importlib.import_module("spacy")
    except ImportError:
        raise HintnerError(f"{name}: DocBin needs spaCy: pip install 'hintner[spacy]'") from None
