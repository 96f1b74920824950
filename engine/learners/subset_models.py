"""Quick models for judging subsets. Inputs and targets are standardised rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.kernels import network
from varsieve.engine.kernels.network import Patterns, Schedule, Shape
from varsieve.engine.kernels.weights import kernel_regression
from varsieve.engine.stats.regression import slopes_of

MAX_ANCHORS = 2000


@dataclass(frozen=True)
class Fits:
    """One entry for each setting that the learner tries, such as a bandwidth."""

    predictions: Floats
    """Shape (settings, outputs, rows)."""
    parameters: Floats
    """The effective number for each output, where the rows predicted are those trained on."""


class Learner(ABC):
    title: ClassVar[str]
    seconds_per_row: ClassVar[float]
    """Roughly, for one cross-validated subset on one core."""
    is_lazy: ClassVar[bool] = False
    """Whether its time goes on the rows that it predicts, with no training."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    @abstractmethod
    def fit(self, inputs: Floats, targets: Floats, unseen: Floats) -> Fits: ...


class Grnn(Learner):
    """On class indicators, this is the probabilistic neural network."""

    title = "GRNN (PNN for classes)"
    seconds_per_row = 3e-6
    is_lazy = True
    _WIDTHS = 7

    def fit(self, inputs: Floats, targets: Floats, unseen: Floats) -> Fits:
        used = spread_rows(inputs.shape[1], MAX_ANCHORS)
        anchors, values = inputs.take(used, axis=1), targets.take(used, axis=1)
        dimensions, count = anchors.shape
        # Twice the reference rule.
        widest = np.float32(2 * (4 / ((dimensions + 2) * count)) ** (1 / (dimensions + 4)))
        points, anchors = (np.ascontiguousarray(part / widest) for part in (unseen, anchors))
        predictions, shares = kernel_regression(points, anchors, values, self._WIDTHS)
        return Fits(predictions, shares.sum(axis=1))


class Line(Learner):
    title = "Linear"
    seconds_per_row = 3e-7

    def fit(self, inputs: Floats, targets: Floats, unseen: Floats) -> Fits:
        slopes, rank = slopes_of(with_ones(inputs), targets, shortest=True)
        return Fits((slopes @ with_ones(unseen))[None], np.array([float(rank)]))


class Mlp(Learner):
    title = "Multilayer perceptron"
    seconds_per_row = 3e-5

    def fit(self, inputs: Floats, targets: Floats, unseen: Floats) -> Fits:
        net = Perceptron.fresh(len(inputs), len(targets), 6, np.random.default_rng(self.seed))
        net = net.trained(inputs, targets, 150)
        return Fits(net.predict(unseen)[None], np.array([len(net.weights) / len(targets)]))


LEARNERS: dict[str, type[Learner]] = {"grnn": Grnn, "mlp": Mlp, "linear": Line}


def with_ones(inputs: Floats) -> Floats:
    """In row order, which the kernels need to vectorise."""
    rows = np.ones((len(inputs) + 1, inputs.shape[1]), np.float32)
    rows[1:] = inputs
    return rows


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Sigmoid hidden units and linear outputs. Weights whose `alive` is 0 have been cut."""

    weights: Floats
    alive: Floats
    shape: Shape
    inputs: int
    outputs: int

    @classmethod
    def fresh(cls, inputs: int, outputs: int, hidden: int, rng: np.random.Generator) -> Self:
        weights = rng.normal(0, 0.3, hidden * (inputs + 1 + outputs) + outputs).astype(np.float32)
        net = cls(weights, np.ones_like(weights), Shape(hidden, 1, False), inputs, outputs)
        net.incoming(weights)[:] /= np.sqrt(max(1, inputs / 4))
        return net

    def incoming(self, vector: Floats) -> Floats:
        """A view of the entries that run from each input, across, to each hidden unit, down."""
        return vector[: self.shape.hidden * (self.inputs + 1)].reshape(self.shape.hidden, -1)[:, 1:]

    @property
    def outgoing(self) -> Floats:
        return network.layers(self.weights, self.shape, self.inputs + 1, self.outputs)[1]

    def _entries(self, inputs: Flags) -> Flags:
        """Which weights a network of only these inputs has."""
        entries = np.ones(len(self.weights), np.float32)
        self.incoming(entries)[:, ~inputs] = 0
        return entries > 0

    def narrowed(self, inputs: Flags) -> Self:
        entries = self._entries(inputs)
        return replace(
            self, weights=self.weights[entries], alive=self.alive[entries], inputs=int(inputs.sum())
        )

    def widened(self, inputs: Flags, narrow: Self) -> Self:
        """With the weights of a network that was narrowed to these inputs."""
        weights = self.weights.copy()
        weights[self._entries(inputs)] = narrow.weights
        return replace(self, weights=weights)

    def trained(self, inputs: Floats, targets: Floats, epochs: int) -> Self:
        targets = np.ascontiguousarray(targets, np.float32)
        batch = Patterns(with_ones(inputs), targets, np.zeros_like(targets))
        # A little decay keeps useless weights small, so that their size means something.
        schedule = Schedule(epochs, 10, np.inf, 0.05, 0.1 / targets.size)
        return replace(
            self,
            weights=network.rprop(self.weights, self.alive, self.shape, batch, batch, schedule)[0],
        )

    def run(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The hidden units' values, and the outputs."""
        offset = np.zeros((self.outputs, inputs.shape[1]), np.float32)
        return network.forward(self.weights * self.alive, self.shape, with_ones(inputs), offset)

    def predict(self, inputs: Floats) -> Floats:
        return self.run(inputs)[1]
