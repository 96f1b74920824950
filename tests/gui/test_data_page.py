"""The Data page, by real clicks."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit

from varsieve.gui.widgets.columns import KIND, NAME, TARGET, UNIT


@pytest.fixture
def page(user, tmp_path):
    rng, times = np.random.default_rng(0), pd.date_range("2021", periods=300, freq="h", name="When")
    columns = {
        "Power": np.linspace(5, 95, 300)[rng.permutation(300)],
        "Vane": rng.normal(0, 25, 300).cumsum() % 360,
        "Mode": rng.choice(["Run", "Idle", ""], 300),
        "Level": np.where(rng.random(300) < 0.05, -999, rng.uniform(1, 3, 300)),
    }
    pd.DataFrame(columns, times).round(2).to_csv(tmp_path / "mill.csv")
    user.open(tmp_path / "mill.csv")
    return user.bench.data


def cell(page, name, place):
    return page.columns.model().index(list(page.columns.cells.frame.Column).index(name), place)


def retype(user, page, name, place, text):
    user.click_item(page.columns, cell(page, name, place), double=True)
    user.type(next(e for e in page.columns.findChildren(QLineEdit) if e.isVisible()), text)


def test_a_click_shows_a_column_and_leaves_the_target_alone(user, page):
    user.click_item(page.columns, cell(page, "Level", TARGET))
    user.click_item(page.columns, cell(page, "Power", NAME))
    assert user.document.question.target == "Level"
    assert page.range.text().startswith("Power runs from 5 to 95, with a median of 50. It has 300")
    trend, histogram = (view.chart.series[0] for view in page.charts.views)
    assert list(trend.y) == list(user.document.table.frame.Power)
    assert histogram.y.sum() == 2 * 300  # Each bar has two corners.

    user.qtbot.keyClick(page.columns, Qt.Key_Down)
    user.qtbot.keyClick(page.columns, Qt.Key_Down)
    user.wait()
    assert set(page.charts.views[1].chart.names) == {"Run", "Idle", "(blank)"}
    user.qtbot.keyClick(page.columns, Qt.Key_Space)
    assert user.document.question.target == "Mode"


def test_the_reading_fields_are_folded_but_the_notes_are_not(user, page):
    assert not page.form.isVisible()
    assert page.first_notes.isVisible() and "-999" in page.first_notes.text()
    user.press("How the file was read")
    user.type(page.form.editors["missing"], "none")
    assert page.form.isVisible() and user.document.table.frame.Level.min() == -999


def test_a_column_is_renamed_and_given_a_unit(user, page):
    user.click_item(page.columns, cell(page, "Power", TARGET))
    retype(user, page, "Power", NAME, "Load")
    retype(user, page, "Load", UNIT, "kW")
    retype(user, page, "Load", NAME, "Mill load")
    retype(user, page, "Mill load", NAME, "Vane")
    document = user.document
    assert (document.question.target, document.table.units) == ("Mill load", {"Mill load": "kW"})
    assert document.plan.sources[0].options == {
        "rename": ("Power=Mill load",),
        "units": ("Power=kW",),
    }
    user.keys("Ctrl+Z")
    assert (document.question.target, document.table.units) == ("Load", {"Load": "kW"})


def test_a_kind_is_shown_and_corrected(user, page):
    assert cell(page, "Vane", KIND).data() == "direction"
    user.click_item(page.columns, cell(page, "Vane", KIND), double=True)
    user.qtbot.keyClick(page.columns.findChild(QComboBox), Qt.Key_N)
    user.wait()
    assert (cell(page, "Vane", KIND).data(), user.document.table.directions) == ("number", ())
