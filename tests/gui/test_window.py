import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QListWidget
from tables import labels, noise, plain

from varsieve.engine import example, read_table
from varsieve.engine.evidence.gathering import USUAL
from varsieve.engine.examples.tables import EXAMPLES
from varsieve.engine.methods.auto.method import Auto


def forecast_with_pmis(user, lags):
    user.type_lags(horizon="1", lags=lags, target_lags=lags)
    user.choose_method("Partial mutual information")
    user.click(user.window.run_button)
    run = user.bench.results.run
    assert not (run.problem or run.evidence.untested)
    return run.result


def test_from_a_file_to_an_export(user, river, tmp_path):
    result, page = forecast_with_pmis(user, "0-3"), user.bench.results
    assert user.window.windowTitle() == "river.csv[*] – VarSieve"
    user.tab(page.tabs, "Selection")
    assert (
        labels(result)
        == set(page.selection.inputs.cells.frame["Column name"])
        == {"Flow(t)", "Rain(t)", "Rain(t-2)"}
    )
    assert "Flow 1 day ahead can be forecast" in page.answer.headline.text()
    assert [len(series.x) for series in page.selection.live.views[0].chart.series] == [3, 1, 4]
    user.name_file(tmp_path / "lagged")
    page.export_button.menu().actions()[1].trigger()
    user.wait()
    pd.testing.assert_frame_equal(read_table(tmp_path / "lagged.xlsx").frame, result.lagged_table())


