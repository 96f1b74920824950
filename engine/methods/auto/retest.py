"""Second looks at the inputs, for the ways in which a search can be fooled."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import filterfalse

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.methods.auto.classes import pruned
from varsieve.engine.methods.auto.features import Term
from varsieve.engine.methods.auto.fit import TermFit
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.stats.autocorrelation import intraclass, variance_inflation
from varsieve.engine.stats.regression import combined, orthonormal, slopes_of
from varsieve.engine.stats.scaling import ranks, standardised

_BEYOND_DOUBT = 15
"""To save time, an input that gains this many times its price is not tested again."""
_CURVE_SURCHARGE = 2
"""The terms were the best of many, which a test of them alone does not know."""
_ALONE_SURCHARGE = 2.5
"""Keeps pure noise from yielding one input."""
_ROBUST_ALLOWANCE = 1.1
"""The robust test has noise of its own, which would otherwise lower every gain."""
_CHANCE_ENTRIES, _CHANCE_SHAPES = 4, 20
"""Chance gains no more than that many entry prices and that much, whatever the terms."""
_TAMED = 0.995
_ROWS_PER_INPUT = 10
_ROWS_PER_SHAPE, _SHAPE_COUNTS, _SHAPE_VALUES = 8, (20, 150), 2_500_000
"""Rich shapes must leave most of the rows free, and take little time."""
_WAVES = 6
_BUMP_DIMENSIONS = 6
"""In more, a hundred bumps cover too little of the space to be worth their time."""


def retested(search: Search, model: TermFit, tell: Callable[[TermFit], None]) -> TermFit:
    """Go through the inputs, weakest first, and drop each that fails a second look."""
    cleared = set(search.data.forced)
    margin_of = cache(lambda model, j: np.divide(*worth(search, model, j)))
    for _ in range(len(model.variables)):
        margins = {j: margin_of(model, j) for j in model.variables if j not in cleared}
        weakest = min(margins, key=margins.__getitem__, default=None)
        has_batches = search.data.dependence.batches is not None  # Few of them fool any margin.
        if weakest is None or (margins[weakest] > _BEYOND_DOUBT and not has_batches):
            break
        search.monitor.progress(f"Checking {search.data.candidates[weakest].label}")
        cleared.add(weakest)
        rest, its = model.split(weakest)
        # Terms that were added for polish must not sink an input that one plain line can prove.
        tries = dict.fromkeys([tuple(its), tuple(search.plain([weakest]))])
        if all(np.less(*proven_worth(search, rest, weakest, list(terms))) for terms in tries):
            search.barred.add(weakest)
            model = search.fitted(_regrown(search, model, weakest), logit=search.data.is_classes)
            tell(model)
    return model


def with_batch_drivers(search: Search, model: TermFit) -> TermFit:
    """While a batch's driver is out, its effect counts as the noise that it is judged against."""
    while len(model.working.gls.loadings) and len(model.variables) < search.most:
        if not (outside := list(filterfalse(search.varies_in_batches, search.outside(model)))):
            break
        best = outside[int(model.gains(search.plain(outside)).argmax())]
        other = search.fitted([*model.terms, *search.plain([best])])
        rest, its = other.split(best)
        if np.less(*proven_worth(search, rest, best, its)):
            break
        model = other
    return model


def with_rows_left(search: Search, model: TermFit) -> TermFit:
    """Drops the weakest inputs with gaps, while too few rows have them all to fit the terms."""
    data = search.data
    while data.known(model.variables).sum() < min(
        _ROWS_PER_INPUT * len(model.variables), data.rows / 2
    ):
        if not (free := (data.gaps.keys() & model.variables) - {*data.forced}):
            break
        weakest = min(sorted(free), key=lambda j: np.divide(*worth(search, model, j)))
        search.barred.add(weakest)
        model = search.fitted(model.split(weakest)[0].terms, logit=data.is_classes)
    return model


def worth(search: Search, model: TermFit, variable: int) -> tuple[float, float]:
    """The deviance that the variable explains, and the price that it must beat."""
    model = model.judging(variable)
    rest, _ = model.split(variable)
    if search.data.is_classes:
        rows = model.working.used
        gain = search.deviance(rest.terms, rows) - search.deviance(model.terms, rows)
    else:
        gain = model.gain_from(variable)
    return float(gain), model.penalties.of_all(model.terms) - model.penalties.of_all(rest.terms)


def _regrown(search: Search, model: TermFit, variable: int) -> list[Term]:
    """The best terms of the other inputs, which may need shapes that the variable stood in for."""
    start, its = model.split(variable)
    factors = [tuple(f for f in term if f.variable != variable) for term in its]
    rest, _ = search.improved(search.cheapest(start, factors)[0], [])
    if not search.data.is_classes:
        return rest.terms
    tries = (pruned(search, terms) for terms in (start.terms, [*start.terms, *rest.terms]))
    return min(tries, key=lambda fit: fit[1])[0]


