"""Inputs that help a forecast although autocorrelated errors hide them from the search."""

from dataclasses import replace

import numpy as np
import pandas as pd

from varsieve.engine.methods.auto.features import Term
from varsieve.engine.methods.auto.model import Model
from varsieve.engine.methods.auto.noise import Working
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.stats.autocorrelation import autocorrelation, hac_inflation
from varsieve.engine.stats.regression import least_squares
from varsieve.engine.stats.scaling import standardised

_LEAST_INDEPENDENT_ROWS = 30
_TRIED = 25
_USEFUL_SHARE = 0.01
_FORECAST_BAR = 4.0
"""Where no exact model is to be had, a wider set forecasts better, so less proof is asked."""
_STORAGE_STEPS = (5, 25, 125)
_STORAGE_EVIDENCE = 20


def with_level_inputs(search: Search, model: Model) -> Model:
    """Add straight lines to the unfiltered fit while they matter there and are more than chance."""
    rows, whitened = search.data.rows, len(model.working.memory) > 0
    ones = np.ones(rows, np.float32)
    y = standardised(search.data.y)[None]
    working = Working(y, y, ones, ones[:0], 1e-9)
    added: list[Term] = []
    if whitened:
        inexact = _stores_its_inputs(search, model)
    else:  # The errors should have no memory left where the target's own lags are on offer.
        has_own_past = bool(search.data.own_past.any())
        inexact = has_own_past and hac_inflation(y, model.residual, 30) >= 1.5
    if not whitened and not inexact:
        return model
    while len(model.variables) + len(added) < search.most:
        search.monitor.progress("Looking for slow effects")
        fit = replace(model, terms=[*model.terms, *added])
        plain = replace(model, terms=[(), *search.plain(fit.variables)], working=working)
        level = search.fitted([*fit.terms, *search.clock], whiten=False) if whitened else plain
        lines = search.plain(j for j in search.offered if j not in fit.variables)
        useful, proven = plain.gains(lines), {}
        for i in np.argsort(-useful, kind="stable")[:_TRIED].tolist():
            if useful[i] > _USEFUL_SHARE * rows:
                proven[i] = max(
                    _honest_gain(level, lines[i]), _honest_gain(fit, lines[i]) * whitened
                )
        bar = _FORECAST_BAR if inexact else search.prices.evidence + 2
        best = next((i for i in proven if proven[i] > bar), None)
        if best is None:
            break
        added.append(lines[best])
    return replace(model, terms=[*model.terms, *added])


def _stores_its_inputs(search: Search, model: Model) -> bool:
    """Whether slow averages of the inputs explain the filtered errors, as in a soil or a tank."""
    if not model.variables:
        return False
    lines = pd.DataFrame(search.raw(search.plain(model.variables)).T)
    stores = np.vstack([lines.ewm(alpha=1 / steps).mean().T for steps in _STORAGE_STEPS])
    explained = least_squares(model.left_of(model.working.whitened(stores)), model.residual)
    return bool((explained**2).sum() / model.variance > 2 * len(stores) + _STORAGE_EVIDENCE)


def _honest_gain(model: Model, term: Term) -> float:
    free, residual = model.left_of(model.columns([term])), model.residual
    # The memory is that of the errors that would remain: a smooth target is not itself noise.
    after = residual - least_squares(free, residual)
    inflation = hac_inflation(free, after, residual.size)
    # Errors that wander like a random walk agree with any slow candidate, whatever the correction.
    wanders = residual.size * (1 - autocorrelation(after, 1)[0]) < 2 * _LEAST_INDEPENDENT_ROWS
    if (
        wanders and not model.features.data.own_past.any()
    ) or residual.size / inflation < _LEAST_INDEPENDENT_ROWS:
        return 0.0
    spread = max(((free * residual) ** 2).sum(), (free**2).sum() * model.variance)
    return float((free * residual).sum() ** 2 / (spread * inflation + 1e-300))
