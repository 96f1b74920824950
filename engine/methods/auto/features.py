"""The shapes that one variable can take in a term."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from varsieve.engine.arrays import Floats, Ints
from varsieve.engine.dataset import Dataset
from varsieve.engine.parts.scaling import ranks, standardised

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
_REMEMBERED_VALUES = 10_000_000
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
    ("cube", 0),
    ("bell", 0),
    ("wave", 1),
    *(("wave", k) for k in range(3, 13)),
    *(("swell", k) for k in range(2, 9)),
    *((shape, knot) for shape in ("above", "below", "on") for knot in _KNOTS),
)
SHAPES = {"core": _CORE, "factors": _FACTORS, "all": _ALL}


def term_of(features: Iterable[Feature]) -> Term:
    return tuple(sorted(features))


def variables_of(terms: Iterable[Term]) -> list[int]:
    """The candidates that the terms use."""
    return sorted({f.variable for term in terms for f in term} - {CLOCK})


class Features:
    """The values of any feature of one dataset."""

    def __init__(self, data: Dataset, time: Floats) -> None:
        self.data, self.time = data, time
        count = len(data.candidates)
        self.ranks = np.empty((count, data.rows), np.float32)
        self.lines = np.empty_like(self.ranks)
        self.two_valued = np.zeros(count, bool)
        self._known: dict[Feature, Floats] = {}

    def prepare(self, variables: list[int]) -> None:
        """Needed once before a variable is used."""
        for j in variables:
            values = self.data.x[:, j]
            self.ranks[j], self.lines[j] = ranks(values), standardised(values)
            self.two_valued[j] = ((values == values.min()) | (values == values.max())).all()

    def is_category(self, variable: int) -> bool:
        return (
            variable != CLOCK
            and bool(self.data.candidates[variable].levels)
            and not self.two_valued[variable]
        )

    def of(self, variable: int, group: str) -> list[Feature]:
        """The variable's features in one of the groups of `SHAPES`."""
        if self.is_category(variable):
            return [
                Feature(variable, "is", level)
                for level in np.unique(self.data.x[:, variable]).tolist()
            ]
        if self.two_valued[variable]:
            halves = [
                Feature(variable, "is", v) for v in np.unique(self.data.x[:, variable]).tolist()
            ]
            return [Feature(variable, "line"), *(halves if group == "factors" else [])]
        return [Feature(variable, shape, at) for shape, at in SHAPES[group]]

    def stacked(self, terms: list[Term]) -> tuple[Floats, Ints]:
        """The features that the terms use, after a row of ones; and each term's three rows."""
        place: dict[Feature, int] = {}
        factors = [
            [*(place.setdefault(f, len(place) + 1) for f in term), 0, 0, 0][:3] for term in terms
        ]
        ones = np.ones(self.data.rows, np.float32)
        return np.array([ones, *map(self.values, place)]), np.array(factors, np.intp).reshape(-1, 3)

    def values(self, feature: Feature) -> Floats:
        if (values := self._known.get(feature)) is None:
            if len(self._known) * self.data.rows > _REMEMBERED_VALUES:
                self._known.clear()
            values = self._known[feature] = np.asarray(self._evaluate(*feature), np.float32)
        return values

    def _evaluate(self, variable: int, shape: str, at: float, table: tuple[float, ...]) -> Any:
        if variable == CLOCK:
            if shape in ("sin", "cos"):
                return np.asarray(getattr(np, shape)(2 * np.pi * at * self.time))
            rank = (self.time - self.time.min()) / np.ptp(self.time)
            line = (rank - 0.5) * 3.5
        else:
            line, rank = self.lines[variable], self.ranks[variable]
        match shape:
            case "line":
                return line
            case "square":
                return line * line
            case "cube":
                return line * line * line
            case "rank":
                return (rank - 0.5) * 3.5
            case "bell":
                return np.exp(-line * line)
            case "wave":
                return np.cos(np.float32(np.pi * at) * rank)
            case "swell":
                return np.sin(np.float32(np.pi * at) * rank)
            case "sorted":
                return np.sort(line)
            case "is":
                return np.asarray(self.data.x[:, variable] == at)
            case "table":
                return np.array(table)[self.data.x[:, variable].astype(np.intp)]
        ordered = self.values(Feature(variable, "sorted"))
        if shape == "log":
            lowest = ordered[0]
            nearby = ordered[
                min(
                    len(ordered) - 1, np.searchsorted(ordered, lowest, "right") + len(ordered) // 20
                )
            ]
            return standardised(np.log(line - lowest + (nearby - lowest) / 2 + 1e-6))
        beyond = line - ordered[int(at * len(ordered))]
        if shape in ("above", "below"):
            return np.maximum(beyond if shape == "above" else -beyond, 0)
        return {"on": beyond > 0, "off": beyond <= 0}.get(shape, np.where(beyond > 0, 1, -1))
