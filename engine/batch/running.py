"""Running a batch. Each finished item is kept in its folder, so an interrupted batch resumes."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from varsieve.engine.batch.items import BatchOptions, Failure, Item, Items
from varsieve.engine.batch.summary import Answers, summary_of
from varsieve.engine.batch.workers import (
    Workers,
    cluster_workers,
    local_workers,
    this_process,
    work_on,
)
from varsieve.engine.core.errors import InputError, explain
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.project.project import Project
from varsieve.engine.reports.destination import write_file
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.files import Renderer, save_report
from varsieve.engine.warm_up import is_warm, warm_up

_SHARED_CELLS = 20_000_000
"""A larger table is not copied to several workers at once."""


def report_on_batch(
    project: Project, batch: BatchOptions, folder: Path, monitor: Monitor, *, here: bool = False
) -> Report:
    """`here` keeps the work in this process, unless it is for a cluster."""
    plan = project.plan
    items, cores = Items(plan, batch), os.cpu_count() or 1
    is_large = plan.table and plan.table.frame.size > _SHARED_CELLS and not batch.each
    count = batch.workers or (1 if is_large or here else min(cores, items.expected, 60))
    threads = 1 if batch.scheduler else max(1, cores // count)
    progress = _Progress(folder / "items", items.expected, threads, monitor)
    waiting = progress.unfinished(items)
    if not (batch.scheduler or here or is_warm()):
        warm_up(monitor)  # Or every worker would compile the same kernels.
    while first := next(waiting, None):
        place = (
            cluster_workers(batch.scheduler)
            if batch.scheduler
            else this_process()
            if here
            else local_workers(count)
        )
        with place as workers:
            lost = progress.work_through(first, waiting, workers)
        for item in lost:  # A worker died. Alone, only the item that killed it fails again.
            with local_workers(1) as workers:
                if progress.work_through(item, iter(()), workers):
                    progress.end(item, "Its worker stopped, perhaps for lack of memory.")
    return summary_of(progress.answers, plan, (*items.files, *project.spreadsheets))


def save_summaries(report: Report, folder: Path, render: Renderer) -> None:
    for ending in (".xlsx", ".html"):
        save_report(report, folder / f"summary{ending}", render)


class _Progress:
    def __init__(self, folder: Path, expected: int, threads: int, monitor: Monitor) -> None:
        self._folder, self._monitor = folder, monitor
        self._expected, self._threads = expected, threads
        self._ended, self._wrote = 0, False
        self.answers: Answers = {}
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"The folder '{folder.parent}' cannot be used: {error.strerror}."
            ) from None

    def _file(self, item: Item) -> Path:
        return self._folder / f"{item.key}.json"

    def _note(self, name: str, answer: dict[str, Any] | str) -> None:
        self.answers[name] = answer
        self._ended += 1
        total = max(self._expected, len(self.answers))
        self._monitor.progress(f"{self._ended:,} of {total:,} items done", self._ended / total)

    def unfinished(self, items: Items) -> Iterator[Item]:
        self._monitor.progress("Starting", 0.0)
        for item in items:
            self.answers[item.name] = ""  # Holds its place in the order.
            if isinstance(item, Failure):
                self._note(*item)
                continue
            with suppress(OSError, ValueError):
                self._note(item.name, json.loads(self._file(item).read_bytes()))
                continue
            yield item

    def end(self, item: Item, answer: dict[str, Any] | str) -> None:
        if not isinstance(answer, str):
            write_file(
                self._file(item), json.dumps(answer, indent=2).encode(), tidy=not self._wrote
            )
            self._wrote = True
        self._note(item.name, answer)

    def work_through(self, first: Item, rest: Iterator[Item], workers: Workers) -> list[Item]:
        """Until all are done or the pool breaks. Returns the items that were lost with it."""
        running: dict[Future[Any], Item] = {}
        item: Item | None = first
        try:
            while item or running:
                self._monitor.check()
                if item and len(running) < 2 * workers.room:
                    running[workers.pool.submit(work_on, item, self._threads)] = item
                    item = next(rest, None)
                    continue
                workers.check()
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    self.end(running[future], _answer_of(future))
                    del running[future]
        except BrokenExecutor:
            return [*running.values(), *filter(None, [item])]
        return []


def _answer_of(future: Future[Any]) -> Any:
    if future.cancelled():
        raise InputError("The cluster has stopped. Run the batch again to resume it.")
    error = future.exception()
    return future.result() if error is None or isinstance(error, BrokenExecutor) else explain(error)
