"""Charts of one record above each other, which zoom together and are read together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QSizePolicy, QWidget

from varsieve.engine.core.chart import XYChart
from varsieve.gui.plots.actions import offer_exports
from varsieve.gui.plots.record import RecordView
from varsieve.gui.state.jobs import Jobs
from varsieve.gui.widgets.basics import Text, button, column, row

_HINT = "Scroll to zoom, drag to move, and point to read the values."
_HEIGHTS = (5, 3)


class Timeline(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._charts: Sequence[XYChart] = ()
        self.views: list[RecordView] = []
        self.reading = Text(_HINT, "muted")
        self.reading.setWordWrap(False)
        self.reading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.all_button = button("Show all", self._show_all, "link", "Or press Home on a chart.")
        self._column = column()
        self.setLayout(
            column((self._column, 1), row((self.reading, 1), self.all_button), spacing=2)
        )

    def show_charts(self, charts: Sequence[XYChart]) -> None:
        self._charts = charts
        self._jobs.run_sliced("turns", self._drawing(charts), lambda _: None)

    def _drawing(self, charts: Sequence[XYChart]) -> Iterator[None]:
        """Making or drawing a view takes tens of milliseconds, so each gets a turn of its own."""
        for view in self.views:
            view.plot.setXLink(None)
            view.hide()
        for place, chart in enumerate(charts[: len(_HEIGHTS)]):
            if place == len(self.views):
                self._add_view()
                yield
            if charts is not self._charts:
                return
            view = self.views[place]
            # The top chart names the stretches, and dates need no title.
            spans = tuple((start, end, name * (not place)) for start, end, name in chart.spans)
            x_title = chart.x_title * (chart.x_kind != "time" and chart is charts[-1])
            view.show_chart(replace(chart, spans=spans, x_title=x_title))
            view.plot.setXLink(self.views[0].plot if place else None)
            view.show()
            yield

    def _add_view(self) -> None:
        view = RecordView()
        view.hide()
        self._column.addWidget(view, _HEIGHTS[len(self.views)])
        self.views.append(view)
        view.hovered.connect(self._read)
        offer_exports(view)
        self.setTabOrder(view, self.all_button)

    def _show_all(self) -> None:
        for view in self._shown():
            view.show_all()

    def _shown(self) -> list[RecordView]:
        return [view for view in self.views if view.isVisible() and view.traces]

    def _read(self, x: float | None) -> None:
        for view in (views := self._shown()):
            view.point_at(x)
        if x is None or not views:
            self.reading.setText(_HINT)
        else:
            values = (value for view in views for value in view.values_at(x))
            self.reading.setText("     ".join([views[0].place_at(x), *values]))
