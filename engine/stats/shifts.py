"""What a score would be by chance, from circular shifts of one series against the others."""

import numpy as np
import scipy

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.sampling import spread_rows

_FEWEST_DRAWS = 8
"""What the shifts of the slowest series are worth. With this, random walks pass a 2% test 3% of
the time, and a real link between them is still found."""


def circular_shifts(rows: int, most: int) -> Ints:
    """Spread over the record, and none so small that it keeps a real link."""
    margin = max(1, rows // 20)
    return margin + spread_rows(rows - 2 * margin + 1, most)


def shifted(
    values: np.ndarray, shift: int, dependence: Dependence | None, rng: np.random.Generator
) -> np.ndarray:
    """Along the last axis. Sites or batches trade places whole, and all shift by the same share.

    That keeps what the rows of a batch share, and what sites share at one time.
    """
    if dependence is None or dependence.batches is None:
        return np.concatenate([values[..., shift:], values[..., :shift]], axis=-1)
    rows, sizes = values.shape[-1], np.bincount(dependence.batches)
    batches = rng.permutation(len(sizes))
    starts, sizes = (np.cumsum(sizes) - sizes)[batches], sizes[batches]
    within = np.arange(rows) + np.repeat(sizes * shift // rows + sizes - np.cumsum(sizes), sizes)
    places = np.repeat(starts, sizes) + within % np.repeat(sizes, sizes)
    return np.asarray(values[..., np.argsort(dependence.batches, kind="stable")[places]], order="C")


class ShiftNull:
    """From scores of shape (candidates, draws), whose first draws were made by `shifts`.

    Slow or coarse candidates score differently by chance, so each is measured on its own scale.
    """

    def __init__(self, chance: Floats, shifts: Ints) -> None:
        self._floor = min(chance.min(), 0.0)
        self._roots = np.cbrt(chance - self._floor)  # Cube roots are nearly normal.
        self._centre, variance = self._roots.mean(axis=1), self._roots.var(axis=1)
        self._deviation = np.sqrt((variance + variance.mean()) / 2) + 1e-9
        inflation = _inflation(self._roots[:, np.argsort(shifts)]) if len(shifts) > 1 else 1
        self._draws = np.maximum(chance.shape[1] / inflation, _FEWEST_DRAWS)

    def bounds(self, level: float) -> Floats:
        """What each candidate passes with probability `level`.

        This is Student's prediction limit, since its centre and deviation are only estimates.
        """
        draws = self._draws
        critical = -scipy.special.stdtrit(draws - 1, level) * np.sqrt((draws + 1) / (draws - 1))
        limits = (self._centre + critical * self._deviation) ** 3
        return np.asarray(np.maximum(limits, self._centre**3 + 1e-6) + self._floor)

    def family_bounds(self, level: float) -> Floats:
        """What any of them passes with probability `level`, by Westfall and Young's maximum."""
        largest = ((self._roots.T - self._centre) / self._deviation).max(axis=1)
        return self.bounds(scipy.special.ndtr(-np.quantile(largest, 1 - level, method="higher")))


def _inflation(scores: Floats) -> Floats:
    """How many neighbouring shifts are worth one draw. A slow series barely moves between them."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    size = np.einsum("ij,ij->i", centred, centred) + 1e-30
    memory = np.clip(1 - (np.diff(centred) ** 2).sum(axis=1) / (2 * size), 0, 0.99)
    lags = range(1, 1 + scores.shape[1] // 12)
    summed = sum(np.einsum("ij,ij->i", centred[:, k:], centred[:, :-k]) for k in lags)
    return np.asarray(np.maximum((1 + memory) / (1 - memory), 1 + 2 * summed / size))
