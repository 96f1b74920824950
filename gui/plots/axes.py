"""Axes whose ticks can always be read as a scale."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg

_PIXELS_APART = {"left": 70, "bottom": 150}
"""At most. Round numbers may bring them down to two fifths of that."""
_FEWEST_STEPS = 2.6
"""Leaves two ticks clear of the ends, where a label has no room."""
_CENTURIES = 1e11


class _TimeStep(NamedTuple):
    unit: str
    size: int
    seconds: float
    shown: Any
    """The finest unit in its labels."""
    pixels: int
    """The room that a label needs."""

    @property
    def origin(self) -> int:
        """Years are round from year 0, and weeks begin on Monday."""
        return 1970 if self.unit == "Y" else 3 * (self.unit == "D")


_TIME_STEPS = [
    _TimeStep(unit, count, count * seconds, shown, pixels)
    for unit, counts, seconds, shown, pixels in (
        ("s", (1, 2, 5, 15, 30), 1, "s", 150),
        ("m", (1, 2, 5, 15, 30), 60, "m", 130),
        ("h", (1, 2, 3, 6, 12), 3600, "m", 130),
        ("D", (1, 2, 4, 7, 14), 86_400, "D", 90),
        ("M", (1, 2, 3, 6), 2_629_800, "M", 70),
        ("Y", (1, 2, 5, 10, 20, 50, 100, 500), 31_557_600, "Y", 50),
    )
    for count in counts
]


class NumberAxis(pg.AxisItem):  # type: ignore[misc]
    """pyqtgraph's own spacing leaves a single label on a short axis."""

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        widest = abs(high - low) / max(_FEWEST_STEPS, size / _PIXELS_APART[self.orientation])
        if not 0 < widest < np.inf:
            return []
        decade = 10.0 ** np.floor(np.log10(widest))
        return [(decade * next((m for m in (5, 2) if m * decade <= widest), 1), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        places = max(0, -int(np.floor(np.log10(spacing))))
        if places > 6 or max(map(abs, values), default=0) >= 1e10:
            return [f"{value:.10g}" for value in values]
        return [f"{value:z,.{places}f}" for value in values]


class TimeAxis(pg.AxisItem):  # type: ignore[misc]
    """Seconds since 1970. pyqtgraph's own labels overlap, and leave out the year once zoomed."""

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not -_CENTURIES < low < high < _CENTURIES:
            return []
        fitting = (s for s in _TIME_STEPS if size * s.seconds / (high - low) >= s.pixels)
        place = _TIME_STEPS.index(next(fitting, _TIME_STEPS[-1]))
        while place and (high - low) / _TIME_STEPS[place].seconds < _FEWEST_STEPS:
            place -= 1
        step = _TIME_STEPS[place]
        ends = np.array([low, high]).astype("datetime64[s]").astype(f"datetime64[{step.unit}]")
        first, last = ends.astype(np.int64) + step.origin
        counts = np.arange(first - first % step.size, last + 1, step.size) - step.origin
        ticks = counts.astype(ends.dtype).astype("datetime64[s]").astype(float)
        return [(step.seconds, [tick for tick in ticks.tolist() if tick >= low])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        step = next(step for step in _TIME_STEPS if step.seconds == spacing)
        times = np.array(values).astype("datetime64[s]")
        texts = np.datetime_as_string(times, step.shown).tolist()
        return [text.replace("T", " ") for text in texts]
