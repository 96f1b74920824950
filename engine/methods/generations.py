"""The course of a search by generations."""

import numpy as np

from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option

POPULATION = Option("Population", "The subsets proposed in each generation.", 4, 1000)
GENERATIONS = Option("Generations", "The most generations to run.", 1, 10_000)
PATIENCE = Option(
    "Patience", "Stop after this many generations without a better subset.", 1, 10_000
)


class Generations:
    def __init__(self, most: int, patience: int, y_title: str, monitor: Monitor) -> None:
        self._most, self._patience, self._y_title, self._monitor = most, patience, y_title, monitor
        self._best: list[float] = []
        self._mean: list[float] = []

    def go_on(self, values: list[float], least_gain: float = 1e-9) -> bool:
        """Show this generation, and say whether another is worth trying."""
        self._best.append(min([*values, *self._best[-1:]]))
        self._mean.append(float(np.mean(values)))
        done, numbers = len(self._best), np.arange(1.0, len(self._best) + 1)
        series = (
            Series("Best so far", numbers, np.array(self._best)),
            Series("Mean", numbers, np.array(self._mean)),
        )
        self._monitor.show(
            XYChart(
                title="Error by generation",
                x_title="Generation",
                y_title=self._y_title,
                series=series,
                x_kind="count",
            )
        )
        self._monitor.progress(f"Generation {done}", done / self._most)
        stalled = (
            done > self._patience and self._best[-1 - self._patience] - self._best[-1] < least_gain
        )
        return done < self._most and not stalled
