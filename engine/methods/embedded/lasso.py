"""The Lasso (Tibshirani, 1996), with the penalty chosen on held-out rows."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.learners.samples import Samples, cross_validated, too_few_rows
from varsieve.engine.learners.subset_models import Line, with_ones
from varsieve.engine.methods.ranking import choice_chart, tell_all
from varsieve.engine.stats.folds import Fold, ValidationOptions, folds_of
from varsieve.engine.stats.one_se import one_standard_error
from varsieve.engine.stats.quiet import without_convergence_warnings
from varsieve.engine.stats.regression import least_squares, slopes_of

_PENALTIES = np.geomspace(1, 0.003, 40)
_DECADES, _DECADES_TITLE = -np.log10(_PENALTIES), "Decades below the highest penalty"
_PATHS_SHOWN = 12


@dataclass(frozen=True, kw_only=True)
class Lasso(Method):
    name = "lasso"
    title = "Lasso"
    summary = (
        "A straight-line model whose penalty pushes the coefficients of needless inputs to zero."
    )
    traits = Traits(
        family="Embedded",
        criterion="Penalised error",
        search="Path",
        non_linear=False,
        redundancy=True,
    )
    score_name, score_unit, chained = "Standardised coefficient", "", False
    is_signed = True

    refit: Annotated[
        bool,
        Option(
            "Refit",
            "Judge each set by plain least squares. Without this, shrinkage lets in extra inputs.",
        ),
    ] = True

    def why_unsuitable(self, data: Dataset) -> str | None:
        return too_few_rows(data) or super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        samples = Samples(data, monitor)
        free = [j for j in range(len(data.candidates)) if j not in data.forced]
        given = with_ones(samples.inputs(data.forced))
        inputs, targets = samples.inputs(free).astype(float), samples.targets.astype(float)
        chosen, slopes = dict[int, float](), np.zeros((len(targets), 0))
        if free:
            # Forced inputs are not penalised, which is the same as taking them out of both sides.
            x, y = (rows - least_squares(given, rows) for rows in (inputs, targets))
            highest = np.linalg.norm(x @ y.T, axis=1).max() / x.shape[1] * 1.001 + 1e-12
            path = _path(x, y, highest * _PENALTIES, monitor)
            coefficients = np.array([samples.coefficients(free, slopes) for slopes in path])
            monitor.show(_path_chart(data, coefficients))
            k = self._penalty(samples, x, y, highest * _PENALTIES, monitor)
            active = np.argsort(-np.abs(coefficients[k]), kind="stable")[: len(free)].tolist()
            active = active[: self.room(data) - len(data.forced)]
            chosen = {j: float(coefficients[k, j]) for j in active if coefficients[k, j]}
            slopes = path[k]
        if self.refit:  # The model that was judged, since the penalty may leave only a trace.
            kept = [*data.forced, *chosen]
            plain = slopes_of(with_ones(samples.inputs(kept)), targets, shortest=True)[0][:, 1:]
            refitted = samples.coefficients(kept, plain)
            kept.sort(key=lambda j: (j not in data.forced, -abs(refitted[j])))
            return tell_all(data, {j: float(refitted[j]) for j in kept}, monitor)
        forced = samples.coefficients(
            data.forced, slopes_of(given, targets - slopes @ inputs, shortest=True)[0][:, 1:]
        )
        return tell_all(data, {j: float(forced[j]) for j in data.forced} | chosen, monitor)

    def _penalty(
        self, samples: Samples, x: Floats, y: Floats, penalties: Floats, monitor: Monitor
    ) -> int:
        """Its place on the path, by cross-validation and the one-standard-error rule."""

        def held_out(fold: Fold) -> Floats:
            known, targets, unseen = x[:, fold.train], y[:, fold.train], x[:, fold.test]
            path = _path(known, targets, penalties, monitor)
            predictions = path @ unseen
            for k in range(len(path) if self.refit else 0):
                used = np.flatnonzero(path[k].any(axis=0))
                predictions[k] = Line(0).fit(known[used], targets, unseen[used]).predictions[0]
            return predictions

        folds = folds_of(samples.data, ValidationOptions(), monitor.seed)
        scores = cross_validated(held_out, y, folds, monitor)
        k = one_standard_error(scores, range(len(scores)))
        monitor.show(choice_chart(scores, _DECADES, k, _DECADES_TITLE))
        return k


def _path_chart(data: Dataset, coefficients: Floats) -> XYChart:
    sizes = np.abs(coefficients).sum(axis=0)
    leading = [j for j in np.argsort(-sizes).tolist()[:_PATHS_SHOWN] if sizes[j]]
    paths = tuple(
        Series(data.candidates[j].label if k < 4 else "", _DECADES, coefficients[:, j])
        for k, j in enumerate(leading)
    )
    return XYChart(
        title="The Lasso's path",
        x_title=_DECADES_TITLE,
        y_title="Standardised coefficient",
        series=paths,
    )


def _path(x: Floats, y: Floats, penalties: Floats, monitor: Monitor) -> Floats:
    """Coefficients of shape (penalties, outputs, inputs).

    With classes, an input serves all or none.
    """
    from sklearn.linear_model import lasso_path

    inputs, targets = np.asfortranarray(x.T), y.T if len(y) > 1 else y[0]
    found = [np.zeros((len(y), len(x)))]
    for part in np.array_split(penalties, 8):
        monitor.check()
        with without_convergence_warnings():
            start = found[-1].copy() if len(y) > 1 else found[-1][0].copy()
            path = lasso_path(inputs, targets, alphas=part, coef_init=start, max_iter=300)[1]
        found += list(np.moveaxis(path.reshape(len(y), len(x), -1), 2, 0))
    return np.array(found[1:])
