"""Where compiled kernels are kept, so that none is compiled twice and no stale one ever runs.

numba's own cache misses an edit to a kernel in another file, keys a frozen app on which of its
programs is running, and fails or crashes on a damaged file.
"""

import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, InTreeCacheLocator
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

from varsieve.engine.core.version import VERSION


@cache
def cache_folder() -> Path:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    made_by = f"{VERSION} {numba.__version__} {sys.version}".encode()
    return (
        user_cache_path("VarSieve", False) / "kernels" / sha256(sources + made_by).hexdigest()[:16]
    )


class _Locator(InTreeCacheLocator):  # type: ignore[misc]
    @classmethod
    def from_function(cls, function: Any, file: str) -> Self:
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return cache_folder().name


class _Storage(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class CheckedCache(FunctionCache):  # type: ignore[misc]
    """Files that differ from their checksum are compiled again. So are those it cannot write."""

    _impl_class = _Storage

    def _files(self) -> list[Path]:
        return sorted(Path(self.cache_path).glob(f"{self._impl.filename_base}.*nb?"))

    def _checksum(self) -> bytes:
        return sha256(b"".join(file.read_bytes() for file in self._files())).digest()

    @property
    def _checksum_file(self) -> Path:
        return Path(self.cache_path) / f"{self._impl.filename_base}.sha256"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            if (
                self._checksum_file.exists()
                and self._checksum_file.read_bytes() == self._checksum()
            ):
                # numba would first load all its compiler's parts, which takes a quarter second.
                rtsys.initialize(context)
                return self._load_overload(signature, context)
            for file in self._files():
                file.unlink()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
            self._checksum_file.write_bytes(self._checksum())
