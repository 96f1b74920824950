"""A model's parts as plain mappings and arrays, and back. Only the listed classes are ever made.

These names and the classes' fields are part of the project file's format.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from varsieve.engine.learners.predictor.blend import Blend
from varsieve.engine.learners.predictor.features import Features
from varsieve.engine.learners.predictor.fitting import Predictor
from varsieve.engine.learners.predictor.forest import Forest
from varsieve.engine.learners.predictor.ridge import Basis
from varsieve.engine.learners.predictor.sparse import Sparse
from varsieve.engine.learners.predictor.targets import Scale, Target
from varsieve.engine.learners.predictor.terms import Factors
from varsieve.engine.model.intervals import Interval
from varsieve.engine.stats.box_cox import BoxCox

_PARTS: dict[str, type] = {
    "predictor": Predictor,
    "features": Features,
    "target": Target,
    "blend": Blend,
    "basis": Basis,
    "factors": Factors,
    "forest": Forest,
    "equation": Sparse,
    "scale": Scale,
    "transform": BoxCox,
    "interval": Interval,
}
_NAMES = {kind: name for name, kind in _PARTS.items()}


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        parts = {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
        return {"part": _NAMES[type(value)], **parts}
    return tuple(map(to_plain, value)) if isinstance(value, tuple) else value


def from_plain(value: Any) -> Any:
    if isinstance(value, Mapping) and "part" in value:
        parts = {name: from_plain(part) for name, part in value.items()}
        return _PARTS[parts.pop("part")](**parts)
    return tuple(map(from_plain, value)) if isinstance(value, tuple | list) else value
