import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from varsieve.engine import (
    InputError,
    Table,
    edit,
    example,
    load_project,
    read_table,
    select,
    verdict,
)
from varsieve.engine.candidates.skipping import skipped_rows
from varsieve.engine.cli.commands import main
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.verdict import verdict_of
from varsieve.engine.project.other_data import carried_over
from varsieve.engine.reports.document import report_of
from varsieve.engine.reports.thinning import thinned
from varsieve.engine.reports.verdicts import not_needed, record_chart
from varsieve.gui.launch import render_report


@pytest.fixture(scope="module")
def plant():
    """Strength follows Heat and Load. Twin is a poorer gauge of Heat, and Spare is noise."""
    heat, load, spare, first, second = np.random.default_rng(0).normal(size=(5, 300))
    columns = {"Heat": heat, "Twin": heat + 0.2 * first, "Load": load, "Spare": spare}
    return pd.DataFrame(columns | {"Strength": 2 * heat - load + 0.4 * second})


@pytest.fixture(scope="module")
def chosen(plant):
    return select(plant, "Strength")


def test_each_variable_gets_its_worth_direction_and_stand_in(chosen):
    found = verdict(chosen, folds=3)
    heat, load = found.variables
    assert found.headline.startswith("Strength can be estimated from Heat and Load, with a typical")
    assert (found.grade, found.cautions, found.not_needed) == ("clear", (), ("Spare", "Twin"))
    assert [(row.advice, row.direction, row.stand_in, row.chosen) for row in (heat, load)] == [
        ("keep", "raises", "Twin", 3),
        ("keep", "lowers", "", 3),
    ]
    assert load.rise == pytest.approx(np.hypot(1, 0.4) / 0.4 - 1, rel=0.2)
    assert heat.stand_in_rise == pytest.approx(np.hypot(0.4, 0.4) / 0.4 - 1, abs=0.15)


def test_the_smallest_set_leaves_out_what_adds_nothing(chosen):
    found = verdict(edit(chosen, ["Heat", "Spare", "Load"]), folds=3)
    assert [c.label for c in found.smallest] == ["Heat", "Load"]
    assert {row.name: row.advice for row in found.variables}["Spare"] == "drop"
    assert "without Spare" in found.smaller


def test_inputs_that_do_not_beat_the_naive_forecast_are_not_recommended(chosen):
    found = verdict(edit(chosen, ["Spare"]), folds=3)
    assert (found.grade, found.smallest, found.variables[0].advice) == ("none", (), "drop")
    assert found.headline.startswith("No inputs are recommended for Strength.")


def test_variables_that_would_help_are_not_called_needless(chosen):
    assert not_needed(verdict(chosen, folds=3)) == "Not needed: Spare and Twin."
    assert not_needed(verdict(edit(chosen, ["Heat"]), folds=3)).startswith("Not selected: Load,")


def test_rows_keep_their_numbers_on_the_chart(plant):
    late = plant.assign(Strength=plant.Strength.shift(20))
    chart = record_chart(verdict(select(late, "Strength", lags=[20]), folds=3))
    observed = chart.series[0]
    np.testing.assert_allclose(observed.y, late.Strength[observed.x - 1], rtol=1e-5)


def test_the_report_of_a_forecast_opens_on_the_latest_one():
    river = example("river").frame[:400]
    result = select(river, "Flow", horizon=1, lags=range(3), target_lags=[0])
    report = report_of([verdict(result, folds=2).outcome])
    (sentence,) = report.sections[0].paragraphs
    assert sentence.startswith("Flow on 2016-02-05 is predicted") and "90% interval" in sentence
    assert report.front == 2


def test_a_walk_is_not_said_to_be_forecast():
    walk = np.random.default_rng(1).normal(size=400).cumsum()
    result = select(pd.DataFrame({"Level": walk}), "Level", horizon=1, target_lags=[0])
    assert "no better than persistence" in verdict(result, folds=3).headline


def test_a_small_budget_buys_the_cheap_twin(chosen):
    budgets = verdict(chosen, folds=3, costs={"Heat": 100, "twin": 10, "Load": 30}).budgets
    sets = {b.cost: {c.label for c in b.inputs} for b in budgets}
    assert sets == {0: set(), 10: {"Twin"}, 40: {"Twin", "Load"}, 130: {"Heat", "Load"}}
    assert [b.rise for b in budgets] == sorted((b.rise for b in budgets), reverse=True)


def test_a_threshold_counts_hits_and_false_alarms(plant, chosen):
    found = verdict(chosen, folds=3, focus="Strength > 2")
    skill, alarms = found.outcome.evidence.validation.selected, found.focus.alarms
    observed = plant.Strength.to_numpy()[skill.rows]
    high, warned = observed > 2, skill.predicted > 2
    counts = [(high & warned).sum(), (high & ~warned).sum(), (~high & warned).sum()]
    assert [alarms.hits, alarms.misses, alarms.false_alarms] == counts
    assert found.focus.error == pytest.approx(
        np.mean((skill.predicted - observed)[high] ** 2) ** 0.5
    )


