"""Work that must not hold up the window. The only file that knows of threads."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, QTimer

from varsieve.engine.core.errors import Cancelled, InputError
from varsieve.gui.state.faults import logged

_DRAIN_MILLISECONDS = 30
_TURN_SECONDS = 0.01
_SHOWN_MILLISECONDS = 1
_HEAD_START_SECONDS = 0.1


@dataclass(eq=False)
class Channel:
    """A job's link with the window: events out, and cancellation in."""

    heard: Callable[[list[Any]], None] = lambda events: None
    stop: Event = field(default_factory=Event)
    events: deque[Any] = field(default_factory=deque)


@dataclass(eq=False)
class Job:
    """Ends in exactly one call: of `finished`, of `failed`, or of `cancelled`."""

    lane: str
    channel: Channel
    future: Future[Any]
    finished: Callable[[Any], None]
    failed: Callable[[InputError], None]
    cancelled: Callable[[], None]

    def cancel(self) -> None:
        self.channel.stop.set()
        self.future.cancel()

    def deliver(self) -> bool:
        """Pass on what has happened since the last call. True once the job is over."""
        over, waiting = self.future.done(), self.channel.events
        if events := [waiting.popleft() for _ in range(len(waiting))]:
            self.channel.heard(events)
        return over

    def end(self) -> None:
        error = Cancelled() if self.future.cancelled() else self.future.exception()
        if error is None:
            self.finished(self.future.result())
        elif isinstance(error, Cancelled):
            self.cancelled()
        else:
            self.failed(logged(error))


class Jobs(QObject):
    """Jobs in one lane run in turn.

    Their events are drained on a timer, so none can flood the window.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lanes = defaultdict[str, ThreadPoolExecutor](lambda: ThreadPoolExecutor(1))
        self._active: list[Job] = []
        self._due: set[Callable[[], None]] = set()
        self._sliced, self._closed = list[str](), False
        self._timer = QTimer(self, interval=_DRAIN_MILLISECONDS)
        self._timer.timeout.connect(self._drain)

    @property
    def idle(self) -> bool:
        return not (self._active or self._sliced)

    def at_work(self, *lanes: str) -> bool:
        return not {*lanes}.isdisjoint([*self._sliced, *(job.lane for job in self._active)])

    def start(
        self,
        lane: str,
        work: Callable[[], Any],
        finished: Callable[[Any], None],
        failed: Callable[[InputError], None],
        *,
        channel: Channel | None = None,
        cancelled: Callable[[], None] = lambda: None,
    ) -> Job:
        def work_once_shown() -> Any:
            # A busy worker would slow the window to half speed just as it shows what was started.
            shown.wait(_HEAD_START_SECONDS)
            return work()

        shown = Event()
        QTimer.singleShot(_SHOWN_MILLISECONDS, self, lambda: shown.set())
        future = self._lanes[lane].submit(work_once_shown)
        job = Job(lane, channel or Channel(), future, finished, failed, cancelled)
        self._active.append(job)
        if not self._timer.isActive():
            self._timer.start()
        return job

    def run_sliced(self, lane: str, steps: Iterator[None], finished: Callable[[Any], None]) -> None:
        """For work that only the window's thread can do: events are handled at each `yield`."""

        def step() -> None:
            self._sliced.remove(lane)
            if self._closed:
                return
            try:
                next(steps)
            except StopIteration as end:
                finished(end.value)
            else:
                self.run_sliced(lane, steps, finished)

        self._sliced.append(lane)
        QTimer.singleShot(1, self, step)

    def next_turn(self, work: Callable[[], None]) -> None:
        """However often it is asked for until then, it is done once."""

        def once(_: None) -> None:
            self._due.remove(work)
            work()

        if work not in self._due:
            self._due.add(work)
            self.run_sliced("turns", iter(()), once)

    def _drain(self) -> None:
        deadline = perf_counter() + _TURN_SECONDS
        for job in list(self._active):
            if job in self._active and job.deliver():
                self._active.remove(job)
                job.end()
            if perf_counter() > deadline:
                return
        if not self._active:
            self._timer.stop()

    def close(self) -> None:
        """Stop all work. A file that is being written is finished first."""
        self._closed = True
        self._timer.stop()
        for job in self._active:
            job.channel.stop.set()
        self._active.clear()
        for lane in self._lanes.values():
            lane.shutdown(wait=False)
        self._lanes.clear()
