"""One measure of importance for all methods: what dropping an input costs on held-out rows."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.learners.predictor.blend import LIGHT
from varsieve.engine.learners.predictor.fitting import Learner, kind_of
from varsieve.engine.learners.predictor.measures import squared_error

_MOST_APART = 30
"""The inputs past this many are dropped together, and share their cost."""
_SPARE = 1.01
"""An input is spare if dropping it raises the squared error by less than this factor."""


@dataclass(frozen=True, eq=False)
class Importance:
    data: Dataset
    positions: list[int]
    directions: Collection[str]
    known: dict[str, float]
    """By label. It is filled in when first needed, since a selection should not wait for it."""

    def shares(self, monitor: Monitor | None = None) -> dict[str, float]:
        inputs = [self.data.candidates[j] for j in self.positions]
        if any(candidate.label not in self.known for candidate in inputs):
            monitor = monitor or Monitor()
            with monitor.running():
                costs = self._costs(monitor) if len(inputs) > 1 else [1.0]
            for candidate, cost in zip(inputs, costs, strict=True):
                self.known[candidate.label] = cost / sum(costs) if any(costs) else 1 / len(costs)
        return self.known

    def _costs(self, monitor: Monitor) -> list[float]:
        """Spare inputs go first, from the last chosen, or two copies would both cost nothing."""
        data = self.data.with_values(
            {self.data.candidates[j]: self.data.values(j) for j in self.positions}
        )
        learner, kind = (
            Learner.on(data, self.directions, effort=LIGHT),
            kind_of(data, self.directions),
        )

        @cache
        def error(inputs: frozenset[int]) -> float:
            fitted = learner.fit(sorted(inputs), monitor.check)
            return squared_error(fitted.held_out, data.y[fitted.rows], kind)

        kept = frozenset(range(len(self.positions)))
        groups = [frozenset([j]) for j in sorted(kept)[:_MOST_APART]]
        groups += filter(None, [kept.difference(*groups)])
        monitor.map(error, [kept, *(kept - group for group in groups)], "Weighing the inputs")
        costs = {}
        for group in reversed(groups):
            if error(kept - group) <= _SPARE * error(kept) + 1e-9 * error(frozenset()):
                costs[group], kept = error(kept - group) - error(kept), kept - group
        costs |= {group: error(kept - group) - error(kept) for group in groups if group <= kept}
        return [max(costs[group], 0.0) / len(group) for group in groups for _ in group]
