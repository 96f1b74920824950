import numpy as np
import pytest

from varsieve.engine.core.chart import BarChart, HeatMap, Series, XYChart
from varsieve.gui.plots.axes import NumberAxis, TimeAxis
from varsieve.gui.plots.traces import Trace
from varsieve.gui.plots.views import view_for


@pytest.fixture
def shown(qtbot):
    def show(chart):
        qtbot.addWidget(view := view_for(chart))
        view.resize(600, 300)
        view.show_chart(chart)
        view.grab()
        return view

    return show


@pytest.mark.parametrize("kind", [NumberAxis, TimeAxis])
def test_an_axis_has_two_different_labels_at_any_range_and_size(qapp, kind):
    rng, axis = np.random.default_rng(0), kind("bottom")
    for _ in range(300):
        width = 10 ** rng.uniform(*((0.6, 9.5) if kind is TimeAxis else (-9, 12)))
        low = rng.uniform(-1e9, 2e9) if kind is TimeAxis else width * rng.uniform(-50, 50)
        ((spacing, ticks),) = axis.tickValues(low, low + width, rng.uniform(40, 1200))
        labels = axis.tickStrings([tick for tick in ticks if tick <= low + width], 1, spacing)
        assert 2 <= len(set(labels)) == len(labels) < 40


def test_a_long_line_keeps_its_peaks_and_gaps_in_few_points(shown):
    x, y = np.r_[:500_000, 700_000:1_200_000].astype(float), np.zeros(10**6)
    y[[123_457, 500_000, 876_543]] = 9, np.nan, -7
    view = shown(XYChart(title="", x_title="", y_title="", series=(Series("y", x, y),)))
    at, drawn = view.traces[0][2].getData()
    assert len(drawn) < 3000 and (np.nanmin(drawn), np.nanmax(drawn)) == (-7, 9)
    assert set(at[np.isnan(drawn)]) == {700_000}
    view.plot.setXRange(123_450, 123_460, padding=0)
    at, drawn = view.traces[0][2].getData()
    assert at[drawn == 9].tolist() == [123_457] and len(at) < 15


def test_the_nearest_row_is_not_the_mark_of_a_gap():
    trace = Trace(np.array([1.0, 9, 9, 10]), np.array([1, np.nan, 3, 4]))
    assert [trace.nearest(at) for at in (-5, 4, 8, 9, 50)] == [0, 0, 2, 2, 3]


def test_signed_values_are_drawn_on_both_sides_of_zero(shown):
    values, titles = np.array([-0.2, 0.8]), {"title": "", "value_title": ""}
    low, high = shown(BarChart(**titles, names=("a", "b"), values=values)).plot.vb.viewRange()[0]
    assert low < -0.2 and high > 0.8
    grid = {"x_title": "", "y_title": "", "columns": ("a", "b"), "rows": ("c",)}
    (image,) = shown(HeatMap(**titles, **grid, values=values[None])).plot.items
    assert image.getLevels().tolist() == [-0.8, 0.8]
