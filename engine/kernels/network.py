"""A network with one layer of sigmoid units, and its training by RPROP.

Inputs are rows, with a row of ones first. The weights are one vector: into the hidden units, from
them to the outputs, and then straight from the first `direct` inputs to the outputs.
"""

from typing import NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.kernels.compiler import kernel
from varsieve.engine.kernels.elementary import decay, f32

_BLOCK = 1024  # Values of a row that are worked on while they are in the nearest cache.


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
def _add_product(total: Floats, weights: Floats, rows: Floats) -> None:
    """total += weights @ rows, in tiles of two by four. BLAS is slower on so few rows."""
    count, paired = weights.shape[1], len(weights) // 2 * 2
    for start in range(0, total.shape[1], _BLOCK):
        span = slice(start, start + _BLOCK)
        for j in range(0, count - 3, 4):
            a, b, c, d = rows[j][span], rows[j + 1][span], rows[j + 2][span], rows[j + 3][span]
            for i in range(0, paired, 2):
                line, twin, w, v = total[i][span], total[i + 1][span], weights[i], weights[i + 1]
                wa, wb, wc, wd = w[j], w[j + 1], w[j + 2], w[j + 3]
                va, vb, vc, vd = v[j], v[j + 1], v[j + 2], v[j + 3]
                for n in range(len(line)):
                    an, bn, cn, dn = a[n], b[n], c[n], d[n]
                    line[n] += wa * an + wb * bn + wc * cn + wd * dn
                    twin[n] += va * an + vb * bn + vc * cn + vd * dn
            for i in range(paired, len(weights)):
                line, w = total[i][span], weights[i]
                wa, wb, wc, wd = w[j], w[j + 1], w[j + 2], w[j + 3]
                for n in range(len(line)):
                    line[n] += wa * a[n] + wb * b[n] + wc * c[n] + wd * d[n]
        for j in range(count - count % 4, count):
            for i in range(len(weights)):
                line, weight, a = total[i][span], weights[i, j], rows[j][span]
                for n in range(len(line)):
                    line[n] += weight * a[n]


@kernel
def _cross(result: Floats, these: Floats, those: Floats) -> None:
    """result = these @ those.T, for as many of `those` as `result` has columns."""
    count, last = result.shape[1], len(result) - 1
    result[:] = 0
    for start in range(0, these.shape[1], _BLOCK):
        span = slice(start, start + _BLOCK)
        for j in range(0, count - 3, 4):
            a, b, c, d = those[j][span], those[j + 1][span], those[j + 2][span], those[j + 3][span]
            for i in range(0, len(result), 2):
                line, twin = these[i][span], these[min(i + 1, last)][span]
                sa = sb = sc = sd = ta = tb = tc = td = f32(0)
                for n in range(len(line)):
                    v, u = line[n], twin[n]
                    ta, tb, tc, td = ta + u * a[n], tb + u * b[n], tc + u * c[n], td + u * d[n]
                    sa, sb, sc, sd = sa + v * a[n], sb + v * b[n], sc + v * c[n], sd + v * d[n]
                for k, part in enumerate((sa, sb, sc, sd)):
                    result[i, j + k] += part
                for k, part in enumerate((ta, tb, tc, td)):
                    if i < last:
                        result[i + 1, j + k] += part
        for j in range(count - count % 4, count):
            for i in range(len(result)):
                line, a, sa = these[i][span], those[j][span], f32(0)
                for n in range(len(line)):
                    sa += line[n] * a[n]
                result[i, j] += sa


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
    hidden, outputs = np.zeros((shape.hidden, inputs.shape[1]), f32), offset.copy()
    _add_product(hidden, into, inputs)
    _squash(hidden)
    _add_product(outputs, out_of, hidden)
    _add_product(outputs, straight, inputs)
    if shape.squashed:
        _squash(outputs)
    return hidden, outputs


@kernel
def error_and_gradient(weights: Floats, shape: Shape, batch: Patterns, gradient: Floats) -> float:
    """The mean squared error. Its gradient goes into `gradient`, unless that is empty."""
    hidden, outputs = forward(weights, shape, batch.inputs, batch.offset)
    flat, wanted, total = outputs.reshape(-1), batch.targets.reshape(-1), f32(0)
    scale = f32(2 / len(flat))
    for i in range(len(flat)):
        miss = flat[i] - wanted[i]
        total += miss * miss
        flat[i] = scale * miss * (flat[i] * (f32(1) - flat[i]) if shape.squashed else f32(1))
    if len(gradient):
        into, out_of, straight = layers(gradient, shape, len(batch.inputs), len(outputs))
        _cross(out_of, outputs, hidden)
        _cross(straight, outputs, batch.inputs)
        blame = np.zeros_like(hidden)
        _add_product(
            blame, layers(weights, shape, len(batch.inputs), len(outputs))[1].T.copy(), outputs
        )
        blames, values = blame.reshape(-1), hidden.reshape(-1)
        for i in range(len(blames)):
            blames[i] *= values[i] * (f32(1) - values[i])
        _cross(into, blame, batch.inputs)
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
