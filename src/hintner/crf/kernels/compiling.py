"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` when it is first called, and keep the code on disk if that is possible."""
    # No fast-math: it gains little here, and reordered sums lose small terms beside huge scores.
    options = {"nogil": True, "error_model": "numpy"}
    try:
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        compiled = numba.njit(function, **options)
    return cast(Callable[Arguments, Result], compiled)
