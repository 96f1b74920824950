"""Rounds of proposing terms and keeping the cheapest subset of them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from varsieve.engine.dataset import Dataset
from varsieve.engine.kernels.columns import product_columns
from varsieve.engine.kernels.subsets import Market, best_subset
from varsieve.engine.methods.auto import proposals
from varsieve.engine.methods.auto.features import CLOCK, Features, Term, variables_of
from varsieve.engine.methods.auto.model import Model
from varsieve.engine.methods.auto.noise import Noise
from varsieve.engine.methods.auto.seasons import clock_features
from varsieve.engine.monitor import Monitor, chunks
from varsieve.engine.parts.memory import time_in_steps
from varsieve.engine.parts.regression import logistic

LONG_RECORD = 16_000
"""Past this many rows, the terms are explored on a sample and then judged on all rows."""
_POOL = 70
_LEAST_SHARE = 0.004
"""Of the unexplained variance. On a long record, less than this is certain but of no use."""


class Search:
    def __init__(self, data: Dataset, monitor: Monitor, most: int, offered: Iterable[int]) -> None:
        self.data, self.monitor, self.most = data, monitor, most
        time = time_in_steps(data)
        self.features = Features(data, time)
        self.offered: list[int] = []
        self.offer(offered)
        self.noise = Noise(data)
        self.clock = [(feature,) for feature in clock_features(data, time)]
        self.responses = max(1, len(self.noise.observed) - 1)
        self.fixed: list[Term] = [()]
        for j in data.forced:
            shapes = self.features.of(j, "core")
            self.fixed += [
                (f,) for f in (shapes[1:] if self.features.is_category(j) else shapes[:1])
            ]
        self.evidence = float(
            1.5 * np.log(max(data.rows, 70)) + 2 * np.log(len(data.candidates)) - 4.5
        )
        """What naming an input costs.

        With the price of a line, chance pays it about once in 100 runs.
        """
        shares = self.noise.observed.mean(axis=1)
        doubt = min(1.0, -2 * float(shares @ np.log(shares))) if data.is_classes else 1.0
        self.least_gain = _LEAST_SHARE * doubt * data.rows
        self.entry_price = max(self.evidence, self.least_gain)
        self.barred: set[int] = set()
        self._logits: np.ndarray | None = None

    def offer(self, variables: Iterable[int]) -> None:
        new = sorted({*variables} - {*self.offered})
        self.monitor.map(
            lambda part: self.features.prepare(new[part]),
            chunks(len(new), max(1, 50_000 // self.data.rows)),
        )
        self.offered = sorted([*self.offered, *new])

    def term_price(self, term: Term) -> float:
        """With several classes a term has several coefficients, and gains more by chance."""
        price, more = self.features.price(term), self.responses - 1
        if any(f.shape not in ("line", "is", "table") for f in term) or len(term) > 1:
            price += 1 + 200 / self.data.rows  # On few rows, some curve always fits.
        return float(max(price, 0.75 * self.least_gain) + more + np.sqrt(2 * more * price))

    def variable_price(self, variable: int) -> float:
        extra = np.sqrt((self.responses - 1) * self.entry_price)
        return 0.0 if variable in self.data.forced else self.entry_price + float(extra)

    def price(self, terms: list[Term]) -> float:
        variables = {f.variable for term in terms for f in term}
        return sum(map(self.term_price, terms)) + sum(map(self.variable_price, variables))

    def plain(self, variables: Iterable[int]) -> list[Term]:
        return [(self.features.of(j, "core")[0],) for j in variables]

    def raw(self, terms: list[Term]) -> np.ndarray:
        ones = np.ones(self.data.rows, np.float32)
        return product_columns(*self.features.stacked(terms), ones, ones[:0])

    def fitted(self, terms: list[Term], whiten: bool = True, logit: bool = False) -> Model:
        """The terms, with the errors' structure estimated afresh."""
        spare: list[Term] = [
            (f,)
            for j in variables_of(terms)
            for f in self.features.of(j, "core")[:5]
            if f.shape != "square"
        ]
        working = self.noise.fit(self.raw(terms), self.raw(spare), whiten, logit)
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
        gains = model.gains(terms)
        known = {*model.variables, CLOCK}
        ranked, seen = [], dict[tuple[int, ...], int]()
        likely = np.argsort(-gains, kind="stable")[: 12 * _POOL].tolist()
        worths = {i: gains[i] - self.term_price(terms[i]) for i in likely}
        for i in sorted(likely, key=lambda i: -worths[i]):
            variables = tuple(f.variable for f in terms[i])
            seen[variables] = seen.get(variables, 0) + 1
            new = len(set(variables) - known)
            # Near-copies of one idea must not crowd out the others.
            if worths[i] > -4 + max(0, new - 1) * self.entry_price:
                ranked.append((seen[variables] // (4 if len(variables) == 1 else 3), -worths[i], i))
        return [terms[i] for *_, i in sorted(ranked)[:_POOL]], regardless

    def improved(self, model: Model, outside: list[int], wide: bool = False) -> tuple[Model, float]:
        """One round. Returns the best model found under the same errors, and its cost."""
        offers, regardless = self.offers(model, outside, wide)
        swaps = [
            term for group in proposals.swaps(model, outside) if len(group) <= 12 for term in group
        ]
        return self.cheapest(model, [*offers, *regardless, *swaps[:120]])

    def cheapest(self, model: Model, others: list[Term]) -> tuple[Model, float]:
        pool = list(dict.fromkeys([*self.fixed, *model.terms, *others]))
        stack, factors = self.features.stacked(pool)
        columns = model.working.columns(stack, factors)

        def partial_gram(rows: slice) -> np.ndarray:
            block = np.vstack([columns[:, rows], model.working.response[:, rows]], dtype=float)
            return np.asarray(block @ block.T)

        gram = np.sum(
            self.monitor.map(partial_gram, chunks(self.data.rows, max(1024, self.data.rows // 32))),
            axis=0,
        )
        lengths = np.sqrt(np.diag(gram)) + 1e-30
        lengths[len(pool) :] = 1
        variables = sorted({f.variable for term in pool for f in term})
        place = {variable: i for i, variable in enumerate(variables)}
        market = Market(
            term_prices=np.array([self.term_price(term) for term in pool]),
            term_variables=np.array(
                [[*{place[f.variable] for f in term}, -1, -1, -1][:3] for term in pool]
            ),
            variable_prices=np.array([self.variable_price(j) for j in variables], float),
            counted=np.array([j != CLOCK for j in variables], bool),
            most_variables=self.most,
            fixed=np.arange(len(pool)) < len(self.fixed),
            rows=self.data.rows - len(model.working.memory),
            floor=model.working.floor * model.working.response.size,
        )
        start = np.arange(len(pool)) < len({*self.fixed, *model.terms})
        inside, cost = best_subset(gram / lengths / lengths[:, None], start, market)
        return replace(
            model, terms=[term for term, used in zip(pool, inside, strict=True) if used]
        ), cost

    def cost(self, model: Model) -> float:
        """As `best_subset` counts it."""
        rows, size = self.data.rows - len(model.working.memory), len(model.terms)
        misfit = rows * np.log(model.variance * model.residual.size) + size * (size + 1) / max(
            rows - size - 2, 1e-3
        )
        return float(self.responses * misfit + self.price(model.terms))

    def total_cost(self, model: Model) -> float:
        """Comparable between models whose errors were estimated apart."""
        return float(
            model.residual.size * np.log(model.variance)
            + model.working.offset
            + self.price(model.terms)
        )

    def deviance(self, terms: list[Term]) -> float:
        """Of logistic regression, which the working problem only approximates."""
        deviance, self._logits = logistic(self.raw(terms), self.noise.observed, self._logits)
        return deviance