def proven_worth(
    search: Search, rest: TermFit, variable: int, its: list[Term]
) -> tuple[float, float]:
    """The gain that survives a rich model of the rest and honest error bars; and its price."""
    model = replace(rest, terms=[*rest.terms, *its]).judging(variable)
    rows = model.working.rows
    columns = model.working.gls(
        np.vstack([search.raw(rest.terms), _rich_shapes(search, model, rest)])
    )
    both = np.vstack([model.columns(its), model.working.response])
    slopes, spanned = slopes_of(columns, both)
    own, left = np.vsplit(both - combined(slopes, columns), [len(its)])
    directions = orthonormal(own)
    effect = left @ directions.T @ directions
    residual = left - effect
    inflation = variance_inflation(effect, residual, search.data.dependence)
    if search.data.is_classes:  # Rare classes are far from normal, so only the likelihood will do.
        gain = worth(search, model, variable)[0] / inflation
    else:
        spare = max(rows - spanned - len(its), 1)
        plain = float((effect**2).sum() / ((residual**2).sum() / spare + model.working.floor))
        robust = _robust_gain(effect, left, directions) * spare / max(rows - len(its), 1)
        gain = min(plain, _ROBUST_ALLOWANCE * robust / inflation)
    gain = _for_few_values(
        gain, effect, search.data.rows / inflation, search.data.dependence, len(its)
    )

    entry = search.penalties.of_variable(variable)
    price = entry + sum(search.penalties.of_terms(its))
    price += _CURVE_SURCHARGE if its != search.plain([variable]) else 0
    price += 0 if rest.variables else _ALONE_SURCHARGE
    return gain, min(price, _CHANCE_ENTRIES * entry + _CHANCE_SHAPES)


def _for_few_values(
    gain: float, effect: Floats, independent: float, dependence: Dependence, terms: int
) -> float:
    """From Wald's statistic to a likelihood ratio, where few values measure the noise."""

    def ratio(wald: float, freedom: float) -> float:
        return float(freedom * np.log1p(max(wald, 0) / freedom))

    if (batches := dependence.batches) is not None:
        between = gain * intraclass(effect, batches).mean()
        gain += ratio(between, max(batches.max() - terms, 0.5)) - between
    return ratio(gain, 1 / max(1 / independent - 1 / effect.shape[1], 1e-9))


def _robust_gain(effect: Floats, left: Floats, directions: Floats) -> float:
    """The test of `effect` with each row's own left-out error, and no row allowed to carry it."""
    residual = left - effect
    most = np.abs(left) + np.abs(residual)
    left_out = np.clip(residual / np.maximum(1 - (directions**2).sum(axis=0), 1e-3), -most, most)
    reach = max(np.quantile(np.abs(effect), _TAMED), 1e-150)
    tamed = np.clip(effect, -reach, reach)
    return float((tamed * left).sum() ** 2 / (((tamed * left_out) ** 2).sum() + 1e-300))


def _rich_shapes(search: Search, model: TermFit, rest: TermFit) -> Floats:
    """Bumps spread over the other inputs, and curves in their joint effect.

    A candidate that merely resembles those inputs can stand in for a shape that the terms missed.
    """
    features, rows = search.features, search.data.rows
    numeric = [j for j in rest.variables if not features.is_category(j)]
    budget = int(np.clip(_SHAPE_VALUES // rows, *_SHAPE_COUNTS))
    budget = min(budget, model.working.rows // _ROWS_PER_SHAPE - len(model.terms))
    if not numeric or budget <= _WAVES:
        return np.zeros((0, rows), np.float32)
    fit = slopes_of(rest.columns(rest.terms), model.working.response[:1])[0][0] @ search.raw(
        rest.terms
    )
    place, lines = ranks(fit), features.lines(numeric)
    shapes = [standardised(fit) ** 2, *(np.cos(np.pi * k * place) for k in range(1, _WAVES + 1))]
    shapes += [line * wave for wave in shapes[1:3] for line in lines]
    bumps = max(0, min(budget - len(shapes), _SHAPE_COUNTS[0] * len(numeric) ** 2))
    if not bumps or len(numeric) > _BUMP_DIMENSIONS:
        return np.array(shapes[:budget], np.float32)
    points = (standardised(features.ranks(numeric).T) + np.clip(lines.T, -4, 4)) / 2
    centres = points[spread_rows(rows, bumps)]
    squares = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + (points**2).sum(axis=1)
    return np.vstack([*shapes[:budget], *np.exp(-squares / len(numeric))], dtype=np.float32)
