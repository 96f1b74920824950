"""Gauss-Newton steps in all the dead times, time constants and knots together."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.methods.lags.fit import Fit
from varsieve.engine.methods.lags.inputs import Response
from varsieve.engine.methods.lags.noise import inflation
from varsieve.engine.methods.lags.screen import rounded

_ITERATIONS = 6
_NUDGE = 0.1
"""Of a parameter's longest step, for its derivative."""
_LEAST_SHARE = 0.001


@dataclass(frozen=True)
class Parameter:
    """On a scale where the fit is nearly linear in it, with its bounds and its longest step."""

    owner: int
    name: Literal["lag", "time_constant", "knot"]
    value: float
    low: float
    high: float
    stride: float

    def natural(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.name == "lag":
            return round(value)
        if self.name == "knot":
            return float(f"{value:.{max(2 - int(np.floor(np.log10(self.stride))), 0)}f}")
        return rounded(-1 / np.log(-np.expm1(-value))) if value > 1e-3 else 0.0


def _slowness(time_constant: float) -> float:
    """The log of one more than a store's mean delay, which runs smoothly down to a plain lag."""
    return float(-np.log(-np.expm1(-1 / time_constant))) if time_constant else 0.0


def parameters_of(one: Response, owner: int, share: float) -> list[Parameter]:
    recipe, track = one.recipe, one.track
    if track.is_lone_step and recipe == track.recipe:
        return []  # Moving it would only fit the date of whatever else changed then.
    stride = 2 + (recipe.time_constant + abs(recipe.lag)) / 2
    slowest = _slowness(max(one.slowest(share), recipe.time_constant))
    found = [
        Parameter(owner, "lag", recipe.lag, track.recipe.lag, track.last_lag, stride),
        Parameter(owner, "time_constant", _slowness(recipe.time_constant), 0, slowest, 0.8),
    ]
    if recipe.curve:
        low, high = np.quantile(track.sample, [0.05, 0.95])
        found.append(Parameter(owner, "knot", recipe.knot, low, high, (high - low) / 5))
    return [parameter for parameter in found if parameter.low < parameter.high]


def _derivative(one: Response, parameter: Parameter) -> Floats:
    if parameter.name == "lag":
        ends = [max(parameter.value - 1, parameter.low), min(parameter.value + 1, parameter.high)]
        before, after = (one.moved(lag=int(lag)).columns[0] for lag in ends)
        return np.asarray((after - before) / (ends[1] - ends[0]))
    step = _NUDGE * parameter.stride
    value = parameter.value + step
    natural = value if parameter.name == "knot" else -1 / np.log(-np.expm1(-value))
    return np.asarray((one.moved(**{parameter.name: natural}).columns[0] - one.columns[0]) / step)


def _jacobian(fit: Fit, owners: list[int], slowest: float) -> tuple[list[Parameter], Floats]:
    """The parameters of those inputs, and what each could change that the coefficients cannot."""
    parameters, slopes = list[Parameter](), list[Floats]()
    for owner in owners:
        if isinstance(one := fit.inputs[owner], Response):
            sensitivity = fit.sensitivity(owner)
            for parameter in parameters_of(one, owner, slowest):
                parameters.append(parameter)
                slopes.append(sensitivity * _derivative(one, parameter))
    return parameters, fit.left_of(fit.noise.whiten(np.array(slopes).reshape(-1, len(fit.y))))


def intervals(fit: Fit) -> dict[tuple[int, str], tuple[float, float]]:
    """The 95% range of each input's parameters, from the curvature of the fit."""
    parameters, jacobian = _jacobian(fit, list(range(len(fit.inputs))), 1)
    information = np.dot(jacobian, jacobian.T)
    information += np.diag(1e-6 * np.diag(information) + 1e-12)
    is_plain = np.array([not fit.inputs[p.owner].recipes[0].time_constant for p in parameters])
    ranges = {}
    for k, parameter in enumerate(parameters):
        # A plain lag's first step toward a store is also one toward the next lag, so hold either.
        is_other = [
            p.name != parameter.name if p.owner == parameter.owner else p.name == "time_constant"
            for p in parameters
        ]
        free = ~(is_plain & is_other)
        inverse = np.zeros(len(free))
        inverse[free] = np.linalg.solve(information[np.ix_(free, free)], np.eye(len(free))[k, free])
        swelling = inflation(inverse @ jacobian, fit.residual, sharp=False)
        reach = 1.96 * np.sqrt(inverse[k] * fit.variance * swelling)
        low, high = (parameter.natural(parameter.value + side * reach) for side in (-1, 1))
        ranges[parameter.owner, str(parameter.name)] = low, high
    return ranges


def refined(fit: Fit, owners: list[int], slowest: float, lags_too: bool = True) -> Fit:
    """Moves those inputs for as long as a step lowers the deviance enough to matter."""
    enough = max(2, _LEAST_SHARE * fit.rows)
    for _ in range(_ITERATIONS):
        parameters, jacobian = _jacobian(fit, owners, slowest)
        information, pulls = np.dot(jacobian, jacobian.T), np.dot(jacobian, fit.residual)
        for damping, moves_lags in ((1e-4, True), (1e-4, False), (0.1, True), (1.0, False)):
            steps = _steps(parameters, information, pulls, damping, moves_lags and lags_too)
            if 2 * steps @ pulls - steps @ information @ steps < enough * fit.variance:
                continue
            trial = _moved(fit, parameters, steps)
            if trial.misfit < fit.misfit - enough * fit.variance / 4 and trial.keeps_rows_of(fit):
                fit = trial
                break
        else:
            return fit
    return fit


def _steps(
    parameters: list[Parameter],
    information: Floats,
    pulls: Floats,
    damping: float,
    moves_lags: bool,
) -> Floats:
    """Levenberg-Marquardt, with the rest solved again once a lag is rounded or a bound is met."""
    damped = information + np.diag(damping * np.diag(information) + 1e-12)
    steps, free = np.zeros(len(pulls)), np.ones(len(pulls), bool)
    value, low, high, stride = (
        np.array([[p.value, p.low, p.high, p.stride] for p in parameters]).reshape(-1, 4).T
    )
    low, high = np.maximum(low - value, -stride), np.minimum(high - value, stride)
    is_lag = np.array([p.name == "lag" for p in parameters], bool)
    free &= moves_lags | ~is_lag
    while free.any():
        rest = pulls[free] - damped[np.ix_(free, ~free)] @ steps[~free]
        steps[free] = np.linalg.solve(damped[np.ix_(free, free)], rest)
        beyond = free & ((steps < low) | (steps > high))
        settled = beyond if beyond.any() else free & is_lag
        if not settled.any():
            break
        steps = np.where(settled, np.clip(steps, low, high), steps)
        steps[settled & is_lag] = steps[settled & is_lag].round()
        free &= ~settled
    return steps


def _moved(fit: Fit, parameters: list[Parameter], steps: Floats) -> Fit:
    inputs = list(fit.inputs)
    for parameter, step in zip(parameters, steps, strict=True):
        one, natural = inputs[parameter.owner], parameter.natural(parameter.value + step)
        if isinstance(one, Response) and natural != getattr(one.recipe, parameter.name):
            inputs[parameter.owner] = one.moved(**{parameter.name: natural})
    return replace(fit, inputs=tuple(inputs))
