"""The tabs of the Results page that test an answer."""

from collections.abc import Sequence

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from varsieve.engine.chart import Chart
from varsieve.engine.evidence import judge
from varsieve.engine.evidence.gathering import Evidence
from varsieve.engine.reports import charts, sentences, tables
from varsieve.engine.result import Result
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.runs import Run
from varsieve.gui.widgets.basics import Text, button, column, panel, row
from varsieve.gui.widgets.tables import FrameView

PROMISES = {
    "validation": (
        "Validation",
        "Repeats the selection on part of the rows and scores it on the rest, with "
        f"{judge.DESCRIPTION}.",
    ),
    "stability": (
        "Stability",
        "Repeats the selection with 30% of the record left out each time, and counts how often "
        "each input comes back.",
    ),
    "stand_ins": (
        "Stand-ins",
        "Finds what could replace each input, and how much skill that would lose on held-out rows.",
    ),
    "reasons": ("Left out", "Says why each other candidate was not selected."),
    "network": (
        "Network",
        "Grows a neural network on all candidates and on the selected inputs, and compares their "
        "cost and their error on test rows. Only the methods mse-2 to mse-4 select without "
        "seeing those rows.",
    ),
}


def _contents(
    piece: str, result: Result, evidence: Evidence
) -> tuple[str, pd.DataFrame | None, Sequence[Chart]]:
    title, promise = PROMISES[piece]
    if piece == "validation" and evidence.validation:
        return (
            sentences.verdict(evidence.validation),
            tables.skill_table(evidence.validation),
            charts.validation_charts(result, evidence.validation),
        )
    if piece == "stability" and evidence.stability:
        return promise, None, charts.stability_charts(evidence.stability)
    return promise, tables.evidence_tables(result, evidence)[title], ()


class EvidenceTab(QStackedWidget):
    asked = Signal(str)

    def __init__(self, piece: str) -> None:
        super().__init__()
        self.piece, self._shown = piece, object()
        self.ask_button = button("Test this answer", lambda: self.asked.emit(piece), "primary")
        self.sentence, self.table, self.charts = Text(), FrameView(PROMISES[piece][0]), ChartStrip()
        invitation = panel(
            column(Text(PROMISES[piece][1], "muted"), row(self.ask_button, None), spacing=14)
        )
        invitation.setMaximumWidth(520)
        self.addWidget(panel(column(None, row(None, (invitation, 4), None), None, None)))
        self.addWidget(panel(column(self.sentence, (self.charts, 1), (self.table, 1), margin=6)))

    def show_run(self, run: Run) -> None:
        found = getattr(run.evidence, self.piece)
        self.ask_button.setEnabled(run.result is not None and not run.busy)
        self.ask_button.setText("Working…" if run.busy else "Test this answer")
        self.setCurrentIndex(int(found is not None))
        if found is None or found is self._shown or run.result is None:
            return
        self._shown = found
        sentence, table, drawn = _contents(self.piece, run.result, run.evidence)
        self.sentence.setText(sentence)
        self.charts.show_charts(drawn)
        self.charts.setVisible(bool(drawn))
        self.table.setVisible(table is not None)
        if table is not None:
            self.table.show_frame(table)
            if drawn:
                self.table.setFixedHeight((len(table) + 1) * self.table.rowHeight(0) + 8)
