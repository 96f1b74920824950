"""Reading tables and projects into the document. If that fails, what was open stays open."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.project_file import ProjectFile
from varsieve.engine.project.sources import Source
from varsieve.gui.state.document import Document

Sources = tuple[Source, ...]


class Loader(QObject):
    status = Signal(str)
    unreadable = Signal(object, object, object)
    """The error, the source that failed, and a function that tries another in its place."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._latest = document, object()

    def open_table(self, source: Source, question: Question | None = None) -> None:
        """A question is run at once."""

        def adopt(sources: Sources, table: Table) -> None:
            self._document.adopt(Project(Plan(sources=sources, table=table, question=question)))
            if question:
                self._document.run()

        self.read((source,), adopt)

    def reread(
        self, sources: Sources, what: str = "how the file is read", renamed: Mapping[str, str] = {}
    ) -> None:
        """Other data under the same settings, which follow any columns that are `renamed`."""
        self.read(sources, partial(self._change, what, renamed=renamed))

    def join(self, source: Source) -> None:
        """Onto the table as it stands, whose own files may be gone."""
        plan = self._document.plan

        def change(joined: Sources, table: Table) -> None:
            self._change("joining", (*plan.sources, *joined), table)

        self.read((source,), change, plan.table)

    def open_project(self, file: ProjectFile, adopt: Callable[[Project], None]) -> None:
        def work() -> Project:
            project = file.load()
            if project.plan.table:
                _ = project.plan.table.profiles
            return project

        self._start(
            file.path.name, work, adopt, lambda error: self._document.failed.emit(str(error))
        )

    def _change(
        self, what: str, sources: Sources, table: Table, renamed: Mapping[str, str] = {}
    ) -> None:
        plan, lapses = self._document.plan.with_data(sources, table, renamed)
        self._document.change(what, plan)
        if lapses:
            self._document.failed.emit(f"{lapses} Undo goes back to the earlier data.")

    def read(
        self, sources: Sources, use: Callable[[Sources, Table], None], onto: Table | None = None
    ) -> None:
        read, current = list[Source](), self._document.table

        def work() -> Table | None:
            table = onto
            for source in sources:
                source, table = source.read(table)
                read.append(source)
            if table and current and _is_unchanged(table, current):
                return current  # So that results stay up to date.
            _ = table and table.profiles
            return table

        def failed(error: InputError) -> None:
            place = min(len(read), len(sources) - 1)

            def retry(other: Source) -> None:
                self.read((*sources[:place], other, *sources[place + 1 :]), use, onto)

            self.unreadable.emit(error, sources[place], retry)

        self._start(sources[-1].name, work, lambda table: use(tuple(read), table), failed)

    def _start(
        self,
        name: str,
        work: Callable[[], Any],
        use: Callable[[Any], None],
        failed: Callable[[InputError], None],
    ) -> None:
        def if_latest(then: Callable[[Any], None], outcome: Any) -> None:
            if self._latest is ticket:
                self.status.emit("")
                then(outcome)

        ticket = self._latest = object()
        self.status.emit(f"Reading {name}…")
        self._document.jobs.start(
            "reading", work, partial(if_latest, use), partial(if_latest, failed)
        )


def _is_unchanged(table: Table, current: Table) -> bool:
    same_account = all(
        getattr(table, part) == getattr(current, part)
        for part in ("paths", "name", "units", "directions", "totals", "guesses", "notes")
    )
    return same_account and bool(table.frame.equals(current.frame))
