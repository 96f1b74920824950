"""From some of a dataset's candidates to a predictor of its target."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.learners.predictor.blend import FULL, Blend, Effort, fit_blend
from varsieve.engine.learners.predictor.features import Features, is_direction
from varsieve.engine.learners.predictor.sparse import Sparse, fit_sparse
from varsieve.engine.learners.predictor.spikes import spikes
from varsieve.engine.learners.predictor.targets import Kind, Target
from varsieve.engine.learners.predictor.terms import leaders
from varsieve.engine.stats.folds import Fold, ValidationOptions, folds_of

Form = Literal["best", "equation"]
DESCRIPTION = "a blend of ridge regression on lines and curves with randomised and boosted trees"
_MOST_FEATURES = 1000
_MOST_VALUES = 2_000_000
_FOLDS = 4
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Predictor:
    features: Features
    core: Blend | Sparse
    target: Target

    def __call__(self, x: Floats) -> Floats:
        """From finite (rows, inputs): numbers, or probabilities of shape (classes, rows)."""
        parts = parallel_map(
            lambda rows: self.target.values(self.core(self.features(x[rows]))),
            chunks(len(x), _ROWS_AT_ONCE) or [slice(0)],
        )
        return np.concatenate(parts, axis=-1)

    def check(self) -> None:
        for forest in self.core.forests if isinstance(self.core, Blend) else ():
            forest.check(len(self.features.inputs))


class Fitted(NamedTuple):
    predictor: Predictor
    rows: Ints
    """Those of the dataset that were held out, fold after fold."""
    held_out: Floats
    """Their predictions."""


def kind_of(data: Dataset, directions: Collection[str]) -> Kind:
    if data.is_classes:
        return "classes"
    return "direction" if is_direction(data.target, directions) else "number"


@dataclass(frozen=True, eq=False)
class Learner:
    """Fits any set of candidates to the same rows and folds."""

    data: Dataset
    directions: Collection[str]
    rows: Ints
    folds: list[Fold]
    """As places in `rows`."""
    effort: Effort

    @classmethod
    def on(
        cls,
        data: Dataset,
        directions: Collection[str],
        folds: list[Fold] | None = None,
        effort: Effort = FULL,
    ) -> "Learner":
        most = min(effort.rows, max(4000, _MOST_VALUES // max(len(data.candidates), 1)))
        rows, folds = spread_rows(data.rows, most), folds or own_folds(data)
        rows = rows[~spikes(data.take(rows) if len(rows) < data.rows else data)]
        places = np.full(data.rows, -1)
        places[rows] = np.arange(len(rows))
        parts = ([own[own >= 0] for own in (places[f.train], places[f.test])] for f in folds)
        kept = [Fold(train, test) for train, test in parts if len(train)]
        return cls(data, directions, rows, kept, effort)

    def fit(
        self, positions: Sequence[int], check: Callable[[], None], form: Form = "best"
    ) -> Fitted:
        data, rows, folds = self.data, self.rows, self.folds
        x, y = data.x[np.ix_(rows, np.array(positions, np.intp))], data.y[rows]
        features = Features.of(x, [data.candidates[j] for j in positions], self.directions)
        target = Target.of(y, kind_of(data, self.directions), len(data.target.levels))
        z, columns = features(x), target.columns(y)
        kept = leaders(z, columns, _MOST_FEATURES)
        z, features = z[kept], features.taking(kept)
        core, held_out = (
            fit_blend(z, columns, features, folds, self.effort, check)
            if form == "best"
            else fit_sparse(z, columns, features, folds, check)
        )
        tested = np.concatenate([fold.test for fold in folds])
        target = target.calibrated(held_out, y[tested])
        return Fitted(Predictor(features, core, target), rows[tested], target.values(held_out))


def own_folds(data: Dataset) -> list[Fold]:
    try:
        return folds_of(data, ValidationOptions(folds=_FOLDS), 0)
    except InputError:  # Too few rows for blocks, so each is held out in turn.
        rows = np.arange(data.rows)
        parts = np.array_split(rows, min(data.rows, 20))
        return [Fold(np.delete(rows, part), part) for part in parts]
