"""Silencing scikit-learn where an unfinished fit is good enough."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

_LOCK = Lock()  # The warning filters are shared by all threads.


@contextmanager
def without_convergence_warnings() -> Iterator[None]:
    from sklearn.exceptions import ConvergenceWarning

    with _LOCK, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield
