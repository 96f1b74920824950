"""The items of a batch. Each holds all that it needs, so any process or machine can do it."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from glob import glob
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pandas as pd

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Names, Option, Settings
from varsieve.engine.core.paths import typed_path
from varsieve.engine.core.table import Table
from varsieve.engine.core.version import VERSION
from varsieve.engine.core.wording import find_name
from varsieve.engine.project.candidate_cache import CandidateCache
from varsieve.engine.project.other_data import (
    absent,
    check_needed,
    lapses,
    read_without_lapsed,
    respellings,
)
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.request import Request
from varsieve.engine.reading.reader import file_contents, read_bytes, read_table
from varsieve.engine.reports.summary import result_data

MOST_ITEMS = 100_000
_COMPANIONS = ("~$", ".~lock.", "._")
"""How Excel, LibreOffice and macOS begin the names of the files that they keep beside one."""


@dataclass(frozen=True, kw_only=True)
class BatchOptions(Settings):
    files: Annotated[
        Names, Option("Files", "Tables laid out like the project's, to use in its place.")
    ] = ()
    each: Annotated[
        str | None,
        Option(
            "For each value of",
            "A column, such as the site, that splits the rows into separate items.",
            unset="None",
        ),
    ] = None
    targets: Annotated[
        Names, Option("Targets", "Columns to predict in turn, in place of the project's target.")
    ] = ()
    validate: Annotated[bool, Option("Validate", "Also score each item on held-out rows.")] = False
    workers: Annotated[
        int | None,
        Option("Workers", "How many items run at once here.", 1, 60, unset="One per core"),
    ] = None
    scheduler: Annotated[
        str | None,
        Option(
            "Dask scheduler",
            "The address of a cluster to send the data to and run on.",
            unset="This computer",
        ),
    ] = None


class Unread(NamedTuple):
    """A file that the worker reads, since reading can take longer than selecting."""

    contents: bytes
    name: str


@dataclass(frozen=True)
class Item:
    name: str
    key: str
    """The same for the same data and settings, and only for those."""
    data: Table | Unread
    columns: list[str]
    """Those of the project's own table."""
    reading: Mapping[str, Any]
    request: Request

    def answer(self, monitor: Monitor) -> dict[str, Any]:
        table, asked = self.data, self.request.question
        if not isinstance(table, Table):
            table = _read_like(partial(read_bytes, *table), self.reading, self.columns)
        gone = absent(self.columns, table.columns)
        check_needed(asked, gone)
        request = replace(self.request, question=asked.without(gone))
        outcome = request.carry_out(table, CandidateCache(), monitor)
        answer = result_data(outcome.result, outcome.evidence)
        lapsed = lapses(asked, [self.reading], gone)
        return answer | {"cautions": [*answer["cautions"], *filter(None, [lapsed])]}


class Failure(NamedTuple):
    name: str
    cause: str


class Items:
    """Files are opened one at a time, as their turn comes."""

    def __init__(self, plan: Plan, batch: BatchOptions) -> None:
        table, question = plan.complete()
        if not (batch.files or batch.each or batch.targets):
            raise InputError("Name the files, the targets, or the column to split the rows by.")
        if batch.files and len(plan.sources) > 1:
            raise InputError(
                "The project joins several tables, so one file cannot take their place."
            )
        self._plan, self._batch, self._table = plan, batch, table
        targets = [find_name(name, table.columns, "column") for name in batch.targets]
        self._each = batch.each and find_name(batch.each, table.columns, "column")
        self._variants = list(
            product(dict.fromkeys(targets or [question.target]), plan.questions, plan.methods)
        )
        self._reading = dict(plan.sources[0].options) if plan.sources else {}
        files = dict.fromkeys(file for name in batch.files for file in _matches(name))
        self.files = [file for file in files if not file.name.startswith(_COMPANIONS)]
        if files and not self.files:
            raise InputError("The files are all lock files of open spreadsheets, with no data.")
        splits = table.frame[self._each].nunique(dropna=False) if self._each else 1
        self.expected = max(len(self.files), 1) * splits * len(self._variants)
        if self.expected > MOST_ITEMS:
            raise InputError(
                f"That makes {self.expected:,} items, and the limit is {MOST_ITEMS:,}."
            )

    def __iter__(self) -> Iterator[Item | Failure]:
        if not self.files:
            yield from self._split("", self._table)
        alike = len({file.name for file in self.files}) < len(self.files)
        for file in self.files:
            name = str(file) if alike else file.name
            try:
                if self._each:
                    yield from self._split(
                        name,
                        _read_like(partial(read_table, file), self._reading, self._table.columns),
                    )
                else:
                    data = Unread(file_contents(file)[:], file.name)
                    yield from self._vary(name, data, data.contents + repr(self._reading).encode())
            except InputError as error:
                yield Failure(name, str(error))

    def _split(self, name: str, table: Table) -> Iterator[Item]:
        each = self._each and find_name(self._each, table.columns, "column")
        for value, rows in table.frame.groupby(each, dropna=False) if each else [("", table.frame)]:
            digest = (
                pd.util.hash_pandas_object(rows).to_numpy().tobytes() + repr(table.columns).encode()
            )
            label = "(blank)" if pd.isna(value) else str(value)
            label = label.removesuffix(".0") if isinstance(value, float) else label
            yield from self._vary(_joined(name, label), replace(table, frame=rows), digest)

    def _vary(self, name: str, data: Table | Unread, digest: bytes) -> Iterator[Item]:
        plan, digest = self._plan, sha256(digest).digest()
        pieces = ("validation",) if self._batch.validate else ()
        for target, question, method in self._variants:
            title = _joined(
                name,
                target * bool(self._batch.targets),
                f"t+{question.horizon}" * (len(plan.horizons) > 1),
                method.name * (len(plan.methods) > 1),
            )
            request = Request(_aimed_at(question, target), method, plan.seed, pieces, plan.testing)
            key = sha256(digest + repr((VERSION, request)).encode()).hexdigest()[:24]
            yield Item(title, key, data, self._table.columns, self._reading, request)


def _matches(name: str) -> list[Path]:
    """Python and the Windows shell leave patterns such as *.csv to the program."""
    path = str(typed_path(name))
    found = [] if os.path.exists(path) else sorted(glob(path))  # noqa: PTH110, PTH207
    return [Path(match) for match in found or [path]]


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _aimed_at(question: Question, target: str) -> Question:
    """What was set for a column as an input does not hold for it as the target."""
    return (
        question
        if target == question.target
        else replace(question.without([target]), target=target)
    )


def _read_like(read: Callable[..., Table], reading: Mapping[str, Any], columns: list[str]) -> Table:
    """In the project's spelling, so that 'PREC' and 'Prec' are one input of the summary."""
    table, _ = read_without_lapsed(read, reading, columns)
    return table.renamed(respellings(table.columns, columns))
