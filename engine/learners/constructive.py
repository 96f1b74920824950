"""Constructive backpropagation, with the stopping rules of Guan, Qi and Bao's Appendix A."""

from dataclasses import dataclass, replace
from time import perf_counter
from typing import Annotated, Self

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option, Settings
from varsieve.engine.kernels import network
from varsieve.engine.kernels.network import Patterns, Schedule, Shape
from varsieve.engine.learners.samples import thinned
from varsieve.engine.learners.subset_models import with_ones
from varsieve.engine.stats.folds import roles_of

TRAINING, VALIDATION, TEST = range(3)
_MOST_EPOCHS = 5000
_MOST_LOSS = 5.0
_LEAST_PROGRESS = 0.1
_TRIES = 3
"""Random starts for each new unit."""


@dataclass(frozen=True, kw_only=True)
class Growth(Settings):
    runs: Annotated[
        int,
        Option("Runs", "Networks are trained this often from random starts, and averaged.", 1, 100),
    ] = 5
    strip: Annotated[
        int, Option("Strip length", "The epochs between checks of the stopping rules.", 2, 100)
    ] = 5
    good_enough: Annotated[
        float,
        Option(
            "Error threshold",
            "Stop growing once the squared error percentage on the validation rows is below this.",
            0,
            100,
        ),
    ] = 0.01
    most_units: Annotated[
        int, Option("Most hidden units", "For a network, or for each sub-network.", 0, 200)
    ] = 30


def min_max(values: Floats) -> Floats:
    return np.asarray((values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-300))


class ScaledProblem:
    """A dataset scaled from 0 to 1, with its rows split into training, validation and test."""

    def __init__(self, data: Dataset, monitor: Monitor, growth: Growth) -> None:
        self.data, self.monitor, self.growth = thinned(data, monitor), monitor, growth
        roles = roles_of(self.data, monitor.seed)
        self.rows: list[Ints] = [
            np.flatnonzero(roles == role) for role in (TRAINING, VALIDATION, TEST)
        ]
        if min(map(len, self.rows)) < 2:
            raise InputError(
                "A network needs training, validation and test rows, and one of them "
                "has fewer than 2."
            )
        self.targets = self._scaled(self.data.responses())

    def _scaled(self, columns: Floats) -> Floats:
        seen = columns[np.concatenate(self.rows[:TEST])]
        spans = np.ptp(seen, axis=0)
        return np.asarray(
            ((columns - seen.min(axis=0)) / np.where(spans > 0, spans, 1)).T.clip(-1e6, 1e6),
            np.float32,
        )

    def inputs(self, subset: list[int]) -> Floats:
        return self._scaled(self.data.design(subset))

    def train(
        self, inputs: Floats, offset: Floats, start: Floats, shape: Shape
    ) -> tuple[Floats, int, float]:
        self.monitor.check()
        training, validation = (
            Patterns(
                *(np.ascontiguousarray(part[:, rows]) for part in (inputs, self.targets, offset))
            )
            for rows in self.rows[:TEST]
        )
        schedule = Schedule(_MOST_EPOCHS, self.growth.strip, _MOST_LOSS, _LEAST_PROGRESS, 0.0)
        return network.rprop(
            start.astype(np.float32).ravel(),
            np.ones(start.size, np.float32),
            shape,
            training,
            validation,
            schedule,
        )


