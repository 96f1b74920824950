"""Selection among independent components (May, Dandy and Maier, 2011, section 7.6)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.methods.ranking import tell_added
from varsieve.engine.stats.information import BinnedDensity
from varsieve.engine.stats.linear import Linear
from varsieve.engine.stats.mi_scorer import MiScorer
from varsieve.engine.stats.significance import tested_correlation
from varsieve.engine.stats.stopping import SIGNIFICANCE, chance_bounds
from varsieve.engine.stats.unmixing import principal_axes, signs_of, unmixing

MAX_CANDIDATES = 1000
_MOST_UNMIXED = 60
_REBUILT = 0.8
"""The share of a component's variance that the variables chosen for it must carry."""


@dataclass(frozen=True, kw_only=True)
class Icaivs(Method):
    name = "icaivs"
    title = "ICA input selection"
    summary = (
        "Turns the candidates into independent components, finds those that the target depends "
        "on, and keeps the variables that carry them."
    )
    traits = Traits(
        family="Filters",
        criterion="MI or higher moments",
        search="Ranking of components",
        non_linear=True,
        redundancy=True,
    )
    score_name, score_unit, chained = "Relevance of its component", "", False

    measure: Annotated[
        str,
        Option(
            "Dependence",
            "How a component's relevance is measured.",
            choices={"mi": "Mutual information", "moments": "Higher-order statistics"},
        ),
    ] = "mi"
    threshold: Annotated[
        float,
        Option(
            "Threshold K", "The least relevance, as a share of the most relevant component's.", 0, 1
        ),
    ] = 0.2
    significance: Annotated[float, SIGNIFICANCE] = 0.02

    def why_unsuitable(self, data: Dataset) -> str | None:
        if len(data.candidates) > MAX_CANDIDATES:
            return f"ICA input selection takes at most {MAX_CANDIDATES:,} candidates: offer fewer."
        return super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        linear = Linear(data, monitor)
        components = _components(linear)
        scores, bounds = (self._information if self.measure == "mi" else self._moments)(
            components, linear
        )
        least = self.threshold * scores.max()
        order = np.argsort(-scores, kind="stable")
        places = np.arange(1.0, len(order) + 1)
        series = (
            Series("Relevance", places, scores[order], "stems"),
            Series("Chance", places, bounds[order], "limit"),
            Series("Threshold", places, np.full(len(places), least), "limit"),
        )
        title = "Dependence score" if self.measure == "mi" else "Correlation"
        monitor.show(
            XYChart(
                title="Relevance of each component",
                x_title="Component",
                y_title=title,
                series=series,
                x_kind="count",
            )
        )

        chosen = dict.fromkeys(data.forced, 0.0)
        for j in chosen:
            tell_added(data, j, 0.0, monitor)
        bounds = np.maximum(bounds, least)
        for k in order[scores[order] > bounds[order]]:
            carriers = linear.with_target(components[[k]])
            while (
                len(chosen) < self.room(data) and carriers.unexplained(list(chosen)) > 1 - _REBUILT
            ):
                monitor.check()
                shares = np.abs(carriers.partial(list(chosen))).round(9)
                shares[list(chosen)] = -1
                best = int(np.argmax(shares))
                chosen[best] = float(scores[k])
                tell_added(data, best, chosen[best], monitor, float(bounds[k]))
        return chosen

    def _information(self, components: Floats, linear: Linear) -> tuple[Floats, Floats]:
        data = linear.data
        # Where the target's own lags are mixed in, its memory is part of what is sought.
        own = np.full(len(components), data.own_past.any())
        scorer = MiScorer.of(
            BinnedDensity(data.rows), components, data.y, own, linear.monitor, data.dependence
        )
        scores = scorer.scores()
        return scores, chance_bounds(scorer, scores, self.significance)

    def _moments(self, components: Floats, linear: Linear) -> tuple[Floats, Floats]:
        """The target's correlation with a component's first three powers, or a pair's product."""
        data, target, count = linear.data, linear.target, len(components)
        is_own_past = bool(data.own_past.any())

        def tested(terms: Floats, level: float) -> tuple[float, float]:
            centred = terms - terms.mean(axis=1, keepdims=True)
            return tested_correlation(
                centred, target, target[:0], level, data.dependence, is_own_past
            )

        def with_powers(component: Floats) -> tuple[float, float]:
            powers = np.array([component, component**2, component**3], float)
            return tested(powers, self.significance / (2 * count))

        scores, bounds = np.array(linear.monitor.map(with_powers, components)).T
        # Each product is judged by its own spread, since heavy tails fool a plain correlation.
        sums = np.sum([((components * row) @ components.T) ** 2 for row in target], axis=0)
        spreads = (components**2 * (target**2).sum(axis=0)) @ (components**2).T
        pairs = np.sqrt(sums / (data.rows * spreads + 1e-300)) * (1 - np.eye(count))
        level = self.significance / count**2
        for k in np.flatnonzero(pairs.max(axis=1) > linear.least_significant(level)):
            product = components[[k]].astype(float) * components[np.argmax(pairs[k])]
            score, bound = tested(product, level)
            if score > max(bound, scores[k]):
                scores[k], bounds[k] = score, bound
        return scores, bounds


def _components(linear: Linear) -> Floats:
    """Orthonormal rows: the independent components that are clearly not normal, and then the rest.

    Normal directions can be rotated at will, so they are kept as close to the variables as can be.
    """
    gram = linear.correlations()
    weights = np.zeros((min(len(gram), linear.data.rows - 1), len(gram)))
    clear = _not_normal(linear, gram)
    weights[: (count := len(clear))] = clear
    along = weights @ gram
    sizes = 1 - (along**2).sum(axis=0)
    while sizes.max() > 0.02 and count < len(weights):
        linear.monitor.check()
        best = int(np.argmax(sizes.round(6)))
        weights[count] = np.eye(1, len(gram), best)[0] - along[:count, best] @ weights[:count]
        along[count] = gram[best] - along[:count, best] @ along[:count]
        for table in (weights, along):
            table[count] /= np.sqrt(sizes[best])
        sizes -= along[count] ** 2
        count += 1
    return linear.mixed(weights[:count])


def _not_normal(linear: Linear, gram: Floats) -> Floats:
    """The columns' weights in each independent component that is clearly not normal."""
    rows = linear.data.rows
    sizes, axes = principal_axes(gram)
    weights = (axes * np.sqrt(rows / sizes)).T[: max(1, min(_MOST_UNMIXED, rows // 20))]
    white = linear.mixed(weights)
    white *= (signs := signs_of(white))
    weights = unmixing(white, linear.monitor) @ (signs * weights)
    skews, peaks = np.array(
        [(np.mean(row * row * row), np.mean((row * row) ** 2)) for row in linear.mixed(weights)]
    ).T
    evidence = rows * (skews**2 / 6 + (peaks - 3) ** 2 / 24)  # Jarque and Bera's statistic.
    # FastICA's search raises it even on normal data, most of all by aiming at the farthest row.
    farthest = len(weights) + 3 * np.sqrt(2 * len(weights))
    by_chance = 12 + 4 * len(weights) + farthest**4 / (24 * rows)
    return np.asarray(weights[evidence > by_chance] / np.sqrt(rows))
