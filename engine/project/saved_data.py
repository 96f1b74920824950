"""A dataset as a project keeps it: its rows and recipes, but only the selected inputs' values."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.candidates.question import Question
from varsieve.engine.candidates.targets import on_real_samples
from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.table import Table


class SavedDataset(Dataset):
    """Lags multiply the table, so the matrix is built from the recipes when first asked for."""

    table: Table
    question: Question
    stored: Mapping[int, Floats] = MappingProxyType({})
    """Values by position, with NaN in the gaps."""
    superseded = False
    """Whether its question is known to give other rows or values by now."""

    @classmethod
    def of(cls, **attributes: Any) -> Self:
        """From the above, and from the fields of a dataset other than `x` and `gaps`."""
        own = {field.name for field in fields(cls)}
        saved = cls(x=np.empty(0), **{name: attributes[name] for name in attributes.keys() & own})
        vars(saved).update(attributes)
        del vars(saved)["x"], vars(saved)["gaps"]
        return saved

    def values(self, position: int) -> Floats:
        if position in self.stored:
            return self.stored[position]
        if "x" in vars(self):
            return super().values(position)
        return self._evaluator.values(self.candidates[position])

    @cached_property
    def x(self) -> Floats:
        return self._whole.x

    @cached_property
    def gaps(self) -> Mapping[int, Flags]:
        return self._whole.gaps

    @cached_property
    def _evaluator(self) -> Evaluator:
        return on_real_samples(self.table, self.question)[0].at(self.table_rows)

    @cached_property
    def _whole(self) -> Dataset:
        return self.with_values({c: self.values(j) for j, c in enumerate(self.candidates)})


def is_superseded(prepared: Prepared) -> bool:
    return isinstance(prepared.data, SavedDataset) and prepared.data.superseded
