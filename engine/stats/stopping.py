"""Rules that say whether the best candidate's mutual information is more than chance."""

from dataclasses import dataclass, replace

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.stats.mi_scorer import MiScorer
from varsieve.engine.stats.shifts import ShiftNull, circular_shifts, shifted

SIGNIFICANCE = Option(
    "Significance", "The accepted chance of selecting any useless input.", 0.001, 0.5
)
_FIRST_LOOK = 20
_HOPELESS = 3 / _FIRST_LOOK
_CLEAR = 1.5  # Times the bound of the first look, which is itself higher than that of all draws.


@dataclass(frozen=True)
class Verdict:
    best: int
    bound: float


def best_of_many(scorer: MiScorer, scores: Floats, level: float, draws: int) -> Verdict:
    """Against the best of all candidates when the target is shifted in time."""
    best = int(np.argmax(scores))
    if draws > _FIRST_LOOK:  # A clear winner needs only a few draws, of itself alone.
        alone = replace(
            scorer, candidates=scorer.candidates[[best]], own_past=scorer.own_past[[best]]
        )
        bound = float(_by_chance(alone, _FIRST_LOOK).bounds(level / len(scores))[0])
        if scores[best] > _CLEAR * bound:
            return Verdict(best, bound)
        # Nor do clear losers, which three of those draws already beat.
        first = _by_chance(scorer, _FIRST_LOOK)
        if (scores < first.family_bounds(max(level, _HOPELESS))).all():
            return _nearest(scores, first.family_bounds(level))
    return _nearest(scores, chance_bounds(scorer, scores, level, draws))


def _nearest(scores: Floats, bounds: Floats) -> Verdict:
    """The best of those that pass their bounds, or else the one that comes closest."""
    passing = scores > bounds
    best = int(
        np.argmax(
            np.where(passing, scores, -np.inf)
            if passing.any()
            else (scores + 1e-9) / (np.abs(bounds) + 1e-9)
        )
    )
    return Verdict(best, float(bounds[best]))


def chance_bounds(
    scorer: MiScorer, scores: Floats, level: float, draws: int | None = None
) -> Floats:
    """For each candidate, the score that chance lets any of them pass with probability `level`."""
    draws = draws or max(_FIRST_LOOK, round(2 / level))  # Enough for two to pass the bound.
    return _by_chance(scorer, draws).family_bounds(level)


def _by_chance(scorer: MiScorer, draws: int) -> ShiftNull:
    """A circular shift keeps each series' autocorrelation and the candidates' ties to each other.

    The target's own lags face shuffles instead, since its autocorrelation is what they offer.
    """
    target, own, rng = scorer.target, scorer.own_past, scorer.monitor.random()
    shifts = circular_shifts(len(target), draws)
    shuffled = _shuffles(target, draws if own.any() or len(shifts) < draws else 0, scorer.monitor)
    # A short record cannot be shifted in enough ways, so shuffles make up the number.
    moved = [
        *(shifted(target, k, scorer.dependence, rng) for k in shifts),
        *shuffled[len(shifts) :],
    ]
    chance = np.empty((len(own), draws))
    for group, targets in ((own, shuffled), (~own, np.array(moved))):
        if group.any():
            chance[group] = scorer.information(scorer.candidates[group], targets)
    return ShiftNull(chance, shifts)


def bootstrap(scorer: MiScorer, scores: Floats, level: float, draws: int) -> Verdict:
    """Against shuffles of the best candidate alone, as Sharma (2000) published it."""
    best = int(np.argmax(scores))
    chance = scorer.information(
        _shuffles(scorer.candidates[best], draws, scorer.monitor), scorer.target[None]
    )
    return Verdict(best, float(np.quantile(chance, 1 - level)))


def critical_value(scorer: MiScorer, scores: Floats, level: float, draws: int) -> Verdict:
    """Against simulated pairs of independent variables, with this estimator and this many rows."""
    untied = scorer.estimator.encode(np.arange(len(scorer.target), dtype=float))
    chance = scorer.information(_shuffles(untied, draws, scorer.monitor), untied[None])
    return Verdict(int(np.argmax(scores)), float(np.quantile(chance, 1 - level)))


def hampel(scorer: MiScorer, scores: Floats, level: float, draws: int) -> Verdict:
    """Against the other candidates: three scaled median absolute deviations above their median."""
    bound = np.median(scores) + 3 * 1.4826 * np.median(np.abs(scores - np.median(scores)))
    return Verdict(int(np.argmax(scores)), float(bound))


def _shuffles(values: np.ndarray, draws: int, monitor: Monitor) -> np.ndarray:
    return monitor.random(len(monitor.steps)).permuted(np.tile(values, (draws, 1)), axis=1)
