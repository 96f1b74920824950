"""The File menu's work: opening, saving, and asking before anything is lost."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from varsieve.engine.core.errors import AmbiguityError, InputError
from varsieve.engine.examples.tables import EXAMPLES
from varsieve.engine.project.archive import ENDING
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.project_file import ChangedOnDiskError, ProjectFile
from varsieve.engine.project.sources import Source
from varsieve.gui.files.autosave import Autosave, RecoveryFile
from varsieve.gui.files.loading import Loader
from varsieve.gui.files.writing import Writer
from varsieve.gui.state.document import Document
from varsieve.gui.widgets.basics import Notice
from varsieve.gui.widgets.dialogs import ask_how_to_read, beside
from varsieve.gui.widgets.messages import Button, ask, ask_for_table, ask_where_to_save


class FileActions(QObject):
    used = Signal(Path)
    """A file has been opened or saved."""
    status = Signal(str)

    def __init__(self, document: Document, notice: Notice) -> None:
        super().__init__(document)
        self._document, self._notice = document, notice
        self.loader, self.autosave = Loader(document), Autosave(document)
        self.writer = Writer(document)
        self.loader.status.connect(self.status)
        self.writer.status.connect(self.status)
        self.loader.unreadable.connect(self._offer_other_readings)
        document.opened.connect(self._note_opened)

    def start(self, path: str | None) -> None:
        """Opening a file clears the notice, so lost work is offered after that."""
        if path:
            once = Qt.ConnectionType.SingleShotConnection
            self._document.opened.connect(self.offer_recovery, once)
            self.open_file(path)
        else:
            self.offer_recovery()

    def choose_file(self) -> None:
        if path := ask_for_table(self._notice, projects=True):
            self.open_file(path)

    def open_file(self, path: str) -> None:
        if Path(path).suffix.lower() != ENDING:
            self._leave_for(partial(self.loader.open_table, Source(Path(path).absolute())))
            return
        file = ProjectFile(Path(path).absolute())

        def adopt(project: Project) -> None:
            self._document.adopt(project, file, saved=project)

        self._leave_for(partial(self.loader.open_project, file, adopt))

    def paste(self) -> None:
        source = Source(QApplication.clipboard().text().encode())
        self._leave_for(partial(self.loader.open_table, source))

    def open_example(self, name: str) -> None:
        question = EXAMPLES[name].question
        self._leave_for(partial(self.loader.open_table, Source(name), question))

    def reload(self) -> None:
        self.loader.reread(self._document.plan.sources, "reloading")

    def replace_data(self) -> None:
        first, *joined = self._document.plan.sources
        if other := self._located(first):
            self.loader.reread((other, *joined), "replacing the data")

    def _located(self, source: Source) -> Source | None:
        path = ask_for_table(self._notice)
        return replace(source, origin=Path(path)) if path else None

    def _note_opened(self) -> None:
        file = self._document.path or self._document.plan.sources[0].origin
        if isinstance(file, Path):
            self.used.emit(file)

    def _offer_other_readings(
        self, error: InputError, source: Source, retry: Callable[[Source], None]
    ) -> None:
        def asking(ask: Callable[[], Source | None]) -> Callable[[], None]:
            return lambda: retry(other) if (other := ask()) else None

        if isinstance(error, AmbiguityError):
            answers: dict[str, Callable[[], None]] = {
                meaning: partial(retry, source.with_options(**{error.option: answer}))
                for answer, meaning in error.answers.items()
            }
            self._notice.tell(f"{error.question}. Which is it?", answers)
        elif isinstance(source.origin, Path) and not source.origin.is_file():
            self._notice.tell(
                str(error),
                {"Find it…": asking(partial(self._located, source))} if source.heading else {},
            )
        else:
            options = asking(partial(ask_how_to_read, self._notice, source))
            self._notice.tell(str(error), {"Reading options…": options})

    def save(self, then: Callable[[], None] = lambda: None, *, anew: bool = False) -> None:
        document = self._document
        file = document.file
        if anew or file is None:
            kinds = {ENDING: "VarSieve project"}
            path = ask_where_to_save(self._notice, document.path or beside(document.table), kinds)
            if path is None:
                return
            file = file if file and file.is_at(path) else ProjectFile(path)
        self._save_in(file, then)

    def _save_in(self, file: ProjectFile, then: Callable[[], None]) -> None:
        document, project = self._document, self._document.project
        opened_as = document.identity

        def saved() -> None:
            if document.identity is opened_as:
                document.mark_saved(project, file)
            self.used.emit(file.path)
            then()

        def failed(error: InputError) -> None:
            if isinstance(error, ChangedOnDiskError) and document.identity is opened_as:
                self._settle_conflict(file.path, then)
            else:
                self._notice.tell(str(error))

        self.writer.write(partial(file.save, project), file.path, saved, failed)

    def _settle_conflict(self, path: Path, then: Callable[[], None]) -> None:
        question = (
            f"'{path.name}' was changed by another window or program since you opened it. "
            "Replacing it loses those changes."
        )
        words = {Button.Save: "Save under another name…", Button.Yes: "Replace it"}
        answer = ask(self._notice, question, Button.Save, Button.Yes, Button.Cancel, words=words)
        if answer == Button.Save:
            self.save(then, anew=True)
        elif answer == Button.Yes:
            self._save_in(ProjectFile(path), then)

    def _leave_for(self, then: Callable[[], None]) -> None:
        if self.may_leave(then):
            then()

    def may_leave(self, once_saved: Callable[[], None]) -> bool:
        """Asks if work would be lost. If the user saves it, leaving is up to `once_saved`."""
        document = self._document
        is_busy = document.jobs.at_work("runs", "tests", "batch", "drawing")
        going = "Work that is still running will be stopped."
        if document.is_unsaved:
            question = f"Save this project first? {going * is_busy}"
            answer = ask(self._notice, question, Button.Save, Button.Discard, Button.Cancel)
            if answer == Button.Save:
                self.save(once_saved)
            return answer == Button.Discard
        return not is_busy or ask(self._notice, going, Button.Cancel, Button.Ok) == Button.Ok

    def offer_recovery(self) -> None:
        if recovery := self.autosave.abandoned():
            when = datetime.fromtimestamp(recovery.file.stat().st_mtime)
            self._notice.tell(
                "VarSieve stopped with unsaved work, of which it kept a copy on "
                f"{when:%Y-%m-%d at %H:%M}.",
                {
                    "Restore": partial(self._restore, recovery),
                    "Delete the copy": partial(self._discard, recovery),
                },
            )

    def _restore(self, recovery: RecoveryFile) -> None:
        def adopt(project: Project) -> None:
            self._document.adopt(project, saved=Project(Plan()))
            self.autosave.inherited = recovery

        self._leave_for(partial(self.loader.open_project, ProjectFile(recovery.file), adopt))

    def _discard(self, recovery: RecoveryFile) -> None:
        recovery.discard()
        self._notice.hide()
        self.offer_recovery()
