"""The shapes that one variable can take in a term."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.kernels.columns import RANK_STEPS, rank_waves, standardisers
from varsieve.engine.methods.auto.gaps import Bridge
from varsieve.engine.stats.scaling import ranks, standardised

CLOCK = -1
"""The variable that stands for time itself."""


class Feature(NamedTuple):
    variable: int
    shape: str
    at: float = 0.0
    """A knot's quantile, a wave's frequency, or a category."""
    table: tuple[float, ...] = ()
    """A value for each category."""


Term = tuple[Feature, ...]
"""A product of up to three features, in sorted order. The empty product is the intercept."""

KNOTTED = ("above", "below", "on", "off", "sign")
LONG_RECORD = 16_000
"""Past this many rows, the terms are explored on a sample and then judged on all rows."""
SAMPLE_ROWS = 8000
"""In this many, the least gain that is of any use is also clear evidence."""
_STACKED_VALUES, _REMEMBERED_VALUES = 8_000_000, 3_000_000
"""Limits on the features that are kept for reuse, 44 MB in all."""
_RANK_SCALE = 3.5
"""About the root of 12, which gives a rank a variance of 1."""
_LOG_SHIFT = 0.05
"""A logarithm starts below the lowest value by half the distance up to this quantile."""
_KNOTS = (1 / 32, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4, 7 / 8, 31 / 32)
_CORE = (("line", 0), ("rank", 0), ("log", 0), ("square", 0), ("wave", 2))
_FACTORS = (
    *_CORE,
    ("wave", 3),
    ("sign", 0.5),
    *((s, k) for s in ("on", "off") for k in (0.25, 0.5, 0.75)),
    ("above", 0.5),
    ("below", 0.5),
)
_ALL = (
    *_CORE,
    ("wave", 1),
    *(("wave", k) for k in range(3, 13)),
    *((shape, knot) for shape in ("above", "below", "on") for knot in _KNOTS),
)
SHAPES = {"core": _CORE, "factors": _FACTORS, "all": _ALL}


def term_of(features: Iterable[Feature]) -> Term:
    return tuple(sorted(features))


def variables_of(terms: Iterable[Term]) -> list[int]:
    """The candidates that the terms use."""
    return sorted({f.variable for term in terms for f in term} - {CLOCK})


@lru_cache(maxsize=1024)
def _of_quantity(variable: int, group: str) -> tuple[Feature, ...]:
    return tuple(Feature(variable, shape, at) for shape, at in SHAPES[group])


class Features:
    """The values of any feature of one dataset."""

    def __init__(self, data: Dataset, time: Floats) -> None:
        self.data, self.time = data, time
        size = len(data.candidates)
        self.columns = data.x.T
        self._ranks = np.empty((size, data.rows), np.uint16)
        self._centres, self._scales = np.empty((2, size, 1))
        self.two_valued = np.zeros(size, bool)
        self.is_short = data.rows <= SAMPLE_ROWS
        self._known: dict[Feature, Floats] = {}
        self._stack: Floats = np.empty(0, np.float32)
        self._places: dict[Feature, int] = {}
        self._bridges: dict[int, Bridge] = {}
        self._levels: dict[int, list[float]] = {}

    def prepare(self, variables: list[int]) -> None:
        """Needed once before a variable is used."""
        for j in variables:
            known = ~self.data.gaps[j] if j in self.data.gaps else slice(None)
            values = self.columns[j][known]
            if j in self.data.gaps:
                self._bridges[j] = Bridge.over(self.data, j)
                values = values if len(values) else self.columns[j][:1]
            places = np.empty(self.data.rows, np.float32)
            places[known] = own = ranks(values)
            self._ranks[j] = np.rint(self._bridged(j, places) * RANK_STEPS)
            self._centres[j], self._scales[j] = standardisers(values[None])
            self.two_valued[j] = ((own == own.min()) | (own == own.max())).all()

    def _bridged(self, variable: int, values: Floats) -> Floats:
        return self._bridges[variable].fill(values) if variable in self._bridges else values

    def ranks(self, variables: list[int]) -> Floats:
        return np.asarray(self._ranks[variables] * np.float32(1 / RANK_STEPS))

    def lines(self, variables: list[int]) -> Floats:
        """Standardised. They are made when needed, since keeping them would double the memory."""
        lines = np.empty((len(variables), self.data.rows), np.float32)
        for line, j in zip(lines, variables, strict=True):
            np.multiply(
                self.columns[j] - self._centres[j], self._scales[j], out=line, casting="same_kind"
            )
            self._bridged(j, line)
        return lines

    def waves(self, variables: list[int], shapes: int, rows: int | None = None) -> Floats:
        """(shapes, variables, rows): "rank", and then "wave" at 2, 3, ..."""
        rows = min(rows or self.data.rows, self.data.rows)
        return rank_waves(self._ranks, np.array(variables, np.intp), shapes, rows)

    def is_category(self, variable: int) -> bool:
        return (
            variable != CLOCK
            and bool(self.data.candidates[variable].levels)
            and not self.two_valued[variable]
        )

    def of(self, variable: int, group: str) -> list[Feature]:
        """The variable's features in one of the groups of `SHAPES`."""
        if not (self.is_category(variable) or self.two_valued[variable]):
            return list(_of_quantity(variable, group))
        if variable not in self._levels:
            self._levels[variable] = np.unique(self.columns[variable]).tolist()
        levels = [Feature(variable, "is", level) for level in self._levels[variable]]
        if self.is_category(variable):
            return levels
        return [Feature(variable, "line"), *(levels if group == "factors" else [])]

    def stacked(self, terms: list[Term]) -> tuple[Floats, Ints]:
        """Rows of features, the first all ones; and the three rows that make each term.

        On a short record, all calls add to one stack, so only the run's own thread may call.
        """
        named = list(chain.from_iterable(terms))
        wanted = dict.fromkeys(named)
        stack, places = self._stack, self._places
        if len(places) + sum(f not in places for f in wanted) >= len(stack):
            room = max(len(wanted) + 1, _STACKED_VALUES // self.data.rows * self.is_short)
            stack, places = np.empty((room, self.data.rows), np.float32), {}
            stack[0] = 1
            if self.is_short:
                self._stack, self._places = stack, places
        new, first = [f for f in wanted if f not in places], len(places) + 1
        places.update(zip(new, count(first)))

        def fill(part: slice) -> None:
            for row, feature in enumerate(new[part], first + part.start):
                stack[row] = self._evaluate(feature) if self.is_short else self.values(feature)

        parallel_map(fill, chunks(len(new), max(4, 500_000 // self.data.rows)))
        factors, sizes = np.zeros((len(terms), 3), np.intp), np.fromiter(map(len, terms), np.intp)
        factors[sizes[:, None] > np.arange(3)] = np.fromiter(map(places.get, named), np.intp)
        return stack, factors

    def values(self, feature: Feature) -> Floats:
        """Remembered, for the features that others are made from or that no stack keeps."""
        if (values := self._known.get(feature)) is None:
            if len(self._known) * self.data.rows > _REMEMBERED_VALUES:
                self._known.clear()
            values = self._known[feature] = np.asarray(self._evaluate(feature), np.float32)
        return values

    def _evaluate(self, feature: Feature) -> Any:
        values = self._shaped(*feature)
        if feature.variable not in self._bridges or feature.shape in ("line", "sorted"):
            return values
        return self._bridged(feature.variable, np.array(values, np.float32))

    def _shaped(self, variable: int, shape: str, at: float, table: tuple[float, ...]) -> Any:
        if variable == CLOCK:
            if shape in ("sin", "cos"):
                return np.asarray(getattr(np, shape)(2 * np.pi * at * self.time))
            rank = (self.time - self.time.min()) / np.ptp(self.time)
            line = (rank - 0.5) * _RANK_SCALE
        elif shape == "line":
            return self.lines([variable])[0]
        elif shape in ("rank", "wave"):
            rank = self.ranks([variable])[0]
        else:
            line = self.values(Feature(variable, "line"))
        match shape:
            case "line":
                return line
            case "square":
                return line * line
            case "cube":
                return line * line * line
            case "rank":
                return (rank - 0.5) * _RANK_SCALE
            case "wave":
                return np.cos(np.float32(np.pi * at) * rank)
            case "sorted":
                known = self.data.known([variable])
                return np.sort(line[known] if known.any() else line)
            case "is":
                return np.asarray(self.data.x[:, variable] == at)
            case "table":
                return np.array(table)[self.data.x[:, variable].astype(np.intp)]
        ordered = self.values(Feature(variable, "sorted"))
        if shape == "log":
            lowest = ordered[0]
            place = np.searchsorted(ordered, lowest, "right") + int(_LOG_SHIFT * len(ordered))
            nearby = ordered[min(place, len(ordered) - 1)]
            return standardised(np.log(np.maximum(line - lowest, 0) + (nearby - lowest) / 2 + 1e-6))
        beyond = line - ordered[int(at * len(ordered))]
        if shape in ("above", "below"):
            return np.maximum(beyond if shape == "above" else -beyond, 0)
        if shape == "sign":
            return (beyond > 0) * np.float32(2) - 1
        return beyond > 0 if shape == "on" else beyond <= 0
