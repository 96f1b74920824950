"""The head of the Results page: the answer in a sentence, and what to beware of."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from varsieve.gui.pages.untimed import LagsOffer
from varsieve.gui.state.document import Document
from varsieve.gui.state.runs import Run
from varsieve.gui.state.telling import Told
from varsieve.gui.widgets.basics import Notice, Text, column


class Answer(QWidget):
    def __init__(self, document: Document, find_lags: Callable[[], None]) -> None:
        super().__init__()
        self._document = document
        self.headline, self.lags = Text(role="answer"), LagsOffer(find_lags)
        self.stale, self.warnings, self.cautions = (Notice(closable=False) for _ in range(3))
        self.warnings.setProperty("role", "alarm")
        parts = self.stale, self.headline, self.warnings, self.cautions, self.lags
        self.setLayout(column(*parts, spacing=6))

    def show_run(self, run: Run | None, told: Told) -> None:
        document, verdict, result = self._document, told.verdict, run.result if run else None
        problem = told.problem or (run.problem if run else "")
        if verdict:
            self.headline.setText(verdict.headline)
        elif (run and run.busy) or (result and not problem):
            self.headline.setText(" " if result else "Selecting…")
        else:
            self.headline.setText("No result" if problem else "Cancelled before it began.")
        cause = document.plan.outdates(result) if result else ""
        self.stale.tell(
            cause and f"{cause} since this run.",
            {"Run again": document.run} if document.question else {},
        )
        cautions = verdict.cautions if verdict else ()
        self.warnings.tell(
            "\n".join(c.text for c in cautions if c.is_grave),
            {} if cause else {"Force out and run again": self._run_without_leaks},
        )
        milder = [problem, *(c.text for c in cautions if not c.is_grave)]
        self.cautions.tell("\n".join(filter(None, milder)))
        self.lags.offer(result.prepared if result and not cause else None)

    def _run_without_leaks(self) -> None:
        self._document.force_out_leaks()
        self._document.run()
