"""Randomised trees, either averaged or boosted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.kernels.trees import Nodes, add_trees, grow_trees

_MOST_SAMPLED = 4000


@dataclass(frozen=True, eq=False)
class Forest:
    nodes: Nodes
    roots: Ints
    weight: float
    """Of each tree."""

    @classmethod
    def averaged(cls, z: Floats, targets: Floats, count: int, seed: int) -> Self:
        return cls(*_grown(z, targets, count, z.shape[1], 24, 5, 0.0, seed), 1 / count)

    @classmethod
    def boosted(cls, z: Floats, targets: Floats, count: int, seed: int) -> Self:
        rows = z.shape[1]
        rate, leaf = min(7.5 / count, 0.5), int(np.clip(rows // 40, 1, 10))
        return cls(*_grown(z, targets, count, (rows + 1) // 2, 5, leaf, rate, seed), rate)

    def check(self, features: int) -> None:
        """The kernel trusts its indices, so those from a damaged file must not reach it."""
        tested, cuts, children, values = self.nodes
        own = np.arange(len(values))
        is_leaf = (children == own) & (cuts == np.inf)
        is_sound = (is_leaf | (children > own) & (children < len(own) - 1)) & (tested >= 0)
        if not ((is_sound & (tested < features)).all() and np.isin(self.roots, own).all()):
            raise ValueError("These are not trees.")

    def __call__(self, z: Floats) -> Floats:
        """Shape (targets, rows), from (features, rows)."""
        total = np.zeros((self.nodes[3].shape[1], z.shape[1]), np.float32)
        add_trees(_single(z), self.nodes, self.roots, self.weight, total)
        return total


def _grown(
    z: Floats, targets: Floats, count: int, rows: int, depth: int, leaf: int, rate: float, seed: int
) -> tuple[Nodes, Ints]:
    tried, sampled = min(len(z), max(6, len(z) // 3), 30), min(rows, _MOST_SAMPLED)
    return grow_trees(_single(z), _single(targets), count, sampled, depth, leaf, tried, rate, seed)


def _single(values: Floats) -> Floats:
    return np.ascontiguousarray(values, np.float32)
