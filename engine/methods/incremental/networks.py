"""Methods 2 to 4: a first choice by weight or by an incremental network, and then knock-out."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.learners.constructive import (
    TEST,
    VALIDATION,
    Growth,
    Network,
    ScaledProblem,
    error_name,
    from_scratch,
    grow_all,
    snapshot,
)
from varsieve.engine.learners.samples import too_few_rows
from varsieve.engine.methods.incremental.weights import THRESHOLD, mse_weights, why_no_weights
from varsieve.engine.methods.ranking import tell_all
from varsieve.engine.stats.one_se import Score


def _errors(nets: list[Network]) -> Floats:
    """Shape (runs, validation rows)."""
    return np.array([net.losses(VALIDATION) for net in nets])


def _error_chart(
    title: str, x_title: str, task: ScaledProblem, stages: dict[str, Floats], kept: list[bool]
) -> XYChart:
    """`stages` holds each run's error at each named stage."""
    x, chosen = np.arange(1.0, len(stages) + 1), np.array(kept)
    runs = np.array(list(stages.values()))
    mean, spread = runs.mean(axis=1), runs.std(axis=1)
    bars = np.column_stack([mean - spread, mean + spread, np.full(len(x), np.nan)]).ravel()
    series = (
        Series("Selected", x[chosen], mean[chosen], "points"),
        Series("Discarded", x[~chosen], mean[~chosen], "points"),
        Series("Spread over the runs", np.repeat(x, 3), bars),
    )
    return XYChart(
        title=title,
        x_title=x_title,
        y_title=f"{error_name(task.data)} [%]",
        series=series,
        x_names=tuple(stages),
        x_kind="count",
    )