def test_each_flood_has_one_peak_and_keeps_its_lags():
    rain = np.random.default_rng(2).exponential(size=400)
    flow = pd.Series(rain).rolling(3, min_periods=1).sum().shift(1).bfill()
    frame = pd.DataFrame({"Rain": rain, "Flow": flow})
    found = verdict(select(frame, "Flow", lags=range(4)), folds=2, focus="Flow > 5")
    high = (flow > 5).to_numpy()[3:]
    assert found.focus.rows == high.sum()
    assert found.focus.alarms.peaks == (np.diff(high.astype(int), prepend=0) == 1).sum()
    assert found.further.startswith("Rain(t-3) is at the last lag")
    cut = select(frame, "Flow", lags=range(4), skip="Flow < 2.9")
    assert "'Flow >= 2.9' under 'Rows that matter'" in verdict_of(Outcome(cut)).cautions[0].text


def test_a_season_goes_round_the_year():
    days = pd.date_range("2020-01-01", "2021-12-31")
    table = Table.from_frame(pd.DataFrame({"a": np.arange(len(days)) % 7.0}, days))
    assert {*days[skipped_rows(table, "Nov..Feb")].month} == {11, 12, 1, 2}
    assert {*days[skipped_rows(table, "june")].month} == {6}


def test_a_slow_method_has_its_fixed_set_tested_and_says_so(chosen):
    found = verdict(replace(chosen, seconds=3600), folds=2)
    assert not found.outcome.evidence.validation.is_repeated
    assert "the fixed set was tested" in found.test
    assert found.variables[0].trials == 0


def test_a_leak_is_grave(plant):
    found = verdict(select(plant.assign(Copy=2 * plant.Strength), "Strength"), folds=2)
    assert found.cautions[0].is_grave and "Copy gives" in found.cautions[0].text


def test_too_few_rows_to_test_still_give_an_answer(plant):
    found = verdict(edit(select(plant[:11], "Strength"), ["Heat"]))
    assert (found.grade, found.headline) == (None, "For Strength, the choice is Heat.")
    assert "too few" in found.test


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"focus": "Strength > 99"}, "No row meets"),
        ({"focus": "Jun..Aug"}, "needs times"),
        ({"costs": ["Heat=dear"]}, "not a cost"),
        ({"costs": {"Heat": -1}}, "not a cost"),
        ({"costs": {"Haet": 1}}, "did you mean 'Heat'"),
    ],
)
def test_a_bad_rule_or_cost_is_refused(chosen, options, cause):
    with pytest.raises(InputError, match=cause):
        verdict(chosen, **options)


def test_rules_and_costs_follow_their_columns():
    options = EvidenceOptions(focus=["Q > 60", "Nov..Mar"], costs={"Q": 5, "Rain": 2})
    moved, lapsed = carried_over(options, {"Q": "Flow", "Rain": "Rain"}, ["Rain"])
    assert (moved.focus, moved.costs) == (("Flow > 60", "Nov..Mar"), ("Flow=5",))
    assert "'Rain=2'" in lapsed


def test_the_command_line_tests_saves_and_replays(plant, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plant.to_csv("plant.csv", index=False)
    line = (
        "select plant.csv --target Strength --folds 2 --focus Strength>1 --costs Heat=9 --json "
        "--author Ada --save-project a.varsieve --report a.xlsx --save-model a.txt"
    )
    assert main(line.split(), render_report) == 0
    first = json.loads(capsys.readouterr().out)["verdict"]
    assert first["focus"]["alarms"]["hits"] and [b["cost"] for b in first["budgets"]] == [0, 9]
    assert verdict_of(load_project("a.varsieve").outcomes[0]).headline == first["headline"]
    assert main(["run", "a.varsieve", "--json"], render_report) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == first

    words = read_table("a.xlsx", sheet="Answer").frame
    assert CalamineWorkbook.from_path("a.xlsx").sheet_names[0] == "Answer"
    assert words.Text.iloc[0] == first["headline"] and "Ada" in list(words.Text)
    predictions = read_table("a.xlsx", sheet="Predictions").frame
    np.testing.assert_allclose(predictions.Observed, plant.Strength)
    assert "Heat" in (tmp_path / "a.txt").read_text("utf-8")


def test_a_thinned_record_keeps_its_peaks_and_gaps():
    y = np.random.default_rng(3).normal(size=100_001)
    y[[777, 50_000]] = 40, np.nan
    line = Series("", np.arange(len(y)) * 1.0, y)
    (thin,) = thinned(XYChart(title="", x_title="", y_title="", series=(line,))).series
    assert len(thin.y) < 2500 and np.isnan(thin.y).sum() == 1
    assert (np.nanmax(thin.y), np.nanmin(thin.y)) == (40, np.nanmin(y))
