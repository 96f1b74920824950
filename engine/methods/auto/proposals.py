"""Screens that find, among countless possible terms, the few worth a proper try."""

from collections.abc import Iterable
from itertools import chain, combinations, product

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.monitor import chunks
from varsieve.engine.methods.auto.features import CLOCK, KNOTTED, Factors, Feature, Term, term_of
from varsieve.engine.methods.auto.fit import TermFit

SCREENED = (("line", 0), ("rank", 0), ("wave", 2), ("wave", 3), ("wave", 4), ("wave", 5))
CHANNELS = 4
"""Of the responses for many classes, only this many are screened."""
KEPT = 12
"""Products that each screen hands on."""
_NEWCOMERS = 8
"""Variables that are handed on, and one more for every two in the model."""
_MOST_PARENTS = 40
_WAVE_HANDICAP, _WAVES_HANDICAP = 3, 8
"""What the best of four waves, and all of them together, gain by chance beyond a line."""
_REFINED_PAIRS = 160
"""Parents times variables. With more variables, each has fewer parents and fewer shapes."""
_FEW, _SEVERAL = 8, 16
_KNOT_MOVES = tuple(sign / 2**k for k in range(4, 9) for sign in (-1, 1))
"""Halving from half the distance between the first knots, in quantiles."""
_NEAR_MISS = 4
"""A term that falls short by less may yet pay once others are in."""
_PER_TURN = 3
"""Terms of the same variables that join the pool before others get their turn."""
_EDGE = 1 / 250
"""No knot comes nearer to an end, where it would fit single rows."""


def top(scores: Floats, count: int) -> list[tuple[int, ...]]:
    """The places of the highest scores, best first."""
    flat = scores.ravel()
    best = np.argpartition(-flat, count)[:count] if len(flat) > count else np.arange(len(flat))
    best = best[np.argsort(-flat[best], kind="stable")]
    return list(zip(*(axis.tolist() for axis in np.unravel_index(best, scores.shape)), strict=True))


def _parents(model: TermFit, most: int) -> list[Term]:
    """What a new feature might multiply: the model's variables, features and products."""
    plain = [(f,) for j in model.variables for f in model.features.of(j, "core")[:1]]
    singles = [(f,) for term in model.terms for f in term if f.variable != CLOCK]
    pairs = [term for term in model.terms if len(term) == 2 and term[0].variable != CLOCK]
    return list(dict.fromkeys([*plain, *singles, *pairs]))[:most]


