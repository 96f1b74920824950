"""Rounds of proposing terms and keeping the cheapest subset of them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from varsieve.engine.core.arrays import Flags
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.kernels.subsets import SubsetProblem, best_subset, misfit
from varsieve.engine.methods.auto import interactions, proposals
from varsieve.engine.methods.auto.errors import ErrorModel
from varsieve.engine.methods.auto.features import CLOCK, LONG_RECORD, Features, Term, variables_of
from varsieve.engine.methods.auto.fit import TermFit
from varsieve.engine.methods.auto.inflation import Inflation
from varsieve.engine.methods.auto.penalties import Penalties
from varsieve.engine.methods.auto.seasons import clock_features
from varsieve.engine.stats.regression import logistic

_POOL = 70
"""New terms that a round tries. The subset search takes time with the cube of this."""
_HOPE = 0.08
"""Of the entry price. Once a sample has tried their curves, only those that gain this try again."""
_SPARE_SHAPES = 5
"""All the core shapes of a quantity, and as many levels of a category."""


class Search:
    def __init__(self, data: Dataset, monitor: Monitor, most: int, offered: Iterable[int]) -> None:
        self.data, self.monitor, self.most = data, monitor, most
        time = (data.steps - data.steps.min()) / data.dependence.spacing
        self.features = Features(data, time)
        self.inflation = Inflation(data.dependence)
        self._likeness = np.zeros((len(data.candidates), 3))
        self._latest: tuple[object, TermFit] | None = None
        self.offered: list[int] = []
        self.offer(offered)
        self.errors = ErrorModel(data)
        self.clock = [(feature,) for feature in clock_features(data, time)]
        self.fixed: list[Term] = [()]
        for j in data.forced:
            shapes = self.features.of(j, "core")
            self.fixed += [
                (f,) for f in (shapes[1:] if self.features.is_category(j) else shapes[:1])
            ]
        self.penalties = Penalties(data)
        self.barred: set[int] = set()
        self._logits: np.ndarray | None = None

    def offer(self, variables: Iterable[int]) -> None:
        new = sorted({*variables} - {*self.offered})
        self.monitor.map(
            lambda part: self.features.prepare(new[part]),
            chunks(len(new), max(1, 50_000 // self.data.rows)),
        )
        for j in new if self.inflation.is_possible else ():
            self._likeness[j] = self.inflation.likeness(self.features.lines([j]))
        self.offered = sorted([*self.offered, *new])
        self._latest = None  # Its penalties know nothing of these.

    def varies_in_batches(self, variable: int) -> bool:
        """Whether more of its variance lies within the batches than between them."""
        return bool(self._likeness[variable, 1] < 0.5)

    def plain(self, variables: Iterable[int]) -> list[Term]:
        return [(self.features.of(j, "core")[0],) for j in variables]

    def raw(self, terms: list[Term]) -> np.ndarray:
        return self.features.values(terms)

    def fitted(self, terms: list[Term], filtered: bool = True, logit: bool = False) -> TermFit:
        """The terms, with the errors' structure estimated afresh."""
        if self._latest is None or self._latest[0] != (terms, filtered, logit):
            self._latest = (list(terms), filtered, logit), self._fitted(terms, filtered, logit)
        return self._latest[1]

    def _fitted(self, terms: list[Term], filtered: bool, logit: bool) -> TermFit:
        spare: list[Term] = [
            (f,)
            for j in variables_of(terms)
            for f in self.features.of(j, "core")[:_SPARE_SHAPES]
            if f.shape != "square"
        ]
        design, shapes = np.vsplit(self.raw([*terms, *spare]), [len(terms)])
        if gaps := [self.data.gaps[j] for j in variables_of(terms) if j in self.data.gaps]:
            shapes = np.vstack([shapes, *gaps], dtype=np.float32)  # Errors are larger there.
        working = self.errors.fit(design, shapes, filtered, logit)
        fit = TermFit(terms, self.features, working, self.penalties, self.monitor)
        if not self.inflation.is_possible:
            return fit
        factors = self.inflation.factors(self._likeness, fit.residual)
        return replace(fit, penalties=self.penalties.inflated(factors))

    def outside(self, model: TermFit) -> list[int]:
        taken = {*model.variables, *self.barred}
        return [j for j in self.offered if j not in taken]

    def _offers(
        self, model: TermFit, outside: list[int], order: int
    ) -> tuple[list[Term], list[Term]]:
        """The terms that promise most for their price; and those that are tried regardless."""
        promising, products = proposals.newcomers(model, outside)
        regardless = [*self.clock, *self.plain([*model.variables, *promising])]
        explores = self.data.rows <= LONG_RECORD  # Or else a sample has done so.
        if explores and order > 1:
            products += interactions.screen_pairs(model, outside)
        if explores and order > 2:
            products += interactions.screen_triples(model, [*outside, *model.variables])
            regardless += interactions.screen_differences(model, outside)
        refinements = proposals.refinements(model) if explores else []
        hopeful = [j for j in promising if explores or promising[j] > _HOPE * self.penalties.entry]
        curves = proposals.curves(model, [*model.variables, *hopeful])
        products += [
            tuple(f._replace(shape="line") if f.shape == "rank" else f for f in t) for t in products
        ]
        offers = [*curves, *self.features.factors(products).tolist(), *refinements]
        return proposals.ranked(model, offers, _POOL), regardless

    def improved(self, model: TermFit, outside: list[int], order: int = 1) -> tuple[TermFit, float]:
        """One round, which screens products of up to `order` new variables.

        Returns the best terms found under the same errors, and their cost.
        """
        self.features.make_room()
        offers, regardless = self._offers(model, outside, order)
        return self.cheapest(model, [*offers, *regardless])

    def cheapest(self, model: TermFit, others: list[Term]) -> tuple[TermFit, float]:
        pool = list(dict.fromkeys([*self.fixed, *model.terms, *others]))
        variables = sorted({f.variable for term in pool for f in term})
        place = {variable: i for i, variable in enumerate(variables)}
        problem = SubsetProblem(
            term_prices=np.array(model.penalties.of_terms(pool)),
            term_variables=np.array(
                [[*{place[f.variable] for f in term}, -1, -1, -1][:3] for term in pool]
            ),
            variable_prices=np.array([model.penalties.of_variable(j) for j in variables], float),
            counted=np.array([j != CLOCK for j in variables], bool),
            most_variables=self.most,
            fixed=np.arange(len(pool)) < len(self.fixed),
            rows=self.data.rows,
            floor=model.working.floor * model.working.response.size,
        )
        start = np.arange(len(pool)) < len({*self.fixed, *model.terms})
        inside, cost = best_subset(model.gram(pool), start, problem)
        return replace(model, terms=list(compress(pool, inside))), cost

    def cost(self, model: TermFit) -> float:
        """As `best_subset` counts it."""
        rows, size = self.data.rows, len(model.terms)
        residual = model.variance * model.residual.size
        return misfit(residual, rows, size, len(model.residual)) + model.penalties.of_all(
            model.terms
        )

    def total_cost(self, model: TermFit) -> float:
        """Comparable between models whose errors were estimated apart."""
        return float(
            model.residual.size * np.log(model.variance)
            + model.working.offset
            + model.penalties.of_all(model.terms)
        )

    def deviance(self, terms: list[Term], rows: Flags | None = None) -> float:
        """Of logistic regression, which the working problem only approximates."""
        if rows is not None:
            observed = self.errors.observed[:, rows]
            return logistic(self.raw(terms)[:, rows], observed)[0] if rows.any() else 0.0
        deviance, self._logits = logistic(self.raw(terms), self.errors.observed, self._logits)
        return deviance
