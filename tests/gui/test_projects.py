import subprocess
import sys
from zipfile import ZipFile

import pytest
from PySide6.QtWidgets import QApplication
from tables import labels

from varsieve.engine import example, load_project
from varsieve.engine.methods.auto.method import Auto
from varsieve.gui.shell.window import Window


@pytest.fixture
def endless(monkeypatch):
    def run(self, data, monitor):
        monitor.cancelled.wait(60)
        monitor.check()

    monkeypatch.setattr(Auto, "run", run)
    # Or the lag search would make the selection, and the run would soon be over.
    monkeypatch.setattr(Auto, "is_automatic", False)


def run(user):
    user.type(user.bench.candidates.editor("lags"), "0-3")
    user.keys("Ctrl+R")
    return user.bench.results.result


def test_a_project_opens_whole_after_its_spreadsheet_is_gone(start, user, river, tmp_path):
    result = run(user)
    user.keys("Ctrl+T")
    user.tab(user.bench.results.tabs, "Validation")
    verdict = user.bench.results.evidence["validation"].sentence.text()
    assert user.window.isWindowModified()
    user.name_file(tmp_path / "study")
    user.keys("Ctrl+S")
    assert not user.window.isWindowModified()
    assert user.window.close()
    (tmp_path / "river.csv").unlink()

    again = start()
    again.press("study.varsieve")
    page = again.bench.results
    assert (
        page.isVisible()
        and not page.answer.stale.isVisible()
        and not again.window.isWindowModified()
    )
    assert page.result.selected == result.selected
    assert again.bench.candidates.editor("lags").text() == "0-3"
    again.tab(page.tabs, "Validation")
    assert page.evidence["validation"].sentence.text() == verdict
    again.keys("Ctrl+R")
    assert page.result.selected == result.selected
    again.keys("F5")
    assert "There is no file" in again.window.notice.message.text()


def test_undo_and_redo_mark_results_as_they_go(user, river):
    run(user)
    page, lags = user.bench.results, user.bench.candidates.editor("lags")
    user.go("Candidates")
    user.type(lags, "0-5")
    user.go("Results")
    assert "candidates have changed" in page.answer.stale.message.text()
    assert page.runs.currentText().endswith("(out of date)")
    user.keys("Ctrl+Z")
    assert (lags.text(), page.answer.stale.isVisible()) == ("0-3", False)
    user.keys("Ctrl+Shift+Z")
    assert (lags.text(), page.answer.stale.isVisible()) == ("0-5", True)


def test_lags_may_be_typed_as_a_time_or_left_to_be_found(user, river):
    lags = user.bench.candidates.editor("lags")
    user.type(lags, "0-48h")
    assert (user.document.question.lags, lags.text()) == ((0, 1, 2), "0-2")
    user.type(lags, "auto")
    assert (user.document.question.lags, user.document.question.find_lags) == (None, True)


def test_a_removed_run_comes_back(user, river):
    result = run(user)
    user.click(user.bench.results.remove_button)
    assert user.bench.methods.isVisible()
    user.keys("Ctrl+Z")
    assert user.document.project.results == [result]


def test_reloading_a_newer_spreadsheet(user, river, tmp_path):
    run(user)
    page = user.bench.results
    user.keys("F5")
    assert not page.answer.stale.isVisible()
    example("river").frame[:900].to_csv(tmp_path / "river.csv")
    user.keys("F5")
    assert "data have changed" in page.answer.stale.message.text()
    user.press("Run again")
    assert (page.result.data.rows, page.answer.stale.isVisible()) == (897, False)


def test_closing_with_unsaved_work_asks(user, river, tmp_path):
    result = run(user)
    user.answer("Cancel")
    assert not user.window.close()
    user.answer("Save")
    user.name_file(tmp_path / "kept")
    user.window.close()
    user.wait(until=user.window.isHidden)
    assert load_project(tmp_path / "kept.varsieve").results[0].selected == result.selected


