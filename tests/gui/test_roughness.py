import gc
import sys
import weakref

import pytest
from tables import noise

from varsieve.engine import Table
from varsieve.engine.candidates.question import Question
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.sources import Source
from varsieve.gui.state import faults


def test_every_method_on_ten_rows_of_5000_columns(user):
    table = Table.from_frame(noise(10, [*map("x{}".format, range(5000)), "y"]))
    names = tuple(kind.name for kind in METHODS)
    plan = Plan(
        sources=(Source("river"),), table=table, question=Question(target="y"), ticked=names
    )
    user.document.failed.disconnect()
    user.document.adopt(Project(plan))
    user.wait()
    user.click(user.window.run_button)
    for run in user.document.runs.all:
        assert run.result or (run.problem and "unexpected" not in run.problem), run.title


@pytest.mark.parametrize("stage", ["reading", "candidates", "selection", "evidence"])
def test_cancelling_at_any_stage_leaves_a_window_that_works(user, river, stage):
    if stage == "reading":
        user.bench.file_actions.reload()
    elif stage == "candidates":
        user.document.change_question(lags=range(9))
    for _ in range(10):
        user.bench.run()
    if stage == "selection":
        user.wait(until=lambda: user.document.runs.all[1].steps)
    elif stage == "evidence":
        user.wait()
        user.bench.results.test()
    user.keys("Ctrl+.")
    assert not any(run.busy or run.problem for run in user.document.runs.all)
    user.keys("Ctrl+R")
    assert not user.bench.results.result.cancelled


def test_a_closed_project_is_freed(user):
    user.click(user.window.start.examples["classes"])
    user.go("Report")
    user.bench.inspector.inspect(user.document.prepared.data, "Speed")
    held = [weakref.ref(part) for part in (user.document.table, user.document.prepared.data)]
    user.go("Start")
    user.click(user.window.start.examples["river"])
    user.qtbot.wait(50)
    gc.collect()
    assert [part() for part in held] == [None, None]


def test_an_unexpected_fault_is_told_and_logged(user, river, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", None)
    monkeypatch.setattr(faults._log, "handlers", [])
    monkeypatch.setattr(faults.faulthandler, "enable", lambda file: file.close())
    faults.catch_faults(user.window.notice.tell)
    user.window.start.paste_button.clicked.connect(lambda: 1 / 0)
    user.go("Start")
    user.answer("Cancel")
    user.click(user.window.start.paste_button)
    assert "Your work is still here" in user.window.notice.message.text()
    assert "ZeroDivisionError" in faults.log_file().read_text("utf-8")
    assert user.document.question.target == "Flow"
