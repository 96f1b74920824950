"""Grouping the candidates on a self-organising map (May, Dandy and Maier, 2011, section 4.3)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.chart import HeatMap
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.wording import count
from varsieve.engine.methods.ranking import tell_all
from varsieve.engine.stats.information import BinnedDensity, as_correlation
from varsieve.engine.stats.linear import unit_columns
from varsieve.engine.stats.mi_scorer import MiScorer

MAX_CANDIDATES = 2000
_EPOCHS = 30


@dataclass(frozen=True, kw_only=True)
class Som(Method):
    name = "som"
    title = "Self-organising map"
    summary = (
        "Lays the candidates out on a map, so that alike ones fall together, and keeps one of "
        "each group. It never looks at the target."
    )
    traits = Traits(
        family="Reduction",
        criterion="Distance",
        search="Clustering",
        non_linear=False,
        redundancy=True,
        sees_target=False,
    )
    score_name, score_unit, chained = "Candidates represented", "", False

    distance: Annotated[
        str,
        Option(
            "Distance",
            "Euclidean distance takes mirror images as far apart. Mutual information also joins "
            "candidates that are related by a curve.",
            choices={
                "correlation": "Correlation",
                "euclidean": "Euclidean",
                "mi": "Mutual information",
            },
        ),
    ] = "correlation"
    likeness: Annotated[
        float,
        Option(
            "Least likeness",
            "How close to its group's representative a candidate must be, on the scale "
            "of a correlation.",
            0,
            1,
        ),
    ] = 0.7
    side: Annotated[
        int | None, Option("Map side", "The nodes along each side of the square map.", 2, 30)
    ] = None

    def why_unsuitable(self, data: Dataset) -> str | None:
        if len(data.candidates) > MAX_CANDIDATES:
            return (
                f"The self-organising map takes at most {MAX_CANDIDATES:,} candidates: offer fewer."
            )
        return super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        monitor.progress("Measuring the distances")
        alike = self._likeness(data, monitor).round(9)
        side = self.side or int(np.clip(np.ceil(np.sqrt(len(alike))), 2, 15))
        nodes = _trained(alike, side, data, monitor)
        groups = _grouped(alike, nodes, data.forced, self.likeness)
        leaders = sorted(groups, key=lambda j: (j not in data.forced, -len(groups[j])))
        numbers = np.empty(len(alike))
        for number, leader in enumerate(leaders, 1):
            numbers[groups[leader]] = number
        monitor.show(_map(data, nodes, side, numbers, "Group", leaders))
        monitor.findings.append(f"The candidates fall into {count(len(groups), 'group')}.")
        return tell_all(
            data, {j: float(len(groups[j])) for j in leaders[: self.room(data)]}, monitor
        )

    def _likeness(self, data: Dataset, monitor: Monitor) -> Floats:
        """Each pair's likeness, of which the squared distance is twice the complement."""
        if self.distance == "mi":
            rows = data.x.T[:, spread_rows(data.rows, 5000)]
            scorer = MiScorer.of(
                BinnedDensity(rows.shape[1]), rows, rows[0], data.own_past, monitor
            )
            alike = as_correlation(scorer.information(scorer.candidates, scorer.candidates))
        else:
            columns, owners = unit_columns(data, monitor)
            products, starts = columns @ columns.T, np.unique(owners, return_index=True)[1]
            products = products if self.distance == "euclidean" else np.abs(products)
            alike = np.maximum.reduceat(np.maximum.reduceat(products, starts), starts, axis=1)
        np.fill_diagonal(alike, 1)
        return np.asarray(alike)


def _trained(alike: Floats, side: int, data: Dataset, monitor: Monitor) -> Ints:
    """Each candidate's node.

    A prototype is a weighted mean of candidates, so likeness is all it needs.
    """
    grid = np.indices((side, side)).reshape(2, -1).T
    apart = ((grid[:, None] - grid) ** 2).sum(axis=2)
    nodes = monitor.random().permutation(max(len(alike), len(grid)))[: len(alike)] % len(grid)
    for epoch, radius in enumerate(np.geomspace(side / 2, 0.3, _EPOCHS)):
        monitor.progress("Training the map", epoch / _EPOCHS)
        weights = np.exp(-0.5 * apart[:, nodes] / radius**2) + 1e-12
        weights /= weights.sum(axis=1, keepdims=True)
        closeness = weights @ alike
        nodes = np.argmin(
            ((closeness * weights).sum(axis=1)[:, None] - 2 * closeness).round(9), axis=0
        )
        if epoch % 5 == 0:
            monitor.show(
                _map(data, nodes, side, np.bincount(nodes)[nodes].astype(float), "Candidates", [])
            )
    return nodes


def _grouped(
    alike: Floats, nodes: Ints, forced: tuple[int, ...], least: float
) -> dict[int, list[int]]:
    """Each group's members, under its representative: the most central candidate of a full node.

    One group can spread over several nodes, and a crowded node can hold strangers, so a candidate
    joins the nearest representative that is alike enough, or else becomes one.
    """
    central = (alike * np.equal.outer(nodes, nodes)).sum(axis=1).round(6)
    order = np.lexsort((-(alike * (alike >= least)).sum(axis=1).round(6), -central))
    leaders = list(forced)
    for j in order.tolist():
        if j not in leaders and alike[j, leaders].max(initial=-1) < least:
            leaders.append(j)
    nearest = np.array(leaders)[np.argmax(alike[:, leaders], axis=1)]
    nearest[leaders] = leaders
    return {leader: np.flatnonzero(nearest == leader).tolist() for leader in leaders}


def _map(
    data: Dataset, nodes: Ints, side: int, values: Floats, value_title: str, leaders: list[int]
) -> HeatMap:
    cells, texts = np.full(side * side, np.nan), [""] * (side * side)
    for node in np.unique(nodes):
        first, *rest = sorted(
            np.flatnonzero(nodes == node).tolist(), key=lambda j: j not in leaders
        )
        cells[node] = values[first]
        texts[node] = (
            "★" * (first in leaders)
            + f"{len(rest) + 1}: " * bool(rest)
            + data.candidates[first].label
        )
    places = tuple(map(str, range(1, side + 1)))
    rows = tuple(tuple(texts[start : start + side]) for start in range(0, side * side, side))
    return HeatMap(
        title="The map (★ is kept)",
        x_title="Column",
        y_title="Row",
        value_title=value_title,
        columns=places,
        rows=places,
        values=cells.reshape(side, side),
        texts=rows,
    )
