"""Rules that say whether the best candidate's mutual information is more than chance."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Verdict:
    best: int
    bound: float


def best_of_many(scorer: MiScorer, scores: Floats, level: float, draws: int) -> Verdict:
    """Against the best of all candidates when the target is shifted in time."""
    bounds = chance_bounds(scorer, scores, level, draws, quick=True)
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
    scorer: MiScorer, scores: Floats, level: float, draws: int | None = None, quick: bool = False
) -> Floats:
    """For each candidate, the score that chance lets any of them pass with probability `level`.

    A circular shift keeps each series' autocorrelation and the candidates' ties to each other.
    The target's own lags face shuffles instead, since its autocorrelation is what they offer.
    If `quick`, a few draws will do where the best score is far beyond them.
    """
    draws = draws or max(_FIRST_LOOK, round(2 / level))  # Enough for two to pass the bound.
    rows, own = len(scorer.target), scorer.own_past
    shifts = scorer.monitor.random().permutation(circular_shifts(rows, draws))
    shuffled = _shuffles(
        scorer.target, draws if own.any() or len(shifts) < draws else 0, scorer.monitor
    )
    rng = scorer.monitor.random(rows)

    def by_chance(part: slice) -> Floats:
        # A short record cannot be shifted in enough ways, so shuffles make up the number.
        shifts_made = [shifted(scorer.target, k, scorer.dependence, rng) for k in shifts[part]]
        moved = np.array([*shifts_made, *shuffled[part][len(shifts_made) :]])
        found = np.empty((len(scores), len(moved)))
        for group, targets in ((own, shuffled[part]), (~own, moved)):
            if group.any():
                found[group] = scorer.information(scorer.candidates[group], targets)
        return found

    def bounds_from(chance: Floats) -> Floats:
        return ShiftNull(chance, shifts[: chance.shape[1]]).family_bounds(level)

    chance = by_chance(slice(_FIRST_LOOK))
    if draws <= _FIRST_LOOK:
        return bounds_from(chance)
    if quick and scores.max() > 2 * chance.max():
        bounds = bounds_from(chance)
        if scores.max() > bounds[np.argmax(scores)]:
            return bounds
    return bounds_from(np.hstack([chance, by_chance(slice(_FIRST_LOOK, None))]))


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
