"""The one way a kernel is compiled and cached."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


@cache
def _cache_folder() -> str:
    """Named after all kernel sources, since numba misses an edit to a kernel in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return str(user_cache_path("VarSieve", False) / "kernels" / sha256(sources).hexdigest()[:16])


def kernel(function: F) -> F:
    # numba fixes a function's cache folder here, so the user's own setting can be put back.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_folder()
    try:
        jit = numba.njit(nogil=True, cache=True, fastmath=_FAST_MATH, error_model="numpy")
        return cast(F, jit(function))
    finally:
        numba.config.CACHE_DIR = users_folder
