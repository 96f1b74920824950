"""Small dense regressions. Columns and responses are rows of their arrays.

Work on the threads uses `np.dot`, since `@` keeps the GIL where its result is small.
"""

from functools import reduce

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.kernels.cholesky import inverse_factor
from varsieve.engine.kernels.products import add_cross, add_product

_BLOCK_ROWS, _BLOCK_WORK = 4096, 10**7
"""The least that is worth handing to another thread, in rows and in multiplications."""
_SPANNED = 1e-10
"""Among columns of length one, a direction with a smaller squared length is rounding."""


def _for_kernel(values: Floats, dtype: type | None = None) -> Floats:
    """Any other layout would be compiled apart."""
    flags = values.flags
    is_fit = flags.c_contiguous and flags.writeable and (dtype is None or values.dtype == dtype)
    return values if is_fit else np.array(values, dtype, order="C")


def cross(these: Floats, columns: Floats, rows: slice = slice(None)) -> Floats:
    """`these @ columns.T` in double precision, over some of the rows."""
    start, stop, _ = rows.indices(columns.shape[1])
    if columns.dtype != np.float32:
        return np.asarray(np.dot(these[:, rows], columns[:, rows].T))
    is_gram, columns = these is columns, _for_kernel(columns)
    these = columns if is_gram else _for_kernel(these, None if these.dtype == np.float32 else float)

    def of_block(block: slice) -> Floats:
        total = np.zeros((len(these), len(columns)))
        add_cross(total, these, columns, start + block.start, start + block.stop, is_gram)
        return total

    size = max(_BLOCK_ROWS, _BLOCK_WORK // max(len(these) * len(columns), 1))
    return reduce(np.add, parallel_map(of_block, chunks(stop - start, size) or [slice(0, 0)]))


def combined(weights: Floats, columns: Floats) -> Floats:
    """`weights @ columns`, in double precision."""
    if columns.dtype != np.float32:
        return np.asarray(np.dot(weights, columns))
    total = np.zeros((len(weights), columns.shape[1]))
    weights, columns = _for_kernel(weights, float), _for_kernel(columns)
    parallel_map(
        lambda block: add_product(total, weights, columns, block.start, block.stop),
        chunks(columns.shape[1], max(_BLOCK_ROWS, _BLOCK_WORK // max(weights.size, 1))),
    )
    return total


def inverse_root(gram: Floats) -> Floats:
    """Times the columns with this Gram matrix, it gives orthonormal rows that span them."""
    return inverse_factor(np.ascontiguousarray(gram, float), _SPANNED)


def _spectral_root(gram: Floats) -> Floats:
    """Several times slower, but it favours none of the columns that span one another."""
    lengths = np.sqrt(np.diag(gram)) + 1e-150
    sizes, directions = np.linalg.eigh(gram / lengths / lengths[:, None])
    keep = sizes > _SPANNED
    return np.asarray((directions[:, keep] / np.sqrt(sizes[keep])).T / lengths)


def orthonormal(columns: Floats, dtype: type = float) -> Floats:
    """Orthonormal rows that span `columns`."""
    return np.asarray(combined(inverse_root(cross(columns, columns)), columns), dtype)


def slopes_of(columns: Floats, responses: Floats, shortest: bool = False) -> tuple[Floats, int]:
    """Those of least squares, and the number of directions that the columns span.

    Where many slopes fit equally, a spanned column gets none, unless the `shortest` are asked for.
    """
    root = (_spectral_root if shortest else inverse_root)(cross(columns, columns))
    return cross(responses, columns) @ root.T @ root, len(root)


def solved(gram: Floats, sums: Floats) -> Floats:
    """The normal equations' solution. `sums` has a row for each response, as the result has."""
    root = inverse_root(gram)
    return np.asarray(sums @ root.T @ root)


def least_squares(columns: Floats, responses: Floats) -> Floats:
    """The fitted values."""
    return combined(slopes_of(columns, responses)[0], columns)


def logistic(
    columns: Floats, observed: Floats, start: Floats | None = None
) -> tuple[float, Floats]:
    """The deviance and log chances of multinomial regression, from the log chances `start`.

    A light ridge keeps the slopes finite where the classes can be told apart perfectly.
    """
    classes, rows = observed.shape
    basis = orthonormal(columns) * np.sqrt(rows)
    base = np.log(observed.mean(axis=1, keepdims=True) + 1e-12)
    ridge = 0.02

    def evaluate(slopes: Floats) -> tuple[float, Floats, Floats]:
        logits = base + slopes @ basis
        logits -= logits.max(axis=0)
        logits -= np.log(np.exp(logits).sum(axis=0))
        return float(ridge * (slopes**2).sum() - 2 * (logits * observed).sum()), logits, slopes

    starts = [np.zeros((classes, len(basis)))]
    if start is not None:
        slopes = (start - base - (start - base).mean(axis=0)) @ basis.T / rows
        starts += [slopes, slopes / 2]
    deviance, logits, slopes = min(map(evaluate, starts), key=lambda fit: fit[0])
    for _ in range(30):
        chances = np.exp(logits)
        gradient = (observed - chances) @ basis.T - ridge * slopes
        step = _newton_step(basis, chances, gradient, ridge)
        trials = (evaluate(slopes + length * step) for length in 0.3 ** np.arange(9))
        before = deviance
        deviance, logits, slopes = next(
            (t for t in trials if t[0] < before), (deviance, logits, slopes)
        )
        if (gradient * step).sum() < 0.2 or deviance == before:
            break
    return deviance, logits


def _newton_step(basis: Floats, chances: Floats, gradient: Floats, ridge: float) -> Floats:
    classes, size = gradient.shape
    own = np.array([(basis * weights) @ basis.T for weights in chances * (1 - chances)])
    inverse = np.linalg.inv(own + ridge * np.eye(size))

    # Conjugate gradients on the joint system, preconditioned by each class's own curvature.
    step, left, direction, energy = (
        np.zeros_like(gradient),
        gradient,
        np.zeros_like(gradient),
        np.inf,
    )
    for _ in range(1 if classes == 2 else 5):
        guess = (inverse @ left[..., None])[..., 0]
        before, energy = energy, (guess * left).sum() + 1e-300
        direction = guess + energy / before * direction
        moved = chances * (direction @ basis)
        bent = (moved - chances * moved.sum(axis=0)) @ basis.T + ridge * direction
        length = energy / ((direction * bent).sum() + 1e-300)
        step, left = step + length * direction, left - length * bent
    return step
