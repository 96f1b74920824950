"""How the target answers a lasting rise in one variable, by the model's mean slopes."""

from dataclasses import dataclass

import numpy as np

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate

Slopes = list[tuple[Candidate, float]]
_SETTLED = 0.05
"""Within this share of its largest size, which a first-order lag is after three time constants."""
_MOST_FED_BACK = 0.98
"""Past this, the slopes are too rough to say where the target's own past takes it."""
_MOST_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class StepResponse:
    clock: Clock
    start: float
    """The steps from the rise to the first of `changes`."""
    changes: Floats
    """For one unit more, step by step."""
    holds_own_past: bool
    """Whether it leaves out what the target's own past then carries on."""

    @property
    def final(self) -> float:
        return float(self.changes[-1])

    @property
    def peak(self) -> float:
        return float(self.changes[np.abs(self.changes).argmax()])

    @property
    def settled(self) -> float:
        moving = np.flatnonzero(np.abs(self.changes - self.final) > _SETTLED * abs(self.peak))
        return self.start + (moving[-1] + 1 if len(moving) else 0)


def step_response(slopes: Slopes, feedback: Slopes, prepared: Prepared) -> StepResponse | None:
    """`feedback` are the slopes of the target's own past. Without lags there is no response."""
    if not prepared.question.has_lags:
        return None
    home, horizon = prepared.evaluator.clock, prepared.question.horizon
    clock = prepared.evaluator.source(slopes[0][0].variable).clock
    first = min(c.lag for c, _ in slopes)
    pulses = _pulses(slopes, -first)
    start = first + horizon * (home.days / clock.days if clock.days else 1)
    echo = _pulses(feedback, horizon) if feedback else np.zeros(1)
    if feedback and clock == home and echo.sum() < _MOST_FED_BACK:
        length = len(pulses) + 8 * np.abs(echo) @ np.arange(len(echo)) / (1 - echo.sum())
        padded = np.pad(pulses, (0, int(min(length, _MOST_STEPS))))
        if len(padded) * len(echo) < _MOST_STEPS**2:
            whole = StepResponse(clock, start, _echoed(padded, echo).cumsum(), False)
            if whole.settled - start < 0.7 * len(padded):
                return whole
    return StepResponse(clock, start, pulses.cumsum(), bool(feedback))


def _echoed(pulses: Floats, echo: Floats) -> Floats:
    """An autoregressive filter. Importing SciPy's takes longer than a whole small run."""
    order, weights = len(echo) - 1, echo[:0:-1].copy()
    response = np.pad(pulses, (order, 0))
    for t in range(len(pulses)):
        response[order + t] += weights @ response[t : order + t]
    return response[order:]


def _pulses(slopes: Slopes, later: int) -> Floats:
    """What one unit in a single step adds to the prediction, step by step."""
    ends = (c.depth + later + 8 * c.time_constant for c, _ in slopes)
    pulses = np.zeros(int(max(ends)) + 2)
    for recipe, slope in slopes:
        own = pulses[recipe.lag + later :]
        if recipe.time_constant:
            decay = np.exp(-np.arange(len(own)) / recipe.time_constant)
            stored = slope * decay / decay.sum()
            own += np.diff(stored, prepend=0) if recipe.form == "diff" else stored
        elif recipe.form == "diff":
            own[[0, recipe.window]] += slope, -slope
        else:
            own[: recipe.window or 1] += slope / (recipe.window if recipe.form == "mean" else 1)
    return pulses
