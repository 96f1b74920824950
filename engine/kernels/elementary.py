"""Single-precision exp, log and cos as polynomials: the C library's versions do not vectorise."""

import numpy as np

from varsieve.engine.kernels.compiler import kernel

f32 = np.float32


@kernel
def decay(x: np.float32) -> np.float32:
    """exp(-x) for x >= 0, to about 1e-5 of its value. It levels off at exp(-60), never at 0."""
    power = min(x, f32(60)) * f32(-1.442695041)
    whole = np.floor(power + f32(0.5))
    r = (power - whole) * f32(0.693147181)
    series = f32(1 / 6) + r * (f32(1 / 24) + r * f32(1 / 120))
    series = f32(1) + r * (f32(1) + r * (f32(0.5) + r * series))
    return f32(series * np.int32((np.int32(whole) + 127) << 23).view(f32))


@kernel
def logarithm(x: np.float32) -> np.float32:
    """log(x) for x > 0, to about 1e-6."""
    bits = f32(x).view(np.int32)
    exponent = np.int32((bits - 0x3F3504F3) >> 23)  # Leaves a mantissa between √½ and √2.
    mantissa = np.int32(bits - (exponent << 23)).view(f32)
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    series = f32(2) + s * s * (f32(2 / 3) + s * s * (f32(2 / 5) + s * s * f32(2 / 7)))
    return f32(s * series + f32(exponent) * f32(0.693147181))


@kernel
def half_wave(x: np.float32) -> np.float32:
    """cos(πx) for x from 0 to 1, to about 1e-7."""
    angle = f32(np.pi) * (f32(0.5) - x)
    square = angle * angle
    series = f32(-1 / 5040) + square * (f32(1 / 362880) - square * f32(1 / 39916800))
    return f32(
        angle * (f32(1) + square * (f32(-1 / 6) + square * (f32(1 / 120) + square * series)))
    )
