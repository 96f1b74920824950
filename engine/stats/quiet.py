"""Silencing scikit-learn where an unfinished fit is good enough."""

import warnings
from contextlib import AbstractContextManager

from varsieve.engine.core.sharing import shared


@shared
def without_convergence_warnings() -> AbstractContextManager[object]:
    from sklearn.exceptions import ConvergenceWarning

    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
