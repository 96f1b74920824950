"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), grown and read one at a time.

A tree is four arrays over its nodes: the feature and the cut that each one tests, its first child,
which the second follows, and the mean of its rows. A leaf is its own child, and has no finite cut.
"""

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import f32

Nodes = tuple[Ints, Floats, Ints, Floats]


@kernel
def grow_trees(
    x: Floats,
    targets: Floats,
    count: int,
    sampled: int,
    depth: int,
    leaf: int,
    tried: int,
    feedback: float,
    seed: int,
) -> tuple[Nodes, Ints]:
    """The nodes of `count` trees, and their roots. `x` and `targets` are (columns, rows).

    Each tree sees `sampled` rows. That share, `feedback`, of what it predicts is taken from the
    targets of the next: none makes a forest, and some makes boosting.
    """
    room = count * min(2 ** (depth + 1), 2 * (sampled // leaf) + 1)
    values = np.empty((room, len(targets)), f32)
    nodes = np.zeros(room, np.int32), np.empty(room, f32), np.empty(room, np.int32), values
    roots, rows = np.zeros(count + 1, np.int32), np.arange(x.shape[1]).astype(np.uint32)
    left, state = targets.copy(), np.full(1, 2 * seed + 1, np.uint64)
    for tree in range(count):
        for i in range(sampled):
            pick = i + int(_uniform(state) * (len(rows) - i))
            rows[i], rows[pick] = rows[pick], rows[i]
        roots[tree + 1] = _grow(
            x, left, rows[:sampled], nodes, roots[tree], depth, leaf, tried, state
        )
        if feedback:
            add_trees(x, nodes, roots[tree : tree + 1], -feedback, left)
    used = roots[-1]
    kept = (
        nodes[0][:used].copy(),
        nodes[1][:used].copy(),
        nodes[2][:used].copy(),
        values[:used].copy(),
    )
    return kept, roots[:-1]


@kernel
def add_trees(x: Floats, nodes: Nodes, roots: Ints, weight: float, total: Floats) -> None:
    """Adds each tree's predictions, times `weight`, to `total`, which is (outputs, rows)."""
    features, cuts, children, values = nodes
    places = np.empty(x.shape[1], np.uint32)
    for root in roots:
        places[:] = root
        # All rows go down a level together, which leaves the processor no branch to guess.
        moved = np.uint32(1)
        while moved:
            moved = np.uint32(0)
            for i in range(len(places)):
                at = places[i]
                places[i] = children[at] + (x[np.uint32(features[at]), i] > cuts[at])
                moved |= places[i] ^ at
        for output in range(len(total)):
            for i in range(len(places)):
                total[output, i] += f32(weight) * values[places[i], output]


@kernel
def _grow(
    x: Floats,
    targets: Floats,
    rows: Ints,
    nodes: Nodes,
    root: int,
    depth: int,
    leaf: int,
    tried: int,
    state: Ints,
) -> int:
    """Writes one tree from `root` on, and returns the first node that is still free.

    Each node tries a cut between two random rows in each of `tried` random features.
    """
    features, cuts, children, values = nodes
    order, ordered = np.arange(len(x)), np.empty((len(targets), len(rows)), f32)
    seen, free = np.empty(len(rows), f32), root + 1
    waiting = [(free - 1, 0, len(rows), 0)]
    while waiting:
        node, start, stop, level = waiting.pop()
        own, size = rows[start:stop], stop - start
        for output in range(len(targets)):
            total = f32(0)
            for i in range(size):
                ordered[output, i] = targets[output, own[i]]
            for i in range(size):
                total += ordered[output, i]
            values[node, output] = total / size

        best, best_cut, best_merit = -1, f32(0), f32(0)
        for turn in range(tried if size >= 2 * leaf and level < depth else 0):
            pick = turn + int(_uniform(state) * (len(order) - turn))
            order[turn], order[pick] = order[pick], order[turn]
            feature = order[turn]
            for i in range(size):
                seen[i] = x[feature, own[i]]
            one, other = seen[int(_uniform(state) * size)], seen[int(_uniform(state) * size)]
            cut, below, merit = f32(one + _uniform(state) * (other - one)), f32(0), f32(0)
            for i in range(size):
                below += f32(seen[i] <= cut)
            if min(below, size - below) < leaf:
                continue
            for output in range(len(targets)):
                total = f32(0)
                for i in range(size):
                    total += ordered[output, i] * f32(seen[i] <= cut)
                merit += (total - below * values[node, output]) ** 2
            merit /= below * (f32(size) - below)
            if merit > best_merit:
                best, best_cut, best_merit = feature, cut, merit

        if best < 0:
            cuts[node], children[node] = np.inf, node
            continue
        features[node], cuts[node], children[node] = best, best_cut, free
        middle = start + _partition(own, x[best], best_cut)
        waiting.append((free, start, middle, level + 1))
        waiting.append((free + 1, middle, stop, level + 1))
        free += 2
    return free


@kernel
def _uniform(state: Ints) -> float:
    """From 0 up to 1, by Knuth's congruence: NumPy's generator is too slow for small nodes."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(np.int64(state[0] >> np.uint64(11))) * 2.0**-53


@kernel
def _partition(rows: Ints, column: Floats, cut: np.float32) -> int:
    """Moves the rows at or below the cut to the front, without a branch, and counts them."""
    count = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[count] = rows[count], row
        count += column[row] <= cut
    return count
