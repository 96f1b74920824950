"""Partial least squares regression, by the kernel algorithm of Dayal and MacGregor."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class PlsModel:
    """Each array has a row for each component. Those past the inputs' rank are zero."""

    weights: Floats
    rotations: Floats
    """Times the centred inputs, these give the components at length one."""
    loadings: Floats
    """Of the targets."""
    input_means: Floats
    target_means: Floats

    @classmethod
    def fit(cls, inputs: Floats, targets: Floats, components: int) -> Self:
        """Inputs and targets are standardised rows."""
        means = [rows.mean(axis=1, keepdims=True, dtype=float) for rows in (inputs, targets)]
        x, y = inputs - means[0], targets - means[1]
        cross = np.dot(x, y.T)
        weights, rotations, input_loadings = np.zeros((3, components, len(x)))
        loadings = np.zeros((components, len(y)))
        for k in range(components):
            directions, sizes, _ = np.linalg.svd(cross, full_matrices=False)
            if sizes[0] < 1e-6 * x.shape[1]:  # Only rounding is left to explain.
                break
            weights[k] = directions[:, 0]
            rotation = weights[k] - input_loadings @ weights[k] @ rotations
            scores = np.dot(rotation, x)
            rotations[k] = rotation / (length := np.linalg.norm(scores))
            input_loadings[k], loadings[k] = np.dot(x, scores) / length, rotations[k] @ cross
            cross -= np.outer(input_loadings[k], loadings[k])
        return cls(weights, rotations, loadings, *means)

    def predictions(self, inputs: Floats) -> Floats:
        """With 0, 1, 2, ... components: shape (components + 1, targets, rows)."""
        parts = self.loadings[:, :, None] * (self.rotations @ (inputs - self.input_means))[:, None]
        means = np.broadcast_to(self.target_means, (1, *parts.shape[1:]))
        return np.concatenate([means, parts]).cumsum(axis=0)

    def slopes(self, components: int) -> Floats:
        return self.loadings[:components].T @ self.rotations[:components]

    def vip(self, components: int, owners: list[int]) -> Floats:
        """Wold's variable importance in projection, of each owner. Its mean square is 1."""
        explained = (self.loadings[:components] ** 2).sum(axis=1)
        shares = np.bincount(owners, explained @ self.weights[:components] ** 2)
        return np.asarray(np.sqrt(len(shares) * shares / (explained.sum() + 1e-300)))
