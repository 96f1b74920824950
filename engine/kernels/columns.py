"""Regression columns: products of features, weighted and whitened."""

import numpy as np

from varsieve.engine.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel


@kernel
def product_columns(features: Floats, factors: Ints, weights: Floats, memory: Floats) -> Floats:
    """For each row of `factors`, the product of those three features, whitened and then weighted.

    Whitening subtracts `memory[k]` times the value k + 1 rows earlier, and zeroes the first rows.
    """
    rows, order = len(weights), len(memory)
    columns = np.empty((len(factors), rows), np.float32)
    product = np.empty(rows, np.float32)
    for term in range(len(factors)):
        a, b, c = features[factors[term, 0]], features[factors[term, 1]], features[factors[term, 2]]
        column = columns[term]
        for i in range(rows):
            column[i] = product[i] = a[i] * b[i] * c[i]
        later = column[order:]
        for k in range(order):
            earlier, share = product[order - 1 - k :], memory[k]
            for i in range(len(later)):
                later[i] -= share * earlier[i]
        for i in range(rows):
            column[i] *= weights[i]
        column[:order] = 0
    return columns
