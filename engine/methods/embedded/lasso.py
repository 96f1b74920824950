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
from varsieve.engine.learners.samples import Samples, too_few_rows
from varsieve.engine.learners.subset_models import Line
from varsieve.engine.methods.ranking import tell_all
from varsieve.engine.stats.folds import Fold, ValidationOptions, folds_of
from varsieve.engine.stats.one_se import Score, one_standard_error
from varsieve.engine.stats.quiet import without_convergence_warnings
from varsieve.engine.stats.regression import least_squares

_PENALTIES = np.geomspace(1, 0.003, 40)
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
    score_name, score_unit, chained = "Coefficient", "", False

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
        samples, free = (
            Samples(data, monitor),
            [j for j in range(len(data.candidates)) if j not in data.forced],
        )
        chosen = dict.fromkeys(data.forced, 0.0)
        if not free:
            return tell_all(data, chosen, monitor)
        given = np.vstack([np.ones(samples.data.rows), samples.inputs(data.forced)])
        x, y = (
            rows - least_squares(given, rows)
            for rows in (samples.inputs(free).astype(float), samples.targets.astype(float))
        )
        owners = np.array(samples.owners(free))
        penalties = _PENALTIES * (
            np.linalg.norm(x @ y.T, axis=1).max() / x.shape[1] * 1.001 + 1e-12
        )
        sizes = np.linalg.norm(_path(x, y, penalties, monitor), axis=1)
        sizes = np.sqrt([np.bincount(owners, row**2, len(data.candidates)) for row in sizes])
        places = -np.log10(_PENALTIES)
        leading = [
            j for j in np.argsort(-sizes.sum(axis=0)).tolist()[:_PATHS_SHOWN] if sizes[:, j].any()
        ]
        paths = tuple(
            Series(data.candidates[j].label if k < 4 else "", places, sizes[:, j])
            for k, j in enumerate(leading)
        )
        x_title = "Decades below the highest penalty"
        monitor.show(
            XYChart(
                title="The Lasso's path",
                x_title=x_title,
                y_title="Size of the coefficient",
                series=paths,
            )
        )

        def held_out(fold: Fold) -> Floats:
            known, targets, unseen = x[:, fold.train], y[:, fold.train], x[:, fold.test]
            path = _path(known, targets, penalties, monitor)
            predictions = path @ unseen
            for k in range(len(path) if self.refit else 0):
                used = np.flatnonzero(path[k].any(axis=0))
                predictions[k] = Line(0).fit(known[used], targets, unseen[used]).predictions[0]
            return np.asarray(((predictions - y[:, fold.test]) ** 2).sum(axis=1))

        losses = np.hstack(
            monitor.map(
                held_out,
                folds_of(samples.data, ValidationOptions(), monitor.seed),
                "Cross-validating the penalty",
            )
        )
        scores = [Score.of_losses(row) for row in losses]
        k = one_standard_error(scores, range(len(scores)))
        errors = np.array([score.value for score in scores])
        series = (
            Series("Error", places, errors),
            Series("Chosen", places[[k]], errors[[k]], "points"),
        )
        monitor.show(
            XYChart(
                title="Cross-validated error",
                x_title=x_title,
                y_title="Share of the variance",
                series=series,
            )
        )
        active = sorted(np.flatnonzero(sizes[k]).tolist(), key=lambda j: -sizes[k, j])
        return tell_all(
            data,
            chosen | {j: float(sizes[k, j]) for j in active[: self.room(data) - len(chosen)]},
            monitor,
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
            coefficients = lasso_path(inputs, targets, alphas=part, coef_init=start, max_iter=300)[
                1
            ]
        found += list(np.moveaxis(coefficients.reshape(len(y), len(x), -1), 2, 0))
    return np.array(found[1:])
