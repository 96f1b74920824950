"""Selection by the VIP scores of partial least squares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.core.wording import count
from varsieve.engine.learners.pls import PlsModel
from varsieve.engine.learners.samples import Samples, cross_validated, too_few_rows
from varsieve.engine.methods.ranking import choice_chart, keep_leaders, show_ranking
from varsieve.engine.stats.folds import Fold, ValidationOptions, folds_of
from varsieve.engine.stats.one_se import Score, one_standard_error

_MOST_COMPONENTS = 30
_SIZES_TRIED = 12


@dataclass(frozen=True, kw_only=True)
class Pls(Method):
    name = "pls"
    title = "Partial least squares"
    summary = (
        "Fits a straight-line model through a few mixtures of all candidates, and keeps those "
        "with high VIP scores. It suits spectra, and keeps redundant inputs too."
    )
    traits = Traits(
        family="Embedded", criterion="VIP", search="Ranking", non_linear=False, redundancy=False
    )
    score_name, score_unit, chained = "VIP", "", False

    components: Annotated[
        int | None,
        Option("Components", "The number of latent variables.", 1, 100, unset="Cross-validated"),
    ] = None
    threshold: Annotated[
        float, Option("Least VIP", "Keep the candidates above this. The average one has 1.", 0)
    ] = 1.0
    extend: Annotated[
        bool,
        Option(
            "Keep more if needed",
            "Go further down the ranking where that clearly lowers the cross-validated error.",
        ),
    ] = True

    def why_unsuitable(self, data: Dataset) -> str | None:
        return too_few_rows(data) or super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        problem = _Problem(Samples(data, monitor), self.components, monitor)
        components = min(self.components or problem.best_components(), problem.most)
        model = PlsModel.fit(problem.inputs, problem.targets, max(components, 1))
        vip = model.vip(max(components, 1), problem.owners)
        if not components:  # VIP scores are shares, so noise too has some above 1.
            return keep_leaders(data, vip, None, len(data.forced), monitor)

        show_ranking(data, vip, "VIP", monitor)
        slopes = problem.samples.coefficients(range(len(vip)), model.slopes(components))
        monitor.tables["VIP scores"] = pd.DataFrame(
            {"VIP": vip, "Standardised coefficient": slopes},
            pd.Index([c.label for c in data.candidates], name="Candidate"),
        )
        monitor.findings.append(f"The model has {count(components, 'component')}.")
        least, above = self.threshold, int((vip > self.threshold).sum())
        if self.extend and (size := problem.best_size(components, above)) > above:
            ranked = np.append(np.sort(vip)[::-1], 0)
            least = float(ranked[size - 1 : size + 1].mean())
            monitor.findings.append(
                f"A VIP above {self.threshold:g} keeps too few inputs to predict well, so the "
                f"limit was lowered to {least:.2g}."
            )
        return keep_leaders(data, vip, np.full(len(vip), least), self.room(data), monitor)


class _Problem:
    """The choices that are made on held-out rows, each by the one-standard-error rule."""

    def __init__(self, samples: Samples, components: int | None, monitor: Monitor) -> None:
        self.samples, self.monitor, self.targets = samples, monitor, samples.targets
        everything = range(len(samples.data.candidates))
        self.inputs, self.owners = samples.inputs(everything), samples.owners(everything)
        self.most = min(components or _MOST_COMPONENTS, len(self.inputs), samples.data.rows - 1)
        self.folds = folds_of(samples.data, ValidationOptions(), monitor.seed)

    def best_components(self) -> int:
        scores = self._scores(lambda fold: self._predictions(fold, slice(None), self.most))
        best = one_standard_error(scores, range(len(scores)))
        self.monitor.show(choice_chart(scores, np.arange(self.most + 1.0), best, "Components"))
        return best

    def best_size(self, components: int, least: int) -> int:
        """How many of the highest VIP scores to keep. Each fold ranks the candidates anew."""
        data = self.samples.data
        sizes = np.geomspace(max(least, 1), len(data.candidates), _SIZES_TRIED)
        sizes = np.unique(sizes.round().astype(int))

        def by_size(fold: Fold) -> Floats:
            whole = PlsModel.fit(
                self.inputs[:, fold.train], self.targets[:, fold.train], components
            )
            order = np.argsort(-whole.vip(components, self.owners), kind="stable")
            kept = (np.isin(self.owners, [*order[:size], *data.forced]) for size in sizes)
            return np.array(
                [self._predictions(fold, np.flatnonzero(used), components)[-1] for used in kept]
            )

        scores = self._scores(by_size)
        best = one_standard_error(scores, sizes.tolist())
        self.monitor.show(choice_chart(scores, sizes.astype(float), best, "Inputs kept"))
        return int(sizes[best])

    def _predictions(self, fold: Fold, used: Ints | slice, components: int) -> Floats:
        self.monitor.check()
        inputs = self.inputs[used]
        model = PlsModel.fit(inputs[:, fold.train], self.targets[:, fold.train], components)
        return model.predictions(inputs[:, fold.test])

    def _scores(self, predict: Callable[[Fold], Floats]) -> list[Score]:
        return cross_validated(predict, self.targets, self.folds, self.monitor)
