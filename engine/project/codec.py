"""A project's objects as JSON and plain arrays, and back. Only the listed classes are ever made.

Their names and fields are the file format: renaming one needs a migration in `archive.py`.
"""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from varsieve.engine.candidates.preparation import Prepared, prepare
from varsieve.engine.candidates.question import Question, Variable
from varsieve.engine.core.chart import BarChart, HeatMap, Series, XYChart
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Step
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Evidence, Outcome
from varsieve.engine.evidence.judge import Skill
from varsieve.engine.evidence.reasons import Reason
from varsieve.engine.evidence.stability import Stability
from varsieve.engine.evidence.stand_ins import StandIns
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.methods.result import Result, Selected
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.sources import Source
from varsieve.engine.stats.folds import ValidationOptions

_RECORDS: tuple[Any, ...] = (
    *(Project, Plan, Source, Table, Question, Variable, ValidationOptions, ByHand, *METHODS),
    *(Outcome, Result, Selected, Candidate, Step, XYChart, Series, BarChart, HeatMap),
    *(Evidence, Validation, Skill, Stability, StandIns, Reason, Comparison),
)


class Encoder:
    """Each record is written once, to `records`, after those that it refers to."""

    def __init__(self, folder: Path, store: Callable[[np.ndarray], str]) -> None:
        self._folder, self._store = folder, store
        self.records: list[dict[str, Any]] = []
        self._places: dict[int, int] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not np.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list):
            return [self(item) for item in value]
        if isinstance(value, Mapping):
            return {"mapping": self(list(value.items()))}
        if isinstance(value, np.ndarray):
            return {"array": self._store(value)}
        if isinstance(value, bytes):
            return {"bytes": self(np.frombuffer(value, np.uint8))}
        if isinstance(value, Path):
            return {"path": self._spellings(value)}
        if isinstance(value, pd.DataFrame):
            columns = [self._column(column) for _, column in value.items()]
            return {"frame": [self._index(value.index), self._index(value.columns), columns]}
        if id(value) not in self._places:
            self.records.append(self._record(value))
            self._places[id(value)] = len(self.records) - 1
        return {"record": self._places[id(value)]}

    def _record(self, value: Any) -> dict[str, Any]:
        # Lags multiply the table, so candidates are built again rather than stored.
        is_built = isinstance(value, Prepared)
        names = ("table", "asked", "summary") if is_built else (f.name for f in fields(value))
        kept = (name for name in names if (type(value), name) != (Result, "data"))
        return {"class": type(value).__name__, **{n: self(getattr(value, n)) for n in kept}}

    def _spellings(self, path: Path) -> list[str]:
        """Relative first, for a project that is moved together with its data."""
        with suppress(ValueError):  # On another drive.
            return [Path(os.path.relpath(path, self._folder)).as_posix(), path.as_posix()]
        return [path.as_posix()]

    def _index(self, index: pd.Index) -> list[Any]:
        return [index.name, self._column(index)]

    def _column(self, column: pd.Series | pd.Index) -> Any:
        dtype, values = column.dtype, column.array
        if isinstance(dtype, pd.CategoricalDtype):
            return {"categories": [self(values.codes), self._column(dtype.categories)]}
        if isinstance(dtype, pd.DatetimeTZDtype):
            return {"times": [self(values.tz_convert(None).to_numpy()), str(dtype.tz)]}
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return self(column.to_numpy())
        return {"cells": [self(list(column.to_numpy(object, na_value=None))), str(dtype)]}


class Decoder:
    def __init__(self, folder: Path, fetch: Callable[[str], np.ndarray]) -> None:
        self._folder, self._fetch = folder, fetch
        self._classes: dict[str, Any] = {kind.__name__: kind for kind in _RECORDS} | {
            "Prepared": _built,
            "Result": lambda **given: Result(data=given["prepared"].data, **given),
            "Testing": ValidationOptions,
        }
        self._made: list[Any] = []

    def last_of(self, records: list[dict[str, Any]]) -> Any:
        for record in records:
            given = {name: self(value) for name, value in record.items()}
            self._made.append(self._classes[given.pop("class")](**given))
        return self._made[-1]

    def __call__(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self, value))
        if not isinstance(value, dict):
            return value
        ((kind, encoded),) = value.items()
        match kind, self(encoded):
            case "record", place:
                return self._made[place]
            case "float", text:
                return float(text)
            case "mapping", pairs:
                return dict(pairs)
            case "array", name:
                return self._fetch(name)
            case "bytes", array:
                return array.tobytes()
            case "path", spellings:
                near = Path(os.path.normpath(self._folder / spellings[0]))
                return near if near.exists() else Path(spellings[-1])
            case "categories", (codes, names):
                return pd.Categorical.from_codes(codes, names)
            case "times", (times, zone):
                return pd.DatetimeIndex(times, tz="UTC").tz_convert(zone).array
            case "cells", (cells, dtype):
                return pd.Series(cells, dtype=dtype).array
            case "frame", (rows, headings, columns):
                index, names = (pd.Index(labels, name=name) for name, labels in (rows, headings))
                frame = pd.DataFrame(dict(enumerate(columns)), index, copy=False)
                return frame.set_axis(names, axis=1)
        raise ValueError(kind)


def _built(table: Table, asked: Question, summary: str) -> Prepared:
    prepared = prepare(table, asked)
    if prepared.summary != summary:
        raise ValueError("The results do not belong to these candidates.")
    return prepared
