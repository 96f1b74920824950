"""From the latest value of each variable to the candidates that a method chooses among."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate, Dataset, indicators
from varsieve.engine.core.errors import Cancelled, InputError
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.methods.auto.method import Auto
from varsieve.engine.methods.lags.search import MOST_INPUTS, Search
from varsieve.engine.methods.lags.space import Space
from varsieve.engine.methods.lags.telling import Teller

_FEWEST_ROWS = 40
_MOST_CLASSES = 5


class Found(NamedTuple):
    data: Dataset
    chosen: dict[int, float] | None = None
    """The selection, where the search has already made it."""


def find_lags(prepared: Prepared, data: Dataset, method: Method, monitor: Monitor) -> Found:
    """`data` is the prepared dataset, or some of its rows."""
    if (given := method.given_inputs) is not None:
        return Found(prepared.with_inputs(data, [*data.candidates, *given]) if given else data)
    if not prepared.question.find_lags or not data.serial:
        return Found(data)
    if data.rows < _FEWEST_ROWS:
        monitor.findings.append(
            f"{data.rows} rows are too few to find lags, so only lag 0 is used."
        )
        return Found(data)
    monitor.progress("Finding dead times and time constants")
    space, teller = Space.of(prepared, data), Teller(prepared.evaluator, monitor)
    if not space.seeds:
        monitor.findings.append(
            "The times only label the rows, or nothing has lags to find, so only lag 0 is used."
        )
        return Found(data)
    responses = _responses(space.data, data.target.variable in prepared.table.directions)
    # The search is auto's own for a series. Any other method chooses among what it finds.
    decides = isinstance(method, Auto) and method.first_stage is None and len(responses) == 1
    if decides and (reason := method.why_refused(data)):
        raise InputError(reason)
    room = method.max_inputs if decides and method.max_inputs else 2 * MOST_INPUTS
    searches = [Search(space, y, room, teller.progress) for y in responses]
    try:
        for search in searches:
            search.run()
    except Cancelled:
        found = _found(searches, teller)
        monitor.hold(range(len(found)))
        return Found(_offering(prepared, space, data, found))
    search, found = searches[0], _found(searches, teller)
    latest = {(c.variable, c.lag) for c in data.candidates}
    has_stores = any(c.time_constant or c.window for c in found)
    is_static = not has_stores and all((c.variable, c.lag) in latest for c in found)
    if is_static and not any(search.errors_have_memory for search in searches):
        monitor.findings.append("No row depends on those before it, so only lag 0 is used.")
        return Found(data)
    if is_static and decides and data.dependence.batches is not None:
        return Found(data)  # auto has a model of how batches differ, which the search lacks.
    if data is prepared.data:  # Not for a fold.
        teller.timing(search)
    data = _offering(prepared, space, data, found)
    is_unrelated = not any(space.is_column(one) for s in searches for one in s.fit.inputs)
    if is_unrelated and not decides and method.traits.sees_target:
        # Series that share only a drift or the calendar would pass many a method's own test.
        monitor.findings.append("No column is related at any lag, so the method was offered none.")
        kept = sorted({*range(len(found)), *data.forced})
        return Found(data.with_candidates(kept)) if kept else Found(data, {})
    # With plain lags and independent errors, auto's wider choice of shapes does better.
    if not decides or not (has_stores or search.errors_have_memory):
        return Found(data)
    return Found(data, {data.candidates.index(c): s for c, s in teller.steps(search).items()})


def _responses(data: Dataset, is_direction: bool) -> list[Floats]:
    """Series whose inputs are between them the target's."""
    if is_direction:
        return [np.cos(np.radians(data.y)), np.sin(np.radians(data.y))]
    if not data.is_classes:
        return [data.y]
    members = sorted(indicators(data.y).T, key=lambda member: -member.sum())
    return members[: 1 if len(members) == 2 else _MOST_CLASSES]


def _found(searches: Iterable[Search], teller: Teller) -> list[Candidate]:
    inputs = (one for search in searches for one in search.fit.inputs)
    return list(dict.fromkeys(c for one in inputs for c in teller.candidates(one)))


def _offering(prepared: Prepared, space: Space, data: Dataset, found: list[Candidate]) -> Dataset:
    """The found inputs first. Other variables keep their latest value, not their luckiest lag."""
    moved = {c.variable for c in found} & {seed.variable for seed in space.seeds}
    forced = {
        data.candidates[j] for j in data.forced if data.candidates[j].variable not in space.forced
    }
    rest = (c for c in data.candidates if c.variable not in moved or c.window or c in forced)
    data = prepared.with_inputs(data, [*found, *rest])
    kept = (j for j, c in enumerate(data.candidates) if c in forced or c.variable in space.forced)
    return replace(data, forced=tuple(kept))
