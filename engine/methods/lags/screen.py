"""The gain of every dead time and time constant at once, from one correlogram per variable."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from varsieve.engine.core.arrays import Floats
from varsieve.engine.kernels.responses import best_lags, crossed, smoothed_back
from varsieve.engine.methods.lags.inputs import Response
from varsieve.engine.methods.lags.tracks import LONGEST_TIME_CONSTANT, Readings, spectra_of

_TIME_CONSTANTS = 16
_SMOOTHING = 31
_BANDS = (slice(0, 1), slice(1, 6), slice(6, 11), slice(11, 16))
"""A plain lag, and quick, middling and slow stores. The screen ranks well only within each."""


class Leader(NamedTuple):
    worth: float
    seed: Response
    lag: int
    time_constant: float

    def response(self, series: Floats) -> Response:
        """Where the screen saw blocks, at the lag nearby that best follows the series."""
        one, track = (
            self.seed.moved(lag=self.lag, time_constant=self.time_constant),
            self.seed.track,
        )
        apart = track.grid.block / track.grid.stride
        if apart <= 1:
            return one
        reach = int(apart) // 2 + 1
        lags = np.arange(
            max(self.lag - reach, track.recipe.lag), min(self.lag + reach, track.last_lag) + 1
        )
        return one.moved(lag=int(lags[np.abs(one.products(series, lags)).argmax()]))


def lag_price(steps: Floats | float, time_constant: Floats | float) -> Floats:
    """A prior on the dead time: each doubling of it, in units of the store, is as likely."""
    return np.asarray(2 * np.log1p(steps / (1 + time_constant / 2)))


class Screen:
    """For the variables that the rows read in the same slots."""

    def __init__(self, readings: Readings) -> None:
        self.readings, grid = readings, readings.grid
        longest = max(grid.steps * LONGEST_TIME_CONSTANT, 1.5)
        self.time_constants = np.array(
            [0, *map(rounded, np.geomspace(1, longest, _TIME_CONSTANTS - 1))]
        )
        self.keeps = np.array([grid.keep(t) ** grid.block for t in self.time_constants], np.float32)
        self.apart = grid.block / grid.stride
        """The steps between the lags that it tells apart."""
        self._prices: Floats = np.zeros(0)
        self._inside = readings.slots >= 0

    @cached_property
    def stores(self) -> Floats:
        """The power that each store lets through at each frequency."""
        size, keeps = self.readings.grid.padded, self.keeps[:, None]
        rise = (4 * np.sin(np.pi * np.arange(size // 2 + 1) / size) ** 2).astype(np.float32)
        return np.asarray((1 - keeps) ** 2 / ((1 - keeps) ** 2 + keeps * rise))

    def prices(self, lags: int) -> Floats:
        if lags > len(self._prices):
            self._prices = lag_price(
                self.apart * np.arange(lags)[:, None], self.time_constants
            ).astype(np.float32)
        return self._prices

    def probe(self, series: Floats) -> "Probe":
        size, block = self.readings.grid.padded, self.readings.grid.block
        on_grid = np.bincount(
            self.readings.slots[self._inside] // block, series[self._inside], size
        )
        spectrum = scipy.fft.rfft(on_grid.astype(np.float32))
        power = np.abs(spectrum) ** 2 * np.float32(2 / size**2)
        # A store passes few frequencies, and single ones would make its variance a matter of luck.
        return Probe(self, spectrum, np.abs(scipy.ndimage.uniform_filter1d(power, _SMOOTHING)))


@dataclass(frozen=True, eq=False)
class Probe:
    screen: Screen
    spectrum: np.ndarray
    power: Floats
    """Weighting each frequency by the series' own power gives the variance over all shifts."""

    def sums(self, responses: Sequence[Response]) -> tuple[list[Floats], Floats]:
        """Each one's product with the series by lag and time constant; and its chance variance."""
        screen, grid = self.screen, self.screen.readings.grid
        spectra = np.empty((len(responses), len(self.spectrum)), np.complex64)
        powers = np.tile(self.power, (len(responses), 1))
        own = spectra_of([(one.track, one.recipe) for one in responses])
        for spectrum, product, power in zip(own, spectra, powers, strict=True):
            crossed(spectrum, self.spectrum, product, power)
        variances = np.dot(powers, screen.stores.T) + np.float32(1e-30)
        correlograms = scipy.fft.irfft(spectra, grid.padded, overwrite_x=True)
        sums = []
        for one, correlogram in zip(responses, correlograms, strict=True):
            start, stop = (
                round(k / screen.apart) for k in (one.track.recipe.lag, one.track.last_lag)
            )
            onward = np.roll(correlogram, -start) if start else correlogram
            sums.append(smoothed_back(onward[: grid.blocks], screen.keeps, stop - start + 1))
        return sums, variances

    def leaders(self, responses: Sequence[Response]) -> list[Leader]:
        """For each, the best lag in each band of time constants."""
        constants, apart, found = self.screen.time_constants.tolist(), self.screen.apart, []
        for one, sums, variances in zip(responses, *self.sums(responses), strict=True):
            worths, lags = best_lags(sums, variances, self.screen.prices(len(sums)))
            for band in _BANDS:
                k = band.start + int(worths[band].argmax())
                lag = min(one.track.recipe.lag + round(int(lags[k]) * apart), one.track.last_lag)
                found.append(Leader(float(worths[k]), one, lag, constants[k]))
        return found


def rounded(time_constant: float) -> float:
    """To two digits. A store that forgets nine tenths in one step is a plain lag."""
    return float(f"{time_constant:.2g}") if time_constant > 0.43 else 0.0
