from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from tables import noise

from varsieve.engine import example, read_table, save_lagged_table
from varsieve.gui.state import modelling


@pytest.fixture
def page(user, river):
    user.type_lags(horizon="1, 2", lags="0-2", target_lags="0")
    user.type(user.bench.candidates.editor("skip"), "2016-01-01..2016-03-09")
    user.click(user.window.run_button)
    user.go("Model")
    return user.bench.model


def take_away(user, text, file):
    user.name_file(file)
    menu = user.bench.model.export_button.menu()
    next(a for a in menu.actions() if a.text().replace("&", "").startswith(text)).trigger()
    user.wait()


def test_from_a_forecast_to_its_effects_and_files(user, page, tmp_path):
    first, second = page.forecasts.text().splitlines()
    assert "2017-03-11" in first and "2017-03-12" in second and "90% interval" in first

    upper, lower = page.record.charts.timeline.views
    viewport, whole = upper.canvas.viewport(), upper.plot.vb.viewRect().width()
    at = viewport.rect().center()
    turn = (QPoint(), QPoint(0, 1200), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(viewport, QWheelEvent(QPointF(at), viewport.mapToGlobal(at), *turn))
    user.wait()
    start, end = upper.plot.vb.viewRange()[0]
    assert end - start < whole / 5
    assert lower.plot.vb.viewRange()[0] == pytest.approx([start, end], abs=whole / 500)
    user.qtbot.mouseMove(viewport, at)
    user.wait(until=lambda: "Observed" in page.record.charts.timeline.reading.text())
    day, observed, *_ = page.record.charts.timeline.reading.text().split("     ")
    assert float(observed.split()[1]) == pytest.approx(user.document.table.frame.Flow[day])
    user.qtbot.keyClick(upper, Qt.Key_Home)
    assert upper.plot.vb.viewRect().width() == pytest.approx(whole)

    user.tab(page.tabs, "Effects")
    rain = page.effects.list.findItems("of Rain raises Flow", Qt.MatchContains)[0]
    user.click_item(page.effects.list, page.effects.list.indexFromItem(rain))
    assert page.effects.charts.views[0].chart.title == "Response to Rain"

    user.qtbot.keyClick(page.horizons, Qt.Key_Down)
    user.tab(page.tabs, "Equation")
    user.click(page.equation.copy_button)
    take_away(user, "Equation", tmp_path / "flow")
    assert "Flow(t+2)" in QApplication.clipboard().text()
    assert (tmp_path / "flow.txt").read_text("utf-8") == QApplication.clipboard().text()
    take_away(user, "Workbook", tmp_path / "flow")
    take_away(user, "Python", tmp_path / "flow")
    assert (tmp_path / "flow.xlsx").read_bytes().startswith(b"PK")
    compile((tmp_path / "flow.py").read_text("utf-8"), "flow.py", "exec")
    take_away(user, "Predictions", tmp_path / "predicted")
    expected = page.model.predict(user.document.table).prediction
    np.testing.assert_allclose(read_table(tmp_path / "predicted.xlsx").frame.prediction, expected)
    assert len(user.document.project.models) == 3


@pytest.mark.parametrize("name", ["flow.xlsx", "flow.csv", "flow.pdf"])
def test_a_cancelled_export_leaves_the_old_file(user, river, tmp_path, name):
    user.type_lags(horizon="1", lags="0", target_lags="0")
    user.click(user.window.run_button)
    writer, outcome, file = (
        user.bench.file_actions.writer,
        user.bench.results.outcome,
        tmp_path / name,
    )
    file.write_text("old")

    def write(monitor):
        monitor.cancelled.wait()  # So that the click comes after the export has begun.
        save_lagged_table(outcome.result, file, monitor=monitor)

    if name == "flow.pdf":
        writer.export_report(partial(user.document.project.report, outcome), file)
    else:
        writer.export(write, file)
    user.qtbot.wait(30)
    user.click(user.bench.cancel_export)
    assert file.read_text() == "old" and not user.bench.cancel_export.isVisible()
    assert user.window.statusBar().currentMessage() == f"{name} was not saved."


def test_the_model_is_tried_on_a_period_and_on_other_files(user, page, tmp_path):
    trial, later = page.trial, example("river").frame["2018":]
    user.tab(page.tabs, "Try on other data")
    user.click(trial.left_out_button)
    assert "on 69 rows" in trial.words.text() and "flatters" not in trial.words.text()

    later.assign(Flow=later.Flow.where(later.index.year < 2020, 3 * later.Flow)).to_csv(
        tmp_path / "later.csv"
    )
    user.name_file(tmp_path / "later.csv")
    user.click(trial.file_button)
    user.qtbot.keyClick(trial.by, Qt.Key_Down)
    user.wait()
    errors = trial.skills.cells.frame.set_index("Year").RMSE
    assert errors["2020"] > 2 * errors["2019"]
    assert "2021-01-01" in trial.latest.text()
    user.type(trial.period, "2019-01-01..2019-01-31")
    assert " 31 rows" in trial.words.text()

    later.drop(columns="Rain").to_csv(tmp_path / "dry.csv")
    user.name_file(tmp_path / "dry.csv")
    user.click(trial.file_button)
    assert "'Rain'" in page.notice.message.text() and not trial.tabs.isVisible()


def test_the_last_quarter_is_held_back_in_one_click(user, river, tmp_path):
    user.type_lags(horizon="1", lags="0-2", target_lags="0")
    user.click(user.window.run_button)
    user.go("Model")
    page, times = user.bench.model, user.document.table.frame.index
    user.tab(page.tabs, "Try on other data")
    user.click(page.trial.hold_back_button)
    assert page.isVisible() and page.model.data.index.max() < times[600]
    assert " 200 rows" in page.trial.words.text() and "flatters" not in page.trial.words.text()
    assert page.forecasts.text() == ""  # The last one would be 200 days old.
    user.name_file(tmp_path / "simulated")
    user.click(page.trial.save_button)
    assert read_table(tmp_path / "simulated.xlsx").frame.prediction[-200:].notna().all()
    user.click(page.trial.all_rows_button)
    assert page.isVisible() and page.model.data.index.max() == times[-1]
    assert "on 2017-03-11" in page.forecasts.text() and page.trial.hold_back_button.isVisible()


def test_a_fit_that_fails_can_be_tried_again(user, monkeypatch):
    user.click(user.window.start.examples["classes"])
    with monkeypatch.context() as patch:
        patch.setattr(modelling, "fit_model", lambda *_: 1 / 0)
        user.go("Model")
    page = user.bench.model
    assert "unexpected fault" in page.notice.message.text() and not page.export_button.isEnabled()
    user.press("Try again")
    assert "The class is right" in page.record.words.text()
    assert not page.notice.isVisible() and not page.forecasts.text()


def test_no_inputs_make_no_model(user, tmp_path):
    noise(200, [*"aby"]).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    user.choose_target("y")
    user.click(user.window.run_button)
    user.go("Model")
    assert "no model" in user.bench.model.heading.text()
    assert not user.bench.model.tabs.isVisible()


def test_the_heater_shows_its_found_timing_beside_the_true_one(user):
    user.click(user.window.start.examples["heater"])
    assert (
        "4 min and a time constant of 15 min. Found: 4 min and 15 min" in user.window.known.text()
    )
    steam = next(c for c in user.bench.results.result.charts if c.title == "Timing of Steam")
    assert (steam.rows[steam.marked[0]], steam.columns[steam.marked[1]]) == ("15 min", "4 min")
    user.go("Model")
    assert not user.window.known.isVisible()
