"""Rounds of proposing terms and keeping the cheapest subset of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.kernels.columns import products_of
from varsieve.engine.kernels.subsets import SubsetProblem, best_subset, misfit
from varsieve.engine.methods.auto import proposals
from varsieve.engine.methods.auto.features import CLOCK, LONG_RECORD, Features, Term, variables_of
from varsieve.engine.methods.auto.model import Model
from varsieve.engine.methods.auto.noise import Noise
from varsieve.engine.methods.auto.penalties import Penalties
from varsieve.engine.methods.auto.seasons import clock_features
from varsieve.engine.stats.autocorrelation import time_in_steps
from varsieve.engine.stats.regression import logistic

_POOL = 70


class Search:
    def __init__(self, data: Dataset, monitor: Monitor, most: int, offered: Iterable[int]) -> None:
        self.data, self.monitor, self.most = data, monitor, most
        time = time_in_steps(data)
        self.features = Features(data, time)
        self.offered: list[int] = []
        self.offer(offered)
        self.noise = Noise(data)
        self.clock = [(feature,) for feature in clock_features(data, time)]
        self.fixed: list[Term] = [()]
        for j in data.forced:
            shapes = self.features.of(j, "core")
            self.fixed += [
                (f,) for f in (shapes[1:] if self.features.is_category(j) else shapes[:1])
            ]
        self.prices = Penalties(data)
        self.barred: set[int] = set()
        self._logits: np.ndarray | None = None

    def offer(self, variables: Iterable[int]) -> None:
        new = sorted({*variables} - {*self.offered})
        self.monitor.map(
            lambda part: self.features.prepare(new[part]),
            chunks(len(new), max(1, 50_000 // self.data.rows)),
        )
        self.offered = sorted([*self.offered, *new])

    def plain(self, variables: Iterable[int]) -> list[Term]:
        return [(self.features.of(j, "core")[0],) for j in variables]

    def raw(self, terms: list[Term]) -> np.ndarray:
        return products_of(*self.features.stacked(terms), 0, self.data.rows)

    def fitted(self, terms: list[Term], whiten: bool = True, logit: bool = False) -> Model:
        """The terms, with the errors' structure estimated afresh."""
        spare: list[Term] = [
            (f,)
            for j in variables_of(terms)
            for f in self.features.of(j, "core")[:5]
            if f.shape != "square"
        ]
        working = self.noise.fit(self.raw([*terms, *spare]), len(terms), whiten, logit)
        return Model(terms, self.features, working, self.monitor)

    def outside(self, model: Model) -> list[int]:
        taken = {*model.variables, *self.barred}
        return [j for j in self.offered if j not in taken]

    def offers(self, model: Model, outside: list[int], wide: bool) -> tuple[list[Term], list[Term]]:
        """The terms that promise most for their price; and those that are tried regardless."""
        promising, products = proposals.newcomers(model, outside)
        regardless = [*self.clock, *self.plain([*model.variables, *promising])]
        if wide and self.data.rows <= LONG_RECORD:
            products += proposals.teams(model, outside)
            regardless += proposals.differences(model, outside)
        refinements = proposals.refinements(model) if self.data.rows <= LONG_RECORD else []
        curves = proposals.curves(model, [*model.variables, *promising])
        products += [
            tuple(f._replace(shape="line") if f.shape == "rank" else f for f in t) for t in products
        ]
        terms = [
            t for t in dict.fromkeys([*curves, *products, *refinements]) if t not in model.terms
        ]
        return self._most_promising(model, terms), regardless

    def _most_promising(self, model: Model, terms: list[Term]) -> list[Term]:
        gains, known = model.gains(terms), {*model.variables, CLOCK}
        likely = np.argsort(-gains, kind="stable")[: 12 * _POOL].tolist()
        worths = {terms[i]: gains[i] - self.prices.of_term(terms[i]) for i in likely}
        # Variations on the same variables wait their turn, so that they cannot crowd out the rest.
        turns, seen = dict[Term, int](), Counter[tuple[int, ...]]()
        for term in sorted(worths, key=lambda term: -worths[term]):
            variables = tuple(f.variable for f in term)
            seen[variables] += 1
            further_entries = max(0, len(set(variables) - known) - 1)
            if worths[term] > further_entries * self.prices.entry - 4:
                turns[term] = seen[variables] // (4 if len(term) == 1 else 3)
        return sorted(turns, key=turns.__getitem__)[:_POOL]

    def improved(self, model: Model, outside: list[int], wide: bool = False) -> tuple[Model, float]:
        """One round. Returns the best model found under the same errors, and its cost."""
        offers, regardless = self.offers(model, outside, wide)
        swaps = [
            term for group in proposals.swaps(model, outside) if len(group) <= 12 for term in group
        ]
        return self.cheapest(model, [*offers, *regardless, *swaps[:120]])

    def cheapest(self, model: Model, others: list[Term]) -> tuple[Model, float]:
        pool = list(dict.fromkeys([*self.fixed, *model.terms, *others]))
        variables = sorted({f.variable for term in pool for f in term})
        place = {variable: i for i, variable in enumerate(variables)}
        problem = SubsetProblem(
            term_prices=np.array([self.prices.of_term(term) for term in pool]),
            term_variables=np.array(
                [[*{place[f.variable] for f in term}, -1, -1, -1][:3] for term in pool]
            ),
            variable_prices=np.array([self.prices.of_variable(j) for j in variables], float),
            counted=np.array([j != CLOCK for j in variables], bool),
            most_variables=self.most,
            fixed=np.arange(len(pool)) < len(self.fixed),
            rows=self.data.rows - len(model.working.memory),
            floor=model.working.floor * model.working.response.size,
        )
        start = np.arange(len(pool)) < len({*self.fixed, *model.terms})
        inside, cost = best_subset(model.gram(pool), start, problem)
        return replace(model, terms=list(compress(pool, inside))), cost

    def cost(self, model: Model) -> float:
        """As `best_subset` counts it."""
        rows, size = self.data.rows - len(model.working.memory), len(model.terms)
        residual = model.variance * model.residual.size
        return misfit(residual, rows, size, len(model.residual)) + self.prices.of_all(model.terms)

    def total_cost(self, model: Model) -> float:
        """Comparable between models whose errors were estimated apart."""
        return float(
            model.residual.size * np.log(model.variance)
            + model.working.offset
            + self.prices.of_all(model.terms)
        )

    def deviance(self, terms: list[Term]) -> float:
        """Of logistic regression, which the working problem only approximates."""
        deviance, self._logits = logistic(self.raw(terms), self.noise.observed, self._logits)
        return deviance