@dataclass(frozen=True, eq=False)
class Network:
    """The values of the inputs and the hidden units, and their weights to the outputs."""

    task: ScaledProblem
    features: Floats
    weights: Floats
    units: int = 0
    parameters: int = 0
    epochs: int = 0
    seconds: float = 0.0

    @classmethod
    def empty(cls, task: ScaledProblem) -> Self:
        outputs = len(task.targets)
        return cls(
            task,
            np.ones((1, task.data.rows), np.float32),
            np.zeros((outputs, 1), np.float32),
            parameters=outputs,
        )

    def grown(self, subset: list[int], rng: np.random.Generator) -> Self:
        """With direct links from these inputs, and hidden units that see only them.

        On an empty network this is constructive backpropagation; one input at a time, it is ITID.
        """
        task, started = self.task, perf_counter()
        inputs = task.inputs(subset) if subset else self.features[:0]
        links = rng.uniform(-0.25, 0.25, (len(task.targets), len(inputs)))
        net = replace(
            self,
            features=np.vstack([self.features, inputs]),
            weights=np.hstack([self.weights, links], dtype=np.float32),
            parameters=self.parameters + links.size,
        )._merged()
        best = net
        for _ in range(task.growth.most_units if subset else 0):
            if best.squared_error(VALIDATION) < task.growth.good_enough:
                break
            before, net = net, net._with_unit(with_ones(inputs), rng)
            best = min(best, net, key=lambda one: one.squared_error(VALIDATION))
            stalled = net.squared_error(TRAINING) > 0.9999 * before.squared_error(TRAINING)
            if stalled and net.squared_error(VALIDATION) >= before.squared_error(VALIDATION):
                break
        return replace(best, epochs=net.epochs, seconds=self.seconds + perf_counter() - started)

    def _shape(self, hidden: int, direct: int) -> Shape:
        return Shape(hidden, direct, self.task.data.is_classes)

    def _merged(self) -> Self:
        """With all the output weights trained together."""
        shape, offset = self._shape(0, len(self.features)), np.zeros_like(self.task.targets)
        weights, epochs, _ = self.task.train(self.features, offset, self.weights, shape)
        return replace(
            self, weights=weights.reshape(self.weights.shape), epochs=self.epochs + epochs
        )

    def _with_unit(self, inputs: Floats, rng: np.random.Generator) -> Self:
        """Only the new unit's weights, and the outputs' biases, are trained."""
        outputs, shape, sums = len(self.weights), self._shape(1, 1), self.weights @ self.features

        def start() -> Floats:
            # A unit that begins across the data and silent finds a bend, and spoils nothing.
            slopes = rng.normal(0, 6 / np.sqrt(len(inputs) - 1), len(inputs) - 1)
            bias = -slopes @ inputs[1:, rng.choice(self.task.rows[TRAINING])]
            return np.concatenate([[bias], slopes, rng.normal(0, 0.01, outputs), np.zeros(outputs)])

        tries = [self.task.train(inputs, sums, start(), shape) for _ in range(_TRIES)]
        found = min(tries, key=lambda one: one[2])[0]
        weights = np.column_stack([self.weights, found[len(inputs) : -outputs]])
        weights[:, 0] += found[-outputs:]
        return replace(
            self,
            features=np.vstack([self.features, network.forward(found, shape, inputs, sums)[0]]),
            weights=weights,
            units=self.units + 1,
            parameters=self.parameters + len(inputs) + outputs,
            epochs=self.epochs + sum(one[1] for one in tries),
        )

    def _outputs(self, role: int) -> Floats:
        features = np.ascontiguousarray(self.features[:, self.task.rows[role]])
        offset = np.zeros((len(self.weights), features.shape[1]), np.float32)
        shape = self._shape(0, len(features))
        return network.forward(self.weights.ravel(), shape, features, offset)[1]

    def squared_error(self, role: int) -> float:
        """Prechelt's squared error percentage."""
        return float(
            100 * np.mean((self._outputs(role) - self.task.targets[:, self.task.rows[role]]) ** 2)
        )

    def losses(self, role: int) -> Floats:
        """For each row, in percent: whether its class is wrong, or else its squared error."""
        outputs, targets = self._outputs(role), self.task.targets[:, self.task.rows[role]]
        if self.task.data.is_classes:
            return np.asarray(100.0 * (outputs.argmax(axis=0) != targets.argmax(axis=0)))
        return np.asarray(100.0 * (outputs - targets)[0] ** 2)


def error_name(data: Dataset) -> str:
    return "Classification error" if data.is_classes else "Squared error"


def grow_all(nets: list[Network], subset: list[int]) -> list[Network]:
    """Each run's network, grown. A run draws the same starts whichever subset it is given."""
    monitor = nets[0].task.monitor
    return monitor.map(
        lambda run: nets[run].grown(subset, monitor.random(run, len(nets[run].features))),
        range(len(nets)),
    )


def from_scratch(task: ScaledProblem, subset: list[int]) -> list[Network]:
    return grow_all([Network.empty(task)] * task.growth.runs, sorted(subset))


def snapshot(nets: list[Network]) -> dict[str, float]:
    """The mean over the runs of what the paper records of a network."""
    names = {"Training": TRAINING, "Validation": VALIDATION, "Test": TEST}
    runs = pd.DataFrame(
        {
            "Epochs": net.epochs,
            "Time (s)": net.seconds,
            "Hidden units": net.units,
            "Parameters": net.parameters,
        }
        | {f"{name} error (%)": net.losses(role).mean() for name, role in names.items()}
        for net in nets
    )
    return {
        **runs.mean(),
        "Its standard deviation": float(runs["Test error (%)"].std(ddof=min(1, len(nets) - 1))),
    }
