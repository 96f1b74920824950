"""Adding, moving and dropping inputs until none pays its price."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.recipe import SEASON
from varsieve.engine.methods.lags.fit import Fit
from varsieve.engine.methods.lags.inputs import Input, Response
from varsieve.engine.methods.lags.noise import NoiseModel
from varsieve.engine.methods.lags.proposals import Proposer
from varsieve.engine.methods.lags.refining import refined
from varsieve.engine.methods.lags.space import Space
from varsieve.engine.methods.lags.weighing import DOUBT, PROOF, SKILL, Trial, Weigher
from varsieve.engine.stats.box_cox import BoxCoxFamily
from varsieve.engine.stats.naive import clearly_loses

MOST_INPUTS = 30
_RIVAL_SHARE = 2 / 3
"""A variable in the fit that explains this much of what a newcomer would is the likelier cause."""
_TRANSFORM_SHARE = 0.02
"""Log likelihood for each row that a transform must gain. A long record always gains a little."""
_SUPERSEDED, _BEYOND_DOUBT = 0.03, 0.25
"""Inputs that explain less are tested again: after each addition, and at the end of a pass."""
_CHANCE_GAIN = 15
"""In deviance. On a short record, chance alone explains a large share."""
_KEPT_VARIABLE, _KEPT_INPUT = 0.015, 0.005
"""The shares of the unwhitened error for which what is proven is also worth keeping."""
_KEPT_CALENDAR = 0.025
"""A year has few repeats, so a slight pattern seldom holds in the next."""
_MOST_LATEST = 100
"""Latest values that the second pass tries without a screen, which is blind to a lone step."""
_QUICK = 2
"""Steps. A store that is quicker than this is nearly a plain lag."""
_NEARLY_EXACT = 0.1
"""Straight responses that leave less than this share hide no slow effect worth a search."""
_CLEAR_SHARE = 0.05
"""An offer of the last screen that still explains this much is taken without another."""


class Search:
    """Two passes: one on whitened rows for proof and timing, and one on plain rows for skill.

    A forecast has only the second, since the target's own past does the whitening.
    """

    def __init__(self, space: Space, y: Floats, room: int, tell: Callable[[Fit], None]) -> None:
        self.space, self.room, self._tell = space, room, tell
        self.proposer, self._transforms = Proposer(space.seeds), BoxCoxFamily(y)
        self.weigher = Weigher(space, PROOF)
        self.steady: set[Input] = set()
        """Those whose timing the first pass has fixed."""
        self.misses: list[Trial] = []
        self._screened: list[Response] = []
        self.errors_have_memory = self._is_first_pass = True
        forced = [seed for seed in space.seeds if seed.variable in space.forced]
        # The season is in from the start, so that no column wins by merely sharing it.
        fixed = [one for one in space.fixed if space.is_pinned(one) or one.variable == SEASON]
        noise = NoiseModel(space.starts, np.ones(len(y)), space.phases)
        self.fit = Fit((*forced, *fixed), self._transforms.values[0], noise)

    def run(self) -> Fit:
        space = self.space
        is_straight = not space.data.own_past.any() and self._prove()
        penalties = DOUBT if is_straight else SKILL
        self.weigher = Weigher(space, penalties, frozenset(one.variable for one in self.steady))
        calendar = (one for one in space.fixed if one.is_calendar and one not in self.fit.inputs)
        plain = replace(self.fit.noise, phases=None)
        self._settle(replace(self.fit, inputs=(*self.fit.inputs, *calendar), noise=plain))
        if not (is_straight and self.fit.variance < _NEARLY_EXACT):
            self._retime()
            self._grow()
        self._prune(lambda one: one.is_calendar, _BEYOND_DOUBT)
        self._hold_to_naive()
        while sum(len(one.recipes) for one in self.fit.inputs) > self.room and (
            shares := self.fit.shares_lost(self._droppable(lambda one: True))
        ):
            self._settle(self.fit.without(min(shares, key=shares.__getitem__)))
        return self.fit

    def _prove(self) -> bool:
        """The first pass. Says whether it found one straight response for each variable."""
        self._settle(self.fit)
        self._grow()
        fit, self._is_first_pass = self.fit, False
        self.errors_have_memory = len(fit.noise.coefficients) > 0
        self.steady = {one for one in fit.inputs if not one.is_calendar}
        return bool(self.steady) and not fit.bends and len(fit.variables) == len(fit.inputs)

    def _hold_to_naive(self) -> None:
        """Drops the input that harms held-out blocks most, until the rest do not clearly lose."""
        while others := self._droppable(lambda one: one.variable != self.space.target):
            fit = self.fit
            # With only the target's past it is as good as persistence, and with nothing the mean.
            own = tuple(one for one in fit.inputs if one.variable == self.space.target)
            naive = replace(fit, inputs=own, bends=())
            if not clearly_loses(fit.held_out_errors(), naive.held_out_errors()):
                return
            self._settle(min(map(fit.without, others), key=lambda f: f.held_out_errors().sum()))

    def _retime(self) -> None:
        """Where a store is not of first order, quick changes mislead about its slow part."""
        for j, one in enumerate(self.fit.inputs):
            if one in self.steady and one.recipes[0].time_constant >= _QUICK:
                before, self.fit = self.fit, refined(self.fit, [j], SKILL.slowest, lags_too=False)
                if self.fit is not before and self._loss(before) < self.weigher.penalties.further:
                    self.fit = before
                self.steady.add(self.fit.inputs[j])

    def _grow(self) -> None:
        tried, self._screened = set[object](), []
        while len(self.fit.inputs) < MOST_INPUTS and len(tried) < 2 * MOST_INPUTS:
            added = self._additions(self.fit)
            # An input that is thrown out as often as it is let in would never end.
            if not added or (key := (len(self.fit.inputs), added[0].recipes)) in tried:
                break
            tried.add(key)
            self._settle(replace(self.fit, inputs=(*self.fit.inputs, *added)))
            self._prune(
                lambda one: not (one.is_calendar or one is self.fit.inputs[-1]), _SUPERSEDED
            )
        self._prune(lambda one: not one.is_calendar, _BEYOND_DOUBT)
        self._simplify()

    def _additions(self, fit: Fit) -> list[Input]:
        """The next input; the dearer kinds are looked for only when the plain ones run out."""
        weigher, proposer = self.weigher, self.proposer
        usual: list[Input] = [
            *proposer.neighbours(fit),
            *(f for f in self.space.fixed if not f.is_calendar),
            *(() if self._is_first_pass else self.space.seeds[:_MOST_LATEST]),
        ]
        waiting = [one for one in self._screened if weigher.is_new(fit, one)]
        trial = weigher.best(fit, [*waiting, *usual]) if waiting else None
        if not (trial and trial.passes and trial.gain > _CLEAR_SHARE * fit.rows):
            self._screened = proposer.plain(fit)
            trial = weigher.best(fit, [*self._screened, *usual])
        if not (trial and trial.passes):
            self.misses += [trial] if trial and weigher.is_new(fit, trial.input) else []
            others = [weigher.best(fit, proposer.curved(fit))]
            others += [weigher.best(fit, proposer.modulating(fit), fit.index)] if fit.inputs else []
            trial = max((t for t in others if t and t.passes), key=lambda t: t.worth, default=None)
        if trial is None:
            return self._pair(fit)
        if weigher.is_new(fit, trial.input):
            rivals = proposer.rivals(fit, trial.input)
            for factor in (None, fit.index) if fit.bends else (None,):
                rival = weigher.best(fit, rivals, factor)
                if rival and rival.passes and rival.worth > _RIVAL_SHARE * trial.worth:
                    return [rival.input]
        return [trial.input]

    def _pair(self, fit: Fit) -> list[Input]:
        pair: list[Input] = [*self.proposer.pair(fit)] if self._is_first_pass else []
        pair *= all(self.weigher.is_new(fit, one) for one in pair)
        trial = self.weigher.best(fit, pair[:1], pair[1].columns[0]) if pair else None
        paid = trial and trial.evidence > trial.price + self.weigher.price(fit, pair[1])
        return pair if paid and replace(fit, inputs=(*fit.inputs, *pair)).keeps_rows_of(fit) else []

    def _settle(self, fit: Fit) -> None:
        """The noise model, the bends and the timing each depend on the others."""
        fit = self._with_noise(fit)
        fit = fit.bent(self.weigher.bend_price(fit))
        for _ in range(3):
            before, moved = fit, self._refined(fit)
            fit = fit if moved is fit else self._with_noise(moved)
            if moved.misfit > (1 - _SUPERSEDED) * before.misfit:
                break
        self.fit = fit
        self._tell(fit)

    def _refined(self, fit: Fit) -> Fit:
        moving = [j for j, one in enumerate(fit.inputs) if one not in self.steady]
        return refined(fit, moving, self.weigher.penalties.slowest)

    def _with_noise(self, fit: Fit) -> Fit:
        whitens, family = self.weigher.penalties.whitens, self._transforms
        if fit.inputs and len(family.transforms) > 1:
            margin = max(10, _TRANSFORM_SHARE * fit.rows)
            best = family.best(lambda values: fit.left_of(fit.noise.whiten(values)), margin)
            # A model is judged on the target as it is, so skill goes no further than its root.
            place = family.transforms.index(best)
            y = family.values[place if whitens else min(place, 1)]
            fit = fit if np.array_equal(y, fit.y) else replace(fit, y=y)
        return fit.under(fit.noise.refitted(fit.errors, fit.known, whitens))

    def _droppable(self, among: Callable[[Input], bool]) -> list[int]:
        inputs, space = self.fit.inputs, self.space
        return [
            j
            for j, one in enumerate(inputs)
            if among(one)
            and not space.is_pinned(one)
            and (one.variable not in space.forced or not self.fit.is_alone(j))
        ]

    def _prune(self, among: Callable[[Input], bool], doubtful_below: float) -> None:
        """Drops, weakest first, each input that the others can make up for."""
        while True:
            shares = self.fit.shares_lost(self._droppable(among))
            below = doubtful_below + _CHANCE_GAIN / self.fit.rows
            doubtful = sorted((j for j in shares if shares[j] < below), key=shares.__getitem__)
            rest = next(filter(None, map(self._if_needless, doubtful)), None)
            if rest is None:
                return
            self._settle(rest)

    def _if_needless(self, owner: int) -> Fit | None:
        fit, weigher, one = self.fit, self.weigher, self.fit.inputs[owner]
        least = _KEPT_CALENDAR if one.is_calendar else weigher.penalties.least_share
        if one in self.steady and weigher.penalties is DOUBT:
            return None  # However large a drift is beside it, its effect is as it was proven.
        if one in self.steady:
            least = _KEPT_VARIABLE if fit.is_alone(owner) else _KEPT_INPUT
        rest = fit.without(owner)
        if 1 - fit.misfit / rest.misfit < least:
            return rest
        rest = self._refined(rest.bent(weigher.bend_price(fit)))
        is_proven = one in self.steady or self._loss(rest) > weigher.price(rest, one)
        return None if is_proven and 1 - fit.misfit / rest.misfit > least else rest

    def _loss(self, worse: Fit) -> float:
        """The evidence against it."""
        effect = worse.residual - self.fit.residual
        effect *= np.sqrt(max(worse.misfit - self.fit.misfit, 0) / (effect @ effect + 1e-300))
        return self.weigher.wald(worse, effect)

    def _simplify(self) -> None:
        """A store must pay for itself too, or else the input is a plain lag."""
        for j in [*range(len(self.fit.inputs))] * 2:
            fit, one = self.fit, self.fit.inputs[j]
            if not isinstance(one, Response) or one in self.steady or not one.recipe.time_constant:
                continue
            plain = one.moved(time_constant=0.0)
            if any(other.recipes == plain.recipes for other in fit.inputs):
                # Beside its own latest value, a store says the same from one step further back.
                if one.recipe.lag < one.track.last_lag:
                    self._exchange(j, one.moved(lag=one.recipe.lag + 1), _SUPERSEDED)
            elif one.recipe.time_constant < _QUICK or not fit.is_alone(j):
                self._exchange(j, plain, _KEPT_INPUT)

    def _exchange(self, owner: int, simpler: Input, most_lost: float) -> None:
        """Unless that clearly costs something."""
        fit = self.fit
        other = replace(fit, inputs=(*fit.inputs[:owner], simpler, *fit.inputs[owner + 1 :]))
        is_slight = other.misfit < fit.misfit * (1 + most_lost) and other.keeps_rows_of(fit)
        if is_slight and self._loss(other) < SKILL.further * most_lost / _KEPT_INPUT:
            self.fit = other
