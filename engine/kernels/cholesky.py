"""The normal equations, by Cholesky's method: pivoted for least squares, and plain for ridge."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.kernels.compiler import kernel


@kernel
def inverse_factor(gram: Floats, least: float) -> Floats:
    """Rows R with R gram R' = I. A column is left out once only `least` of its square is free."""
    size = len(gram)
    scales, free, order = np.empty(size), np.empty(size), np.arange(size)
    for j in range(size):
        scales[j] = 1 / (np.sqrt(gram[j, j]) + 1e-150)
        free[j] = gram[j, j] > 0
    # In the order of the pivots: the inverse up to the diagonal, and the factor beyond it.
    both, rank = np.zeros((size, size)), 0
    for k in range(size):
        best = k
        for j in range(k + 1, size):
            if free[j] > free[best]:
                best = j
        if not free[best] > least:
            break
        order[k], order[best], free[k], free[best] = order[best], order[k], free[best], free[k]
        inverse, factor, pivot = both[k, : k + 1], both[k, k + 1 :], order[k]
        inverse[k] = 1
        for j in range(len(factor)):
            other = order[k + 1 + j]
            factor[j] = gram[pivot, other] * scales[pivot] * scales[other]
        for i in range(k):
            earlier = both[i]
            earlier[k], earlier[best] = earlier[best], earlier[k]
            share, later = earlier[k], earlier[k + 1 :]
            for j in range(i + 1):
                inverse[j] -= share * earlier[j]
            for j in range(len(factor)):
                factor[j] -= share * later[j]
        row, shrink, rank = both[k], 1 / np.sqrt(free[k]), k + 1
        for j in range(size):
            row[j] *= shrink
        for j in range(len(factor)):
            free[k + 1 + j] -= factor[j] * factor[j]
    root = np.zeros((rank, size))
    for k in range(rank):
        for j in range(k + 1):
            root[k, order[j]] = both[k, j] * scales[order[j]]
    return root


@kernel
def ridge_solutions(sums: Floats, penalty: Floats, targets: int) -> Floats:
    """Shape (grams, targets, terms), for as many of the first terms as `penalty` has.

    Each of `sums` is a Gram matrix of terms and then targets. SciPy's solver would hold the GIL.
    """
    size, first_target = len(penalty), sums.shape[1] - targets
    square, solutions = np.empty((size, size)), np.empty((len(sums), targets, size))
    for k in range(len(sums)):
        for i in range(size):
            for j in range(size):
                square[i, j] = sums[k, i, j]
            square[i, i] += penalty[i]
        factor = np.linalg.cholesky(square)
        for i in range(size):
            for target in range(targets):
                own, total = solutions[k, target], sums[k, first_target + target, i]
                for j in range(i):
                    total -= factor[i, j] * own[j]
                own[i] = total / factor[i, i]
        for i in range(size - 1, -1, -1):
            for target in range(targets):
                own = solutions[k, target]
                own[i] = found = own[i] / factor[i, i]
                for j in range(i):
                    own[j] -= factor[i, j] * found
    return solutions