@dataclass(frozen=True, kw_only=True)
class _KnockOut(Growth, Method):
    score_name, score_unit, chained = "MSE weight", "", False

    margin: Annotated[
        float,
        Option(
            "Knock-out margin",
            "An input stays only if losing it raises the error by this many standard errors. 0 "
            "is as published.",
            0,
            10,
        ),
    ] = 2.0

    @abstractmethod
    def first_choice(self, task: ScaledProblem, weights: Floats) -> list[int]:
        """Forced inputs first, and those most to be kept next."""

    def effort(self, data: Dataset) -> float:
        return self.runs

    def why_unsuitable(self, data: Dataset) -> str | None:
        return too_few_rows(data) or super().why_unsuitable(data) or why_no_weights(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        task = ScaledProblem(data, monitor, self)
        weights = mse_weights(task.data.take(np.concatenate(task.rows[:TEST])), monitor)
        kept = self._knock_out(task, self.first_choice(task, weights)[: self.room(data)])
        return tell_all(data, {j: float(weights[j]) for j in kept}, monitor)

    def _knock_out(self, task: ScaledProblem, order: list[int]) -> list[int]:
        data, monitor = task.data, task.monitor
        stages: dict[str, Floats] = {}
        best, rows = np.zeros(0), list[dict[str, object]]()
        for size in range(len(order), max(1, len(data.forced)) - 1, -1):
            monitor.progress(f"Knock-out: training on {size} inputs")
            errors = _errors(nets := from_scratch(task, order[:size]))
            rise = Score.of_losses(errors.mean(axis=0) - best) if stages else Score(-1)
            gone = rise.value < self.margin * rise.standard_error
            name = f"− {data.candidates[order[size]].label}" if stages else f"All {size}"
            stages[name] = errors.mean(axis=1)
            rows.append(
                {
                    "Knocked out": name,
                    "Stays out": "yes" if gone and size < len(order) else "",
                    **snapshot(nets),
                }
            )
            monitor.tables["Knock-out"] = pd.DataFrame(rows).set_index("Knocked out")
            monitor.show(
                _error_chart(
                    "Knock-out", "Subset", task, stages, [True] * (len(stages) - 1) + [gone]
                )
            )
            if not gone:
                return order[: size + 1]
            monitor.hold(order[:size])
            best = errors.mean(axis=0) if rise.value < 0 else best
        return order[: max(1, len(data.forced))]


def _by_weight(data: Dataset, weights: Floats) -> list[int]:
    return sorted(
        range(len(weights)), key=lambda j: (j not in data.forced, -round(float(weights[j]), 9))
    )


@dataclass(frozen=True, kw_only=True)
class Mse2(_KnockOut):
    name = "mse-2"
    title = "MSE weights and knock-out (2)"
    summary = (
        "Keeps the inputs above a low MSE weight, then knocks out the weakest while a network "
        "does as well without them."
    )
    traits = Traits(
        family="Incremental",
        criterion="MSE weight, then error",
        search="Knock-out",
        non_linear=False,
        redundancy=True,
    )

    threshold: Annotated[float, THRESHOLD] = 0.03

    def first_choice(self, task: ScaledProblem, weights: Floats) -> list[int]:
        return [
            j
            for j in _by_weight(task.data, weights)
            if weights[j] >= self.threshold or j in task.data.forced
        ]


@dataclass(frozen=True, kw_only=True)
class Mse3(_KnockOut):
    name = "mse-3"
    title = "Incremental network (3)"
    summary = (
        "Feeds a network one input at a time, keeps those that lowered its error, and ends "
        "with a knock-out."
    )
    traits = Traits(
        family="Incremental",
        criterion="Error reduction",
        search="Incremental, then knock-out",
        non_linear=False,
        redundancy=True,
    )
    discards_at_once: ClassVar[bool] = False

    ordering: Annotated[
        str,
        Option(
            "Order of entry",
            "A network of each input alone is slower, but sees curves.",
            choices={"weights": "By MSE weight", "single": "By single-input networks"},
        ),
    ] = "weights"

    def first_choice(self, task: ScaledProblem, weights: Floats) -> list[int]:
        data, monitor = task.data, task.monitor
        if self.ordering == "single":
            monitor.progress("Training a network on each input alone")
            weights = -np.array(
                [_errors(from_scratch(task, [j])).mean() for j in range(len(weights))]
            )
        order, nets = _by_weight(data, weights), [Network.empty(task)] * self.runs
        gains: dict[int, float] = {}
        stages: dict[str, Floats] = {}
        rows, kept, error = list[dict[str, object]](), list[bool](), 0.0
        for place, j in enumerate(order):
            label = data.candidates[j].label
            monitor.progress(f"Adding {label}", place / len(order))
            errors = _errors(grown := grow_all(nets, [j])).mean(axis=1)
            fixed = place == 0 or j in data.forced
            rate = np.nan if fixed else (error - errors.mean()) / max(error, 1e-12)
            kept.append(bool(fixed or rate > 0))
            if kept[-1]:
                gains[j] = np.inf if fixed else rate
                monitor.hold(gains)
            if kept[-1] or not self.discards_at_once:
                nets, error = grown, errors.mean()
            status = "default" if fixed else "selected" if kept[-1] else "discarded"
            stages[f"{label} {'(default)' if fixed else f'{rate:+.0%}'}"] = errors
            rows.append(
                {
                    "Input": label,
                    "Status": status,
                    "Reduction rate (%)": 100 * rate,
                    **snapshot(grown),
                }
            )
            monitor.tables["Snapshots"] = pd.DataFrame(rows).set_index("Input")
            titles = "Error as each input enters", "Input, with its reduction rate"
            monitor.show(_error_chart(*titles, task, stages, kept))
        return sorted(gains, key=lambda j: -gains[j])


@dataclass(frozen=True, kw_only=True)
class Mse4(Mse3):
    name = "mse-4"
    title = "Incremental network (4)"
    summary = (
        "Like method 3, but an input that does not lower the error is taken out at once, with "
        "its sub-network."
    )
    discards_at_once = True
