"""The one way a kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from varsieve.engine.kernels.cache import CheckedCache

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
KERNELS: list[Any] = []


def kernel(function: F) -> F:
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    compiled._cache = CheckedCache(function)
    KERNELS.append(compiled)
    return cast(F, compiled)
