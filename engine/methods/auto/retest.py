"""Second looks at each chosen input, for the ways in which a search can be fooled."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.methods.auto.classes import pruned
from varsieve.engine.methods.auto.features import Term, variables_of
from varsieve.engine.methods.auto.model import Model
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.stats.autocorrelation import hac_inflation
from varsieve.engine.stats.regression import combined, orthonormal, slopes_of
from varsieve.engine.stats.scaling import ranks, standardised

_BEYOND_DOUBT = 15
_PROVEN = 4
_CURVE_SURCHARGE = 2
_ALONE_SURCHARGE = 2.5  # Keeps pure noise from yielding one input.


def confirmed(search: Search, model: Model, tell: Callable[[Model], None]) -> Model:
    """Go through the inputs, weakest first, and drop or swap each that fails a second look."""
    cleared = set(search.data.forced)
    for _ in range(3 * len(model.variables)):
        margins = {
            j: np.divide(*worth(search, model, j)) for j in model.variables if j not in cleared
        }
        weakest = min(margins, key=margins.__getitem__, default=None)
        if weakest is None or margins[weakest] > _BEYOND_DOUBT:
            break
        search.monitor.progress(f"Checking {search.data.candidates[weakest].label}")
        cleared.add(weakest)
        rest, its = model.split(weakest)
        # Terms that were added for polish must not sink an input that one plain line can prove.
        tries = dict.fromkeys([tuple(its), tuple(search.plain([weakest]))])
        margin = max(
            np.divide(*proven_worth(search, rest, weakest, list(terms))) for terms in tries
        )
        if margin > _PROVEN:
            continue
        terms = _regrown(search, model, weakest, proven=bool(margin >= 1))
        if terms != model.terms:
            search.barred |= {weakest} - {*variables_of(terms)}
            model = search.fitted(terms, logit=search.data.is_classes)
            tell(model)
    return model


def worth(search: Search, model: Model, variable: int) -> tuple[float, float]:
    """The deviance that the variable explains, and the price that it must beat."""
    rest, _ = model.split(variable)
    if search.data.is_classes:
        gain = search.deviance(rest.terms) - search.deviance(model.terms)
    else:
        gain = model.residual.size * np.log(rest.variance / model.variance)
    return float(gain), search.prices.of_all(model.terms) - search.prices.of_all(rest.terms)


def _regrown(search: Search, model: Model, variable: int, proven: bool) -> list[Term]:
    """The best terms without the variable; or with it, if it is proven and still pays."""
    start, its = model.split(variable)
    rest, _ = search.cheapest(
        start, [tuple(f for f in term if f.variable != variable) for term in its]
    )
    for _ in range(2):
        before = rest.variables
        rest, _ = search.improved(
            rest, [j for j in search.outside(rest) if proven and j != variable]
        )
        if rest.variables == before:
            break
    if search.data.is_classes:
        tries = [start.terms, [*start.terms, *rest.terms], *([model.terms] if proven else [])]
        fits = sorted((pruned(search, terms) for terms in tries), key=lambda fit: fit[1])
        return next(terms for terms, _ in fits if len(variables_of(terms)) <= search.most)
    if not proven:
        return rest.terms
    # Regrowing also polishes the other inputs, so the variable gets its chance on top of that.
    rest, cost = search.cheapest(rest, [*its, *search.plain([variable])])
    replaced = cost < search.cost(model) and variable not in rest.variables
    return rest.terms if replaced else model.terms


def proven_worth(
    search: Search, rest: Model, variable: int, its: list[Term]
) -> tuple[float, float]:
    """The gain that survives a rich model of the rest and honest error bars; and its price."""
    model = replace(rest, terms=[*rest.terms, *its])
    columns = model.working.whitened(
        np.vstack([search.raw(rest.terms), _rich_shapes(search, model, rest)])
    )
    both = np.vstack([model.columns(its), model.working.response])
    slopes, spanned = slopes_of(columns, both)
    own, left = np.vsplit(both - combined(slopes, columns), [len(its)])
    directions = orthonormal(own)
    effect = left @ directions.T @ directions
    residual = left - effect
    memory = hac_inflation(effect, residual, 200) if search.data.serial else 1
    if search.data.is_classes:  # Rare classes are far from normal, so only the likelihood will do.
        gain = worth(search, model, variable)[0] / memory
    else:
        spare = max(search.data.rows - spanned - len(its), 1)
        plain = float((effect**2).sum() / ((residual**2).sum() / spare + model.working.floor))
        robust = _robust_gain(effect, left, directions) * spare / (search.data.rows - len(its))
        gain = min(plain, 1.1 * robust / memory)  # 1.1, since the robust test has noise of its own.

    entry = search.prices.of_variable(variable)
    price = entry + sum(map(search.prices.of_term, its))
    price += _CURVE_SURCHARGE if its != search.plain([variable]) else 0
    price += 0 if rest.variables else _ALONE_SURCHARGE
    return gain, min(price, 4 * entry + 20)  # Chance does not reach further, whatever the terms.


def _robust_gain(effect: Floats, left: Floats, directions: Floats) -> float:
    """The test of `effect` with each row's own left-out error, and no row allowed to carry it."""
    residual = left - effect
    most = np.abs(left) + np.abs(residual)
    left_out = np.clip(residual / np.maximum(1 - (directions**2).sum(axis=0), 1e-3), -most, most)
    reach = max(np.quantile(np.abs(effect), 0.995), 1e-150)
    tamed = np.clip(effect, -reach, reach)
    return float((tamed * left).sum() ** 2 / (((tamed * left_out) ** 2).sum() + 1e-300))


def _rich_shapes(search: Search, model: Model, rest: Model) -> Floats:
    """Bumps spread over the other inputs, and curves in their joint effect.

    A candidate that merely resembles those inputs can stand in for a shape that the terms missed.
    """
    features, rows = search.features, search.data.rows
    numeric = [j for j in rest.variables if not features.is_category(j)]
    budget = min(rows // 8 - len(model.terms), 150, max(20, 2_500_000 // rows))
    if not numeric or budget < 10:
        return np.zeros((0, rows), np.float32)
    fit = slopes_of(rest.columns(rest.terms), model.working.response[:1])[0][0] @ search.raw(
        rest.terms
    )
    place, lines = ranks(fit), features.lines(numeric)
    shapes = [standardised(fit) ** 2, *(np.cos(np.pi * k * place) for k in range(1, 7))]
    shapes += [line * wave for wave in shapes[1:3] for line in lines]
    points = (features.ranks(numeric) * 3.5 + np.clip(lines, -4, 4)).T / 2
    bumps = max(0, min(budget - len(shapes), 20 * len(numeric) ** 2))
    centres = points[np.linspace(0, rows - 1, bumps).astype(int)]
    squares = (centres**2).sum(axis=1)[:, None] - 2 * centres @ points.T + (points**2).sum(axis=1)
    return np.vstack([*shapes[:budget], *np.exp(-squares / len(numeric))], dtype=np.float32)
