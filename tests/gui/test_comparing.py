import pytest
from PySide6.QtCore import QPointF, Qt, QUrl
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPushButton,
)
from tables import plain

from varsieve.engine import read_table
from varsieve.engine.methods.auto.method import Auto
from varsieve.engine.methods.embedded.lasso import Lasso
from varsieve.gui.pages.help import Manual


@pytest.fixture
def three(user, river):
    for name, text in {"horizon": "1, 3", "lags": "0-2", "target_lags": "0"}.items():
        user.type(user.bench.candidates.editor(name), text)
    user.go("Methods")
    for title in ("Partial correlation", "Lasso"):
        user.tick(user.bench.methods.list, title)
    user.wait()


def test_methods_and_horizons_are_queued_and_compared(user, three):
    page = user.bench.results
    assert user.bench.methods.total.text().startswith("6 runs: ")
    user.click(user.window.run_button)
    sets, agreement = page.comparison.sets.cells.frame, page.comparison.agreement.cells.frame
    assert list(agreement.columns[3:]) == ["Automatic", "Partial correlation", "Lasso"]
    consensus = set(agreement.Input[agreement.Consensus == "yes"])
    assert consensus >= {"Flow, latest value", "Rain, latest value", "Rain, 2 days earlier"}
    assert sets.RMSE.iloc[:-1].max() < sets.RMSE.iloc[-1]
    user.go("Report")
    report = user.bench.report.preview.toPlainText()
    for ahead in ("1 day", "3 days"):
        assert all(f"{part}: Flow {ahead} ahead" in report for part in ("Variables", "Comparison"))
    user.go("Results")
    user.click(page.comparison.consensus_button)
    user.tab(page.tabs, "Selection")
    assert set(page.selection.inputs.cells.frame.Input) == consensus


def test_each_run_is_cancelled_or_fails_alone(user, three, monkeypatch):
    monkeypatch.setattr(Lasso, "run", lambda *_: 1 / 0)
    monkeypatch.setattr(
        Auto, "run", lambda _, data, monitor: (monitor.cancelled.wait(60), monitor.check())
    )
    user.click(user.window.run_button, wait=False)
    rows = user.bench.results.queue.rows
    assert [row.time.text()[:5] in ("about", "under") for row in rows] == [True] * 6
    for place in (3, 0):
        user.click(rows[place].cancel_button, wait=False)
    user.wait()
    runs = user.document.runs.all
    assert [bool(r.result and not r.result.cancelled) for r in runs] == [False, True, False] * 2
    assert "unexpected fault" in runs[2].problem


def test_cancel_all(user, three):
    user.click(user.window.run_button, wait=False)
    user.click(user.bench.results.queue.cancel_button)
    assert not user.bench.results.queue.isVisible()
    assert user.document.runs.all[-1].result is None


def test_clicking_an_input_shows_it_against_the_target(user):
    user.click(user.window.start.examples["river"])
    inspector, tab = user.bench.inspector, user.bench.results.selection
    user.tab(user.bench.results.tabs, "Selection")
    user.click_row(tab.inputs, "Rain, 2 days earlier")
    scatter, course = (view.chart for view in inspector.charts.views)
    assert (scatter.title, course.x_kind) == ("Flow(t+1) against Rain(t-2)", "time")
    user.click_point(tab.importance.views[0], QPointF(10, 0))
    assert inspector.windowTitle() == f"{tab.importance.views[0].chart.names[0]}(t)"
    user.go("Candidates")
    heat = user.bench.candidates.dependence.views[0]
    user.click_point(heat, QPointF(4.5, heat.chart.rows.index("Wind") + 0.5))
    assert inspector.windowTitle() == "Wind(t-4)"


def test_tables_and_plots_are_copied_and_saved(user, tmp_path):
    plain().rename(columns={"a": "=1+1", "c": "<b>x"}).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    user.choose_target("y")
    user.click(user.window.run_button)
    tab = user.bench.results.selection
    user.tab(user.bench.results.tabs, "Selection")
    tab.inputs.setFocus()
    user.keys("Ctrl+C")
    lines = QApplication.clipboard().text().splitlines()
    assert [line.split("\t")[0] for line in lines] == ["Input", "'=1+1", "<b>x"]
    plot = tab.importance.views[0]
    for ending, sign in (("png", b"PNG"), ("svg", b">&lt;b&gt;x<"), ("pdf", b"%PDF")):
        user.name_file(tmp_path / f"plot.{ending}")
        plot.actions()[1].trigger()
        assert sign in (tmp_path / f"plot.{ending}").read_bytes()


def test_a_batch_of_targets(user, river, tmp_path):
    user.keys("Ctrl+B")
    dialog = user.bench.batch
    for name in ("Flow", "Rain"):
        user.tick(dialog.targets.list, name)
    user.click(dialog.start_button)
    assert dialog.heat.views[0].chart.columns == ("Rain", "Flow")
    saved = read_table(tmp_path / "river batch" / "summary.xlsx", sheet="Items").frame
    assert list(saved.Item) == ["Rain", "Flow"]


def test_the_manual_opens_and_its_links_work(user):
    user.keys("F1")
    page = user.window.findChild(Manual).page
    page.setSource(QUrl("first-analysis.md"))
    assert "A first analysis" in page.toPlainText() and "##" not in page.toPlainText()
    page.setSource(QUrl("README.md"))
    page.setSource(QUrl("first-analysis.md#3-methods"))
    user.qtbot.wait(50)
    assert abs(page.cursorRect(page.document().find("3. Methods")).top()) <= 2


def test_a_run_by_keyboard_alone(user, river):
    user.keys("Ctrl+4")
    methods = user.bench.methods.list
    methods.setFocus()
    user.qtbot.keyClick(methods, Qt.Key_Down)
    user.qtbot.keyClick(methods, Qt.Key_Space)
    user.keys("Ctrl+R")
    assert [result.method.name for result in user.document.project.results] == ["auto", "pmis"]


def test_every_control_has_a_name_and_takes_the_focus(user, three):
    controls = [
        control
        for kind in (QPushButton, QLineEdit, QComboBox, QAbstractItemView)
        for control in user.window.findChildren(kind)
        if not (isinstance(control, QHeaderView) or control.objectName().startswith("qt_"))
        and control.window() is user.window
    ]
    assert len(controls) > 80
    for control in controls:
        assert control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())
        assert control.focusPolicy() & Qt.TabFocus
