"""Screens that find, among countless possible terms, the few worth a proper try."""

from itertools import combinations, product

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import chunks
from varsieve.engine.methods.auto.features import CLOCK, KNOTTED, Feature, Term, term_of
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


def curves(model: TermFit, variables: list[int]) -> list[Term]:
    """Every shape of each variable alone; for a category, also the residual's mean in each."""
    features = model.features
    terms: list[Term] = [(f,) for j in variables for f in features.of(j, "all")]
    score = model.score
    for j in filter(features.is_category, variables):
        codes, size = features.data.x[:, j].astype(np.intp), len(features.data.candidates[j].levels)
        weight = np.bincount(codes, model.working.gls.weights**2, size) + 1e-9
        for channel in score[:CHANNELS]:
            means = np.bincount(codes, channel, size) / weight
            terms.append(
                (
                    Feature(
                        j, "table", table=tuple((means / (means.std() + 1e-20)).round(3).tolist())
                    ),
                )
            )
    return terms


def refinements(model: TermFit) -> list[Term]:
    """Products among the model's own variables, and its terms with one feature changed."""
    features, variables = model.features, model.variables
    group = "factors" if len(variables) <= _FEW else "core"
    own = {j: features.of(j, group) for j in variables}
    terms = [
        term_of([*parent, f])
        for parent in _parents(model, max(len(variables), _REFINED_PAIRS // max(1, len(variables))))
        for j in variables
        if all(f.variable != j for f in parent)
        for f in own[j][: None if len(variables) <= _SEVERAL else 2]
    ]
    for a, b in combinations(variables[:_FEW], 2):
        terms += [term_of(pair) for pair in product(own[a][1:5], own[b][1:5])]
    for term in model.terms:
        for place, old in enumerate(term):
            rest = term[:place] + term[place + 1 :]
            others = features.of(old.variable, "all") if rest and old.variable != CLOCK else []
            if old.shape in KNOTTED:
                knots = [old.at + move for move in _KNOT_MOVES]
                others += [old._replace(at=knot) for knot in knots if _EDGE < knot < 1 - _EDGE]
            terms += [rest, *(term_of([*rest, new]) for new in others)]
    return terms
