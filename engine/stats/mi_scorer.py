"""Mutual information of many candidates with one target, in parallel."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.stats.information import Estimator


@dataclass(frozen=True)
class MiScorer:
    """Encoded candidates against an encoded target."""

    estimator: Estimator
    candidates: np.ndarray
    target: np.ndarray
    own_past: Flags
    """Which candidates are lags of the target."""
    monitor: Monitor
    dependence: Dependence | None = None
    """Of the rows, where the scores are to be tested against chance."""

    @classmethod
    def of(
        cls,
        estimator: Estimator,
        candidates: Floats,
        target: Floats,
        own_past: Flags,
        monitor: Monitor,
        dependence: Dependence | None = None,
    ) -> Self:
        """From plain values, with a row for each candidate."""
        coded = estimator.encode(target)
        encoded = np.empty((len(candidates), len(coded)), coded.dtype)

        def fill(part: slice) -> None:
            encoded[part] = estimator.encode_each(candidates[part])

        monitor.map(fill, chunks(len(candidates), 1 + min(24, 250_000 // len(coded))))
        return cls(estimator, encoded, coded, own_past, monitor, dependence)

    def information(self, these: np.ndarray, those: np.ndarray) -> Floats:
        """`estimator.between`, in parallel batches that are short enough to cancel."""
        pairs = max(1, self.estimator.pairs_per_batch // self.estimator.rows)
        width = min(len(those), pairs)
        height = min(max(1, pairs // width), -(-len(these) // (4 if width == 1 else 12)))
        result = np.empty((len(these), len(those)))

        def fill(block: tuple[slice, slice]) -> None:
            result[block] = self.estimator.between(these[block[0]], those[block[1]])

        self.monitor.map(
            fill, [(a, b) for a in chunks(len(these), height) for b in chunks(len(those), width)]
        )
        return result

    def scores(self) -> Floats:
        return self.information(self.candidates, self.target[None])[:, 0]
