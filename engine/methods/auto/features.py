"""The shapes that one variable can take in a term."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.kernels import terms as kernels
from varsieve.engine.kernels.columns import RANK_SCALE, RANK_STEPS, rank_waves, standardisers
from varsieve.engine.methods.auto.gaps import Bridge
from varsieve.engine.methods.auto.gls import Gls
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

Factors = tuple[int, int, int]
"""A term by the numbers of its features, padded with 0. Thousands of these are screened."""

KNOTTED = ("above", "below", "on", "off", "sign")
LONG_RECORD = 16_000
"""Past this many rows, the terms are explored on a sample and then judged on all rows."""
_COMPUTED = {
    "square": ("line", kernels.SQUARE),
    "wave": ("rank", kernels.WAVE),
    "above": ("line", kernels.ABOVE),
    "below": ("line", kernels.BELOW),
    "on": ("line", kernels.ON),
    "off": ("line", kernels.OFF),
    "sign": ("line", kernels.SIGN),
    "is": ("level", kernels.IS),
}
"""The shapes that the kernels make, each from a row that is kept. Other shapes are kept whole."""
_KEPT_VALUES = 25_000_000
"""Of the rows that are kept from one round to the next, which is 100 MB."""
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
_UNCHANGED = Gls()


def term_of(features: Iterable[Feature]) -> Term:
    return tuple(sorted(features))


def padded(numbers: Sequence[int], terms: Sequence[Term]) -> Ints:
    """Shape (terms, 3), from the numbers of all their features in turn."""
    factors, sizes = np.zeros((len(terms), 3), np.intp), np.fromiter(map(len, terms), np.intp)
    factors[sizes[:, None] > np.arange(3)] = numbers
    return factors


def variables_of(terms: Iterable[Term]) -> list[int]:
    """The candidates that the terms use."""
    return sorted({f.variable for term in terms for f in term} - {CLOCK})


@lru_cache(maxsize=1024)
def _of_quantity(variable: int, group: str) -> tuple[Feature, ...]:
    return tuple(Feature(variable, shape, at) for shape, at in SHAPES[group])


class _Rows(dict[Feature, int]):
    """A table that grows, and each key's row in it."""

    def __init__(self, first: Floats) -> None:
        self.table = np.empty((16, len(first)), np.float32)
        self.table[0] = first

    def add(self, key: Feature, row: Any) -> int:
        place = self[key] = len(self) + 1
        if place == len(self.table):
            full, self.table = self.table, np.empty((2 * place, len(row)), np.float32)
            self.table[:place] = full
        self.table[place] = row
        return place


