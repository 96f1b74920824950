"""A learner and a criterion, which together score any subset, and never the same one twice."""

from collections.abc import Iterable
from functools import cached_property
from itertools import compress

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import Action, Monitor, Step
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.learners.samples import Samples
from varsieve.engine.learners.subset_models import MAX_ANCHORS, Fits, Learner
from varsieve.engine.stats.folds import Fold, ValidationOptions, folds_of
from varsieve.engine.stats.one_se import Score, simplest

Subset = frozenset[int]
CRITERIA = {
    "cv": "Cross-validated error",
    "hold-out": "Hold-out error",
    "aic": "AIC",
    "bic": "BIC",
    "cp": "Mallows' Cp",
}
_RACED_ROWS, _RACE_ERRORS = 250, 2.5
"""A race on that many rows drops a candidate that trails by that many standard errors."""


class Scorer:
    def __init__(self, data: Dataset, monitor: Monitor, learner: Learner, criterion: str) -> None:
        self.monitor, self.learner, self.criterion = monitor, learner, criterion
        self.is_held_out = criterion in ("cv", "hold-out")
        self.samples = Samples(data, monitor)
        self.data = self.samples.data
        self.folds = folds_of(
            self.data, ValidationOptions(folds=1 if criterion == "hold-out" else 5), monitor.seed
        )
        self.forced: Subset = frozenset(data.forced)
        self.free = [j for j in range(len(data.candidates)) if j not in self.forced]
        self.known: dict[Subset, Score] = {}

    def scores(self, subsets: Iterable[Subset], doing: str = "") -> list[Score]:
        wanted = list(subsets)
        new = [subset for subset in dict.fromkeys(wanted) if subset not in self.known]
        found = self.monitor.map(
            lambda subset: self.score_inputs(self.samples.inputs(sorted(subset))), new, doing
        )
        self.known.update(zip(new, found, strict=True))
        return [self.known[subset] for subset in wanted]

    def score(self, subset: Subset) -> Score:
        return self.scores([subset])[0]

    def contenders(self, subset: Subset, among: list[int]) -> list[int]:
        """Those that a sample of the held-out rows does not rule out as the best addition.

        This is a race (Maron and Moore, 1994). Rows that `subset` misses widely are sampled
        more often, so that a candidate which explains a few rare rows is not overlooked.
        """
        rows = np.sort(np.concatenate([fold.test for fold in self.folds]))
        if not (self.is_held_out and self.learner.is_lazy and len(rows) > 2 * _RACED_ROWS):
            return among
        now = self._held_out(self.samples.inputs(sorted(subset)), self.folds)[0] + 1e-12
        chances = np.minimum((now / now.mean() + 1) / 2 * _RACED_ROWS / len(rows), 1)
        drawn = self.monitor.random(len(subset)).random(len(rows)) < chances
        folds = [Fold(f.train, np.intersect1d(f.test, rows[drawn])) for f in self.folds]
        chances, weights = chances[drawn], 1 / (chances[drawn] * len(rows))

        def changes_with(j: int) -> Floats:
            inputs = self.samples.inputs(sorted(subset | {j}))
            return np.asarray((self._held_out(inputs, folds, weights)[0] - now[drawn]) * weights)

        def at_best(changes: Floats) -> Floats:
            errors = np.sqrt(changes**2 @ (1 - chances))
            return np.asarray(changes.sum(axis=1) - _RACE_ERRORS * errors)

        changes = np.array(self.monitor.map(changes_with, among))
        leader = int(changes.sum(axis=1).argmin())
        stays = at_best(changes - changes[leader]) <= 0
        stays &= at_best(changes) < -self.score(subset).standard_error
        stays[leader] = True
        return list(compress(among, stays))

    def simplest(self, room: int) -> Subset:
        """Of the subsets scored so far that hold the forced inputs."""
        return simplest({s: score for s, score in self.known.items() if s >= self.forced}, room)

    def tell(
        self, action: Action, candidate: int, others: Subset, bound: float | None = None
    ) -> None:
        """A step whose score is the candidate's gain beside `others`."""
        without, beside = (self.score(s).value for s in (others, others | {candidate}))
        after = beside if action in ("added", "forced") else without
        error = after if self.is_held_out else None
        self.monitor.emit(
            Step(action, self.data.candidates[candidate], without - beside, bound, error)
        )

    def losses_without(self, subset: Subset) -> dict[int, float]:
        """How much worse the score is without each input, the most needed first."""
        inputs, whole = sorted(subset), self.score(subset).value
        losses = [score.value - whole for score in self.scores(subset - {j} for j in inputs)]
        return dict(sorted(zip(inputs, losses, strict=True), key=lambda pair: -pair[1]))

    def score_inputs(self, inputs: Floats) -> Score:
        losses, setting = self._held_out(inputs, self.folds)
        if self.is_held_out:
            return Score.of_losses(losses)
        error, parameters, rows = self._in_sample(inputs, setting)
        if self.criterion == "cp":
            return Score(rows * error / self._noise - rows + 2 * parameters)
        return Score(
            float(
                rows * np.log(error) + parameters * (2 if self.criterion == "aic" else np.log(rows))
            )
        )

    def _fit(self, inputs: Floats, train: np.ndarray, test: np.ndarray) -> Fits:
        targets = self.samples.targets.take(train, axis=1)
        if not len(inputs):
            return Fits(
                np.repeat(targets.mean(axis=1)[None, :, None], len(test), axis=2), np.ones(1)
            )
        return self.learner.fit(inputs.take(train, axis=1), targets, inputs.take(test, axis=1))

    def _held_out(
        self, inputs: Floats, folds: list[Fold], weights: Floats | None = None
    ) -> tuple[Floats, int]:
        """Each held-out row's squared error, at the learner's best setting."""
        misses = [
            self._fit(inputs, fold.train, fold.test).predictions
            - self.samples.targets[:, fold.test]
            for fold in folds
        ]
        in_row_order = np.argsort(np.concatenate([fold.test for fold in folds]))
        losses = (np.concatenate(misses, axis=2).astype(float) ** 2).sum(axis=1)[:, in_row_order]
        setting = int(np.argmin(losses.mean(axis=1) if weights is None else losses @ weights))
        return losses[setting], setting

    def _in_sample(self, inputs: Floats, setting: int) -> tuple[float, float, int]:
        rows = spread_rows(self.data.rows, MAX_ANCHORS)
        fits = self._fit(inputs, rows, rows)
        error = (
            ((fits.predictions[setting] - self.samples.targets[:, rows]) ** 2).sum(axis=0).mean()
        )
        return float(error) + 1e-9, float(fits.parameters[setting]), len(rows)

    @cached_property
    def _noise(self) -> float:
        """The error variance of the model with every candidate, from rows it has not seen."""
        inputs = self.samples.inputs(range(len(self.data.candidates)))
        return float(self._held_out(inputs, self.folds)[0].mean()) + 1e-9
