import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit
from tables import labels

from varsieve.engine.evidence.options import EvidenceOptions


@pytest.fixture
def page(user, tmp_path):
    """Yield follows Feed, now and 2 rows earlier, and Heat. Twin is a poorer gauge of Heat."""
    feed, heat, spare, first, second = np.random.default_rng(0).normal(size=(5, 260))
    columns = {"Feed": feed, "Heat": heat, "Twin": heat + 0.3 * first, "Spare": spare}
    made = feed + np.roll(feed, 2) - heat + 0.3 * second
    pd.DataFrame(columns | {"Yield": made}).to_csv(tmp_path / "plant.csv", index=False)
    user.open(tmp_path / "plant.csv")
    user.choose_target("Yield")
    user.document.change_question(lags=range(3))
    user.document.change("", replace(user.document.plan, testing=EvidenceOptions(folds=2)))
    return user.bench.results


def advice(page):
    return {item.text(0): item.text(1) for item in page.verdict.variables.items_shown}


def test_a_run_ends_on_its_verdict_and_one_click_takes_the_smallest_set(user, page):
    user.document.change_question(force=("Spare(t)",))
    user.click(user.window.run_button)
    assert page.verdict.isVisible() and not page.answer.cautions.isVisible()
    assert page.answer.headline.text().startswith(
        "Yield can be estimated from Feed, Heat and Spare, with"
    )
    tree = page.verdict.variables
    user.click_item(tree, tree.model().index(0, 0), double=True)
    feed = tree.items_shown[0]
    assert feed.isExpanded()
    assert [feed.child(k).text(0) for k in (0, 1)] == ["at the same time", "2 steps earlier"]

    user.document.change_question(force=())
    user.click(user.window.run_button)
    page.verdict.inputs_asked.emit([*page.result.inputs, "Spare(t)"])
    user.wait()
    assert advice(page) == {"Feed": "keep", "Heat": "keep", "Spare": "drop"}
    user.click(page.verdict.smallest_button)
    assert labels(page.result) == {"Feed(t)", "Feed(t-2)", "Heat(t)"}

    page.verdict.inputs_asked.emit(["Spare(t)"])
    user.wait()
    assert page.answer.headline.text().startswith("No inputs are recommended")
    assert advice(page) == {"Spare": "drop"} and not page.verdict.smallest_button.isVisible()


def test_a_focus_and_costs_are_typed_and_a_budget_is_taken(user, page):
    user.click(user.window.run_button)
    validation, focus = page.run.evidence.validation, page.verdict.focus
    user.type(focus.editors["focus"], "Yeild > 2")
    assert "did you mean 'Yield'" in focus.problem
    user.type(focus.editors["focus"], "Yield > 2")
    assert "false alarm" in page.verdict.on_the_focus.text()
    assert page.run.evidence.validation is validation

    user.tab(page.tabs, "Costs")
    costs = page.budgets.costs
    for name, text in (("Heat", "lots"), ("Heat", "500")):
        user.click_row(costs, name, column=1)
        user.type(next(e for e in costs.findChildren(QLineEdit) if e.isVisible()), text)
        assert page.budgets.problem.isVisible() == (text == "lots")
    assert list(page.budgets.sets.cells.frame.Cost) == [0, 500]
    user.click_row(page.budgets.sets, "0")
    user.click(page.budgets.use_button)
    assert {c.variable for c in page.result.selected} == {"Feed", "Twin"}


def test_a_lag_at_the_edge_offers_to_look_further_and_runs_are_named_by_what_differs(user, page):
    user.click(user.window.run_button)
    user.click(page.verdict.further_button)
    assert page.result.prepared.question.find_lags and not page.verdict.further_button.isVisible()
    titles = [run.title for run in user.document.runs.all]
    assert titles == ["1. Automatic, lags 0-2", "2. Automatic, find the lags"]


def test_a_comparison_uses_the_earlier_run_again(user, page):
    user.click(user.window.run_button)
    first = page.outcome
    user.go("Methods")
    user.tick(user.bench.methods.list, "Partial correlation")
    user.click(user.window.run_button)
    assert len(user.document.runs.all) == 2 and page.outcome is first
    assert page.comparison.chart.views[0].chart.names[:2] == ("Automatic", "Partial correlation")


def test_a_report_gets_its_test_even_if_the_run_had_none(user, page, tmp_path):
    plan = user.document.plan
    user.document.change("", replace(plan, testing=replace(plan.testing, test="none")))
    user.click(user.window.run_button)
    assert page.answer.headline.text() == "For Yield, the choice is Feed and Heat."
    assert page.verdict.test_button.isVisible()
    user.go("Report")
    report = user.bench.report
    user.qtbot.keyClicks(report.author, "Ada")
    user.qtbot.keyClick(report.author, Qt.Key_Return)
    for ending in (".html", ".pdf"):
        user.name_file(tmp_path / f"report{ending}")
        user.click(report.buttons[ending])
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "Yield can be estimated" in html and "Ada" in html
    assert re.findall(r'href="#(.*?)"', html) == re.findall(r'<h2 id="(.*?)"', html) != []
    assert not re.search(r"\s--[a-z]", html)
    assert b"/Subtype /Image" not in (tmp_path / "report.pdf").read_bytes()