class Features:
    """The values of any term of one dataset. Only the run's own thread may ask for terms."""

    def __init__(self, data: Dataset, time: Floats) -> None:
        self.data, self.time = data, time
        size = len(data.candidates)
        self.columns = data.x.T
        self._ranks = np.empty((size, data.rows), np.uint16)
        self._centres, self._scales = np.empty((2, size, 1))
        self.two_valued = np.zeros(size, bool)
        self._forget()
        self._bridges: dict[int, Bridge] = {}
        self._levels: dict[int, list[float]] = {}

    def _forget(self) -> None:
        self._sources, self._features = _Rows(np.ones(self.data.rows)), _Rows(np.zeros(5))
        self._sorted: dict[int, Floats] = {}
        self._groups: dict[tuple[int, str], list[int]] = {}

    def make_room(self) -> None:
        if len(self._sources) * self.data.rows > _KEPT_VALUES:
            self._forget()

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
            if self.two_valued[j] or self.data.candidates[j].levels:
                self._levels[j] = np.unique(self.columns[j]).tolist()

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
        if variable not in self._levels:
            return list(_of_quantity(variable, group))
        levels = [Feature(variable, "is", level) for level in self._levels[variable]]
        if self.is_category(variable):
            return levels
        return [Feature(variable, "line"), *(levels if group == "factors" else [])]

    def number(self, feature: Feature) -> int:
        """From 1 on. It holds until `make_room`."""
        return self._features.get(feature) or self._place(feature)

    def numbers(self, variable: int, group: str) -> list[int]:
        if (key := (variable, group)) not in self._groups:
            self._groups[key] = [*map(self.number, self.of(variable, group))]
        return self._groups[key]

    @property
    def numbered(self) -> list[Feature]:
        """Those with the numbers 1, 2, ..."""
        return [*self._features]

    def factors(self, terms: list[Term]) -> Ints:
        return padded([*map(self.number, chain.from_iterable(terms))], terms)

    def described(self, factors: Ints) -> kernels.Terms:
        return self._sources.table, self._features.table, factors

    def values(self, terms: list[Term], gls: Gls = _UNCHANGED) -> Floats:
        factors = self.factors(terms)
        columns = np.empty((len(terms), self.data.rows), np.float32)
        parallel_map(
            lambda part: kernels.fill_terms(
                columns[part], self.described(factors[part]), 0, gls.whitening
            ),
            chunks(len(terms), max(1, 1_000_000 // self.data.rows)),
        )
        return columns

    def _place(self, feature: Feature) -> int:
        variable, shape, at, _ = feature
        if variable == CLOCK or shape not in _COMPUTED:
            source, code = self._source(feature), kernels.PLAIN
        else:
            kept, code = _COMPUTED[shape]
            source = self._source(Feature(variable, kept))
        if shape in KNOTTED:
            at = self._ordered(variable)[int(at * len(self._ordered(variable)))]
        elif shape == "is":
            at = self._levels[variable].index(at)
        place = self._features.add(feature, (source, code, at, 0, 0))
        if variable in self._bridges:
            known = self.values([(feature,)])[0, ~self.data.gaps[variable]]
            mean = known.sum(dtype=float) / max(len(known), 1)
            self._features.table[place, 3:] = self._source(Feature(variable, "fading")), mean
        return place

    def _source(self, feature: Feature) -> int:
        if place := self._sources.get(feature):
            return place
        bridge = self._bridges.get(feature.variable)
        if bridge and feature.shape == "fading":
            return self._sources.add(feature, bridge.fading(self.data.rows))
        values = self._of_clock(feature) if feature.variable == CLOCK else self._kept(feature)
        return self._sources.add(feature, bridge.carried(values) if bridge else values)

    def _ordered(self, variable: int) -> Floats:
        """The line's known values."""
        if variable not in self._sorted:
            line, known = self.lines([variable])[0], self.data.known([variable])
            self._sorted[variable] = np.sort(line[known] if known.any() else line)
        return self._sorted[variable]

    def _of_clock(self, feature: Feature) -> Floats:
        if feature.shape in ("sin", "cos"):
            return np.asarray(getattr(np, feature.shape)(2 * np.pi * feature.at * self.time))
        line = ((self.time - self.time.min()) / np.ptp(self.time) - 0.5) * RANK_SCALE
        return np.asarray(line ** (1 + ("line", "square", "cube").index(feature.shape)))

    def _kept(self, feature: Feature) -> Any:
        variable = feature.variable
        match feature.shape:
            case "rank":
                return (self.ranks([variable])[0] - 0.5) * RANK_SCALE
            case "level":
                return np.searchsorted(self._levels[variable], self.columns[variable])
            case "table":
                return np.array(feature.table)[self.columns[variable].astype(np.intp)]
            case "log":
                line, ordered = self.lines([variable])[0], self._ordered(variable)
                lowest = ordered[0]
                place = np.searchsorted(ordered, lowest, "right") + int(_LOG_SHIFT * len(ordered))
                shift = (ordered[min(place, len(ordered) - 1)] - lowest) / 2 + 1e-6
                return standardised(np.log(np.maximum(line - lowest, 0) + shift))
        return self.lines([variable])[0]
