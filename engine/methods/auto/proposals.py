"""Screens that find, among countless possible terms, the few worth a proper try."""

from collections.abc import Callable
from itertools import chain, combinations, product

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import chunks
from varsieve.engine.kernels.columns import products_of, whiten
from varsieve.engine.methods.auto.features import CLOCK, KNOTTED, Feature, Term, term_of
from varsieve.engine.methods.auto.model import Model

_SCREENED = (("line", 0), ("rank", 0), ("wave", 2), ("wave", 3), ("wave", 4), ("wave", 5))
_LEAST_ROWS = 2000
_PAIR_WORK = 3e10
"""Multiplications allowed for a screen of all pairs or triples; more rows than fit are left out."""


def _top(scores: Floats, count: int) -> list[tuple[int, ...]]:
    flat = scores.ravel()
    best = np.argpartition(-flat, count)[:count] if len(flat) > count else np.arange(len(flat))
    best = best[np.argsort(-flat[best], kind="stable")]
    return list(zip(*(axis.tolist() for axis in np.unravel_index(best, scores.shape)), strict=True))


def _parents(model: Model, most: int) -> list[Term]:
    """What a new feature might multiply: the model's variables, features and products."""
    plain = [(f,) for j in model.variables for f in model.features.of(j, "core")[:1]]
    singles = [(f,) for term in model.terms for f in term if f.variable != CLOCK]
    pairs = [term for term in model.terms if len(term) == 2 and term[0].variable != CLOCK]
    return list(dict.fromkeys([*plain, *singles, *pairs]))[:most]


