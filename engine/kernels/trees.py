"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

Evidence fits hundreds of forests and asks each for one prediction. So the unseen rows go down a
tree as it grows, no tree is stored, and a branch that none of them takes is not grown.
"""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import f32


@kernel
def tree_predictions(
    known: Floats, targets: Floats, unseen: Floats, leaf: int, tried: int, rng: np.random.Generator
) -> Floats:
    """One tree's predictions, (outputs, unseen rows). The inputs are (features, rows).

    Each node tries a random cut in each of `tried` features, and leaves `leaf` rows on each side.
    """
    rows, asked = np.arange(known.shape[1]), np.arange(unseen.shape[1])
    features, ordered = np.arange(len(known)), targets.copy()
    values, totals = np.empty(len(rows), f32), np.empty(len(targets), f32)
    predictions = np.empty((len(targets), len(asked)), f32)
    nodes = [(0, len(rows), 0, len(asked))]
    while nodes:
        start, stop, first, last = nodes.pop()
        own, size, spread = rows[start:stop], stop - start, f32(0)
        for output in range(len(targets)):
            wanted, total = ordered[output][start:stop], f32(0)
            for i in range(size):
                wanted[i] = targets[output, own[i]]
            for i in range(size):
                total += wanted[i]
                spread += abs(wanted[i] - wanted[0])
            totals[output] = total

        best, best_cut, best_merit = -1, f32(0), f32(-1)
        for turn in range(tried if size >= 2 * leaf and spread > 0 else 0):
            pick = turn + int(rng.random() * (len(features) - turn))
            features[turn], features[pick] = features[pick], features[turn]
            column = known[features[turn]]
            low = high = column[own[0]]
            for i in range(size):
                value = values[i] = column[own[i]]
                low, high = value if value < low else low, value if value > high else high
            cut, below = f32(low + rng.random() * (high - low)), f32(0)
            for i in range(size):
                below += f32(values[i] <= cut)
            if min(below, size - below) < leaf:
                continue
            merit = f32(0)
            for output in range(len(targets)):
                wanted, left = ordered[output][start:stop], f32(0)
                for i in range(size):
                    left += wanted[i] * f32(values[i] <= cut)
                merit += (left - below * totals[output] / f32(size)) ** 2
            merit /= below * (f32(size) - below)
            if merit > best_merit:
                best, best_cut, best_merit = features[turn], cut, merit

        if best < 0:
            for output in range(len(targets)):
                for i in range(first, last):
                    predictions[output, asked[i]] = totals[output] / size
            continue
        middle = start + _partition(own, known[best], best_cut)
        between = first + _partition(asked[first:last], unseen[best], best_cut)
        if between > first:
            nodes.append((start, middle, first, between))
        if last > between:
            nodes.append((middle, stop, between, last))
    return predictions


@kernel
def _partition(rows: Ints, column: Floats, cut: np.float32) -> int:
    """Moves the rows at or below the cut to the front, without a branch, and counts them."""
    count = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[count] = rows[count], row
        count += column[row] <= cut
    return count
