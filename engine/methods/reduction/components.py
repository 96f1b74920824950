"""Principal and independent components (May, Dandy and Maier, 2011, sections 4.1 and 4.2)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import HeatMap, Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.core.wording import count
from varsieve.engine.methods.ranking import tell_added
from varsieve.engine.stats.linear import unit_columns
from varsieve.engine.stats.unmixing import principal, unmixing

MAX_SIDE = 3000
_SHOWN = 25


@dataclass(frozen=True, kw_only=True)
class Pca(Method):
    name = "pca"
    title = "Principal components"
    summary = (
        "Finds the few mixtures that carry most of the candidates' variance, and the variables "
        "that best represent them. It never looks at the target."
    )
    traits = Traits(
        family="Reduction",
        criterion="Variance",
        search="Eigenvalues",
        non_linear=False,
        redundancy=True,
        sees_target=False,
    )
    score_name, score_unit, chained = "Variance carried", "share", False
    prefix: ClassVar[str] = "PC"

    eigenvalue: Annotated[
        float,
        Option("Least eigenvalue", "Keep the components above this. One variable alone has 1.", 0),
    ] = 1.0
    variance: Annotated[
        float | None,
        Option(
            "Share of variance",
            "Or keep enough components to carry this share, such as 0.9.",
            0.01,
            1,
            unset="Not used",
        ),
    ] = None
    components: Annotated[
        int | None, Option("Components", "Or keep this many.", 1, unset="Not used")
    ] = None

    def why_unsuitable(self, data: Dataset) -> str | None:
        if min(data.x.shape) > MAX_SIDE:
            return f"{self.title} need at most {MAX_SIDE:,} candidates or rows: offer fewer."
        return super().why_unsuitable(data)

    def rotated(self, scores: Floats, eigenvalues: Floats, monitor: Monitor) -> Floats:
        """The components, from the principal ones at unit variance."""
        return np.asarray(scores * np.sqrt(eigenvalues)[:, None])

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        monitor.progress("Finding the components")
        columns, owners = unit_columns(data, monitor)
        eigenvalues, scores = principal(columns)
        carried = np.cumsum(eigenvalues) / eigenvalues.sum()
        kept = int((eigenvalues > self.eigenvalue + 1e-9).sum())
        if self.variance is not None:
            kept = int(np.searchsorted(carried, self.variance - 1e-9)) + 1
        kept = int(np.clip(self.components or kept, 1, len(eigenvalues)))
        monitor.show(_scree(eigenvalues, kept))
        components = self.rotated(scores[:kept], eigenvalues[:kept], monitor)
        loadings = columns @ (components / np.linalg.norm(components, axis=1, keepdims=True)).T
        self._report(data, components, loadings, owners, monitor)
        monitor.findings.append(
            f"The {count(kept, 'component')} kept carry {carried[kept - 1]:.0%} of the "
            "variance. Components still need every sensor; the variables selected are the most "
            "representative ones."
        )
        return _representatives(
            data, loadings, owners, min(self.room(data), max(kept, len(data.forced))), monitor
        )

    def _report(
        self,
        data: Dataset,
        components: Floats,
        loadings: Floats,
        owners: list[int],
        monitor: Monitor,
    ) -> None:
        names = tuple(f"{self.prefix}{k + 1}" for k in range(len(components)))
        labels = pd.Index([data.candidates[j].label for j in owners], name="Candidate")
        table = pd.DataFrame(components.T, data.index, names)
        is_in_order = data.serial and data.batches is None
        monitor.tables["Components"] = table if is_in_order else table.sort_index()
        monitor.tables["Loadings"] = pd.DataFrame(loadings, labels, names)
        shown = np.sort(np.argsort(-np.abs(loadings).max(axis=1))[:_SHOWN])
        monitor.show(
            HeatMap(
                title="Loadings",
                x_title="Component",
                y_title="Candidate",
                value_title="Correlation",
                columns=names[:_SHOWN],
                rows=tuple(labels[shown]),
                values=loadings[shown, :_SHOWN],
            )
        )


@dataclass(frozen=True, kw_only=True)
class Ica(Pca):
    name = "ica"
    title = "Independent components"
    summary = (
        "Unmixes the leading principal components into independent sources, and keeps the "
        "variable closest to each. It never looks at the target."
    )
    traits = Traits(
        family="Reduction",
        criterion="Independence",
        search="FastICA",
        non_linear=False,
        redundancy=True,
        sees_target=False,
    )
    prefix = "IC"

    def rotated(self, scores: Floats, eigenvalues: Floats, monitor: Monitor) -> Floats:
        return unmixing(scores, monitor) @ scores


def _scree(eigenvalues: Floats, kept: int) -> XYChart:
    places = np.arange(1.0, len(eigenvalues) + 1)
    shares = 100 * eigenvalues / eigenvalues.sum()
    series = (
        Series("Each", places, shares, "stems"),
        Series("Cumulative", places, np.cumsum(shares), "marked"),
    )
    return XYChart(
        title="Scree plot: drag the cut",
        x_title="Principal component",
        y_title="Variance [%]",
        series=series,
        x_kind="count",
        cut=kept,
        cut_option="components",
    )


def _representatives(
    data: Dataset, loadings: Floats, owners: list[int], room: int, monitor: Monitor
) -> dict[int, float]:
    """In turn, the variable with the highest loading on what those before it do not carry."""
    left, chosen = loadings.copy(), dict[int, float]()
    while len(chosen) < room:
        monitor.check()
        forced = len(chosen) < len(data.forced)
        peaks = np.where(np.isin(owners, list(chosen)), -1, np.abs(left).max(axis=1).round(9))
        best = data.forced[len(chosen)] if forced else owners[np.argmax(peaks)]
        before = (left**2).sum()
        for row in np.flatnonzero(np.equal(owners, best)):
            direction = left[row] / (np.linalg.norm(left[row]) + 1e-12)
            left -= np.outer(left @ direction, direction)
        chosen[best] = float(before - (left**2).sum()) / len(owners)
        tell_added(data, best, chosen[best], monitor)
    return chosen
