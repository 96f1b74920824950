"""Values as JSON and plain arrays, and back. `schema.py` says which records there are."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from varsieve.engine.project.project import Project
from varsieve.engine.project.schema import Records, part_of


class Encoder:
    """Each record is written once, to `records`, after those that it refers to."""

    def __init__(self, project: Project, folder: Path, store: Callable[[np.ndarray], str]) -> None:
        self._record_of, self._folder, self._store = Records(project), folder, store
        self.records: list[dict[str, Any]] = []
        self._written: dict[int, tuple[Any, Any]] = {}
        self(project)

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
        if isinstance(value, Path):
            return {"path": self._spellings(value)}
        if id(value) not in self._written:  # The value is held, so that its id stays its own.
            self._written[id(value)] = value, self._shared(value)
        return self._written[id(value)][1]

    def _shared(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"array": self._store(value)}
        if isinstance(value, bytes):
            return {"bytes": self(np.frombuffer(value, np.uint8))}
        if isinstance(value, pd.DataFrame):
            columns = [self._column(column) for _, column in value.items()]
            return {"frame": [self._index(value.index), self._index(value.columns), columns]}
        if isinstance(value, pd.Index):
            return {"index": self._index(value)}
        if isinstance(value, pd.Categorical):
            return self._column(pd.Series(value))
        kind, values = self._record_of(value)
        self.records.append({"is": kind, **{name: self(own) for name, own in values.items()}})
        return {"record": len(self.records) - 1}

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
        self.made: list[Any] = []

    def last_of(self, records: list[dict[str, Any]]) -> Any:
        for record in records:
            self.made.append(self.part({name: self(value) for name, value in record.items()}))
        return self.made[-1]

    def part(self, values: dict[str, Any]) -> Any:
        return part_of(values.pop("is"), values)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self, value))
        if not isinstance(value, dict):
            return value
        ((kind, encoded),) = value.items()
        match kind, self(encoded):
            case "record", place:
                return self.made[place]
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
            case "index", (name, labels):
                return pd.Index(labels, name=name)
            case "frame", (rows, headings, columns):
                index, names = (pd.Index(labels, name=name) for name, labels in (rows, headings))
                frame = pd.DataFrame(dict(enumerate(columns)), index, copy=False)
                return frame.set_axis(names, axis=1)
        raise ValueError(kind)
