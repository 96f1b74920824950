"""The best form: a weighted mean of five learners, with the weights set on held-out rows.

They are a straight line, smooth curves, the same curves on a Box-Cox scale, the curves with a
forest on their errors, and boosted trees. Each fold grows its own trees, and the model keeps them
all, so held-out predictions cost no more than the model itself.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.learners.predictor.features import Features
from varsieve.engine.learners.predictor.forest import Forest
from varsieve.engine.learners.predictor.ridge import Basis, Ridge
from varsieve.engine.learners.predictor.spikes import WILD
from varsieve.engine.learners.predictor.targets import Scale
from varsieve.engine.stats.box_cox import BoxCoxFamily
from varsieve.engine.stats.folds import Fold
from varsieve.engine.stats.regression import combined

_ON_LINES = (1e-9, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 100.0)
_ROWS_PER_SIGMOID = 12
_EVENNESS = 0.03
"""A ridge on the weights: of two members that do equally well, the mean is the safer."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    rows: int
    sigmoids: int
    averaged: int
    boosted: int
    """The trees of each fold."""
    penalties: tuple[tuple[float, float, float], ...]
    """Those to try on the lines, the hinges, and the terms that mix features."""


FULL = Effort(
    rows=20_000,
    sigmoids=100,
    averaged=8,
    boosted=36,
    penalties=(
        (1e-9, 1e-6, 1e-6),
        (1e-7, 1e-4, 1e-4),
        (1e-7, 1e-4, 3e-3),
        (1e-7, 1e-3, 1e-3),
        (1e-7, 1e-3, 3e-2),
        (1e-7, 1e-2, 1e-2),
        (1e-3, 3e-2, 0.3),
        (1e-2, 0.3, 0.3),
    ),
)
LIGHT = Effort(
    rows=4000,
    sigmoids=0,
    averaged=0,
    boosted=12,
    penalties=((1e-7, 1e-4, 1e-4), (1e-7, 1e-3, 3e-2), (1e-3, 0.1, 0.3)),
)
"""For differences between many sets of inputs, which random sigmoids and forests would blur."""


@dataclass(frozen=True, eq=False)
class Blend:
    basis: Basis
    weights: Floats
    """Of the basis, shape (targets, terms)."""
    scale: Scale | None
    scaled_weights: Floats
    scaled_share: float
    forests: tuple[Forest, ...]

    def __call__(self, z: Floats) -> Floats:
        """Shape (targets, rows), from (features, rows)."""
        # It follows an input beyond the record, but not a spike.
        held = np.clip(z, *self.basis.limits[:, :, None])
        z = np.where(np.abs(z - held) > WILD * np.ptp(self.basis.limits, axis=0)[:, None], held, z)
        terms = self.basis(z)
        total = self.weights @ terms
        if self.scale:
            total += self.scaled_share * self.scale.invert(self.scaled_weights @ terms)
        for forest in self.forests:
            total += forest(z)
        return np.asarray(total)


def fit_blend(
    z: Floats,
    targets: Floats,
    features: Features,
    folds: Sequence[Fold],
    effort: Effort,
    check: Callable[[], None],
) -> tuple[Blend, Floats]:
    """The blend, and its predictions of each fold's held-out rows in turn."""
    basis = Basis.of(z, targets, features, min(effort.sigmoids, z.shape[1] // _ROWS_PER_SIGMOID))
    single = z.astype(np.float32)
    terms, count = basis(single), len(targets)
    family = BoxCoxFamily(targets[0]) if count == 1 and len(z) else None
    ridge = Ridge(terms, np.vstack([targets, family.values]) if family else targets, folds)
    check()
    straight = ridge.weights([np.repeat([0, p], basis.sizes[:2]) for p in _ON_LINES])[:, :count]
    curved = ridge.weights([np.repeat([0, *p, p[-1]], basis.sizes) for p in effort.penalties])
    both = np.concatenate([straight, curved], axis=1)[:-1]
    tested = np.concatenate([fold.test for fold in folds])
    unseen = np.hstack(
        [combined(own, terms.take(f.test, axis=1)) for own, f in zip(both, folds, strict=True)]
    )
    members = {"straight": unseen[:count], "curved": unseen[count : 2 * count]}

    scale, place = None, 0
    if family:
        misses = family.values[:, tested] - unseen[2:]
        transform = family.best(lambda _: misses)
        if place := family.transforms.index(transform):
            scale = Scale.of(transform, targets[0])
            members["scaled"] = scale.invert(unseen[None, 2 + place])

    forests = defaultdict[str, list[Forest]](list)
    for k, fold in enumerate(folds if len(z) else ()):
        check()
        known, wanted = single.take(fold.train, axis=1), targets[:, fold.train]
        if effort.averaged:
            left = wanted - combined(curved[k, :count], terms)[:, fold.train]
            forests["averaged"].append(Forest.averaged(known, left, effort.averaged, k))
        forests["boosted"].append(Forest.boosted(known, wanted, effort.boosted, k))
    for name, each in forests.items():
        guesses = np.hstack(
            [own(single.take(fold.test, axis=1)) for own, fold in zip(each, folds, strict=True)]
        )
        members[name] = guesses + members["curved"] * (name == "averaged")

    stacked = np.array(list(members.values()))
    weights = _shares((stacked - targets[:, tested]).reshape(len(stacked), -1))
    share = dict(zip(members, weights.tolist(), strict=True))
    blend = Blend(
        basis,
        share["straight"] * straight[-1]
        + (share["curved"] + share.get("averaged", 0)) * curved[-1, :count],
        scale,
        curved[-1, None, count + place] if scale else np.zeros(0),
        share.get("scaled", 0.0),
        tuple(
            replace(forest, weight=forest.weight * share[name] / len(folds))
            for name, each in forests.items()
            for forest in each
            if share[name]
        ),
    )
    return blend, np.tensordot(weights, stacked, 1)


def _shares(errors: Floats) -> Floats:
    """The weights, none negative and summing to one, whose mean of the errors is least."""
    from scipy.optimize import nnls  # Slow to import, and a plain selection needs none.

    sums = errors @ errors.T
    sizes = np.sqrt(sums.diagonal()) + 1e-100
    root = np.linalg.cholesky(sums / np.outer(sizes, sizes) + _EVENNESS * np.eye(len(sums)))
    weights = nnls(root.T, np.linalg.solve(root, sizes.min() / sizes))[0] / sizes
    return np.asarray(weights / weights.sum())
