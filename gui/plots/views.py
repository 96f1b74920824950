"""Which view draws which kind of chart."""

from varsieve.engine.core.chart import BarChart, Chart, HeatMap, XYChart
from varsieve.gui.plots.bars import BarView
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.heat import HeatView
from varsieve.gui.plots.xy import XYView

VIEWS: dict[type, type[ChartView]] = {XYChart: XYView, BarChart: BarView, HeatMap: HeatView}


def view_for(chart: Chart) -> ChartView:
    return VIEWS[type(chart)]()
