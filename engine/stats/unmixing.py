"""Independent components, where the data can show them."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.stats.quiet import without_convergence_warnings

_FITTED_ROWS = 10_000
_ROUNDS, _ITERATIONS = 10, 20


def unmixing(white: Floats, monitor: Monitor) -> Floats:
    """The rotation that makes uncorrelated rows of unit variance most independent, by FastICA."""
    from sklearn.decomposition import fastica

    sample = white[:, spread_rows(white.shape[1], _FITTED_ROWS)].T.astype(float)
    rotation = np.eye(len(white))
    for done in range(_ROUNDS if len(white) > 1 else 0):
        monitor.progress("Unmixing the components", done / _ROUNDS)
        # Normal directions never settle, and need not: any rotation of them is as independent.
        with without_convergence_warnings():
            _, rotation, _, taken = fastica(
                sample, whiten=False, w_init=rotation, max_iter=_ITERATIONS, return_n_iter=True
            )
        if taken < _ITERATIONS:
            break
    return rotation


def principal(columns: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues and the scores at unit variance, of centred rows of length one."""
    wide = len(columns) > columns.shape[1]
    sizes, axes = principal_axes(columns.T @ columns if wide else columns @ columns.T)
    scores = axes.T if wide else (axes / np.sqrt(sizes)).T @ columns
    return sizes, scores * (signs_of(scores) * np.sqrt(columns.shape[1]))


def principal_axes(gram: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues that are more than rounding, largest first, and their vectors as columns."""
    sizes, axes = np.linalg.eigh(gram)
    keep = np.flatnonzero(sizes > 1e-9)[::-1]
    return sizes[keep], axes[:, keep]


def signs_of(scores: Floats) -> Floats:
    """An eigenvector's sign is arbitrary, so the skew settles it."""
    return np.where(np.einsum("ij,ij,ij->i", scores, scores, scores) < 0, -1.0, 1.0)[:, None]
