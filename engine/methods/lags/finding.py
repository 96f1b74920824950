"""From the latest value of each variable to the candidates that a method chooses among."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate, Dataset, indicators
from varsieve.engine.core.errors import Cancelled, InputError
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.methods.lags.search import MOST_INPUTS, Search
from varsieve.engine.methods.lags.space import Space
from varsieve.engine.methods.lags.telling import Teller

_FEWEST_ROWS = 24
"""Of the record. Its folds are searched with half as many, or they would not repeat it."""
_MOST_CLASSES = 5


class Found(NamedTuple):
    data: Dataset
    chosen: dict[int, float] | None = None
    """The selection, where the search has already made it."""
    tell: Callable[[Collection[Candidate]], None] = lambda selected: None
    """Tells the timing of those inputs, once they are selected."""


def find_lags(prepared: Prepared, data: Dataset, method: Method, monitor: Monitor) -> Found:
    """`data` is the prepared dataset, or some of its rows."""
    if (given := method.given_inputs) is not None:
        return Found(prepared.with_inputs(data, [*data.candidates, *given]) if given else data)
    if not prepared.question.find_lags or not data.serial:
        return Found(data)
    if min(prepared.data.rows, 2 * data.rows) < _FEWEST_ROWS:
        return _lag_zero(data, f"{data.rows} rows are too few to find lags", monitor)
    monitor.progress("Finding dead times and time constants")
    space, teller = Space.of(prepared, data), Teller(prepared.evaluator, monitor)
    if not space.seeds:
        return _lag_zero(
            data, "The times only label the rows, or nothing has lags to find", monitor
        )
    responses = _responses(space.data, data.target.variable in prepared.table.directions)
    # The search is auto's own for a series. Any other method chooses among what it finds.
    decides = method.is_automatic and len(responses) == 1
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
    monitor.charts.clear()
    return _handed_on(prepared, data, searches, teller, decides, method.traits.sees_target)


def _handed_on(
    prepared: Prepared,
    data: Dataset,
    searches: list[Search],
    teller: Teller,
    decides: bool,
    sees_target: bool,
) -> Found:
    """The search's own selection, or the candidates among which the method makes one."""
    search, found = searches[0], _found(searches, teller)
    space, latest = search.space, {(c.variable, c.lag) for c in data.candidates}
    has_stores = any(c.time_constant or c.window for c in found)
    is_static = not has_stores and all((c.variable, c.lag) in latest for c in found)
    is_unrelated = not any(space.is_column(one) for s in searches for one in s.fit.inputs)

    def tell(selected: Collection[Candidate]) -> None:
        teller.timing(search, selected)
        if is_unrelated and all(c.is_calendar or c.variable == space.target for c in selected):
            teller.reach(space)

    if is_static and not any(search.errors_have_memory for search in searches):
        return _lag_zero(data, "No row depends on those before it", teller.monitor)
    # auto has a model of how batches differ, which the search lacks.
    if is_static and decides and data.dependence.batches is not None:
        return Found(data)
    # With plain lags and independent errors, auto's wider choice of shapes does better.
    if decides and data.batches is None and (has_stores or search.errors_have_memory):
        # A fold names its inputs and no more, which spares it a copy of the whole table.
        is_fold = data is not prepared.data
        data = (
            prepared.with_inputs(data, found)
            if is_fold
            else _offering(prepared, space, data, found)
        )
        scores = teller.steps(search)
        return Found(data, {data.candidates.index(c): s for c, s in scores.items()}, tell)
    data = _offering(prepared, space, data, found)
    if is_unrelated and not decides and sees_target:
        # Series that share only a drift or the calendar would pass many a method's own test.
        kept = sorted({*range(len(found)), *data.forced})
        return Found(data.with_candidates(kept), None, tell) if kept else Found(data, {}, tell)
    return Found(data, None, tell)


def _lag_zero(data: Dataset, reason: str, monitor: Monitor) -> Found:
    monitor.findings.append(f"{reason}, so only lag 0 is used.")
    return Found(data)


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
