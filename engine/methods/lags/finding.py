"""From the latest value of each variable to the candidates that a method chooses among."""

from typing import NamedTuple

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor


class Found(NamedTuple):
    data: Dataset
    chosen: dict[int, float] | None = None
    """The selection, where the search has already made it."""


def find_lags(prepared: Prepared, data: Dataset, method: Method, monitor: Monitor) -> Found:
    """`data` is the prepared dataset, or some of its rows."""
    return Found(data)
