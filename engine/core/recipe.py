"""How an input is made from a column, or from the calendar."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from varsieve.engine.core.arrays import Floats

Form = Literal["value", "sum", "mean", "diff", "cos", "sin", "weekday"]
Curve = Literal["", "above", "below", "square"]
SEASON, TIME_OF_DAY, WEEKDAY = "Season", "Time of day", "Day of the week"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The variable goes through its curve, then its smoothing or window, and then its lag."""

    variable: str
    """A column of the table, or a part of the calendar."""
    lag: int = 0
    """The dead time, in steps before t."""
    time_constant: float = 0.0
    """In steps: s(t) = k s(t - 1) + (1 - k) x(t), where k = exp(-1 / time_constant)."""
    form: Form = "value"
    window: int = 0
    """The steps that a sum, a mean or a difference spans."""
    curve: Curve = ""
    """Only the amount by which the variable is above, or below, `knot` counts; or its square."""
    knot: float = 0.0
    level: str = ""
    """Of a category: the variable is 1 where it has this level, and otherwise 0."""

    @property
    def is_calendar(self) -> bool:
        return self.form in ("cos", "sin", "weekday")

    @property
    def depth(self) -> int:
        """The lag of the oldest value that it needs. Smoothing needs none in particular."""
        return self.lag + max(self.window - (self.form != "diff"), 0)

    def curved(self, values: Floats) -> Floats:
        if not self.curve:
            return values
        beyond = values - self.knot
        if self.curve == "square":
            return np.asarray(beyond**2)
        return np.asarray(np.maximum(beyond if self.curve == "above" else -beyond, 0))

    def name(self, columns: Collection[str]) -> str:
        """Without its lag. Quotes keep it apart from `columns`, and from what is made of them."""
        if self.is_calendar:
            steps = "" if self.form == "weekday" else f" ({self.form})"
        else:
            steps = f" is {self.level}" * bool(self.level)
            curve = "squared about" if self.curve == "square" else self.curve
            steps += f" {curve} {self.knot:.10g}" * bool(self.curve)
            steps += f" {self.form}{self.window}" * bool(self.window)
            steps += f" smooth{self.time_constant:g}" * bool(self.time_constant)
            if not steps:
                return self.variable
        stem, words = self.variable, steps.split(" ")
        while any(
            " ".join([stem, *words[1:end]]) in columns
            for end in range(min(2, len(words)), len(words) + 1)
        ):
            stem = repr(stem)
        return stem + steps
