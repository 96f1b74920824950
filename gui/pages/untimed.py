"""The offer to find lags in a table that has no times, but looks like a record over time."""

from collections.abc import Callable

from varsieve.engine.candidates.preparation import Prepared
from varsieve.gui.widgets.basics import Notice

_SLOW = 0.6
"""A target that follows the row before it this closely is likely to be a record over time."""
_WORDS = (
    "The table has no times, so each row is taken by itself. If the rows are in order of time, "
    "the inputs may act with a delay."
)


class LagsOffer(Notice):
    def __init__(self, accept: Callable[[], None]) -> None:
        super().__init__(closable=False)
        self._accept = accept

    def offer(self, prepared: Prepared | None) -> None:
        applies = prepared is not None and _is_untimed_series(prepared)
        self.tell(_WORDS * applies, {"Find the lags": self._accept})


def _is_untimed_series(prepared: Prepared) -> bool:
    data = prepared.data
    if prepared.table.has_times or prepared.question.has_lags or data.is_classes:
        return False
    y = data.y[:5000] - data.y[:5000].mean()
    return bool(data.serial and y[1:] @ y[:-1] > _SLOW * (y @ y))
