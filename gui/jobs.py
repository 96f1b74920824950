"""Work off the window's thread. The only file that knows of threads."""

import logging
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, QTimer

from varsieve.engine.errors import Cancelled, InputError
from varsieve.engine.monitor import Event, Monitor

_DRAIN_MILLISECONDS = 50


@dataclass(eq=False)
class Job:
    """Ends in exactly one call: of `finished`, of `failed`, or of `cancelled`."""

    monitor: Monitor
    events: SimpleQueue[Event]
    future: Future[Any]
    finished: Callable[[Any], None]
    failed: Callable[[InputError], None]
    heard: Callable[[list[Event]], None]
    cancelled: Callable[[], None]

    def cancel(self) -> None:
        self.monitor.cancelled.set()
        self.future.cancel()

    def deliver(self) -> bool:
        """Pass on what has happened since the last call. True once the job is over."""
        over = self.future.done()
        if events := [self.events.get() for _ in range(self.events.qsize())]:
            self.heard(events)
        return over

    def end(self) -> None:
        error = Cancelled() if self.future.cancelled() else self.future.exception()
        if error is None:
            self.finished(self.future.result())
        elif isinstance(error, Cancelled):
            self.cancelled()
        elif isinstance(error, InputError):
            self.failed(error)
        else:
            logging.getLogger("varsieve").error("A job failed", exc_info=error)
            self.failed(
                InputError(f"VarSieve met an unexpected fault ({type(error).__name__}: {error}).")
            )


class Jobs(QObject):
    """Jobs in one lane run in turn.

    Their events are drained on a timer, so none can flood the window.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lanes = defaultdict[str, ThreadPoolExecutor](lambda: ThreadPoolExecutor(1))
        self._active: list[Job] = []
        self._timer = QTimer(self, interval=_DRAIN_MILLISECONDS)
        self._timer.timeout.connect(self._drain)

    @property
    def idle(self) -> bool:
        return not self._active

    def start(
        self,
        lane: str,
        work: Callable[[Monitor], Any],
        finished: Callable[[Any], None],
        failed: Callable[[InputError], None],
        *,
        heard: Callable[[list[Event]], None] = lambda events: None,
        cancelled: Callable[[], None] = lambda: None,
        seed: int = 0,
    ) -> Job:
        events = SimpleQueue[Event]()
        monitor = Monitor(seed=seed, listen=events.put)
        job = Job(
            monitor,
            events,
            self._lanes[lane].submit(work, monitor),
            finished,
            failed,
            heard,
            cancelled,
        )
        self._active.append(job)
        if not self._timer.isActive():
            self._timer.start()
        return job

    def _drain(self) -> None:
        for job in list(self._active):
            if job in self._active and job.deliver():
                self._active.remove(job)
                job.end()
        if not self._active:
            self._timer.stop()

    def close(self) -> None:
        """Stop all work. A file that is being written is finished first."""
        self._timer.stop()
        for job in self._active:
            job.monitor.cancelled.set()
        self._active.clear()
        for lane in self._lanes.values():
            lane.shutdown(wait=False)
