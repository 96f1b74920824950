"""What an input must show to be worth having, and whether it does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.methods.lags.fit import Fit
from varsieve.engine.methods.lags.inputs import Input, Response
from varsieve.engine.methods.lags.noise import inflation, is_shared_cycle
from varsieve.engine.methods.lags.screen import lag_price
from varsieve.engine.methods.lags.space import Space
from varsieve.engine.methods.lags.tracks import LONGEST_TIME_CONSTANT


@dataclass(frozen=True, kw_only=True)
class Penalties:
    """Evidence is in units of deviance, and a share is of the variance still unexplained."""

    whitens: bool
    variable: float
    """Evidence for a new variable, beyond twice the log of their number."""
    further: float
    """Evidence for another input of a variable that is proven."""
    lag_weight: float
    """Times the prior's price of a dead time."""
    slowest: float
    """The longest time constant, as a share of the target's record."""
    least_share: float
    """On a long record, less than this is certain but of no use."""


PROOF = Penalties(
    whitens=True,
    variable=14,
    further=18,
    lag_weight=1,
    slowest=LONGEST_TIME_CONSTANT,
    least_share=0.003,
)
"""Whitened rows are nearly independent, so they prove variables and fix their timing."""
SKILL = Penalties(
    whitens=False, variable=10, further=5, lag_weight=2, slowest=1 / 30, least_share=0.01
)
"""Whitening hides slow effects, which a model needs. Long lags and very slow stores match slow
errors by chance."""
DOUBT = replace(SKILL, variable=PROOF.variable, further=PROOF.further)
"""Where one straight response for each variable fits, another is more likely chance than not."""

_CURVE = 4.0
"""Twice the log of the curves or products that are tried beside a plain response."""
_LEAST_BEND_PRICE, _BEND_SHARE, _BEND_EVIDENCE = 14.0, 0.004, 8.0
"""A bend must beat the best of a hundred by chance, be of some use, and outlast slow errors."""
_LONE_STEP = 12
"""Times the usual price. The best of many drifts reaches several times it by chance."""
_FEWEST_ROWS = 30
_TRIED = 8
_SPENT_ROWS = 2
"""A level and a slope fit any two independent rows."""


def _likelihood_ratio(fit: Fit, score: float, swelling: float = 1.0) -> float:
    """The score statistic never exceeds the independent rows, so alone it proves nothing on few.

    The ratio grows without limit as the fit nears perfection.
    """
    rows = fit.misfit / fit.variance
    share = min(score / rows, 1 - 1e-9)
    # The effect's own agreement with the errors has swollen their estimate by its share. What is
    # left counts twice, since few independent rows are also poorly counted, as in random walks.
    independent = rows / max(swelling / (1 + share), 1) ** 2
    return float(max(score / swelling, (_SPENT_ROWS - independent) * np.log1p(-share)))


class Trial(NamedTuple):
    input: Input
    gain: float
    """The fall in deviance."""
    evidence: float
    """What is left of the gain once it is allowed that rows repeat each other."""
    price: float

    @property
    def passes(self) -> bool:
        return self.evidence > self.price

    @property
    def worth(self) -> float:
        return self.gain / self.price


