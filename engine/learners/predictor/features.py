"""Inputs as standardised numeric columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Candidate

VALUE, SINE, COSINE = -1, -2, -3
_WILDEST = 1e6
"""Standard deviations. Products of three such values still fit single precision."""


def is_direction(candidate: Candidate, directions: Collection[str]) -> bool:
    return candidate.variable in directions and candidate.form in ("value", "mean")


@dataclass(frozen=True, eq=False)
class Features:
    """A number is one feature, a direction two, and a category one for each of its levels."""

    inputs: Ints
    """The input that each feature is made from."""
    codes: Ints
    """The level that it indicates, or else VALUE, SINE or COSINE."""
    centres: Floats
    units: Floats

    @classmethod
    def of(cls, x: Floats, inputs: Sequence[Candidate], directions: Collection[str]) -> Self:
        pairs: list[tuple[int, int]] = []
        for j, candidate in enumerate(inputs):
            codes = [SINE, COSINE] if is_direction(candidate, directions) else [VALUE]
            if candidate.levels:
                levels = np.unique(x[:, j]).astype(int).tolist()
                codes = levels[len(levels) <= 2 :]
            pairs += [(j, code) for code in codes]
        places, kinds = np.array(pairs, np.intp).reshape(-1, 2).T
        raw = _raw(x, places, kinds)
        span = np.ptp(raw, axis=1)
        places, kinds, raw, span = (part[span > 0] for part in (places, kinds, raw, span))
        # A rare level, scaled up to unit variance, would escape its penalty.
        units = np.where(kinds == VALUE, (raw / span[:, None]).std(axis=1) * span, 0.5)
        centres = np.where(kinds == VALUE, rounded(raw.mean(axis=1), units), 0.0)
        return cls(places, kinds, centres, units)

    def __call__(self, x: Floats) -> Floats:
        """Shape (features, rows), from (rows, inputs)."""
        z = (_raw(x, self.inputs, self.codes) - self.centres[:, None]) / self.units[:, None]
        return np.asarray(np.clip(z, -_WILDEST, _WILDEST, out=z))

    def taking(self, kept: Ints) -> Self:
        return type(self)(*(part[kept] for part in vars(self).values()))


def rounded(values: Floats, units: Floats | float) -> Floats:
    """To a hundredth of their spread or finer, so that an equation is short to type."""
    step = 10.0 ** (np.floor(np.log10(units)) - 2)
    return np.asarray(np.round(values / step) * step)


def _raw(x: Floats, inputs: Ints, codes: Ints) -> Floats:
    raw = np.ascontiguousarray(x.T[inputs], float)
    raw[codes >= 0] = raw[codes >= 0] == codes[codes >= 0, None]
    for code, wave in ((SINE, np.sin), (COSINE, np.cos)):
        raw[codes == code] = wave(np.radians(raw[codes == code]))
    return raw