def newcomers(model: Model, outside: list[int]) -> tuple[list[int], list[Term]]:
    """The most promising variables outside the model, and their best products with it."""
    features, working = model.features, model.working
    numeric = [j for j in outside if not features.is_category(j)]
    parents = _parents(model, 40)
    partners = products_of(*features.stacked(parents), 0, features.data.rows)
    partners -= partners.mean(axis=1, keepdims=True)
    pull = working.traced_back(model.residual).astype(np.float32)
    crossed = (partners[:, None] * pull).reshape(-1, pull.shape[1]).T
    crossed_power = np.square(partners, out=partners).T
    partners *= (pull**2).mean(axis=0)
    _ = model.gains([])

    def screen(part: slice) -> tuple[Floats, Floats]:
        waves = features.waves(numeric[part], len(_SCREENED) - 1)
        count, rows = waves.shape[1:]
        factor = (waves[:2] - waves[:2].mean(axis=2, keepdims=True)).reshape(-1, rows)
        sums = np.dot(factor, crossed).reshape(2, count, len(parents), len(pull))
        power = np.dot(np.square(factor, out=factor), crossed_power).reshape(2, count, -1)
        shapes = (features.lines(numeric[part]), waves.reshape(-1, rows))
        alone = [model.gains_of(whiten(rows, working.weights, working.memory)) for rows in shapes]
        return np.concatenate(alone).reshape(-1, count), (sums**2).sum(axis=3) / (power + 1e-20)

    found = model.monitor.map(screen, chunks(len(numeric), max(2, 160_000 // pull.shape[1])))
    categories = [j for j in outside if features.is_category(j)]
    if not found:
        return categories, []
    alone, together = (np.concatenate(parts, axis=1) for parts in zip(*found, strict=True))
    # A wave, or all the waves together, must do better than a line to count as much.
    merit = np.max(
        [alone[:2].max(axis=0), alone[2:].max(axis=0) - 3, alone[1:].sum(axis=0) - 8], axis=0
    )
    promising = [numeric[j] for (j,) in _top(merit, 8 + len(model.variables) // 2)]
    products = [
        term_of([*parents[p], Feature(numeric[j], *_SCREENED[1 + shape])])
        for shape, j, p in _top(together, 12)
    ]
    return promising + categories, products


def _leading_pairs(
    model: Model, size: int, scores: Callable[[slice], Floats], count: int
) -> list[tuple[int, int]]:
    """The best entries of a large matrix, whose `size` rows are scored a block at a time."""

    def best_of(part: slice) -> list[tuple[float, int, int]]:
        block = scores(part)
        return [(float(block[a, b]), part.start + a, b) for a, b in _top(block, count)]

    found = chain.from_iterable(model.monitor.map(best_of, chunks(size, 128)[::-1]))
    return [(a, b) for _, a, b in sorted(found, reverse=True)[:count]]


def _normalised(rows: Floats) -> Floats:
    """In place."""
    rows -= rows.mean(axis=-1, keepdims=True)
    rows /= np.sqrt(np.einsum("...i,...i", rows, rows) / rows.shape[-1])[..., None] + 1e-9
    return rows


def teams(model: Model, outside: list[int]) -> list[Term]:
    """Products of two or three variables that may each be useless alone."""
    features = model.features
    numeric = [j for j in outside if not features.is_category(j)]
    depth = 3 if len(numeric) <= 200 else 2 if len(numeric) <= 500 else 1
    levels = [f for j in outside if features.is_category(j) for f in features.of(j, "core")][:500]
    names = [Feature(j, *shape) for shape in _SCREENED[1 : 1 + depth] for j in numeric] + levels
    if len(names) < 2:
        return []
    affordable = min(int(_PAIR_WORK / len(names) ** 2), 10_000_000 // len(names))
    used = min(max(_LEAST_ROWS, affordable), features.data.rows)
    columns = np.empty((len(names), used), np.float32)
    waves = columns[: depth * len(numeric)].reshape(depth, len(numeric), used)

    def fill(part: slice) -> None:
        waves[:, part] = _normalised(features.waves(numeric[part], depth, used))

    model.monitor.map(fill, chunks(len(numeric), 16))
    for place, level in enumerate(levels, depth * len(numeric)):
        columns[place] = _normalised(features.values(level)[:used].copy())
    pull = model.working.traced_back(model.residual)[:4, :used].astype(np.float32)

    def with_residual(these: Floats, those: Floats) -> Floats:
        channels = pull[:, : these.shape[1]]
        return np.asarray(np.sum([((these * row) @ those.T) ** 2 for row in channels], axis=0))

    def pairs(part: slice) -> Floats:
        return with_residual(columns[part], columns[: part.stop])

    groups = [[names[a], names[b]] for a, b in _leading_pairs(model, len(names), pairs, 12)]
    plain = columns[: len(numeric), :_LEAST_ROWS]
    if len(plain) >= 3 and len(plain) ** 2 * plain.size <= _PAIR_WORK / 10:
        first, second = np.triu_indices(len(plain), 1)

        def triples(part: slice) -> Floats:
            return with_residual(plain[first[part]] * plain[second[part]], plain)

        for a, b in _leading_pairs(model, len(first), triples, 12):
            groups.append([names[first[a]], names[second[a]], names[b]])
    return [term_of(group) for group in groups if len({f.variable for f in group}) == len(group)]


def differences(model: Model, outside: list[int]) -> list[Term]:
    """The lines of pairs of variables that explain far more together than apart."""
    features = model.features
    numeric = [j for j in outside if not features.is_category(j)]
    if len(numeric) < 2 or len(numeric) ** 2 * features.data.rows > 10 * _PAIR_WORK:
        return []
    columns, working = np.empty((len(numeric), features.data.rows), np.float32), model.working

    def fill(part: slice) -> tuple[Floats, Floats, Floats]:
        columns[part] = whiten(features.lines(numeric[part]), working.weights, working.memory)
        return model.leftovers(columns[part])

    along, pulls, free = map(
        np.concatenate, zip(*model.monitor.map(fill, chunks(len(numeric), 16)), strict=True)
    )
    pulls = pulls / np.sqrt(free)[:, None]
    alone = (pulls**2).sum(axis=1)

    def together(part: slice) -> Floats:
        earlier = slice(part.stop)
        overlap = columns[part] @ columns[earlier].T - along[part] @ along[earlier].T
        overlap /= np.sqrt(np.outer(free[part], free[earlier]))
        joint = alone[part, None] + alone[earlier] - 2 * overlap * (pulls[part] @ pulls[earlier].T)
        return np.where(np.abs(overlap) > 1 - 5e-5, 0, joint / np.maximum(1 - overlap**2, 1e-4))

    best = _leading_pairs(model, len(numeric), together, 3)
    return [(Feature(numeric[j], "line"),) for pair in best for j in pair]


def curves(model: Model, variables: list[int]) -> list[Term]:
    """Every shape of each variable alone; for a category, also the residual's mean in each."""
    features = model.features
    terms: list[Term] = [(f,) for j in variables for f in features.of(j, "all")]
    pull = model.working.traced_back(model.residual)
    for j in filter(features.is_category, variables):
        codes, size = features.data.x[:, j].astype(np.intp), len(features.data.candidates[j].levels)
        weight = np.bincount(codes, model.working.weights**2, size) + 1e-9
        for channel in pull[:4]:
            means = np.bincount(codes, channel, size) / weight
            terms.append(
                (
                    Feature(
                        j, "table", table=tuple((means / (means.std() + 1e-20)).round(3).tolist())
                    ),
                )
            )
    return terms


def refinements(model: Model) -> list[Term]:
    """Products among the model's own variables, and its terms with one feature changed."""
    features, variables = model.features, model.variables
    group = "factors" if len(variables) <= 8 else "core"
    own = {j: features.of(j, group) for j in variables}
    terms = [
        term_of([*parent, f])
        for parent in _parents(model, max(len(variables), 160 // max(1, len(variables))))
        for j in variables
        if all(f.variable != j for f in parent)
        for f in own[j][: None if len(variables) <= 16 else 2]
    ]
    for a, b in combinations(variables[:8], 2):
        terms += [term_of(pair) for pair in product(own[a][1:5], own[b][1:5])]
    for term in model.terms:
        for place, old in enumerate(term):
            rest = term[:place] + term[place + 1 :]
            others = features.of(old.variable, "all") if rest and old.variable != CLOCK else []
            if old.shape in KNOTTED:
                knots = [old.at + sign / 2**k for k in (4, 5, 6, 7, 8) for sign in (-1, 1)]
                others += [old._replace(at=knot) for knot in knots if 0.004 < knot < 0.996]
            terms += [rest, *(term_of([*rest, new]) for new in others)]
    return terms


def swaps(model: Model, outside: list[int]) -> list[list[Term]]:
    """For each variable, its terms made again from each of the two candidates most like it."""
    features = model.features
    numeric = [j for j in outside if not features.is_category(j)]
    inside = [j for j in model.variables if not features.is_category(j)]
    if not numeric or not inside:
        return []
    rows = slice(None, None, max(1, features.data.rows // 2000))
    ours, theirs = (features.ranks(group, rows) - 0.5 for group in (inside, numeric))
    likeness = np.abs(ours @ theirs.T) / np.outer(
        *(np.linalg.norm(r, axis=1) + 1e-9 for r in (ours, theirs))
    )
    return [
        [
            term_of(f._replace(variable=numeric[new]) if f.variable == old else f for f in term)
            for term in model.terms
            if any(f.variable == old for f in term)
        ]
        for old, row in zip(inside, likeness, strict=True)
        for (new,) in _top(row, 2)
        if row[new] > 0.5
    ]
