"""A network with one layer of sigmoid units, and its training by RPROP.

Inputs are rows, with a row of ones first. The weights are one vector: into the hidden units, from
them to the outputs, and then straight from the first `direct` inputs to the outputs.
"""

from typing import NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import decay, f32
from varsieve.engine.kernels.products import add_cross, add_product


class Shape(NamedTuple):
    hidden: int
    direct: int
    squashed: bool
    """Whether the outputs are sigmoids too."""


class Patterns(NamedTuple):
    inputs: Floats
    targets: Floats
    offset: Floats
    """What the frozen rest of a network adds to each output's sum."""


class Schedule(NamedTuple):
    epochs: int
    strip: int
    most_loss: float
    """The generalisation loss, in percent, that ends training."""
    least_progress: float
    """The training progress over a strip, per thousand, below which training ends."""
    weight_decay: float


@kernel
def _squash(sums: Floats) -> None:
    flat = sums.reshape(-1)
    for i in range(len(flat)):
        small = decay(min(abs(flat[i]), f32(15)))
        flat[i] = (f32(1) if flat[i] > 0 else small) / (f32(1) + small)


@kernel
def layers(
    weights: Floats, shape: Shape, inputs: int, outputs: int
) -> tuple[Floats, Floats, Floats]:
    """Views of the weights: inputs to hidden, hidden to outputs, and inputs to outputs."""
    first, second = shape.hidden * inputs, shape.hidden * (inputs + outputs)
    return (
        weights[:first].reshape(shape.hidden, inputs),
        weights[first:second].reshape(outputs, shape.hidden),
        weights[second:].reshape(outputs, shape.direct),
    )


@kernel
def forward(weights: Floats, shape: Shape, inputs: Floats, offset: Floats) -> tuple[Floats, Floats]:
    """The hidden units' values, and the outputs."""
    into, out_of, straight = layers(weights, shape, len(inputs), len(offset))
    rows = inputs.shape[1]
    hidden, outputs = np.zeros((shape.hidden, rows), f32), offset.copy()
    add_product(hidden, into, inputs, 0, rows)
    _squash(hidden)
    add_product(outputs, out_of, hidden, 0, rows)
    add_product(outputs, straight, inputs, 0, rows)
    if shape.squashed:
        _squash(outputs)
    return hidden, outputs


@kernel
def error_and_gradient(weights: Floats, shape: Shape, batch: Patterns, gradient: Floats) -> float:
    """The mean squared error. Its gradient goes into `gradient`, unless that is empty."""
    hidden, outputs = forward(weights, shape, batch.inputs, batch.offset)
    flat, wanted, total = outputs.reshape(-1), batch.targets.reshape(-1), f32(0)
    scale, rows = f32(2 / len(flat)), outputs.shape[1]
    for i in range(len(flat)):
        miss = flat[i] - wanted[i]
        total += miss * miss
        flat[i] = scale * miss * (flat[i] * (f32(1) - flat[i]) if shape.squashed else f32(1))
    if len(gradient):
        gradient[:] = 0
        into, out_of, straight = layers(gradient, shape, len(batch.inputs), len(outputs))
        add_cross(out_of, outputs, hidden, 0, rows, False)
        add_cross(straight, outputs, batch.inputs, 0, rows, False)
        blame = np.zeros_like(hidden)
        back = layers(weights, shape, len(batch.inputs), len(outputs))[1].T.copy()
        add_product(blame, back, outputs, 0, rows)
        blames, values = blame.reshape(-1), hidden.reshape(-1)
        for i in range(len(blames)):
            blames[i] *= values[i] * (f32(1) - values[i])
        add_cross(into, blame, batch.inputs, 0, rows, False)
    return float(total) / len(flat)


@kernel
def rprop(
    start: Floats,
    alive: Floats,
    shape: Shape,
    training: Patterns,
    validation: Patterns,
    schedule: Schedule,
) -> tuple[Floats, int, float]:
    """The weights with the least validation error, the epochs run, and that error.

    Weights whose `alive` is 0 stay at 0. Validation, and the stopping rules, come after each strip.
    """
    weights, gradient = start * alive, np.empty_like(start)
    steps, previous = np.full(len(start), 0.1, f32), np.zeros_like(start)
    best, least = weights.copy(), error_and_gradient(weights, shape, validation, gradient[:0])
    strip_sum, strip_least, epoch = 0.0, np.inf, 0
    for epoch in range(1, schedule.epochs + 1):
        error = error_and_gradient(weights, shape, training, gradient)
        strip_sum, strip_least = strip_sum + error, min(strip_least, error)
        for i in range(len(weights)):
            slope = (gradient[i] + f32(schedule.weight_decay) * weights[i]) * alive[i]
            turn = np.sign(slope) * previous[i]
            steps[i] = min(
                max(steps[i] * f32(1.2 if turn > 0 else 0.5 if turn < 0 else 1), f32(1e-6)), f32(50)
            )
            previous[i] = 0 if turn < 0 else np.sign(slope)
            weights[i] -= previous[i] * steps[i]
        if epoch % schedule.strip == 0:
            error = error_and_gradient(weights, shape, validation, gradient[:0])
            if error < least:
                best, least = weights.copy(), error
            loss = 100 * (error / (least + 1e-12) - 1)
            progress = 1000 * (strip_sum / (schedule.strip * strip_least + 1e-12) - 1)
            # RPROP's first steps are wild, and say nothing of overfitting.
            if epoch >= 25 and (loss > schedule.most_loss or progress < schedule.least_progress):
                break
            strip_sum, strip_least = 0.0, np.inf
    return best, epoch, least