@dataclass(frozen=True)
class Weigher:
    space: Space
    penalties: Penalties
    proven: frozenset[str] = frozenset()

    def is_new(self, fit: Fit, one: Input) -> bool:
        known = {self.space.target, *self.space.forced, *self.proven, *fit.variables}
        return not one.is_calendar and one.variable not in known

    def price(self, fit: Fit, one: Input) -> float:
        penalties, price = self.penalties, self.penalties.further
        if self.is_new(fit, one):
            # The first column must show that anything drives the target at all.
            is_first = not any(self.space.is_column(other) for other in fit.inputs)
            price = 2 * np.log(self.space.variables) + (PROOF if is_first else penalties).variable
        if isinstance(one, Response):
            lag, constant = one.recipe.lag - one.track.recipe.lag, one.recipe.time_constant
            price += penalties.lag_weight * float(lag_price(lag, constant))
            price += _CURVE * bool(one.recipe.curve)
        spare = len(one.columns) - 1
        return float(price + spare + 2 * np.sqrt(spare))

    def bend_price(self, fit: Fit) -> float:
        least = max(_LEAST_BEND_PRICE, _BEND_SHARE * fit.rows)
        if self.penalties.whitens or not fit.inputs:
            return least
        return max(least, _BEND_EVIDENCE * self._inflation(fit.index, fit.residual))

    def _inflation(self, effect: Floats, errors: Floats) -> float:
        return inflation(effect, self.space.anomalies(errors), sharp=False)

    def evidence(self, fit: Fit, one: Input, effect: Floats) -> float:
        """For letting in an input that would explain `effect` of the residual."""
        if self.is_new(fit, one):
            # A daily or weekly pattern that both sides share proves nothing.
            own, errors = map(self.space.anomalies, (effect, fit.residual))
            if is_shared_cycle(own, errors):
                return 0.0
            along = np.maximum(own @ errors, 0) ** 2 / (own @ own + 1e-300)
            gain = np.minimum(effect @ effect, along)
            evidence = _likelihood_ratio(
                fit, gain / fit.variance, inflation(own, errors, sharp=True)
            )
            if self.proven and isinstance(one, Response) and one.recipe == one.track.recipe:
                # A lone step or trend is one coincidence, unless it leaves next to no drift behind.
                left = errors - own * (own @ errors) / (own @ own + 1e-300)
                wald = gain / (left @ left / fit.rows + 1e-300) / inflation(own, left, sharp=True)
                return max(evidence, float(wald) / _LONE_STEP)
            return evidence
        if self.penalties.whitens or not self.space.is_column(one):
            return self.wald(fit, effect)
        return float(effect @ effect / fit.variance / self._inflation(effect, fit.residual))

    def wald(self, fit: Fit, effect: Floats) -> float:
        """Against the errors that would remain, since a strong effect is not its own noise."""
        left = fit.residual - effect
        variance = fit.variance * max(1 - float(effect @ effect) / fit.misfit, 1e-9)
        wald, rows = (
            effect @ effect / variance / self._inflation(effect, left),
            fit.misfit / fit.variance,
        )
        return float(rows * np.log1p(wald / rows))  # On few rows, Wald's own is far too high.

    def best(self, fit: Fit, offers: Sequence[Input], factor: Floats | None = None) -> Trial | None:
        """The leading offer that pays its price, alone or times `factor`; or the nearest miss."""
        taken = {one.recipes for one in fit.inputs}
        possible = (
            one for one in offers if one.recipes not in taken and not self._is_too_slow(one)
        )
        offers = list({one.recipes: one for one in possible}.values())
        if not offers:
            return None
        raw = np.concatenate([one.columns for one in offers])
        white = fit.noise.whiten(raw if factor is None else raw * factor)
        starts = np.cumsum([0, *(len(one.columns) for one in offers)])
        by_column = np.dot(white, fit.residual) ** 2 / fit.free_lengths(white) / fit.variance
        gains = np.add.reduceat(by_column, starts[:-1])
        prices = np.array([self.price(fit, one) + _CURVE * (factor is not None) for one in offers])
        misses = []
        for k in np.argsort(-gains / prices, kind="stable")[:_TRIED].tolist():
            one, gain, price = offers[k], float(gains[k]), float(prices[k])
            if _likelihood_ratio(fit, gain) < price:
                misses.append(Trial(one, gain, gain, price))
                break
            rows_left = (fit.known & one.known).sum()
            is_slight = gain < self.penalties.least_share * fit.rows
            if is_slight or rows_left < max(min(_FEWEST_ROWS, 0.7 * len(fit.y)), fit.rows / 10):
                continue
            effect = fit.effect_of(white[starts[k] : starts[k + 1]])
            trial = Trial(one, gain, self.evidence(fit, one, effect), price)
            if trial.passes:
                return trial
            misses.append(trial)
        return max(misses, key=lambda miss: miss.evidence / miss.price, default=None)

    def _is_too_slow(self, one: Input) -> bool:
        share = self.penalties.slowest
        return isinstance(one, Response) and one.recipe.time_constant > one.slowest(share)
