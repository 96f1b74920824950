"""Box-Jenkins identification of an ARX model (May, Dandy and Maier, 2011, section 7.3)."""

from dataclasses import dataclass
from itertools import groupby
from typing import Annotated

import numpy as np
import scipy

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.method import Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.wording import count, listing
from varsieve.engine.methods.filters.partial_correlation import ByPartialCorrelation
from varsieve.engine.stats.autocorrelation import autocorrelation
from varsieve.engine.stats.burg import partial_autocorrelations, prewhitened
from varsieve.engine.stats.linear import CorrelationSearch, Linear
from varsieve.engine.stats.scaling import standardised
from varsieve.engine.stats.stopping import SIGNIFICANCE

_LEAST_LAGS_SHOWN = 20
_MOST_LAGS_SHOWN = 200
_MOST_VARIABLES_SHOWN = 12


@dataclass(frozen=True, kw_only=True)
class BoxJenkins(ByPartialCorrelation):
    name = "box-jenkins"
    title = "Box-Jenkins"
    summary = (
        "The classic reading of a time series: autocorrelations for its own memory, and "
        "prewhitened cross-correlations for each input's delay."
    )
    traits = Traits(
        family="Filters",
        criterion="ACF and PACF",
        search="Stepwise",
        non_linear=False,
        redundancy=True,
    )

    significance: Annotated[float, SIGNIFICANCE] = 0.05

    def why_unsuitable(self, data: Dataset) -> str | None:
        if data.is_classes:
            return "Box-Jenkins needs a numeric target, and this one holds classes."
        return super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        self._identify_orders(data, monitor)
        linear, level = Linear(data, monitor), self.significance / len(data.candidates)
        band = linear.least_significant(level)
        inputs = [j for j, c in enumerate(data.candidates) if not data.own_past[j] and not c.levels]
        variables = {
            name: list(group)
            for name, group in groupby(inputs, lambda j: data.candidates[j].column)
        }
        crossed = np.ones(len(data.candidates))  # Own lags and categories go straight to the fit.
        found = monitor.map(
            lambda lags: _cross_correlations(data, lags), variables.values(), "Prewhitening"
        )
        crossed[inputs] = np.concatenate([[], *found])

        def bound(j: int, given: list[int]) -> float:
            return linear.significant_from(j, given, level)

        # A lag that the target's own memory masks shows in the partial cross-correlation.
        given_past = linear.partial(np.flatnonzero(data.own_past).tolist()[: data.rows // 3])
        offered = np.flatnonzero(
            np.maximum(np.abs(crossed), np.abs(given_past) * data.own_past.any()) > band
        )
        chosen = CorrelationSearch(linear, bound, drops=True, least_bound=band).select(
            offered.tolist(), self.room(data)
        )

        partial = linear.partial(list(chosen))
        for j in chosen:
            partial[j] = linear.partial([other for other in chosen if other != j])[j]
        delays = []
        leading = sorted(variables, key=lambda name: -np.abs(partial[variables[name]]).max())
        for name in leading[:_MOST_VARIABLES_SHOWN]:
            own = variables[name]
            lags = np.array([data.candidates[j].lag for j in own], float)
            shown = (
                Series("Prewhitened", lags, crossed[own], "stems"),
                Series("Partial", lags, partial[own], "points"),
            )
            monitor.show(
                _correlogram(f"Cross-correlation with {name}", shown, np.full(len(lags), band))
            )
            if used := [data.candidates[j].lag - data.target.lag for j in own if j in chosen]:
                delays.append(f"{count(min(used), 'step')} for {name}")
        if delays:
            monitor.findings.append(f"The delay to the target is {listing(delays)}.")
        return chosen

    def _identify_orders(self, data: Dataset, monitor: Monitor) -> None:
        reach = np.clip(data.reach, _LEAST_LAGS_SHOWN, _MOST_LAGS_SHOWN)
        lags = np.arange(1.0, 1 + min(reach, data.rows // 4))
        target = standardised(data.y)[None]
        plain = _autocorrelations(target[0], len(lags), data.dependence)
        partial, counts = partial_autocorrelations(target, len(lags), data.dependence)
        critical = -scipy.special.ndtri(self.significance / (2 * len(lags)))
        band = np.minimum(critical / np.sqrt(np.maximum(counts, 1)), 1)
        variances = (1 + 2 * np.append(0, np.cumsum(plain[:-1] ** 2))) / data.rows
        bartlett = critical * np.sqrt(variances)
        name = data.target.column
        acf, pacf = Series("ACF", lags, plain, "stems"), Series("PACF", lags, partial, "stems")
        monitor.show(_correlogram(f"Autocorrelation of {name}", (acf,), bartlett))
        monitor.show(_correlogram(f"Partial autocorrelation of {name}", (pacf,), band))
        p, q = (
            int(lags[np.abs(values) > limit].max(initial=0))
            for values, limit in ((partial, band), (plain, bartlett))
        )
        tail = ", the last one examined" if q == len(lags) else ""
        monitor.findings.append(
            f"The partial autocorrelation of {name} suggests the order p = {p}, and the "
            f"autocorrelation q = {q}{tail}."
        )


def _autocorrelations(values: Floats, lags: int, dependence: Dependence) -> Floats:
    """From the pairs of rows that lie that far apart in one site, whatever lies between them."""
    steps = np.clip(dependence.apart, 1, lags + 1) if dependence.serial else np.ones(len(values))
    places = np.cumsum(np.round(steps).astype(np.intp))
    products, pairs = (
        autocorrelation(np.bincount(places - places[0], weights)[None].astype(float), lags)
        for weights in (values, np.ones(len(values)))
    )
    unbroken = 1 - np.arange(1, lags + 1) / len(values)
    return np.clip(products * unbroken / np.maximum(pairs, 1 / len(values)), -1, 1)


def _cross_correlations(data: Dataset, lags: list[int]) -> Floats:
    """Each lag's correlation with the target, after both pass the variable's AR filter."""
    series = standardised(np.column_stack([data.x[:, lags], data.y])).T
    filtered = standardised(prewhitened(series, series[:1], data.dependence)[0].T)
    return np.asarray(filtered[:, :-1].T @ filtered[:, -1] / len(filtered))


def _correlogram(title: str, shown: tuple[Series, ...], band: Floats) -> XYChart:
    lags = shown[0].x + np.linspace(-0.5, 0.5, 2)[:, None]
    edges, heights = lags.T.ravel(), np.repeat(band, 2)
    limits = Series(
        "Chance",
        np.concatenate([edges, edges[:1], edges]),
        np.concatenate([heights, [np.nan], -heights]),
        "limit",
    )
    return XYChart(
        title=title, x_title="Lag", y_title="Correlation", series=(*shown, limits), x_kind="count"
    )
