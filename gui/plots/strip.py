"""Any charts, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from varsieve.engine.core.chart import Chart
from varsieve.engine.core.monitor import chunks
from varsieve.gui.plots.actions import offer_exports
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.views import VIEWS, view_for
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets.basics import column, row
from varsieve.gui.widgets.form import Choice

_AT_ONCE = 2


class ChartStrip(QWidget):
    """Shows two at a time, with a list to reach any others."""

    cut_moved = Signal(str, int)
    picked = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._places: dict[int, ChartView] = {}
        self._jobs, self._due = jobs, list[int]()
        self._charts: Sequence[Chart] = ()
        self._wanted = ""
        self._row, self.pages = row(), Choice()
        self.pages.setAccessibleName("Charts")
        self.pages.textActivated.connect(self._turn_to)
        self.setLayout(column(self.pages, (self._row, 1), spacing=4))
        self.pages.hide()

    @property
    def views(self) -> list[ChartView]:
        return [view for _, view in sorted(self._places.items())]

    def show_charts(self, charts: Sequence[Chart]) -> None:
        self._charts = charts
        self.pages.clear()
        self.pages.addItems(
            [
                " | ".join(chart.title for chart in charts[page])
                for page in chunks(len(charts), _AT_ONCE)
            ]
        )
        self.pages.setCurrentText(self._wanted)
        self.pages.setVisible(self.pages.count() > 1)
        self._show_page()

    def _turn_to(self, page: str) -> None:
        self._wanted = page
        self._show_page()

    def _show_page(self) -> None:
        self._due = list(dict.fromkeys([*self._due, *range(_AT_ONCE)]))
        self._jobs.next_turn(self._update_next)

    def _update_next(self) -> None:
        """Making or drawing a view takes tens of milliseconds, so each gets a turn of its own."""
        place = self._due.pop(0)
        charts = self._charts[_AT_ONCE * self.pages.currentIndex() :]
        chart = charts[place] if place < len(charts) else None
        view = self._places.get(place)
        if view and type(view) is not VIEWS.get(type(chart)):
            view.hide()
            self._places.pop(place).deleteLater()
        if chart and place not in self._places:
            self._add_view(place, view_for(chart))
            self._due.append(place)
        elif chart and view and view.chart is not chart:
            view.show_chart(chart)
        if self._due:
            self._jobs.next_turn(self._update_next)

    def _add_view(self, place: int, view: ChartView) -> None:
        self._places[place] = view
        self._row.insertWidget(0 if place == 0 else -1, view, 1)
        view.cut_moved.connect(self.cut_moved)
        view.picked.connect(self.picked)
        offer_exports(view)
