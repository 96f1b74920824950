"""A copy of unsaved work, which outlives a crash or a kill."""

from pathlib import Path
from time import perf_counter
from uuid import uuid4

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QObject, QTimer

from varsieve.engine.core.errors import InputError
from varsieve.engine.project.archive import ENDING, save_project
from varsieve.engine.project.project import Project
from varsieve.gui.state.document import Document

_PAUSE_SECONDS = 2
_PAUSES_PER_SAVE = 10
"""A large project is saved less often, so that saving takes a tenth of the time at most."""


class RecoveryFile:
    """A folder for one window's copy, locked for as long as that window lives."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / f"work{ENDING}"
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # Only the death of its process frees it.

    def claim(self) -> bool:
        return self._lock.tryLock(0)

    def write(self, project: Project) -> None:
        self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.claim()
        save_project(project, self.file)

    def discard(self) -> None:
        if self.file.parent.is_dir():
            for file in self.file.parent.iterdir():
                file.unlink()
            self.file.parent.rmdir()
        self._lock.unlock()


class Autosave(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._home = document, user_state_path("VarSieve", False) / "autosave"
        self._recovery = RecoveryFile(self._home / uuid4().hex)
        self._written: Project | None = None
        self.inherited: RecoveryFile | None = None
        """The copy that the open work was restored from, until it has a newer one."""
        self._timer = QTimer(self, singleShot=True, interval=1000 * _PAUSE_SECONDS)
        self._timer.timeout.connect(self._update)
        document.changed.connect(lambda: self._timer.isActive() or self._timer.start())

    def abandoned(self) -> RecoveryFile | None:
        """The latest copy whose window is gone."""
        copies = sorted(self._home.glob(f"*/*{ENDING}"), key=lambda file: -file.stat().st_mtime)
        return next(
            (recovery for file in copies if (recovery := RecoveryFile(file.parent)).claim()), None
        )

    def _update(self) -> None:
        project = self._document.project if self._document.is_unsaved else None
        if project != self._written:
            self._write(project)

    def _write(self, project: Project | None) -> None:
        inherited, self.inherited, self._written = self.inherited, None, project

        def work() -> float:
            started = perf_counter()
            try:
                self._recovery.write(project) if project else self._recovery.discard()
                if inherited:
                    inherited.discard()
            except OSError as error:
                raise InputError(f"'{self._home}' cannot be used: {error.strerror}.") from None
            return perf_counter() - started

        def pace(seconds: float) -> None:
            self._timer.setInterval(round(1000 * max(_PAUSE_SECONDS, _PAUSES_PER_SAVE * seconds)))

        self._document.jobs.start(
            "autosave",
            work,
            pace,
            lambda error: self._document.failed.emit(f"Autosave failed. {error}"),
        )

    def close(self) -> None:
        self._timer.stop()
        self._write(None)
