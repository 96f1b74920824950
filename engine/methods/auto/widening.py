"""More inputs, where no small model is right and many candidates each help a little."""

from dataclasses import replace

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.wording import count
from varsieve.engine.methods.auto.errors import Working
from varsieve.engine.methods.auto.fit import SPANNED, TermFit
from varsieve.engine.methods.auto.gls import Gls
from varsieve.engine.methods.auto.inflation import Inflation
from varsieve.engine.methods.auto.penalties import LEAST_SHARE
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.stats.autocorrelation import LONGEST_SPAN
from varsieve.engine.stats.scaling import standardised

_MOST_TESTED = 300
"""Spread over the candidates. The test takes time with the cube of this."""
_RIDGES = np.geomspace(1e-6, 100, 25)
_LEAST_RATIO = 5.4
"""The 1% point of the likelihood ratio for a variance, which cannot be negative."""
_RATIO_FOR_ONE = 30
"""Divided by the inputs. A few inputs are often the whole truth, and a dozen seldom are."""
_MANY_INPUTS = 10
"""A model of so many is no exact law, so what a plain linear model clearly needs may join it."""
_PRICE, _SERIES_PRICE = 3.0, 4.0
"""Above AIC's 2, since each is the best of many, and more so where neighbouring rows are alike."""
_MOST_ADDED, _PATIENCE = 30, 3
_STORES = (5, 25, 125)
"""Time constants in rows, as of a soil or a tank."""
_FEWEST_INDEPENDENT = 30
"""Errors that wander agree with any slow candidate, whatever the correction."""


def widened(search: Search, fit: TermFit) -> TermFit:
    """If the fit is clearly incomplete, the best of the other candidates join it as lines."""
    data, known = search.data, search.data.known(fit.variables)
    outside = [
        j
        for j in search.outside(fit)
        # A slight help is not worth any rows.
        if not search.features.is_category(j) and not (j in data.gaps and data.gaps[j][known].any())
    ]
    if not outside or not 0 < len(fit.variables) < search.most:
        return fit
    judged = replace(fit, working=fit.working.only(known))
    inflation = search.inflation
    if data.is_classes and data.serial:  # Logistic regression has no filter for spells.
        inflation = Inflation(data.dependence, LONGEST_SPAN)
    if _is_incomplete(search, judged, outside, inflation):
        price = _SERIES_PRICE if data.is_series else _PRICE
        added = _forward(search, judged, outside, len(fit.variables), inflation, price)
    elif len(fit.variables) >= _MANY_INPUTS:
        price, added = search.penalties.of_all(search.plain(outside[:1])), []
    else:
        return fit
    if not data.is_classes:
        # The error model plays down extreme rows and slow effects, which a squared error does not.
        y, inputs = standardised(data.y)[None], [*fit.variables, *added]
        working = Working(y, y, Gls.plain(data.rows), 1e-9).only(known)
        plain = replace(fit, terms=[(), *search.plain(inputs)], working=working)
        if fit.working.gls.is_dependent:  # Slow errors fit more candidates by chance.
            inflation, price = (
                Inflation(data.dependence, LONGEST_SPAN),
                max(price, 2 * _SERIES_PRICE),
            )
        added += _forward(search, plain, outside, len(inputs), inflation, price)
    if added:
        search.monitor.findings.append(
            "No small set of inputs is complete, so the selection also has "
            f"{count(len(added), 'input')} of slight help."
        )
    return replace(fit, terms=[*fit.terms, *search.plain(added)])


def _is_incomplete(search: Search, fit: TermFit, outside: list[int], inflation: Inflation) -> bool:
    """Whether the other candidates help together, or slow averages of the inputs do."""
    inputs = search.plain(fit.variables)
    fit = replace(fit, terms=[*fit.terms, *inputs])
    bar = max(_LEAST_RATIO, _RATIO_FOR_ONE / len(inputs))
    tested = search.plain(outside[k] for k in spread_rows(len(outside), _MOST_TESTED))
    if _joint_evidence(fit, fit.columns(tested), inflation) > bar:
        return True
    if not search.data.is_series:
        return False
    lines = pd.DataFrame(search.raw(inputs).T)
    stores = np.vstack([lines.ewm(alpha=1 / rows).mean().to_numpy().T for rows in _STORES])
    return _joint_evidence(fit, fit.working.gls(stores), inflation) > _RATIO_FOR_ONE


def _joint_evidence(fit: TermFit, columns: Floats, inflation: Inflation) -> float:
    """The likelihood ratio for small random slopes of them all, as ridge regression assumes."""
    free = fit.left_of(columns) / np.sqrt(np.vecdot(columns, columns).mean() + 1e-30)
    sizes, axes = np.linalg.eigh(np.dot(free, free.T))
    sizes, axes = sizes[kept := sizes > _RIDGES[0] / 100], axes[:, kept]
    squares = ((axes.T @ (free @ fit.residual.T)) ** 2).sum(axis=1) / sizes / fit.variance
    if inflation.is_possible:
        squares /= inflation.of(axes.T @ free, fit.residual)
    shrinkage = sizes / (sizes + _RIDGES[:, None])
    ratios = shrinkage @ squares + len(fit.residual) * np.log1p(-shrinkage).sum(axis=1)
    return float(ratios.max())


def _forward(
    search: Search, fit: TermFit, outside: list[int], taken: int, inflation: Inflation, price: float
) -> list[int]:
    """The candidates whose lines pay that price in turn, when `taken` inputs are in already.

    One that falls short may be paid for by the next few, as where a difference of two matters.
    """
    outside = [j for j in outside if j not in fit.variables]
    columns, rows = fit.columns(search.plain(outside)), fit.working.rows
    least = SPANNED * np.vecdot(columns, columns) + 1e-20
    free, residual, added = fit.left_of(columns), fit.residual.copy(), list[int]()
    paid, debt = 0, 0.0
    for _ in range(min(_MOST_ADDED, len(outside), search.most - taken)):
        search.monitor.check()
        variance = (residual**2).sum() / fit.size + fit.working.floor
        sizes = np.maximum(np.vecdot(free, free), least)
        gains = ((free @ residual.T) ** 2).sum(axis=1) / sizes / variance
        factors = inflation.of(free, residual)
        worths = gains - np.maximum(price * factors * len(residual), LEAST_SHARE * rows)
        is_open = rows / factors >= _FEWEST_INDEPENDENT
        is_open[added] = False
        if len(added) - paid > _PATIENCE or not is_open.any():
            break
        pays = is_open & (worths > 0)
        best = int(np.argmax(np.where(pays if pays.any() else is_open, gains, -1)))
        added.append(best)
        if (debt := debt - worths[best]) < 0:
            paid, debt = len(added), 0.0
        direction = free[best] / np.linalg.norm(free[best])
        for series in (free, residual):
            series -= np.outer(series @ direction, direction)
    return [outside[k] for k in added[:paid]]
