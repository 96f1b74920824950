"""Engine work as the user sees it: queued, under way with its progress, and then done."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Event, Monitor, Progress
from varsieve.gui.state.jobs import Channel, Job, Jobs

_WAITING = Progress("Waiting for its turn", 0.0)


def monitor_of(channel: Channel, seed: int = 0) -> Monitor:
    return Monitor(seed=seed, listen=channel.events.append, cancelled=channel.stop)


class Task(QObject):
    progressed = Signal()
    changed = Signal()
    """A piece of work has been queued, or has ended."""

    def __init__(self, title: str, jobs: Jobs, lane: str = "runs", seed: int = 0) -> None:
        super().__init__()
        self.title, self.seed, self._jobs, self._lane = title, seed, jobs, lane
        self.progress, self.problem = _WAITING, ""
        self.estimate: float | None = None
        """The seconds that the queued work should take."""
        self._pending: list[Job] = []

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def cancel(self) -> None:
        for job in self._pending:
            job.cancel()

    def start(
        self, work: Callable[[Monitor], Any], keep: Callable[[Any], None], lane: str = ""
    ) -> Job:
        def end(then: Callable[..., None], *outcome: Any) -> None:
            self._pending.remove(job)
            self.estimate = None
            then(*outcome)
            self.changed.emit()

        if not self.busy:
            self.progress, self.problem = _WAITING, ""
        channel = Channel(self.hear)
        job = self._jobs.start(
            lane or self._lane,
            lambda: work(monitor_of(channel, self.seed)),
            partial(end, keep),
            partial(end, self._keep_problem),
            channel=channel,
            cancelled=partial(end, lambda: None),
        )
        self._pending.append(job)
        self.changed.emit()
        return job

    def _keep_problem(self, error: InputError) -> None:
        self.problem = str(error)

    def hear(self, events: list[Event]) -> None:
        self.progress = next((e for e in events[::-1] if isinstance(e, Progress)), self.progress)
        self.progressed.emit()
