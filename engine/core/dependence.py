"""How the rows of a dataset depend on each other.

Copies and filled-in targets are gone before a dataset is made. What remains is nearness in time,
shared batches, shared times, and forecasts that overlap.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats, Ints

_NEXT = 1.5
"""A row that is nearer to one usual spacing than to two after another comes next."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Dependence:
    steps: Floats
    """Each row's time, in steps."""
    serial: bool = True
    batches: Ints | None = None
    """Each row's site or batch, numbered from 0, where there are several and some share rows."""
    moments: Ints | None = None
    """Each row's time, numbered from 0, where sites share their times."""
    lead: int = 0
    """The steps from the target's latest known value to the target."""

    @cached_property
    def _intervals(self) -> Floats:
        """The steps since the row before, or infinity where no row comes before."""
        intervals = np.diff(self.steps, prepend=-np.inf)
        if self.batches is not None:
            changes = np.diff(self.batches)
            if (changes >= 0).all():  # Batches that take turns share one timeline.
                intervals[1:][changes > 0] = np.inf
        return np.where((intervals >= 0) & self.serial, intervals, np.inf)

    @cached_property
    def spacing(self) -> float:
        """The usual steps from one row to the next."""
        usual = self._intervals[(self._intervals > 0) & np.isfinite(self._intervals)]
        return float(np.median(usual)) if len(usual) else 1.0

    @cached_property
    def apart(self) -> Floats:
        """The spacings since the row before, or infinity where no row comes before."""
        return self._intervals / self.spacing

    @cached_property
    def follows(self) -> Flags:
        """Whether a row comes next after the row before it, with no gap and in one site."""
        return self.apart < _NEXT

    @cached_property
    def run(self) -> Ints:
        """How many rows lead up to each without a break. A filter may look back that far."""
        rows = np.arange(len(self.steps))
        return np.asarray(rows - np.maximum.accumulate(np.where(self.follows, 0, rows)))

    @property
    def overlap(self) -> int:
        """How many later rows share a surprise with each row's forecast."""
        return max(0, int(np.ceil(self.lead / self.spacing - 1e-6)) - 1)
