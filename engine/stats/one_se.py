"""The one-standard-error rule: of the models that are as good as the best, take the simplest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from varsieve.engine.core.arrays import Floats

_BLOCKS = 20


@dataclass(frozen=True)
class Score:
    value: float
    """Lower is better."""
    standard_error: float = 0.0
    """A difference smaller than this is not worth an input."""

    @classmethod
    def of_losses(cls, losses: Floats) -> "Score":
        """Their mean, and its standard error by blocks, since neighbouring rows err alike."""
        blocks = [block.mean() for block in np.array_split(losses, min(_BLOCKS, len(losses)))]
        mean, error = float(losses.mean()), float(np.std(blocks, ddof=1) / np.sqrt(len(blocks)))
        # Where all rows err alike, as with even classes, chance still gains a few rows' worth.
        return cls(mean, max(error, 10 * mean / len(losses)) + 1e-7)


def one_standard_error(scores: Sequence[Score], sizes: Sequence[float]) -> int:
    """The place of the smallest size whose score is within a standard error of the best."""
    best = min(scores, key=lambda score: score.value)
    good = [k for k, score in enumerate(scores) if score.value <= best.value + best.standard_error]
    return min(good, key=lambda k: (sizes[k], scores[k].value))


def simplest(scores: Mapping[frozenset[int], Score], room: int) -> frozenset[int]:
    """By that rule, among the subsets of at most `room` inputs."""
    allowed = [subset for subset in scores if len(subset) <= room]
    return allowed[one_standard_error([scores[s] for s in allowed], [len(s) for s in allowed])]
