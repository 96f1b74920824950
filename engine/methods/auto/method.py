"""The rounds of the recommended method, and what it tells the user of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from varsieve.engine.core.arrays import Floats, Ints
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor, chunks
from varsieve.engine.kernels.columns import centred_products, standardisers
from varsieve.engine.methods.auto.account import Account
from varsieve.engine.methods.auto.classes import sharpened
from varsieve.engine.methods.auto.features import CLOCK, LONG_RECORD, Term
from varsieve.engine.methods.auto.levels import with_level_inputs
from varsieve.engine.methods.auto.model import Model
from varsieve.engine.methods.auto.proposals import newcomers
from varsieve.engine.methods.auto.retest import confirmed
from varsieve.engine.methods.auto.search import Search

_ROUNDS = 14
_STRETCHES, _STRETCH = 10, 800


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

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        monitor.progress("Ranking the candidates' values")
        most = self.room(data)
        if data.rows > LONG_RECORD:
            search, start = _explored(data, monitor, most)
        else:
            search = Search(data, monitor, most, range(len(data.candidates)))
            start = search.fitted(search.fixed)
        account = Account(search)
        model = _settled(search, start, account.tell)
        if len(model.working.memory):
            # Whitening first can hide a slow input, and not whitening first can invent one.
            other = _settled(search, search.fitted(model.terms, whiten=False), lambda model: None)
            if search.total_cost(other) < search.total_cost(model) - 2 * search.prices.entry:
                model = other
        if data.is_classes:
            model = sharpened(search, model)
        account.tell(model)
        model = confirmed(search, model, account.tell)
        if data.serial and not data.is_classes:
            model = with_level_inputs(search, model)
        return account.close(model)


def _explored(data: Dataset, monitor: Monitor, most: int) -> tuple[Search, Model]:
    """A search of all rows, set up with the candidates and terms that a sample favours."""
    variables, terms = _scouted(data.take(_sample(data)), monitor, most)
    search = Search(data, monitor, most, variables)
    start = search.fitted(list(dict.fromkeys([*search.fixed, *terms])))

    # A sample can miss a rare event, so all rows have a say in who else is heard.
    pull = start.working.traced_back(start.residual)

    def pulls_on(part: slice) -> Floats:
        centres, scales = standardisers(data.x.T[part])
        return np.asarray(
            ((centred_products(data.x.T[part], centres, pull) * scales[:, None]) ** 2).sum(axis=1)
        )

    pulls = np.concatenate(monitor.map(pulls_on, chunks(len(data.candidates), 8)))
    search.offer(np.argsort(pulls)[-4:].tolist())
    return search, start


def _scouted(sample: Dataset, monitor: Monitor, most: int) -> tuple[list[int], list[Term]]:
    scout = Search(sample, monitor, most, range(len(sample.candidates)))
    scout.prices.entry = scout.prices.evidence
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
        if len(members) < data.rows / 50:
            parts.append(members[:: 1 + len(members) // 100])
    return np.unique(np.concatenate(parts))


def _settled(search: Search, model: Model, tell: Callable[[Model], None]) -> Model:
    """Improve the terms and then the errors' structure, in turn, until neither moves."""
    left_behind = set[frozenset[Term]]()
    for number in range(_ROUNDS):
        search.monitor.progress(f"Searching for better inputs, round {number + 1}")
        better, cost = search.improved(model, search.outside(model), wide=True)
        if frozenset(better.terms) in left_behind and len(better.variables) > len(model.variables):
            break  # An input that its own errors keep throwing out again is no input.
        left_behind.add(frozenset(model.terms))
        tell(better)
        slight = search.cost(model) - cost < max(10, 0.02 * search.data.rows)
        done = slight and (
            number > 3
            or (
                (len(model.terms) > len(search.fixed) or number > 0)
                and better.variables == model.variables
            )
        )
        model = search.fitted(better.terms)
        if done:
            break
    return model
