"""How long a run should take.

Each method's time is a product of powers of the workload, which tests/benchmarks/estimates.py
fits and stores in resources/timing.json. Finished runs then correct it for this computer.
"""

import json
import os
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from statistics import median
from typing import Self

import numpy as np

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.learners.samples import MAX_ROWS
from varsieve.engine.methods.lags.space import MOST_ROWS
from varsieve.engine.stats.autocorrelation import autocorrelation
from varsieve.engine.stats.linear import CorrelationSearch, Linear
from varsieve.engine.stats.scaling import standardised

TEST = "test"
"""The name under which the models of the held-out test are timed, as a method is."""
PATIENCE_SECONDS = 120
"""Where repeating the selection in each fold would take longer, the fixed set is tested."""
_FOLD_SHARE = 0.7
"""Of a run's time. A fold has fewer rows, and folds keep all threads busy."""
_MOST_INPUTS = 20
_TELLING_SECONDS = 0.3
_PER_SCREENED_VALUE, _PER_JUDGED_ROW = 1e-7, 4e-5


@dataclass(frozen=True, eq=False)
class Workload:
    data: Dataset
    inputs: int
    """How many a linear model would take."""
    related: int
    """How many candidates correlate with the target."""
    memory: float
    search: float
    """The seconds that finding the lags should take."""

    @classmethod
    def of(cls, prepared: Prepared) -> Self:
        data = prepared.data
        values = len(prepared.table.frame) * len(data.candidates)
        search = _PER_SCREENED_VALUE * values + _PER_JUDGED_ROW * min(data.rows, MOST_ROWS)
        search *= prepared.question.find_lags
        sample = data.take(np.arange(MAX_ROWS)) if data.rows > MAX_ROWS else data
        numeric = [j for j, candidate in enumerate(data.candidates) if not candidate.levels]
        if np.ptp(sample.y) == 0 or not numeric:
            return cls(data, 1, 1, 0.0, search)
        if len(numeric) < len(data.candidates):
            sample = sample.with_candidates(numeric)
        linear, bound = Linear(replace(sample, forced=()), Monitor()), 3.5 / np.sqrt(sample.rows)
        inputs = CorrelationSearch(linear, lambda *_: bound, False).select(
            [*range(len(numeric))], _MOST_INPUTS
        )
        memory = autocorrelation(standardised(sample.y)[None], 1)[0] if data.serial else 0
        related = int((np.abs(linear.partial([])) > bound).sum())
        return cls(data, len(inputs), related, abs(memory), search)

    def features(self, method: Method) -> Floats:
        data = self.data
        sizes = (
            np.e,
            1 + min(data.rows, MAX_ROWS) / 300,
            max(data.rows / MAX_ROWS, 1),
            1 + len(data.candidates) / 4,
            2 + min(self.inputs, method.room(data)),
            2 + min(self.related, method.room(data)),
            max(len(data.target.levels), 1),
            1 + self.memory,
        )
        return np.log(sizes)


@cache
def _fits() -> dict[str, list[float]]:
    """For each method, the share of its work that threads divide, and then its powers."""
    return dict(json.loads((files("varsieve.resources") / "timing.json").read_bytes()))


def _by_law(name: str, features: Floats) -> float:
    shared, *powers = _fits().get(name, _fits()["pmis"])
    return float(np.exp(features @ powers) * (1 - shared + shared / (os.cpu_count() or 1)))


def predicted(workload: Workload, method: Method) -> float:
    if workload.search and method.is_automatic:
        return workload.search
    own = _by_law(method.name, workload.features(method)) * method.effort(workload.data)
    return workload.search + own


def predicted_test(workload: Workload, method: Method, selecting: float, folds: int) -> float:
    """Of the test that follows a run of `selecting` seconds: its models, and its repeats."""
    repeating = folds * selecting if folds * selecting <= PATIENCE_SECONDS else 0
    return _by_law(TEST, workload.features(method)) + _FOLD_SHARE * repeating


def _key(workload: Workload, method: Method) -> Hashable:
    return method, workload.features(method).tobytes(), workload.search


class Stopwatch:
    def __init__(self) -> None:
        self._errors: list[float] = []
        self._timed: dict[Hashable, float] = {}

    def estimate(self, workload: Workload, method: Method) -> float:
        known = self._timed.get(_key(workload, method))
        return known or predicted(workload, method) * median([1.0, 1.0, *self._errors])

    def learn(self, workload: Workload, method: Method, seconds: float) -> None:
        if method.name in _fits():
            self._timed[_key(workload, method)] = seconds
            if (expected := predicted(workload, method)) > _TELLING_SECONDS:
                self._errors.append(seconds / expected)
