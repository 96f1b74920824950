"""The few inputs that are worth an exact try."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import chunks, parallel_map
from varsieve.engine.methods.lags.fit import Fit
from varsieve.engine.methods.lags.inputs import Input, Response
from varsieve.engine.methods.lags.screen import Leader, Screen, rounded

_SWELLING = 8
"""Evidence that is worth two more screens."""


class Proposer:
    def __init__(self, seeds: Sequence[Response]) -> None:
        self.seeds = seeds
        """Each track at its latest lag."""
        self.screens = {r: Screen(r) for r in dict.fromkeys(one.readings for one in seeds)}

    @cached_property
    def squares(self) -> list[Response]:
        numeric = (one for one in self.seeds if not one.track.is_two_valued)
        return [one.moved(curve="square", knot=_knot(one, 0.5)) for one in numeric]

    def leaders(self, seeds: Sequence[Response], series: Floats) -> list[Leader]:
        """Those whose responses best follow the series, best first."""
        found: list[Leader] = []
        for readings, screen in self.screens.items():
            if theirs := [one for one in seeds if one.readings is readings]:
                probe = screen.probe(series)
                parts = chunks(len(theirs), 16 if readings.grid.blocks < 12_000 else 8)
                found += chain(*parallel_map(probe.leaders, (theirs[part] for part in parts)))
        return sorted(found, key=lambda leader: -leader.worth)

    def screened(self, seeds: Sequence[Response], series: Floats, count: int) -> list[Response]:
        found = self.leaders(seeds, series)
        # A variable's further bands wait their turn, so that they cannot crowd out the rest.
        turns, seen = list[int](), Counter[str]()
        for leader in found:
            turns.append(len(turns) + 3 * seen[leader.seed.variable])
            seen[leader.seed.variable] += 1
        return [found[k].response(series) for k in np.argsort(turns, kind="stable")[:count]]

    def plain(self, fit: Fit) -> list[Response]:
        return self.screened(self.seeds, fit.score, 14)

    def neighbours(self, fit: Fit) -> list[Response]:
        return [other for one in _responses(fit) for other in _neighbours(one)]

    def curved(self, fit: Fit) -> list[Response]:
        """Curves before the store: even ones of any variable, and hinges of those in the fit."""
        used = {one.track for one in _responses(fit)}
        hinges = [hinge for seed in self.seeds if seed.track in used for hinge in _hinges(seed)]
        return self.screened([*self.squares, *hinges], fit.score, 8)

    def rivals(self, fit: Fit, one: Input) -> list[Response]:
        """Curves of the fit's variables, with the timing of a newcomer that may follow them."""
        if not isinstance(one, Response):
            return []
        used = {other.track for other in _responses(fit)} - {one.track}
        timed = (
            seed.moved(lag=lag, time_constant=one.recipe.time_constant)
            for seed in self.seeds
            if seed.track in used
            for lag in [min(max(one.recipe.lag, seed.recipe.lag), seed.track.last_lag)]
        )
        return [rival for seed in timed for rival in (seed, *_hinges(seed))]

    def modulating(self, fit: Fit) -> list[Response]:
        """Those that change the size of the other inputs' effect."""
        return self.screened(self.seeds, fit.residual * fit.noise.whiten(fit.index[None])[0], 6)

    def pair(self, fit: Fit) -> list[Response]:
        """Two whose product matters though neither does alone. Errors then swell with each."""
        sizes = np.abs(fit.residual)
        sizes = (sizes - sizes.sum() / fit.rows) * (fit.noise.weights > 0)
        for square in self.leaders(self.squares, sizes)[:1]:
            if square.worth < 2 * np.log(len(self.squares)) + _SWELLING:
                break
            first = square.response(sizes).moved(curve="", knot=0.0)
            others = [one for one in self.seeds if one.variable != first.variable]
            for second in self.screened(others, fit.score * first.columns[0], 1):
                own = [one for one in self.seeds if one.track is first.track]
                return [second, *self.screened(own, fit.score * second.columns[0], 1)]
        return []


def _responses(fit: Fit) -> list[Response]:
    return [one for one in fit.inputs if isinstance(one, Response)]


def _hinges(one: Response) -> list[Response]:
    sample = one.track.sample
    lowest = np.mean(sample == sample[0])  # Dry days, for one, are no place for a knot.
    knots = {
        "below": _knot(one, lowest + 0.3 * (1 - lowest)),
        "above": _knot(one, lowest + 0.7 * (1 - lowest)),
    }
    return [one.moved(curve=c, knot=k) for c, k in knots.items() if sample[0] < k < sample[-1]]


def _knot(one: Response, share: float) -> float:
    sample = one.track.sample
    digits = 2 - int(np.floor(np.log10(np.ptp(sample) + 1e-300)))
    return round(float(sample[int(share * (len(sample) - 1))]), digits)


def _neighbours(one: Response) -> list[Response]:
    """The screen underrates what is nearly in the fit already, such as the next lag."""
    recipe, track = one.recipe, one.track
    lags = [
        lag for lag in (recipe.lag - 1, recipe.lag + 1) if track.recipe.lag <= lag <= track.last_lag
    ]
    constants = {
        rounded(min(constant, track.longest_time_constant))
        for constant in (
            recipe.time_constant / 4,
            4 * recipe.time_constant + 2,
            16 * recipe.time_constant + 10,
        )
    }
    stores = (one.moved(time_constant=c) for c in sorted(constants - {recipe.time_constant}))
    return [*(one.moved(lag=lag) for lag in lags), *stores]