def newcomers(model: TermFit, outside: list[int]) -> tuple[dict[int, float], list[Term]]:
    """The most promising variables outside the model, with their merits; and the best products."""
    features, working = model.features, model.working
    numeric = [j for j in outside if not features.is_category(j)]
    parents = _parents(model, _MOST_PARENTS)
    partners = features.values(parents)
    partners -= partners.mean(axis=1, keepdims=True)
    score = model.score
    crossed = (partners[:, None] * score).reshape(-1, score.shape[1]).T
    crossed_power = np.square(partners, out=partners).T
    partners *= (score**2).mean(axis=0)
    _ = model.gains([])

    def screen(part: slice) -> tuple[Floats, Floats]:
        waves = features.waves(numeric[part], len(SCREENED) - 1)
        count, rows = waves.shape[1:]
        factor = (waves[:2] - waves[:2].mean(axis=2, keepdims=True)).reshape(-1, rows)
        sums = np.dot(factor, crossed).reshape(2, count, len(parents), len(score))
        power = np.dot(np.square(factor, out=factor), crossed_power).reshape(2, count, -1)
        shapes = (features.lines(numeric[part]), waves.reshape(-1, rows))
        alone = [model.gains_of(model.sketched(working.gls.in_place(rows))) for rows in shapes]
        return np.concatenate(alone).reshape(-1, count), (sums**2).sum(axis=3) / (power + 1e-20)

    found = model.monitor.map(screen, chunks(len(numeric), max(2, 160_000 // score.shape[1])))
    categories = dict.fromkeys(filter(features.is_category, outside), np.inf)
    if not found:
        return categories, []
    alone, together = (np.concatenate(parts, axis=1) for parts in zip(*found, strict=True))
    # A wave, or all the waves together, must do better than a line to count as much.
    merit = np.max(
        [
            alone[:2].max(axis=0),
            alone[2:].max(axis=0) - _WAVE_HANDICAP,
            alone[1:].sum(axis=0) - _WAVES_HANDICAP,
        ],
        axis=0,
    )
    leaders = top(merit, _NEWCOMERS + len(model.variables) // 2)
    promising = {numeric[j]: float(merit[j]) for (j,) in leaders}
    products = [
        term_of([*parents[p], Feature(numeric[j], *SCREENED[1 + shape])])
        for shape, j, p in top(together, KEPT)
    ]
    return promising | categories, products


def curves(model: TermFit, variables: list[int]) -> list[Factors]:
    """Every shape of each variable alone; for a category, also the residual's mean in each."""
    features = model.features
    numbers = [number for j in variables for number in features.numbers(j, "all")]
    for j in filter(features.is_category, variables):
        codes, size = features.data.x[:, j].astype(np.intp), len(features.data.candidates[j].levels)
        weight = np.bincount(codes, model.working.gls.weights**2, size) + 1e-9
        for channel in model.score[:CHANNELS]:
            means = np.bincount(codes, channel, size) / weight
            table = tuple((means / (means.std() + 1e-20)).round(3).tolist())
            numbers.append(features.number(Feature(j, "table", table=table)))
    return [(number, 0, 0) for number in numbers]


def refinements(model: TermFit) -> list[Factors]:
    """Products among the model's own variables, and its terms with one feature changed."""
    features, variables, found = model.features, model.variables, list[Factors]()

    def multiply(parent: Term, numbers: Iterable[int]) -> None:
        a, b, *_ = *map(features.number, parent), 0, 0
        found.extend([(a, b, c) for c in numbers])

    group = "factors" if len(variables) <= _FEW else "core"
    own = {j: features.numbers(j, group) for j in variables}
    shapes = None if len(variables) <= _SEVERAL else 2
    for parent in _parents(model, max(len(variables), _REFINED_PAIRS // max(1, len(variables)))):
        taken = {f.variable for f in parent}
        multiply(parent, chain(*(own[j][:shapes] for j in variables if j not in taken)))
    for first, second in combinations(variables[:_FEW], 2):
        found += product(own[first][1:5], own[second][1:5], [0])
    for term in model.terms:
        for place, old in enumerate(term):
            rest = term[:place] + term[place + 1 :]
            others = features.numbers(old.variable, "all") if rest and old.variable != CLOCK else []
            knots = [old.at + move for move in _KNOT_MOVES] if old.shape in KNOTTED else []
            moved = (Feature(old.variable, old.shape, at) for at in knots if _EDGE < at < 1 - _EDGE)
            multiply(rest, [0, *others, *map(features.number, moved)])
    return found


def ranked(model: TermFit, offers: list[Factors], most: int) -> list[Term]:
    """The terms outside the model that promise most for their price."""
    features, penalties = model.features, model.penalties
    inside = features.factors(model.terms)
    listed = np.fromiter(chain.from_iterable(offers), np.intp).reshape(-1, 3)
    factors = -np.sort(-np.vstack([inside, listed]), axis=1)
    firsts = np.flatnonzero(_repeats(factors) == 0)
    factors = factors[firsts[firsts >= len(inside)]]
    gains = model.gains_by_number(factors)
    is_likely = gains > penalties.least_term - _NEAR_MISS
    factors, gains = factors[is_likely], gains[is_likely]

    used, factors = np.unique(np.r_[0, factors.ravel()], return_inverse=True)
    factors, every = factors[1:].reshape(-1, 3), features.numbered
    named = [every[number - 1] for number in used[1:].tolist()]
    worths = gains - penalties.of_products(named, factors)
    order = np.argsort(-worths, kind="stable")
    factors, worths = factors[order], worths[order]
    owners = np.array([CLOCK - 1, *(f.variable for f in named)])[factors]
    is_entry = (owners > CLOCK) & ~np.isin(owners, model.variables)
    pays = worths > np.maximum(is_entry.sum(axis=1) - 1, 0) * penalties.entry - _NEAR_MISS
    # Variations on the same variables wait their turn, so that they cannot crowd out the rest.
    turns = (1 + _repeats(np.sort(owners, axis=1))) // (_PER_TURN + (factors[:, 1] == 0))
    best = factors[pays][np.argsort(turns[pays], kind="stable")[:most]]
    return [term_of(named[k - 1] for k in row if k) for row in best.tolist()]


def _repeats(triples: Ints) -> Ints:
    """For each row, how many equal rows come before it."""
    keys = triples @ (1 << np.array([0, 21, 42]))
    order = np.argsort(keys, kind="stable")
    repeats = np.empty_like(order)
    repeats[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return repeats
