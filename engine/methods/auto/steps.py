"""What the user is told of the search: its steps, each input's share, and the nearest miss."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from varsieve.engine.core.monitor import Action, Step
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.core.wording import listing
from varsieve.engine.methods.auto.features import CLOCK, variables_of
from varsieve.engine.methods.auto.fit import TermFit
from varsieve.engine.methods.auto.retest import proven_worth
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.stats.regression import cross, inverse_root, least_squares
from varsieve.engine.stats.scaling import standardised

_SHAPLEY_ORDERS = 12
"""Each is also walked backwards, which makes the shares of two inputs exact."""
_MISSES_TRIED = 3
_SHARED = 0.25
"""A candidate shares a trend or a cycle that explains this much of its variance."""
_SAMPLE_ROWS = 1000


class _Subsets:
    """What the terms that use only some of the inputs explain, where all inputs are known."""

    def __init__(self, search: Search, fit: TermFit) -> None:
        self._needs = [set(variables_of([term])) for term in fit.terms]
        columns = np.vstack([search.raw(fit.terms), fit.working.target], dtype=np.float32)
        if not (known := search.data.known(fit.variables)).all() and known.sum() > len(columns):
            columns = columns[:, known]
        columns -= columns.mean(axis=1, keepdims=True)
        self._gram = cross(columns, columns)
        self._total = float(self._gram.diagonal()[len(self._needs) :].sum()) + 1e-300
        self.entropy: float | None = None
        if search.data.is_classes:
            shares = search.errors.observed.mean(axis=1)
            self.entropy = float(-shares @ np.log(shares))

    def unexplained(self, inputs: set[int]) -> float:
        """As a share of the target's variance."""
        used = [i for i, needs in enumerate(self._needs) if needs and needs <= inputs]
        gram = self._gram.take(used, axis=1)
        along = inverse_root(gram.take(used, axis=0)) @ gram[len(self._needs) :].T
        return min(max(1 - float(np.vdot(along, along)) / self._total, 1e-9), 1)

    def information(self, inputs: set[int]) -> float:
        """In nats: for normal errors, or for classes that share of their entropy."""
        left = self.unexplained(inputs)
        return float(-0.5 * np.log(left) if self.entropy is None else self.entropy * (1 - left))


class StepLog:
    def __init__(self, search: Search) -> None:
        self._search, self._told = search, list[int]()

    def tell(self, fit: TermFit) -> None:
        """Emit a step for each input that has left or entered since the last call."""
        if self._search.monitor.is_repeat or {*self._told} == {*fit.variables}:
            return
        forced, told, subsets = self._search.data.forced, self._told, _Subsets(self._search, fit)
        for j in [j for j in told if j not in fit.variables]:
            told.remove(j)
            self._emit("dropped", j, 0.0, self._price(fit, j), subsets.unexplained({*told}))
        while entering := [j for j in fit.variables if j not in told]:
            before = subsets.information({*told})
            j = min(entering, key=lambda j: (j not in forced, subsets.unexplained({*told, j})))
            told.append(j)
            # An input that works only with later ones shows what it adds as the last.
            last = fit.gain_from(j) / (2 * max(fit.working.rows, 1))
            gain = min(max(subsets.information({*told}) - before, last), subsets.entropy or np.inf)
            left = subsets.unexplained({*told})
            if j in forced:
                self._emit("forced", j, gain, None, left)
            else:
                self._emit("added", j, gain, self._price(fit, j), left)

    def _price(self, fit: TermFit, variable: int) -> float:
        return fit.penalties.of_all(self._search.plain([variable]))

    def _emit(
        self, action: Action, variable: int, score: float, price: float | None, error: float
    ) -> None:
        data = self._search.data
        bound = None if price is None else price / (2 * data.rows)
        self._search.monitor.emit(
            Step(action, data.candidates[variable], float(score), bound, error)
        )

    def close(self, fit: TermFit) -> dict[int, float]:
        """Tell the nearest miss, and return each input's Shapley share of the information."""
        self.tell(fit)
        search, subsets = self._search, _Subsets(self._search, fit)
        if not search.monitor.is_repeat:
            self._tell_nearest_miss(fit, subsets.unexplained({*fit.variables}))
            self._tell_of_time(fit)
        shares, rng = dict.fromkeys(fit.variables, 0.0), np.random.default_rng(0)
        information = cache(lambda inputs: subsets.information({*inputs}))
        orders = 1 if search.monitor.is_repeat else _SHAPLEY_ORDERS  # A fold only ranks them.
        for _ in range(orders):
            order = rng.permutation(fit.variables).tolist()
            for way in (order, order[::-1]):
                totals = [information(frozenset(way[:k])) for k in range(len(way) + 1)]
                for j, gain in zip(way, np.diff(totals), strict=True):
                    shares[j] += gain / (2 * orders)
        if search.data.is_classes and (total := sum(shares.values())):
            rows = search.data.known(fit.variables)
            fall = search.deviance([()], rows) - search.deviance(fit.terms, rows)
            shares = {j: share / total * fall / (2 * rows.sum()) for j, share in shares.items()}
        return dict(sorted(shares.items(), key=lambda share: -share[1]))

    def _tell_nearest_miss(self, fit: TermFit, error: float) -> None:
        """The candidate that adds most as a line, with the figures of the test that it fails."""
        search = self._search
        outside = [j for j in search.offered if j not in fit.variables]
        if not outside or len(fit.variables) >= search.most:
            return
        lines = search.plain(outside)
        gains = fit.gains(lines)
        for best in np.argsort(-gains, kind="stable")[:_MISSES_TRIED].tolist():
            j = outside[best]
            gain = replace(fit, terms=[*fit.terms, lines[best]]).gain_from(j)
            price = self._price(fit, j)
            if gain > price:
                gain, price = proven_worth(search, fit, j, [lines[best]])
            if gain <= price:
                self._emit("rejected", j, max(gain, 0) / (2 * search.data.rows), price, error)
                return

    def _tell_of_time(self, fit: TermFit) -> None:
        data = self._search.data
        timed = [term for term in fit.terms if any(f.variable == CLOCK for f in term)]
        if not timed:
            return
        frequencies = {f.at for term in timed for f in term if f.variable == CLOCK}
        patterns = ["a trend"] * (0 in frequencies)
        if cycles := frequencies - {0}:
            patterns.append(f"a cycle of {data.dependence.spacing / min(cycles):.0f} steps")
        rows = spread_rows(data.rows, _SAMPLE_ROWS)
        others = standardised(np.delete(data.x[rows], fit.variables, axis=1)).T
        shares = least_squares(self._search.raw([(), *timed])[:, rows], others).var(axis=1)
        has_calendar = cycles and isinstance(data.index, pd.DatetimeIndex)
        where, monitor = "" if data.is_series else " along the rows", self._search.monitor
        said = (
            f"{data.target.column} has {listing(patterns)}{where} that the inputs do not explain."
        )
        said += " Candidates that only share it were left out." * bool((shares > _SHARED).any())
        if data.is_series:
            more = ", the season or the time of day" if has_calendar else ""
            monitor.cautions.append(f"{said} Target lags{more} may supply it.")
        else:
            monitor.findings.append(said)
