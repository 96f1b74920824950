"""The tab of the Results page that sets methods side by side."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.reports.evidence_sections import comparison_sections
from varsieve.gui.plots.strip import ChartStrip
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets.basics import Text, button, centred, column, panel, row
from varsieve.gui.widgets.tables import FrameView


class ComparisonTab(QStackedWidget):
    score_asked = Signal()
    consensus_asked = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.sentence, self.legend, self.invitation = Text(), Text(role="muted"), Text(role="muted")
        self.sets, self.agreement = FrameView("Each method's set"), FrameView("Agreement")
        self.chart = ChartStrip(jobs)
        self.score_button = button(
            "Score the sets",
            self.score_asked.emit,
            explanation="Test every set on the same held-out rows.",
        )
        self.consensus_button = button(
            "Use the consensus",
            self.consensus_asked.emit,
            explanation="Make it a run of its own, to test and export.",
        )
        self.addWidget(centred(column(self.invitation)))
        heading = row((self.sentence, 1), self.score_button, self.consensus_button)
        scores = row((self.chart, 1), (self.sets, 1))
        self.addWidget(
            panel(column(heading, (scores, 1), (self.agreement, 1), self.legend, margin=6))
        )

    def show_comparison(self, comparison: Comparison | None, is_busy: bool) -> None:
        self.setCurrentIndex(int(comparison is not None))
        self.invitation.setText(
            "The comparison appears once two methods have finished."
            if is_busy
            else (
                "Tick several methods under Methods and press Run, to see where they agree and "
                "whose inputs predict best."
            )
        )
        self.comparison = comparison
        if comparison:
            sets, agreement = comparison_sections(comparison)
            self.sentence.setText(sets.paragraphs[0])
            self.legend.setText(agreement.paragraphs[0])
            self.chart.show_charts(sets.charts)
            self.chart.setVisible(bool(sets.charts))
            self.sets.show_frame(sets.table)
            self.agreement.show_frame(agreement.table)
            self.score_button.setVisible(not comparison.skills and not is_busy)
            self.consensus_button.setEnabled(bool(comparison.consensus))