def test_a_full_disk_keeps_the_window_and_the_old_file(user, river, tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    user.name_file(tmp_path / "study")
    user.keys("Ctrl+S")
    before = (tmp_path / "study.varsieve").read_bytes()
    run(user)
    monkeypatch.setattr(ZipFile, "writestr", full_disk)
    user.answer("Save")
    user.window.close()
    user.wait()
    assert "No space left" in user.window.notice.message.text()
    assert user.window.isVisible() and user.window.isWindowModified()
    assert (tmp_path / "study.varsieve").read_bytes() == before


@pytest.mark.parametrize(("answer", "runs"), [("Cancel", 1), ("Yes", 0)])
def test_saving_over_another_windows_work_asks(start, user, river, tmp_path, answer, runs):
    user.name_file(file := tmp_path / "study.varsieve")
    user.keys("Ctrl+S")
    other = start()
    other.open(file)
    other.go("Candidates")
    run(other)
    other.keys("Ctrl+S")
    user.type(user.bench.candidates.editor("lags"), "0-1")
    asked = user.answer(answer)
    user.keys("Ctrl+S")
    assert "changed by another window" in asked[0]
    assert len(load_project(file).results) == runs
    assert user.window.isWindowModified() == (answer == "Cancel")


def test_reloading_keeps_what_is_forced_out_and_names_what_lapses(user, river, tmp_path):
    user.document.change_question(exclude=("Rain", "Wind"))
    frame = example("river").frame[:800].drop(columns="Wind")
    frame.rename(columns=str.upper).to_csv(tmp_path / "river.csv")
    user.keys("F5")
    assert (user.document.question.target, user.document.question.exclude) == ("FLOW", ("RAIN",))
    assert "no column 'Wind'" in user.window.notice.message.text()


def test_no_export_replaces_an_earlier_spreadsheet(user, river, tmp_path):
    before = (tmp_path / "river.csv").read_bytes()
    example("river").frame[:700].to_csv(tmp_path / "newer.csv")
    user.name_file(tmp_path / "newer.csv")
    user.bench.file_actions.replace_data()
    user.wait()
    data = tmp_path / "river.csv"
    user.bench.file_actions.writer.export(lambda monitor: data.unlink(), data)
    user.wait()
    assert "holds the data itself" in user.window.notice.message.text()
    assert (tmp_path / "river.csv").read_bytes() == before


def test_closing_during_a_run_asks_and_stops_it(user, river, endless):
    user.keys("Ctrl+R", wait=False)
    job = user.document.runs.all[0]._pending[0]
    asked = user.answer("Discard")
    assert user.window.close()
    assert "still running" in asked[0]
    assert job.future.result(timeout=30).result.cancelled


def test_opening_another_file_during_a_run(user, river, endless, tmp_path):
    example("classes").frame.to_csv(tmp_path / "pumps.csv", index=False)
    user.keys("Ctrl+R", wait=False)
    user.answer("Discard")
    user.window.open_file(str(tmp_path / "pumps.csv"))
    user.wait()
    assert (user.document.table.name, user.document.runs.all) == ("pumps.csv", [])
    assert user.bench.data.isVisible()


def test_a_damaged_project_leaves_the_open_one(user, river, tmp_path):
    (tmp_path / "bad.varsieve").write_bytes(b"PK\x03\x04 and no more")
    user.answer("Discard")
    user.open(tmp_path / "bad.varsieve")
    assert "is damaged" in user.window.notice.message.text()
    assert user.document.question.target == "Flow"


WORK_UNTIL_KILLED = """
import sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
from varsieve.gui.files import autosave
from varsieve.gui.shell.window import Window

autosave.user_state_path = lambda *_: Path(sys.argv[1])
app, window = QApplication([]), Window()
window.workbench.file_actions.open_example("classes")
document = window.workbench.document
while not document.project.results:
    app.processEvents()
    time.sleep(0.01)
document.change_question(exclude=("Model",))
while not list(Path(sys.argv[1]).glob("**/*.varsieve")):
    app.processEvents()
    time.sleep(0.01)
print(flush=True)
time.sleep(100)
"""


@pytest.mark.parametrize("with_a_file", [False, True])
def test_work_comes_back_after_a_kill(user, tmp_path, with_a_file):
    state = tmp_path / ".state" / "VarSieve"
    with subprocess.Popen(
        [sys.executable, "-c", WORK_UNTIL_KILLED, state], stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        user.bench.file_actions.offer_recovery()
        offered_too_soon = user.window.notice.isVisible()
        other.kill()
    assert not offered_too_soon
    (table := tmp_path / "other.csv").write_text("a,b\n1,2\n3,5\n")
    user.bench.file_actions.start(str(table) if with_a_file else None)
    user.wait()
    user.press("Restore")
    assert user.document.question.exclude == ("Model",)
    assert len(user.bench.results.result.selected) == 3
    user.answer("Discard")
    user.window.close()
    user.wait(until=lambda: not list(state.glob("autosave/*")))


def test_copy_as_python_gives_the_same_result(user, river):
    result, scope = run(user), {}
    user.keys("Ctrl+Shift+C")
    exec(QApplication.clipboard().text(), scope)
    assert labels(scope["result"]) == labels(result) != set()


def test_the_geometry_is_remembered(start, user):
    user.window.resize(780, 640)
    size = user.window.size()
    user.window.close()
    assert Window().size().height() == size.height()
