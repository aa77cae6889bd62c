"""The libraries that a plain install lacks."""

import importlib
from typing import Any

from hintner.errors import HintnerError


def import_extra(module: str, extra: str, needed_by: str) -> Any:
    """Import a module that an extra installs, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise HintnerError(
            f"{needed_by} needs {module.partition('.')[0]}. In hintner's folder, run: "
            f"pip install '.[{extra}]'"
        ) from None
