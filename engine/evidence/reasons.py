"""Why each candidate was left out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.information import BinnedDensity
from varsieve.engine.stats.mi_scorer import MiScorer
from varsieve.engine.stats.residuals import Regression
from varsieve.engine.stats.stopping import chance_bounds

_FEW_ROWS = 30
_FEW_EVENTS = 10
_NEAR_COPY = 0.3
"""Nats shared with an input, which is a correlation of about 0.7."""


@dataclass(frozen=True)
class Reason:
    candidate: Candidate
    kind: Literal["no information", "redundant", "too little data", "passed over"]
    twin: Candidate | None = None
    """The selected input that it is redundant with."""

    def __str__(self) -> str:
        if self.twin:
            return f"Redundant with {self.twin.label}"
        return {
            "no information": "No information beyond chance",
            "too little data": "Too little data to tell",
            "passed over": "Has some information, which the method passed over",
        }[self.kind]


def reasons_of(result: Result, monitor: Monitor) -> tuple[Reason, ...]:
    data, chosen = result.data.unsorted(monitor.random()), result.positions
    others = [j for j in range(len(data.candidates)) if j not in chosen]
    if not others:
        return ()
    monitor.progress("Explaining the candidates left out")
    estimator = BinnedDensity(data.rows)

    def beats_chance(scorer: MiScorer, by: float) -> Flags:
        scores = scorer.scores()
        return np.asarray(scores > by * chance_bounds(scorer, scores, 0.05, 40))

    alone = MiScorer.of(estimator, data.x.T, data.y, data.own_past, monitor, data.dependence)
    informs = beats_chance(alone, 1)[others]
    left = Regression(data, monitor, guided=True).residuals(chosen, others)
    adds = beats_chance(
        MiScorer.of(
            estimator, left.candidates, left.target, data.own_past[others], monitor, data.dependence
        ),
        2,
    )
    shared: Floats = np.zeros((len(others), 1))
    if chosen:
        shared = alone.information(alone.candidates[others], alone.candidates[chosen])
    if chosen and result.prepared.question.find_lags:
        # An unused variable stands at its latest value, so that is where it resembles a used one.
        offered = result.prepared.data.candidates[::-1]
        latest = {c.variable: c for c in offered if c.form == "value"}
        inputs = [latest.get(data.candidates[j].variable, data.candidates[j]) for j in chosen]
        own = result.prepared.with_inputs(data, inputs)
        now = estimator.encode_each(own.x.T[[*map(own.candidates.index, inputs)]])
        shared = np.maximum(shared, alone.information(alone.candidates[others], now))

    reasons = []
    for i, j in enumerate(others):
        candidate = data.candidates[j]
        if informs[i] and (not chosen or (adds[i] and shared[i].max() < _NEAR_COPY)):
            reasons.append(Reason(candidate, "passed over"))
        elif chosen and (informs[i] or shared[i].max() > _NEAR_COPY):
            reasons.append(
                Reason(candidate, "redundant", data.candidates[chosen[np.argmax(shared[i])]])
            )
        else:
            reasons.append(
                Reason(candidate, "too little data" if _is_thin(data.x[:, j]) else "no information")
            )
    return tuple(reasons)


def _is_thin(values: Floats) -> bool:
    return len(values) < _FEW_ROWS or bool((values != np.median(values)).sum() < _FEW_EVENTS)
