"""What the user is told of the search: its steps, each input's share, and the nearest miss."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.monitor import Action, Step
from varsieve.engine.core.wording import listing
from varsieve.engine.methods.auto.features import CLOCK, Term, variables_of
from varsieve.engine.methods.auto.model import Model
from varsieve.engine.methods.auto.retest import proven_worth
from varsieve.engine.methods.auto.search import Search

_ORDERS = 12


class _Fit:
    """The share of the target's variance left by the terms that use only some of the inputs."""

    def __init__(self, search: Search, model: Model) -> None:
        self.needs = [set(variables_of([term])) for term in model.terms]
        columns = np.vstack([search.raw(model.terms), model.working.target], dtype=float)
        columns -= columns.mean(axis=1, keepdims=True)
        self.gram: Floats = columns @ columns.T

    def unexplained(self, inputs: set[int]) -> float:
        used = [i for i, needs in enumerate(self.needs) if needs and needs <= inputs]
        targets = slice(len(self.needs), None)
        cross, total = self.gram[used, targets], np.trace(self.gram[targets, targets])
        explained = (cross * np.linalg.lstsq(self.gram[np.ix_(used, used)], cross, 1e-11)[0]).sum()
        return float(np.clip(1 - explained / total, 1e-9, 1))

    def information(self, order: list[int]) -> Floats:
        """What each input adds to those before it, in nats, for normal errors."""
        return -0.5 * np.diff(
            np.log([self.unexplained(set(order[:k])) for k in range(len(order) + 1)])
        )


class Account:
    def __init__(self, search: Search) -> None:
        self.search, self.told = search, list[int]()

    def tell(self, model: Model) -> None:
        """Emit a step for each input that has left or entered since the last call."""
        data, fit = self.search.data, _Fit(self.search, model)
        for j in [j for j in self.told if j not in model.variables]:
            self.told.remove(j)
            self._emit("dropped", j, 0.0, fit)
        entering = [j for j in model.variables if j not in self.told]
        while entering:
            before = fit.unexplained(set(self.told))
            j = min(
                entering, key=lambda j: (j not in data.forced, fit.unexplained({*self.told, j}))
            )
            entering.remove(j)
            self.told.append(j)
            gain = max(
                0.5 * np.log(before / fit.unexplained(set(self.told))), self._last_in(model, j)
            )
            self._emit("forced" if j in data.forced else "added", j, gain, fit)

    def _last_in(self, model: Model, variable: int) -> float:
        return float(
            0.5 * len(model.residual) * np.log(model.split(variable)[0].variance / model.variance)
        )

    def _emit(
        self, action: Action, variable: int, score: float, fit: _Fit, price: float | None = None
    ) -> None:
        search = self.search
        price = price or search.prices.of_variable(variable) + search.prices.of_term(
            search.plain([variable])[0]
        )
        bound = None if action == "forced" else price / (2 * search.data.rows)
        steps = search.monitor.steps
        error = (
            steps[-1].error if action == "rejected" and steps else fit.unexplained(set(self.told))
        )
        search.monitor.emit(
            Step(action, search.data.candidates[variable], float(score), bound, error)
        )

    def close(self, model: Model) -> dict[int, float]:
        """Tell the nearest miss, and share out the information, most important input first."""
        self.tell(model)
        fit = _Fit(self.search, model)
        self._tell_nearest_miss(model, fit)
        self._caution_of_time(model.terms)
        # Averaged over orders of entry, so that inputs that work together share the credit.
        shares, rng = dict.fromkeys(model.variables, 0.0), np.random.default_rng(0)
        for _ in range(_ORDERS):
            order = rng.permutation(model.variables).tolist()
            for direction in (order, order[::-1]):
                for j, gain in zip(direction, fit.information(direction), strict=True):
                    shares[j] += gain / (2 * _ORDERS)
        return dict(sorted(shares.items(), key=lambda share: -share[1]))

    def _tell_nearest_miss(self, model: Model, fit: _Fit) -> None:
        search = self.search
        outside = [j for j in search.offered if j not in model.variables]
        if not outside or len(model.variables) >= search.most:
            return
        lines = search.plain(outside)
        best = int(np.argmax(model.gains(lines)))
        gain, price = proven_worth(search, model, outside[best], [lines[best]])
        self._emit("rejected", outside[best], max(gain, 0) / (2 * search.data.rows), fit, price)

    def _caution_of_time(self, terms: list[Term]) -> None:
        timed = [f for term in terms for f in term if f.variable == CLOCK]
        periods = (
            [f"a cycle of {1 / min(f.at for f in timed if f.at):.0f} steps"]
            if any(f.at for f in timed)
            else []
        )
        patterns = [*(["a trend"] if any(not f.at for f in timed) else []), *periods]
        if patterns:
            self.search.monitor.cautions.append(
                f"{self.search.data.target.column} has {listing(patterns)} that the inputs "
                "do not explain. "
                "Candidates that only share it were left out; target lags, the season or the "
                "time of day may supply it."
            )