def test_the_fulda(user, public_data):
    user.open(public_data / "records" / "fulda_climate.csv")
    user.choose_target("Q")
    result = forecast_with_pmis(user, "0-9")
    assert user.bench.candidates.summary.text() == "50 candidates, 3,652 of 3,653 rows"
    assert [c.label for c in result.selected[:2]] == ["Q(t)", "Prec(t)"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs_in_one_click(user, name):
    user.click(user.window.start.examples[name])
    assert user.bench.results.isVisible()
    assert labels(user.bench.results.run.result) == set(EXAMPLES[name].truth)


def test_cancel_keeps_the_steps_so_far(user, tmp_path):
    plain(1500).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    user.choose_target("y")
    user.choose_method("Partial mutual information")
    user.qtbot.keyClick(user.bench.methods.form.editors["estimator"], Qt.Key_Down)
    user.qtbot.keyClick(user.bench.methods.form.editors["stop"], Qt.Key_Down)
    user.type(user.bench.methods.form.editors["draws"], "5000")
    user.click(user.window.run_button, wait=False)
    page = user.bench.results
    user.wait(until=lambda: page.run.steps)
    assert page.selection.live.views[0].chart.x_names[0] == "a"
    user.click(page.queue.rows[0].cancel_button)
    assert page.run.result.cancelled
    assert "The inputs so far were a" in page.answer.headline.text()


def test_a_wide_table_runs_and_cancels(user, tmp_path):
    noise(20, [*map("x{}".format, range(5000)), "y"]).to_csv(tmp_path / "wide.csv", index=False)
    user.open(tmp_path / "wide.csv")
    user.choose_target("y")
    user.click(user.window.run_button, wait=False)
    user.click(user.bench.results.queue.rows[0].cancel_button)
    assert "Cancelled" in user.bench.results.answer.headline.text()
    user.click(user.window.run_button)
    assert len(user.bench.results.run.result.data.candidates) == 5000


def test_a_bad_file_keeps_what_was_open(user, river, tmp_path):
    (tmp_path / "empty.csv").touch()
    user.answer("Discard")
    user.open(tmp_path / "empty.csv")
    assert user.window.notice.message.text() == "'empty.csv' is empty."
    assert (user.document.table.name, user.document.question.target) == ("river.csv", "Flow")


def test_bad_settings_stop_a_run_and_say_why(user, river):
    for text, cause in (("0 to many", "whole numbers or ranges"), ("900", "only 800 steps")):
        user.type_lags(lags=text)
        user.click(user.window.run_button)
        assert cause in user.window.notice.message.text()
        assert not user.document.runs.all


def test_a_fault_in_a_method_ends_only_its_run(user, river, monkeypatch):
    user.type_lags()
    monkeypatch.setattr(Auto, "run", lambda *_: 1 / 0)
    user.click(user.window.run_button)
    assert "unexpected fault" in user.bench.results.answer.cautions.message.text()
    assert not user.bench.results.run.busy


def test_pasted_dates_that_are_ambiguous_are_asked_about(user):
    QApplication.clipboard().setText("day\tv\n01/02/2011\t1\n05/07/2011\t2\n09/11/2012\t3\n")
    user.click(user.window.start.paste_button)
    user.press("Month first")
    assert user.document.table.frame.index[0] == pd.Timestamp("2011-01-02")


def test_a_guess_can_be_changed(user, river):
    user.go("Data")
    editor = user.bench.data.form.editors["time"]
    assert editor.placeholderText() == "Date (found)"
    user.type(editor, "none")
    assert not user.document.table.has_times
    assert user.document.question.target == "Flow"


def test_joining_a_second_table(user, river, tmp_path):
    example("river").frame[["Wind"]][:800:7].to_csv(tmp_path / "weekly.csv")
    user.type_lags()
    user.go("Data")
    user.name_file(tmp_path / "weekly.csv")
    user.click(user.bench.data.join_button)
    assert user.document.prepared.summary == "5 candidates, 800 of 800 rows"
    (first_week,) = user.document.prepared.data.gaps.values()
    assert first_week.nonzero()[0].tolist() == list(range(7))


def test_variables_are_filtered_and_edited_in_bulk(user, river):
    editor = user.bench.candidates.variables
    user.type_lags()
    user.type(editor.filter, "rain")
    user.click(editor.select_all)
    user.click_item(editor.view, editor.view.model().index(0, 2))
    user.type(editor.view.findChild(QLineEdit), "1-3 days")
    assert len(user.document.prepared.data.candidates) == 8
    user.click(editor.buttons["Force out"])
    assert [c.column for c in user.document.prepared.data.candidates] == ["Temperature", "Wind"]


def test_dragging_leaves_a_period_out(user, river):
    page = user.bench.candidates
    user.tab(page.tabs, "Leave out periods")
    user.drag(
        page.periods,
        *(QPointF(pd.Timestamp(day).timestamp(), 20) for day in ("2015-06-01", "2015-12-01")),
    )
    assert user.document.prepared.data.rows == pytest.approx(800 - 183, abs=4)
    user.click(page.restore_button)
    assert user.document.prepared.data.rows == 800


def test_a_leak_is_forced_out_in_one_click(user, tmp_path):
    plain().assign(total=lambda t: t.b + t.e).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    user.choose_target("total")
    user.go("Candidates")
    user.press("Force out", within=user.bench.candidates.notice)
    assert set(user.document.question.exclude) == {"b", "e"}

    user.keys("Ctrl+Z")
    user.click(user.window.run_button)
    page = user.bench.results
    assert labels(page.result) == {"b", "e"}
    user.press("Force out and run again", within=page.answer.warnings)
    assert not labels(page.result) & {"b", "e"} and not page.answer.warnings.isVisible()


def test_evidence_a_dragged_cut_and_a_set_by_hand(user, river):
    first, page = forecast_with_pmis(user, "0-2"), user.bench.results
    user.tab(page.tabs, "Validation")
    assert "for persistence" in page.evidence["validation"].sentence.text()
    user.tab(page.tabs, "Stability")
    user.click(page.evidence["stability"].ask_button)
    assert {*page.run.evidence.pieces} == {"appraisal", *USUAL}
    user.tab(page.tabs, "Validation")

    curve = page.evidence["validation"].charts.views[1]
    height = curve.plot.vb.viewRect().center().y()
    user.drag(curve, QPointF(3, height), QPointF(1.1, height))
    assert labels(page.run.result) == {first.selected[0].label}
    assert (
        page.run.evidence.validation.selected.error
        > user.document.runs.all[0].evidence.validation.selected.error
    )

    user.in_next_dialog(
        lambda dialog: (
            dialog.findChild(QListWidget)
            .findItems("Wind(t)", Qt.MatchExactly)[0]
            .setCheckState(Qt.Checked)
        )
    )
    user.click(page.edit_button)
    assert labels(page.run.result) == {first.selected[0].label, "Wind(t)"}


def test_names_stay_text(user, tmp_path):
    plain().rename(columns={"a": "<b>x", "y": "<i>y"}).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    user.choose_target("<i>y")
    user.click(user.window.run_button)
    showing = [
        label
        for label in user.window.findChildren(QLabel)
        if "<b>x" in label.text() or "<i>y" in label.text()
    ]
    assert len(showing) >= 3
    assert {label.textFormat() for label in showing} == {Qt.PlainText}


def test_the_scree_plot_has_true_axes_and_a_cut_to_drag(user, river):
    user.type_lags()
    user.choose_method("Principal components")
    user.click(user.window.run_button)
    page = user.bench.results
    user.tab(page.tabs, "Selection")
    scree = page.selection.live.views[0]
    user.drag(scree, QPointF(scree.chart.cut, 50), QPointF(3.9, 50))
    assert len(page.run.result.selected) == page.run.result.method.components == 4
    user.qtbot.keyClick(page.selection.live.pages, Qt.Key_Down)
    user.wait()
    axis = page.selection.live.views[0].plot.getAxis("left")
    assert axis.scale * axis.autoSIPrefixScale == 1


def test_the_report_is_previewed_and_saved(user, tmp_path):
    user.click(user.window.start.examples["classes"])
    user.go("Report")
    assert "can be told from" in user.bench.report.preview.toPlainText()
    for ending, start in ((".pdf", b"%PDF"), (".html", b"<!DOCTYPE"), (".xlsx", b"PK")):
        user.name_file(tmp_path / "report")
        user.click(user.bench.report.buttons[ending])
        assert (tmp_path / f"report{ending}").read_bytes().startswith(start)


def test_whole_numbers_become_classes_in_one_click(user, tmp_path):
    plain().assign(y=lambda t: t.y.round().clip(-2, 2)).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    user.choose_target("y")
    user.press("Read them as classes")
    assert user.document.prepared.data.is_classes
    assert not user.bench.data.notice.isVisible()
