"""A running method's only link to the outside: steps out; cancellation, chance and threads in."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import Literal, Self, TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from varsieve.engine.core.chart import Chart
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.errors import Cancelled, InputError
from varsieve.engine.core.sharing import shared

T = TypeVar("T")
R = TypeVar("R")
Action = Literal["forced", "added", "dropped", "rejected"]


@dataclass(frozen=True)
class Step:
    """One decision. `error` is the share of the target's variance that is unexplained after it."""

    action: Action
    candidate: Candidate
    score: float
    bound: float | None
    error: float | None = None


@dataclass(frozen=True)
class Progress:
    """What is being done, and the share done where that is known."""

    text: str
    share: float | None = None


Event = Step | Progress | Chart


def _ignore(event: Event) -> None:
    pass


@dataclass(kw_only=True)
class Monitor:
    seed: int = 0
    threads: int | None = None
    listen: Callable[[Event], None] = _ignore
    cancelled: threading.Event = field(default_factory=threading.Event)
    is_repeat: bool = False
    """Whether only the selection is wanted, as in a fold, so that nothing need be explained."""
    steps: list[Step] = field(default_factory=list, init=False)
    charts: dict[str, Chart] = field(default_factory=dict, init=False)
    findings: list[str] = field(default_factory=list, init=False)
    """What the method has to say beyond its selection."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False)
    held: list[int] | None = field(default=None, init=False)
    cautions: list[str] = field(default_factory=list, init=False)
    _pool: ThreadPoolExecutor | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if self.seed < 0 or (self.threads is not None and self.threads < 1):
            raise InputError("The seed must be at least 0, and the threads at least 1.")

    @property
    def is_watched(self) -> bool:
        """Whether anyone sees the run as it goes."""
        return self.listen is not _ignore

    def emit(self, step: Step) -> None:
        self.check()
        self.steps.append(step)
        self.listen(step)

    def show(self, chart: Chart) -> None:
        """A chart of the method's own. It replaces the one with the same title."""
        self.charts[chart.title] = chart
        self.listen(chart)

    def hold(self, inputs: Iterable[int]) -> None:
        """The best inputs so far, for a method whose steps do not spell them out."""
        self.held = list(inputs)

    def progress(self, text: str, share: float | None = None) -> None:
        self.check()
        self.listen(Progress(text, share))

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def random(self, *purpose: int) -> np.random.Generator:
        """The same stream for the same seed and purpose, whatever was drawn before."""
        return np.random.default_rng([self.seed, *purpose])

    def map(self, work: Callable[[T], R], items: Iterable[T], doing: str = "") -> list[R]:
        """`work` on each item, in parallel inside `running`.

        The caller works too, since waking a thread can take as long as a small item.
        """
        waiting, results = deque(enumerate(items)), dict[int, R]()
        total = len(waiting)

        def work_through() -> None:
            try:
                while True:
                    self.check()
                    if doing:
                        self.progress(doing, len(results) / total)
                    try:
                        place, item = waiting.popleft()
                    except IndexError:
                        return
                    results[place] = work(item)
            finally:
                waiting.clear()  # After a failure, the other threads stop too.

        if not total:
            return []
        pool, count = self._pool, min(self._threads, total) - 1
        helpers = [pool.submit(work_through) for _ in range(count)] if pool else []
        outer = _running.set(None if helpers else _running.get())
        try:
            work_through()
        finally:
            _running.reset(outer)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[place] for place in range(total)]

    @property
    def _threads(self) -> int:
        return self.threads or os.cpu_count() or 1

    def silent(self) -> Self:
        """A monitor for an inner run on one thread, which is cancelled along with this one."""
        return replace(self, threads=1, listen=_ignore)

    @contextmanager
    def running(self) -> Iterator[None]:
        with _single_threaded_blas(), ThreadPoolExecutor(self._threads, "varsieve") as pool:
            self._pool = pool
            outer = _running.set(self)
            try:
                yield
            except KeyboardInterrupt:
                self.cancelled.set()  # Or the other threads would finish their items first.
                raise
            finally:
                self._pool = None
                _running.reset(outer)


_running = ContextVar[Monitor | None]("running", default=None)


def parallel_map(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """The running monitor's `map`, for arithmetic that has none at hand. Within a map, a loop."""
    monitor = _running.get()
    return monitor.map(work, items) if monitor else [work(item) for item in items]


def chunks(total: int, size: int) -> list[slice]:
    """Pieces that depend on the work alone, so that results do not depend on the thread count."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


@cache
def _blas_libraries() -> ThreadpoolController:
    """Found once, since the search takes longer than a small run. SciPy's BLAS is numba's too."""
    import_module("scipy.linalg")
    return ThreadpoolController()


_single_threaded_blas = shared(lambda: _blas_libraries().limit(limits=1, user_api="blas"))
