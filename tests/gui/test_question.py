import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from tables import plain

from varsieve.engine import example


def test_a_forecast_with_found_lags_needs_no_typing(user, river):
    page = user.bench.candidates
    assert page.heading.text() == "Estimate Flow"
    assert page.editor("find_lags").isChecked() and not page.editor("lags").isVisible()
    user.click(page.question.forecast)
    assert page.heading.text() == "Forecast Flow 1 day ahead"
    user.type(page.editor("horizon"), "1, 72h")
    user.type(page.editor("longest_delay"), "2 weeks")
    assert user.document.plan.horizons == (1, 3)
    assert user.document.prepared.question.find_lags
    assert user.document.question.longest_delay == 14
    user.click(page.question.now)
    assert user.document.plan.horizons == (0,)


def test_a_tested_forecast_is_four_clicks_from_an_open_file(user, tmp_path):
    example("river").frame[:500].to_csv(tmp_path / "river.csv")
    user.open(tmp_path / "river.csv")
    user.choose_target("Flow")
    user.go("Candidates")
    user.click(user.bench.candidates.question.forecast)
    user.click(user.window.run_button)
    run = user.bench.results.run
    assert {"Flow", "Rain"} <= {chosen.variable for chosen in run.result.selected}
    assert run.evidence.validation.selected.error < run.evidence.validation.naive.error


def test_typed_lags_replace_the_search_and_give_way_to_it_again(user, river):
    page = user.bench.candidates
    user.type_lags(horizon="1", lags="0-48h", target_lags="0-1")
    assert user.document.question.lags == (0, 1, 2)
    assert not user.document.prepared.question.find_lags
    user.click(page.question.now)
    assert user.document.prepared.question.target_lags == (1,)
    user.click(page.editor("find_lags"))
    assert (user.document.question.lags, user.document.question.target_lags) == (None, None)
    assert user.document.prepared.question.find_lags


def test_a_table_without_times_is_searched_once_a_forecast_is_asked_for(user, tmp_path):
    plain().assign(same=1).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    user.choose_target("y")
    assert not user.bench.data.lags.isVisible()
    user.go("Candidates")
    page = user.bench.candidates
    uses = page.variables.view.cells.frame.set_index("Variable").Use
    assert uses[["a", "y", "same"]].tolist() == ["Offer", "Target", "Set aside"]
    assert not page.editor("find_lags").isChecked() and not page.editor("step").isVisible()
    user.click(page.question.forecast)
    assert page.editor("find_lags").isChecked()
    user.click(page.question.folds["Time step, sites and gaps"].button)
    assert page.editor("step").isVisible()


def test_held_values_are_told_on_the_data_page_and_can_be_overruled(user, tmp_path):
    frame = example("soft-sensor").frame[:600]
    held = pd.Series(np.repeat(frame.Impurity.to_numpy()[::5], 5), frame.index)
    frame.assign(Impurity=held).to_csv(tmp_path / "held.csv")
    user.open(tmp_path / "held.csv")
    user.choose_target("Impurity")
    page = user.bench.data
    assert page.row_notes.isVisible() and "held" in page.row_notes.text()
    assert user.document.prepared.data.rows <= 120
    user.qtbot.keyClick(page.rows_form.editors["real_samples"], Qt.Key_Down)
    user.wait()
    assert user.document.prepared.data.rows == 600
    assert page.rows_form.isVisible()


def test_a_few_methods_come_first_and_the_rest_on_request(user, river):
    page = user.bench.methods
    user.go("Methods")
    shown = [name for name, item in page.items.items() if not item.isHidden()]
    assert shown == ["auto", "pmis", "lasso", "pls"]
    user.choose_method("Ant colony")
    assert user.document.plan.ticked == ("ant-colony",)
    assert not any(item.isHidden() for item in page.items.values())


def test_a_record_without_times_is_offered_the_lag_search(user, tmp_path):
    example("heater").frame[:1500].to_csv(tmp_path / "heater.csv", index=False)
    user.open(tmp_path / "heater.csv")
    user.choose_target("Outlet temperature")
    user.press("Find the lags")
    assert user.document.prepared.question.find_lags
    assert not user.bench.data.lags.isVisible()

    user.keys("Ctrl+Z")
    user.click(user.window.run_button)
    user.press("Find the lags")
    assert "Steam smooth" in user.bench.results.result.selected[0].label
    assert not user.bench.results.answer.lags.isVisible()


def test_the_calendar_that_the_lag_search_offers_can_be_unticked(user, river):
    page = user.bench.candidates
    page.question.folds["More inputs to offer"].unfold(True)
    user.wait()
    for is_offered in (True, False, True):
        offered = {candidate.variable for candidate in user.document.prepared.data.candidates}
        assert page.editor("season").isChecked() == ("Season" in offered) == is_offered
        user.click(page.editor("season"))
