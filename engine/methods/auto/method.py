"""The rounds of the recommended method, and what it tells the user of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.core.sampling import spread_rows
from varsieve.engine.kernels.columns import centred_products, standardisers
from varsieve.engine.methods.auto.classes import sharpened
from varsieve.engine.methods.auto.features import CLOCK, LONG_RECORD, Term
from varsieve.engine.methods.auto.fit import TermFit
from varsieve.engine.methods.auto.gaps import without_run_in
from varsieve.engine.methods.auto.held_out import no_worse_than_naive
from varsieve.engine.methods.auto.proposals import newcomers
from varsieve.engine.methods.auto.retest import retested, with_batch_drivers, with_rows_left
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.methods.auto.steps import StepLog
from varsieve.engine.methods.auto.widening import widened

_ROUNDS, _PATIENT_ROUNDS = 14, 4
"""After the patient ones, a slight gain ends the search although inputs still come and go."""
_CLASS_ROUNDS = 2
"""Least squares only starts the search for classes. Further rounds would polish the wrong fit."""
_SLIGHT_GAIN, _SLIGHT_SHARE = 10, 0.02
"""Less than an input's price, or than this share of the unexplained variance."""
_RESCREEN = 0.4
"""In deviance for each row: pairs are screened again once a third of the variance has gone."""
_SAMPLE_ROWS = 8000
"""In this many, the least gain that is of any use is also clear evidence."""
_STRETCHES = 10
_STRETCH = _SAMPLE_ROWS // _STRETCHES
_CLASS_ROWS = 100
"""The sample has at least this many of each class that has them."""
_LATECOMERS = 4


@dataclass(frozen=True, kw_only=True)
class Auto(Method):
    name = "auto"
    title = "Automatic"
    summary = (
        "Finds the smallest set of inputs that a flexible model needs. It has nothing to tune, "
        "and is the one to start with."
    )
    traits = Traits(
        family="Recommended",
        criterion="Penalised likelihood",
        search="Add, drop and swap",
        non_linear=True,
        redundancy=True,
    )
    score_name = "Information gained"

    @property
    def is_automatic(self) -> bool:
        return self.first_stage is None

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        monitor.progress("Ranking the candidates' values")
        data = without_run_in(data)
        most = self.room(data)
        if data.rows > LONG_RECORD:
            search, start = _explored(data, monitor, most)
        else:
            search = Search(data, monitor, most, range(len(data.candidates)))
            start = search.fitted(search.fixed)
        if len(start.working.gls.loadings):
            # Until these are in, the noise within the batches hides how much they differ.
            within = list(filter(search.varies_in_batches, search.outside(start)))
            start = search.fitted(search.improved(start, within)[0].terms)
        log = StepLog(search)
        model = _settled(search, start, log.tell)
        if len(model.working.gls.ar_coefficients) and not data.is_classes:
            # Whitening first can hide a slow input, and not whitening first can invent one.
            other = _settled(search, search.fitted(model.terms, filtered=False), lambda model: None)
            if search.total_cost(other) < search.total_cost(model) - 2 * search.penalties.entry:
                model = other
        model = with_batch_drivers(search, model)
        if data.is_classes:
            model = sharpened(search, model)
        log.tell(model)
        model = with_rows_left(search, retested(search, model, log.tell))
        return log.close(no_worse_than_naive(search, widened(search, model)))


def _explored(data: Dataset, monitor: Monitor, most: int) -> tuple[Search, TermFit]:
    """A search of all rows, set up with the candidates and terms that a sample favours."""
    variables, terms = _scouted(data.take(_sample(data)), monitor, most)
    search = Search(data, monitor, most, variables)
    start = search.fitted(list(dict.fromkeys([*search.fixed, *terms])))

    # A sample can miss a rare event, so all rows have a say in who else is heard.
    score = start.score.astype(float)

    def scores_of(part: slice) -> Floats:
        centres, scales = standardisers(data.x.T[part])
        return np.asarray(
            ((centred_products(data.x.T[part], centres, score) * scales[:, None]) ** 2).sum(axis=1)
        )

    scores = np.concatenate(monitor.map(scores_of, chunks(len(data.candidates), 8)))
    search.offer(np.argsort(scores)[-_LATECOMERS:].tolist())
    return search, start


def _scouted(sample: Dataset, monitor: Monitor, most: int) -> tuple[list[int], list[Term]]:
    scout = Search(sample, monitor, most, range(len(sample.candidates)))
    scout.penalties.entry = scout.penalties.evidence
    found = _settled(scout, scout.fitted(scout.fixed), lambda model: None)
    promising, _ = newcomers(found, scout.outside(found))
    terms = [term for term in found.terms if all(f.variable != CLOCK for f in term)]
    return [*found.variables, *promising], terms


def _sample(data: Dataset) -> Ints:
    """Stretches spread over the record, and enough rows of every class."""
    starts = np.linspace(0, data.rows - _STRETCH, _STRETCHES).astype(np.intp)
    parts = [(starts[:, None] + np.arange(_STRETCH)).ravel()]
    for level in range(len(data.target.levels)):
        members = np.flatnonzero(data.y == level)
        if len(members) * _SAMPLE_ROWS < 2 * _CLASS_ROWS * data.rows:
            parts.append(members[spread_rows(len(members), _CLASS_ROWS)])
    return np.unique(np.concatenate(parts))


def _settled(search: Search, model: TermFit, tell: Callable[[TermFit], None]) -> TermFit:
    """Improve the terms and then the errors' structure, in turn, until neither moves."""
    left_behind, unscreened_gain = set[frozenset[Term]](), 0.0
    for number in range(_CLASS_ROUNDS if search.data.is_classes else _ROUNDS):
        search.monitor.progress(f"Searching for better inputs, round {number + 1}")
        # The widest screen is made once, when the plain effects no longer drown what it seeks.
        order = 3 if number == 1 else 2 if unscreened_gain > _RESCREEN * search.data.rows else 1
        better, cost = search.improved(model, search.outside(model), order)
        gain = search.cost(model) - cost
        unscreened_gain = gain + unscreened_gain * (order == 1)
        if frozenset(better.terms) in left_behind and len(better.variables) > len(model.variables):
            break  # An input that its own errors keep throwing out again is no input.
        left_behind.add(frozenset(model.terms))
        tell(better)
        slight = gain < max(_SLIGHT_GAIN, _SLIGHT_SHARE * search.data.rows)
        is_steady = better.variables == model.variables or number >= _PATIENT_ROUNDS
        is_explored = number > 0 or search.data.rows > LONG_RECORD
        done = slight and is_steady and is_explored
        model = search.fitted(better.terms)
        if done:
            break
    return model
