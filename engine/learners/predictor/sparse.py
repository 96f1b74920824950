"""The equation form: a few terms, added one at a time as in Friedman's MARS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.learners.predictor.features import Features
from varsieve.engine.learners.predictor.targets import Scale
from varsieve.engine.learners.predictor.terms import Factors, leaders
from varsieve.engine.stats.box_cox import BoxCoxFamily
from varsieve.engine.stats.folds import Fold

Term = tuple[int, ...]
MOST_TERMS = 20
_MOST_BENT, _MOST_PAIRED = 24, 12
_WORTH = 0.002
"""The share of the held-out squared error that a term must save."""
_HANDICAP = 0.7
"""The share of its gain that a term keeps for each product or hinge in it, so plain ones lead."""
_PENALTY = 1e-4
"""A ridge on hinges and products, which keeps out those that rest on a few rows."""


@dataclass(frozen=True, eq=False)
class Sparse:
    factors: Factors
    terms: tuple[Term, ...]
    """The factors that each term multiplies. The first has none: it is the constant."""
    weights: Floats
    """Shape (targets, terms)."""
    scale: Scale | None = None

    def __call__(self, z: Floats) -> Floats:
        """Shape (targets, rows), from (features, rows)."""
        total = self.weights @ _products(self.factors(z), self.terms)
        return self.scale.invert(total) if self.scale else total


def fit_sparse(
    z: Floats,
    targets: Floats,
    features: Features,
    folds: Sequence[Fold],
    check: Callable[[], None],
    most: int = MOST_TERMS,
    degree: int = 3,
) -> tuple[Sparse, Floats]:
    """The equation, and its predictions of each fold's held-out rows in turn.

    Its length, and its scale where it has products, are those that predict these rows best.
    """
    bent = leaders(z, targets, _MOST_BENT)
    factors = Factors.lines(len(z)) + Factors.hinges(z, features, bent, both_ways=True)
    paired: list[Term] = [(j,) for j in leaders(z, targets, _MOST_PAIRED).tolist() if degree > 1]
    values, tested = factors(z), np.concatenate([fold.test for fold in folds])

    def path(wanted: Floats, rows: np.ndarray, length: int) -> tuple[list[Term], list[Floats]]:
        check()
        known = values.take(rows, axis=1)
        return _path(known, factors.sides != 0, wanted[:, rows], paired, length, degree)

    tries = []
    for scale in [None, *(_scales(values, targets) if degree > 1 else ())]:
        wanted = scale.transform.apply(targets) if scale else targets
        unseen = []
        for fold in folds:
            terms, weights = path(wanted, fold.train, most)
            columns = _products(values[:, fold.test], terms)
            guesses = [own @ columns[: own.shape[1]] for own in weights]
            unseen.append(guesses + guesses[-1:] * (most + 1 - len(guesses)))
        by_length = np.concatenate(unseen, axis=2)
        by_length = scale.invert(by_length) if scale else by_length
        errors = ((by_length - targets[:, tested]) ** 2).mean(axis=(1, 2)) + 1e-12
        costs = np.log(errors) + _WORTH * np.arange(most + 1)
        length = int(costs.argmin())
        tries.append((costs[length], length, scale, wanted, by_length[length]))
    _, length, scale, wanted, held_out = min(tries, key=lambda entry: entry[0])
    terms, weights = path(wanted, np.arange(z.shape[1]), length)
    return Sparse(factors, tuple(terms), weights[-1], scale), held_out


def _scales(values: Floats, targets: Floats) -> list[Scale]:
    """The Box-Cox scale on which the factors add up best, unless that is the target's own."""
    if len(targets) > 1:
        return []
    design = np.vstack([np.ones(values.shape[1]), values])
    sums = design @ design.T
    sums += np.diag(_PENALTY * (values.shape[1] + sums.diagonal()))
    best = BoxCoxFamily(targets[0]).best(
        lambda each: each - np.linalg.solve(sums, design @ each.T).T @ design
    )
    return [] if best.is_linear else [Scale.of(best, targets[0])]


def _products(values: Floats, terms: Sequence[Term]) -> Floats:
    return np.array([values[list(term)].prod(axis=0) for term in terms])


def _path(
    values: Floats,
    is_hinge: np.ndarray,
    targets: Floats,
    paired: list[Term],
    most: int,
    degree: int,
) -> tuple[list[Term], list[Floats]]:
    """The terms in the order of their adding, and the weights for each length.

    A new term is a factor times a parent: the constant, a paired feature or an earlier term.
    """
    rows, squares = values.shape[1], values * values
    terms: list[Term] = [()]
    axes = np.full((1, rows), rows**-0.5)
    left = targets - targets.mean(axis=1, keepdims=True)
    parents: list[Term] = []
    parent_values, free = np.empty((0, rows)), np.empty((0, len(values)))
    floors, keeps = free, free

    def adopt(parent: Term) -> None:
        """`free` is the part of each child's squared length that the terms so far do not span."""
        nonlocal parent_values, free, floors, keeps
        own = _products(values, [parent])[0]
        whole = squares @ (own * own)
        bends = len(parent) + is_hinge[list(parent)].sum() + is_hinge
        parents.append(parent)
        parent_values = np.vstack([parent_values, own])
        free = np.vstack([free, whole - (((axes * own) @ values.T) ** 2).sum(axis=0)])
        floors = np.vstack([floors, 1e-9 * whole + rows * np.where(bends, _PENALTY, 1e-9)])
        keeps = np.vstack([keeps, _HANDICAP**bends])

    for parent in [(), *paired]:
        adopt(parent)
    while len(terms) <= most and len(values):
        pulls = sum(((parent_values * own) @ values.T) ** 2 for own in left)
        gains = keeps * pulls / (np.maximum(free, 0) + floors)
        place, factor = np.unravel_index(gains.argmax(), gains.shape)
        if gains[place, factor] <= 1e-12 * rows:  # Only rounding is left.
            break
        axis = parent_values[place] * values[factor]
        for _ in range(2):  # Once leaves rounding that nearly equal terms would magnify.
            axis -= (axes @ axis) @ axes
        axis /= np.linalg.norm(axis)
        axes, left = np.vstack([axes, axis]), left - np.outer(left @ axis, axis)
        free -= ((parent_values * axis) @ values.T) ** 2
        terms.append(tuple(sorted((*parents[place], int(factor)))))
        if len(terms[-1]) < degree and terms[-1] not in parents:
            adopt(terms[-1])
    triangle, along = axes @ _products(values, terms).T, axes @ targets.T
    lengths = range(1, len(terms) + 1)
    return terms, [np.linalg.solve(triangle[:k, :k], along[:k]).T for k in lengths]
