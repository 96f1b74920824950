"""A project's file as last seen, so that a save never wipes out what another program saved."""

from contextlib import suppress
from pathlib import Path

from varsieve.engine.core.errors import InputError
from varsieve.engine.project.archive import load_project, save_project
from varsieve.engine.project.project import Project


class ChangedOnDiskError(InputError):
    """The file is no longer the one that was opened or last saved."""


class ProjectFile:
    def __init__(self, path: Path) -> None:
        self.path, self._seen = path, _stamp(path)

    def load(self) -> Project:
        self._seen = _stamp(self.path)
        return load_project(self.path)

    def save(self, project: Project) -> None:
        if _stamp(self.path) not in (self._seen, None):
            raise ChangedOnDiskError(
                f"'{self.path.name}' was changed by another window or program since it was opened, "
                "and has not been replaced."
            )
        save_project(project, self.path)
        self._seen = _stamp(self.path)

    def is_at(self, path: Path) -> bool:
        with suppress(OSError):
            return self.path.samefile(path)
        return False


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
