"""Models of the runs, and what is told of them. Each part is worked out when first asked for."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from varsieve.engine.core.monitor import Monitor
from varsieve.engine.methods.result import Result
from varsieve.engine.model.model import Model, fit_model
from varsieve.gui.state.document import Document
from varsieve.gui.state.tasks import Task

T = TypeVar("T")
Key = tuple[Result, str]


class Modelling(QObject):
    changed = Signal()
    progressed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._tasks: dict[Key, Task] = {}
        self._parts: dict[Key, Any] = {}
        self._versions: dict[Key, Hashable] = {}
        document.runs.changed.connect(self._forget_removed_runs)

    @property
    def busy(self) -> list[Task]:
        return [task for task in self._tasks.values() if task.busy]

    def model(self, result: Result, form: str = "best") -> Model | None:
        """Once it has been fitted. The project keeps it."""
        if not (model := self._document.project.model_of(result, form)):
            key = result, "The equation" if form == "equation" else "The model"
            self._start(key, partial(fit_model, result, form), partial(self._keep_model, key))
        return model

    def part(
        self, result: Result, title: str, work: Callable[[Monitor], T], version: Hashable = None
    ) -> T | None:
        """What `work` gives, once it has. Another `version` takes the place of the last."""
        key = result, title
        if self._versions.get(key, version) != version:
            self._forget(key)
        self._versions[key] = version
        self._start(key, work, partial(self._keep, key, version))
        return self._parts.get(key)

    def problem(self, result: Result) -> str:
        """Why work on that result has stopped short, if it has."""
        return next((self._tasks[key].problem or "Cancelled." for key in self._stopped(result)), "")

    def retry(self, result: Result) -> None:
        for key in self._stopped(result):
            self._forget(key)
        self.changed.emit()

    def cancel(self) -> None:
        for task in self.busy:
            task.cancel()

    def _stopped(self, result: Result) -> list[Key]:
        own = ((key, task) for key, task in self._tasks.items() if key[0] is result)
        return [key for key, task in own if not task.busy and key not in self._parts]

    def _keep(self, key: Key, version: Hashable, part: object) -> None:
        if key in self._tasks and self._versions.get(key) == version:
            self._parts[key] = part

    def _keep_model(self, key: Key, model: Model) -> None:
        if key in self._tasks:
            self._parts[key] = model
            self._document.runs.keep_model(model)

    def _start(self, key: Key, work: Callable[[Monitor], T], keep: Callable[[T], None]) -> None:
        if key not in self._tasks:
            task = self._tasks[key] = Task(key[1], self._document.jobs, "model", key[0].seed)
            task.start(work, keep)
            task.changed.connect(self.changed)
            task.progressed.connect(self.progressed)

    def _forget(self, key: Key) -> None:
        self._tasks.pop(key).cancel()
        self._parts.pop(key, None)
        self._versions.pop(key, None)

    def _forget_removed_runs(self) -> None:
        results = {run.result for run in self._document.runs.all}
        for key in [key for key in self._tasks if key[0] not in results]:
            self._forget(key)
