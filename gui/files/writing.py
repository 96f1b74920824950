"""Writing files off the window's thread, with a word on each in the status bar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.reports.destination import check_replaceable
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.files import save_report
from varsieve.gui.files.reports import Pictures, contents_of, drawing
from varsieve.gui.state.document import Document


class Writer(QObject):
    status = Signal(str)
    exporting = Signal(bool)
    """Whether there is an export to cancel."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        # Not the jobs' own events, which closing the window sets: an export is finished first.
        self._stops: set[Event] = set()

    def write(
        self,
        write: Callable[[], object],
        path: Path,
        then: Callable[[], None],
        otherwise: Callable[[InputError], None],
        cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        spreadsheets = tuple(self._document.spreadsheets)

        def work() -> None:
            check_replaceable(path, spreadsheets)
            write()

        def finished(nothing: None) -> None:
            self.status.emit(f"Saved {path.name}.")
            then()

        def failed(error: InputError) -> None:
            self.status.emit("")
            otherwise(error)

        self.status.emit(f"Saving {path.name}…")
        self._document.jobs.start("files", work, finished, failed, cancelled=cancelled)

    def export(self, write: Callable[..., object], path: Path) -> None:
        """`write` takes a `monitor`."""
        self._export(write, path, self._begin())

    def export_report(self, report_of: Callable[[Monitor], Report], path: Path) -> None:
        def draw(report: Report) -> None:
            if path.suffix.lower() == ".xlsx":
                write(report, {})
            else:
                steps = drawing(report, is_wanted=lambda: not stop.is_set())
                jobs.run_sliced("drawing", steps, partial(write, report))

        def write(report: Report, pictures: Pictures) -> None:
            self._export(
                partial(save_report, report, path, partial(contents_of, pictures)), path, stop
            )

        jobs, stop = self._document.jobs, self._begin()
        self.status.emit(f"Drawing {path.name}…")
        jobs.start(
            "drawing",
            partial(report_of, Monitor(cancelled=stop)),
            draw,
            partial(self._fail, stop),
            cancelled=partial(self._give_up, stop, path),
        )

    def cancel(self) -> None:
        for stop in self._stops:
            stop.set()

    def _export(self, write: Callable[..., object], path: Path, stop: Event) -> None:
        def work() -> None:
            monitor = Monitor(cancelled=stop)
            monitor.check()
            write(monitor=monitor)

        ends = partial(self._end, stop), partial(self._fail, stop)
        self.write(work, path, *ends, partial(self._give_up, stop, path))

    def _begin(self) -> Event:
        self._stops.add(stop := Event())
        self.exporting.emit(True)
        return stop

    def _end(self, stop: Event) -> None:
        self._stops.remove(stop)
        self.exporting.emit(bool(self._stops))

    def _fail(self, stop: Event, error: InputError) -> None:
        self._end(stop)
        self.status.emit("")
        self._document.failed.emit(str(error))

    def _give_up(self, stop: Event, path: Path) -> None:
        self._end(stop)
        self.status.emit(f"{path.name} was not saved.")
