"""The one way to run a method."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from itertools import accumulate
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from varsieve.engine.candidates.preparation import Prepared, prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.arrays import Ints
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.errors import Cancelled, InputError
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import make
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name
from varsieve.engine.methods.auto.method import Auto
from varsieve.engine.methods.blocks import block_cost, complete_block
from varsieve.engine.methods.catalog import DEFAULT, method_named
from varsieve.engine.methods.lags.finding import Found, find_lags
from varsieve.engine.methods.result import Result, Selected

# Rows that a density estimate needs in 1, 2, ... dimensions for one accuracy (Silverman, 1986).
ROWS_NEEDED = (4, 19, 67, 223, 768, 2790, 10_700, 43_700, 180_700, 842_000)


def select(
    table: Table | pd.DataFrame,
    target: str,
    *,
    method: str = DEFAULT.name,
    seed: int = 0,
    threads: int | None = None,
    **settings: Any,
) -> Result:
    """Choose the inputs, and their lags, that a model of `target` should use.

    Parameters
    ----------
    table
        From `read_table`, or a DataFrame. Lags follow a DatetimeIndex, or else the row order.
    target
        The column to predict. Text, boolean or categorical values mean classification.
    method
        A name from the catalogue.
    seed, threads
        The same seed gives the same result, on any number of threads.
    **settings
        Fields of `Question`, such as `horizon`, `lags` and `target_lags`, and the method's
        options, such as `max_inputs`.

    Examples
    --------
    >>> from varsieve.engine import example, select
    >>> result = select(example("river"), "Flow", horizon=1, lags=range(5), target_lags=range(5))
    >>> sorted(chosen.label for chosen in result.selected)
    ['Flow(t)', 'Rain(t)', 'Rain(t-2)']
    """
    kind = method_named(method)
    asks, takes = ([field.name for field in fields(owner)] for owner in (Question, kind))
    given = {find_name(name, asks + takes, "option"): value for name, value in settings.items()}
    chosen = make(kind, {k: v for k, v in given.items() if k in takes})
    source = table if isinstance(table, Table) else Table.from_frame(table)
    question = Question.of(source, target=target, **{k: v for k, v in given.items() if k in asks})
    monitor = Monitor(seed=seed, threads=threads)
    with monitor.running():
        prepared = prepare(source, question)
    return run(prepared, chosen, monitor)


def run(prepared: Prepared, method: Method, monitor: Monitor) -> Result:
    """Run to the end, or until cancelled: the result then holds the steps so far."""
    data, started = prepared.data, perf_counter()
    try:
        with monitor.running():
            found = find_lags(prepared, data, method, monitor)
            data = found.data
            chosen, cancelled = _choose_among(found, method, monitor), False
            found.tell([data.candidates[j] for j in chosen])
    except Cancelled:
        chosen, cancelled = _chosen_so_far(data, monitor), True
    used = data.complete_in(chosen)
    return Result(
        selected=_described(data, chosen, method),
        steps=tuple(monitor.steps),
        charts=tuple(monitor.charts.values()),
        tables=monitor.tables,
        findings=(*monitor.findings, *_too_few_rows(used.rows, len(chosen), method)),
        prepared=prepared,
        data=used,
        method=method,
        seed=monitor.seed,
        seconds=perf_counter() - started,
        cancelled=cancelled,
        cautions=(*prepared.cautions, *monitor.cautions, *_rows_lost(data, used, chosen)),
    )


def reselect(result: Result, rows: Ints, monitor: Monitor) -> list[Candidate]:
    """What the whole selection, the lag search included, chooses from those of its rows alone."""
    whole = result.prepared.data
    part = whole.take(np.flatnonzero(np.isin(whole.table_rows, result.data.table_rows[rows])))
    varying = np.flatnonzero(np.ptp(part.x, axis=0) > 0).tolist()
    if not varying or np.ptp(part.y) == 0:
        return []
    if len(varying) < len(part.candidates):
        part = part.with_candidates(varying)
    inner = replace(monitor.silent(), seed=result.seed, is_repeat=True)
    found = find_lags(result.prepared, part, result.method, inner)
    return [found.data.candidates[j] for j in _choose_among(found, result.method, inner)]


def _choose_among(found: Found, method: Method, monitor: Monitor) -> dict[int, float]:
    return choose(found.data, method, monitor) if found.chosen is None else found.chosen


def choose(data: Dataset, method: Method, monitor: Monitor) -> dict[int, float]:
    if data.gaps and not method.is_automatic:
        kept, block = complete_block(data, method.traits.sees_target)
        is_costly = len(kept) < len(data.candidates) or block.rows < data.rows / 2
        if is_costly or block.rows < data.rows - data.reach:
            said = monitor.cautions if is_costly else monitor.findings
            said.append(block_cost(data, kept, block))
        return _choose_from(kept, block, method, monitor)
    if refusal := method.why_refused(data):
        raise InputError(refusal)
    data = data.unsorted(monitor.random())
    if method.first_stage is None:
        return method.run(data, monitor)
    stage = method_named(method.first_stage)()
    kept = sorted(choose(data, stage, monitor.silent()))
    monitor.findings.append(
        f"The first stage ({stage.title.lower()}) kept {len(kept):,} of the "
        f"{len(data.candidates):,} candidates."
    )
    return _choose_from(
        kept, data.with_candidates(kept), replace(method, first_stage=None), monitor
    )


def _choose_from(
    kept: list[int], part: Dataset, method: Method, monitor: Monitor
) -> dict[int, float]:
    """`part` has the candidates at the positions `kept`, by which the answer names them."""
    try:
        return {kept[j]: score for j, score in choose(part, method, monitor).items()}
    finally:
        monitor.held = monitor.held and [kept[j] for j in monitor.held]


def _described(data: Dataset, chosen: Mapping[int, float], method: Method) -> tuple[Selected, ...]:
    """The joint information is Eq. 18 of May, Dandy and Maier (2011)."""
    nats = method.information(data, chosen)
    joint = list(accumulate(nats)) if nats and method.chained else None
    return tuple(
        Selected(
            **vars(data.candidates[position]),
            position=int(position),
            score=float(score),
            information=nats[k] if nats else None,
            joint_information=joint[k] if joint else None,
            forced=position in data.forced,
        )
        for k, (position, score) in enumerate(chosen.items())
    )


def _chosen_so_far(data: Dataset, monitor: Monitor) -> dict[int, float]:
    if monitor.held is not None:
        return dict.fromkeys(monitor.held, 0.0)
    chosen: dict[int, float] = {}
    for step in monitor.steps:
        position = data.candidates.index(step.candidate)
        if step.action == "dropped":
            del chosen[position]
        elif step.action != "rejected":
            chosen[position] = step.score
    return chosen


def _rows_lost(data: Dataset, used: Dataset, chosen: Iterable[int]) -> list[str]:
    if used.rows >= data.rows / 2:
        return []
    worst = min(chosen, key=lambda j: data.known([j]).sum())
    return [
        f"The selected inputs are all known in only {used.rows:,} of {data.rows:,} rows, and "
        f"{data.candidates[worst].label} has the most gaps. For a model of the other rows, force "
        "it out or carry values over gaps."
    ]


def _fits_locally(method: Method) -> bool:
    """Whether it chooses for a kernel or a network, whose need of rows grows with each input."""
    traits = method.traits
    is_flexible = traits.non_linear and traits.redundancy and not isinstance(method, Auto)
    return is_flexible or traits.family == "Incremental"


def _too_few_rows(rows: int, inputs: int, method: Method) -> list[str]:
    needed = ROWS_NEEDED[min(inputs, len(ROWS_NEEDED)) - 1]
    if not inputs or rows >= needed or not _fits_locally(method):
        return []
    return [
        f"{rows:,} rows are few for {inputs} inputs: a kernel or neural model of that many needs "
        f"{'over' if inputs > len(ROWS_NEEDED) else 'about'} {needed:,} to be equally sure "
        "everywhere. Prefer a simple model, or the most important inputs."
    ]
