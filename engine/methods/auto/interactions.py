"""Screens for inputs that are useless alone: products of two or three, and differences."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import chain

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import chunks
from varsieve.engine.methods.auto.features import Feature, Term, term_of
from varsieve.engine.methods.auto.fit import TermFit
from varsieve.engine.methods.auto.proposals import CHANNELS, KEPT, SCREENED, top

_PAIR_WORK, _TRIPLE_WORK, _DIFFERENCE_WORK = 3e9, 1e9, 3e10
"""Multiplications for a screen, which take a fraction of a second."""
_FEWEST_ROWS = 50
"""Among millions of products, even an exact one cannot stand out in fewer."""
_ENOUGH_ROWS = 2000
"""A product that explains 2% stands out among millions in this many."""
_PAIRED_SHAPES = 3
_MOST_LEVELS = 500
_DIFFERENCES = 3
_TWINS = 1e-4
"""In single precision, two columns that differ by less of their variance are the same."""


def _leading_pairs(
    model: TermFit, size: int, scores: Callable[[slice], Floats], count: int
) -> list[tuple[int, int]]:
    """The best entries of a large matrix, whose `size` rows are scored a block at a time."""

    def best_of(part: slice) -> list[tuple[float, int, int]]:
        block = scores(part)
        return [(float(block[a, b]), part.start + a, b) for a, b in top(block, count)]

    found = chain.from_iterable(model.monitor.map(best_of, chunks(size, 128)[::-1]))
    return [(a, b) for _, a, b in sorted(found, reverse=True)[:count]]


def _normalised(rows: Floats) -> Floats:
    """In place."""
    rows -= rows.mean(axis=-1, keepdims=True)
    rows /= np.sqrt(np.einsum("...i,...i", rows, rows) / rows.shape[-1])[..., None] + 1e-9
    return rows


def _rows_for(products: float, work: float, model: TermFit) -> int:
    """As many as the work allows, so that a screen's power fades as the candidates multiply."""
    return min(model.features.data.rows, int(work / max(products, 1)))


def _shapes(
    model: TermFit, outside: list[int], depth: int, rows: int
) -> tuple[list[Feature], Floats]:
    """The first `depth` rank shapes of each quantity, and the levels of the categories."""
    features = model.features
    numeric = [j for j in outside if not features.is_category(j)]
    levels = [f for j in outside if features.is_category(j) for f in features.of(j, "core")]
    names = [Feature(j, *shape) for shape in SCREENED[1 : 1 + depth] for j in numeric]
    columns = np.empty((len(names) + len(levels := levels[:_MOST_LEVELS]), rows), np.float32)
    waves = columns[: len(names)].reshape(depth, len(numeric), rows)

    def fill(part: slice) -> None:
        waves[:, part] = _normalised(features.waves(numeric[part], depth, rows))

    model.monitor.map(fill, chunks(len(numeric), 16))
    for place, level in enumerate(levels, len(names)):
        columns[place] = _normalised(features.values([(level,)])[0, :rows])
    return names + levels, columns


def _with_score(model: TermFit, these: Floats, those: Floats) -> Floats:
    """The squared score of the product of each of these with each of those."""
    channels = model.score[:CHANNELS, : these.shape[1]]
    squares = (np.square(np.dot(these * row, those.T)) for row in channels)
    return np.asarray(reduce(np.add, squares))


def _products(groups: Iterable[list[Feature]]) -> list[Term]:
    return [term_of(group) for group in groups if len({f.variable for f in group}) == len(group)]


def screen_pairs(model: TermFit, outside: list[int]) -> list[Term]:
    """Products of two variables that may each be useless alone."""

    def screened(depth: int, rows: int) -> list[Term]:
        names, columns = _shapes(model, outside, depth, rows)
        best = _leading_pairs(
            model,
            len(names),
            lambda part: _with_score(model, columns[part], columns[: part.stop]),
            KEPT,
        )
        return _products([names[a], names[b]] for a, b in best)

    if not outside:
        return []
    every_row = model.features.data.rows
    curved = _rows_for((_PAIRED_SHAPES * len(outside)) ** 2, _PAIR_WORK, model)
    terms = screened(_PAIRED_SHAPES, curved) if curved >= min(_FEWEST_ROWS, every_row) else []
    if curved < min(every_row, _ENOUGH_ROWS):  # Plain products are cheap enough for more rows.
        terms += screened(1, min(every_row, _ENOUGH_ROWS))
    return terms


def screen_triples(model: TermFit, outside: list[int]) -> list[Term]:
    """Products of three variables, of which any two may be useless."""
    numeric = [j for j in outside if not model.features.is_category(j)]
    rows = min(_ENOUGH_ROWS, _rows_for(len(numeric) ** 3 / 3, _TRIPLE_WORK, model))
    if len(numeric) < 3 or rows < min(_FEWEST_ROWS, model.features.data.rows):
        return []
    names, columns = _shapes(model, numeric, 1, rows)

    def best_with(last: int) -> tuple[float, int, int, int]:
        squares = _with_score(model, columns[:last] * columns[last], columns[:last])
        np.fill_diagonal(squares, 0)
        a, b = divmod(int(squares.argmax()), last)
        return float(squares[a, b]), a, b, last

    best = sorted(model.monitor.map(best_with, range(len(names) - 1, 1, -1)), reverse=True)
    return _products([names[k] for k in places] for _, *places in best[:KEPT])


def screen_differences(model: TermFit, outside: list[int]) -> list[Term]:
    """The lines of pairs of variables that explain far more together than apart."""
    features = model.features
    numeric = [j for j in outside if not features.is_category(j)]
    if len(numeric) < 2:
        return []
    _ = model.gains([])

    def sketched(part: slice) -> Floats:
        return model.sketched(model.working.gls.in_place(features.lines(numeric[part])))

    columns = np.concatenate(model.monitor.map(sketched, chunks(len(numeric), 16)))
    # The work is limited by taking the candidates that do best alone, so it has no sudden end.
    if len(numeric) > (most := int(np.sqrt(_DIFFERENCE_WORK / columns.shape[1]))):
        leaders = [j for (j,) in top(model.gains_of(columns), most)]
        numeric, columns = [numeric[j] for j in leaders], columns[leaders]
    along, scores, free = model.leftovers(columns)
    columns = columns[:, : -scores.shape[1]]
    scores = scores / np.sqrt(free)[:, None]
    alone = (scores**2).sum(axis=1)

    def together(part: slice) -> Floats:
        earlier = slice(part.stop)
        overlap = columns[part] @ columns[earlier].T - along[part] @ along[earlier].T
        overlap /= np.sqrt(np.outer(free[part], free[earlier]))
        joint = (
            alone[part, None] + alone[earlier] - 2 * overlap * (scores[part] @ scores[earlier].T)
        )
        return np.where(
            np.abs(overlap) > 1 - _TWINS / 2, 0, joint / np.maximum(1 - overlap**2, _TWINS)
        )

    best = _leading_pairs(model, len(numeric), together, _DIFFERENCES)
    return [(Feature(numeric[j], "line"),) for pair in best for j in pair]
