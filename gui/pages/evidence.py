"""The tabs of the Results page that test an answer."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from varsieve.engine.reports.evidence_sections import EXPLANATIONS, evidence_sections
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.state.runs import Run
from varsieve.gui.widgets.basics import Text, button, centred, column, panel, row
from varsieve.gui.widgets.tables import FrameView

TITLES = {
    "validation": "Validation",
    "stability": "Stability",
    "stand_ins": "Stand-ins",
    "reasons": "Left out",
    "network": "Network",
}


class EvidenceTab(QStackedWidget):
    asked = Signal(str)

    def __init__(self, piece: str, jobs: Jobs) -> None:
        super().__init__()
        self.piece, self._shown = piece, object()
        self.ask_button = button("Test this answer", lambda: self.asked.emit(piece), "primary")
        self.sentence, self.table, self.charts = Text(), FrameView(TITLES[piece]), ChartStrip(jobs)
        invitation = Text(EXPLANATIONS[TITLES[piece]], "muted")
        self.addWidget(centred(column(invitation, row(self.ask_button, None), spacing=14)))
        self.addWidget(panel(column(self.sentence, (self.charts, 1), (self.table, 1), margin=6)))

    def show_run(self, run: Run) -> None:
        found = getattr(run.evidence, self.piece)
        self.ask_button.setEnabled(run.result is not None and not run.busy)
        self.ask_button.setText("Working…" if run.busy else "Test this answer")
        self.setCurrentIndex(int(found is not None))
        if found is None or found is self._shown or run.result is None:
            return
        self._shown = found
        section = evidence_sections(run.result, run.evidence)[TITLES[self.piece]]
        self.sentence.setText(section.paragraphs[0])
        self.charts.show_charts(section.charts)
        self.charts.setVisible(bool(section.charts))
        self.table.show_frame(section.table)
        if self.piece == "validation":
            self.table.setFixedHeight(
                (self.table.cells.rowCount() + 1) * self.table.rowHeight(0) + 8
            )
