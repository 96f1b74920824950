"""Terms of a regression, made as they are needed: shaped, multiplied, whitened and sketched.

Making a term again is quicker than fetching it from memory.
"""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.columns import RANK_SCALE
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import f32, half_wave

PLAIN, SQUARE, WAVE, ABOVE, BELOW, ON, OFF, SIGN, IS = range(9)

Terms = tuple[Floats, Floats, Ints]
"""Source rows, of which the first is all ones; features; and each term's three features.

A feature is a source, a shape, a knot or frequency, the source of its fading, and its mean. It
fades toward that mean where a value is not known. Feature 0 is all ones, and so is no fading.
"""
Whitening = tuple[Floats, Floats, Ints, Floats, Ints, Floats]
"""Weights, autoregressive coefficients, breaks, carried shares, batch starts and loadings."""


@kernel
def _shaped(x: Floats, shape: int, at: np.float32, out: Floats) -> None:
    if shape == PLAIN:
        for i in range(len(x)):
            out[i] = x[i]
    elif shape == SQUARE:
        for i in range(len(x)):
            out[i] = x[i] * x[i]
    elif shape == WAVE:
        for i in range(len(x)):
            turns = at * (x[i] * f32(0.5 / RANK_SCALE) + f32(0.25))
            out[i] = half_wave(f32(2) * abs(turns - np.floor(turns + f32(0.5))))
    elif shape in (ABOVE, BELOW):
        side = f32(1 if shape == ABOVE else -1)
        for i in range(len(x)):
            beyond = side * (x[i] - at)
            out[i] = beyond if beyond > 0 else f32(0)
    elif shape == IS:
        for i in range(len(x)):
            out[i] = x[i] == at
    else:
        high, low = f32(shape != OFF), f32(-1 if shape == SIGN else shape == OFF)
        for i in range(len(x)):
            out[i] = high if x[i] > at else low


@kernel
def _multiply(terms: Terms, term: int, start: int, column: Floats, spare: Floats) -> None:
    sources, features, factors = terms
    span = slice(start, start + len(column))
    for place in range(3):
        if place and not factors[term, place]:
            return
        feature, out = features[factors[term, place]], spare if place else column
        _shaped(sources[int(feature[0])][span], int(feature[1]), feature[2], out)
        if feature[3]:
            fading, mean = sources[int(feature[3])][span], feature[4]
            for i in range(len(out)):
                out[i] += (f32(1) - fading[i]) * (mean - out[i])
        for i in range(len(column) if place else 0):
            column[i] *= spare[i]


@kernel
def _whiten(column: Floats, whitening: Whitening, spare: Floats) -> None:
    weights, ar, breaks, carried, starts, loadings = whitening
    order = len(ar)
    for i in range(len(column) if order else 0):
        spare[i] = column[i]
    later = column[order:]
    for k in range(order):
        earlier, share = spare[order - 1 - k :], ar[k]
        for i in range(len(later)):
            later[i] -= share * earlier[i]
    for k in range(len(breaks)):
        row = breaks[k]
        if row > 0:
            column[row] = spare[row] - carried[k] * spare[row - 1]
    for i in range(len(weights)):
        column[i] *= weights[i]
    for k in range(len(starts)):
        first, stop = starts[k], starts[k + 1] if k + 1 < len(starts) else len(column)
        shared = f32(0)
        for i in range(np.uint64(first), np.uint64(stop)):
            shared += column[i] * loadings[i]
        for i in range(np.uint64(first), np.uint64(stop)):
            column[i] -= shared * loadings[i]


@kernel
def whiten(columns: Floats, whitening: Whitening) -> Floats:
    """In place: less `ar[k]` times the value k + 1 rows earlier, weighted, and pooled in batches.

    The rows at the breaks instead lose the carried share of the row before. Within each batch,
    a column v then becomes v - loadings (loadings . v).
    """
    spare = np.empty(columns.shape[1], f32)
    for j in range(len(columns)):
        _whiten(columns[j], whitening, spare)
    return columns


@kernel
def fill_terms(columns: Floats, terms: Terms, start: int, whitening: Whitening) -> Floats:
    """Writes each term's whitened values, from row `start` on."""
    spare = np.empty(columns.shape[1], f32)
    for term in range(len(terms[2])):
        _multiply(terms, term, start, columns[term], spare)
        _whiten(columns[term], whitening, spare)
    return columns


@kernel
def _sketch(column: Floats, residual: Floats, signs: Floats, out: Floats) -> None:
    width = len(out) - len(residual)
    for k in range(len(residual)):
        total, row = f32(0), residual[k]
        for i in range(len(column)):
            total += column[i] * row[i]
        out[width + k] = total
    for start in range(0, len(column), width):
        part, own = column[start : start + width], signs[start : start + width]
        for i in range(len(part)):
            out[i] += part[i] * own[i]


@kernel
def sketch_columns(columns: Floats, residual: Floats, signs: Floats, width: int) -> Floats:
    """Each column times `signs`, wrapped to `width` and summed; then its products with `residual`.

    This is Charikar's CountSketch, which nearly keeps the lengths and angles of the columns.
    """
    sketches = np.zeros((len(columns), width + len(residual)), f32)
    for j in range(len(columns)):
        _sketch(columns[j], residual, signs, sketches[j])
    return sketches


@kernel
def sketch_terms(
    terms: Terms, whitening: Whitening, residual: Floats, signs: Floats, width: int
) -> Floats:
    """The same for whitened terms, which never leave the processor's cache."""
    sketches = np.zeros((len(terms[2]), width + len(residual)), f32)
    column, spare = np.empty(len(signs), f32), np.empty(len(signs), f32)
    for term in range(len(sketches)):
        _multiply(terms, term, 0, column, spare)
        _whiten(column, whitening, spare)
        _sketch(column, residual, signs, sketches[term])
    return sketches
