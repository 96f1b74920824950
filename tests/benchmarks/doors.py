"""Each feature through Python, the command line and the window, on a small and a large table.

python doors.py [WORD ...] times the features with one of those words in their name. The window's
cell also gives the longest time that its event loop was held up. The command line and the window
test each answer, which a method in Python does not.
"""

import gc
import os
import subprocess
import sys
import sysconfig
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication
from scipy.signal import lfilter

from varsieve import engine
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.cli.flags import EVIDENCE_FLAGS
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.project.archive import save_project
from varsieve.engine.reports.document import report_of
from varsieve.engine.reports.files import save_report
from varsieve.engine.warm_up import warm_up
from varsieve.gui.files.reports import render
from varsieve.gui.shell.app import make_application
from varsieve.gui.shell.window import Window

SIZES = {"small": (1500, 6, 4), "large": (60_000, 12, 5)}
"""Rows, variables and lags."""
LONGEST = 20
"""Seconds. A method whose estimate is longer is not timed."""


def record(rows, variables, seed=61):
    rng = np.random.default_rng(seed)
    x = lfilter([0.6], [1, -0.8], rng.normal(size=(variables + 1, rows)))
    x[-1] = np.roll(x[0], 2) + np.tanh(2 * x[1]) * np.roll(x[2], 1) + 0.4 * rng.normal(size=rows)
    times = pd.date_range("1990", periods=rows, freq="h", name="Time")
    return pd.DataFrame(x.T.round(4), times, [*(f"x{j}" for j in range(variables)), "y"])


def seconds(work):
    started = perf_counter()
    work()
    return perf_counter() - started


def command(line):
    program = Path(sysconfig.get_path("scripts"), "varsieve")
    return seconds(
        lambda: subprocess.run([program, *line.split()], check=True, capture_output=True)
    )


def in_window(act):
    """The seconds until the window is idle again, and its longest stall."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [perf_counter()]

    def tick():
        ticks.append(perf_counter())
        if len(ticks) == 2:
            act()
        elif not window.jobs.idle:
            tick.busy = ticks[-1]
        elif ticks[-1] - tick.busy > 0.15:
            loop.quit()

    tick.busy = ticks[0]
    timer.setTimerType(Qt.PreciseTimer)
    timer.timeout.connect(tick)
    QApplication.processEvents()
    ticks[0] = perf_counter()
    timer.start()
    loop.exec()
    timer.stop()
    assert not window.notice.isVisible(), window.notice.message.text()
    return tick.busy - ticks[0], np.diff(ticks).max()


def saving(module, name, act):
    with patch(f"varsieve.gui.{module}.ask_where_to_save", return_value=Path(name).absolute()):
        act()


def features(rows, variables, lags):
    """Each with its name, and what to time in Python, on the command line and in the window."""
    bench, frame = window.workbench, record(rows, variables)
    document, question = bench.document, Question(target="y", lags=range(lags))
    frame.to_csv("a.csv")
    frame.to_csv("b.csv", sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
    command("read a.csv --save a.xlsx")
    for name in ("a.xlsx", "b.csv", "a.csv"):
        document.saved = document.project
        kind = {"a.xlsx": "a workbook", "b.csv": "a European CSV", "a.csv": "a CSV"}[name]
        yield (
            f"Read {kind}",
            partial(engine.read_table, name),
            f"read {name}",
            partial(window.open_file, name),
        )
    table, select = document.table, f"select a.csv --target y --lags 0-{lags - 1}"

    bench.go_to(bench.candidates)
    ask = partial(document.change_question, target="y", lags=range(lags))
    yield "Build candidates", partial(prepare, table, question), None, ask

    def run(name):
        document.change("", replace(document.plan, ticked=(name,)))
        bench.run()

    for kind in METHODS[::-1]:
        if not kind().why_refused(document.prepared.data) and document.estimate(kind()) < LONGEST:
            python = partial(engine.select, table, "y", lags=range(lags), method=kind.name)
            yield (
                f"`{kind.name}`",
                python,
                f"{select} --method {kind.name}",
                partial(run, kind.name),
            )

    result = engine.select(table, "y", lags=range(lags))
    functions = (
        engine.validate,
        engine.stability,
        engine.stand_ins,
        engine.reasons,
        engine.validate_by_network,
    )
    for function, (piece, (flag, _)) in zip(functions, EVIDENCE_FLAGS.items(), strict=True):

        def gather(piece=piece):
            bench.results.tabs.setCurrentWidget(bench.results.evidence[piece])
            bench.results.run.gather([piece], document.plan.testing)

        yield (
            f"Evidence: {piece.replace('_', '-')}",
            partial(function, result),
            f"{select} {flag}",
            gather,
        )

    yield "Fit a model", partial(engine.fit, result), None, partial(bench.go_to, bench.model)
    model, tabs = engine.fit(result), bench.model.tabs
    for tab in range(1, tabs.count()):
        yield f"Model: {tabs.tabText(tab)}", None, None, partial(tabs.setCurrentIndex, tab)
    *files, _, predict = bench.model.export_button.menu().actions()
    for name, action in zip(("model.xlsx", "model.py", "model.txt"), files, strict=True):
        yield (
            f"Export {name}",
            partial(engine.save_model, model, name),
            f"{select} --save-model {name}",
            partial(saving, "pages.model", name, action.trigger),
        )
    command(f"{select} --save-project model.varsieve")
    yield (
        "Predict",
        partial(engine.save_predictions, model, table, "new.csv"),
        "predict model.varsieve --data a.csv --out new.csv",
        partial(saving, "pages.model", "new.csv", predict.trigger),
    )

    report = report_of([Outcome(result, bench.results.run.evidence)])
    yield "Preview the report", None, None, partial(bench.go_to, bench.report)
    for name in ("report.pdf", "report.html", "report.xlsx"):
        save = partial(saving, "pages.report", name, bench.report.save)
        yield (
            f"Export {name}",
            partial(save_report, report, name, render),
            f"{select} --report {name}",
            save,
        )
    for name in ("lagged.csv", "lagged.xlsx"):
        save = partial(
            saving, "pages.exports", name, bench.results.export_menu.actions()[1].trigger
        )
        yield (
            f"Export {name}",
            partial(engine.save_lagged_table, result, name),
            f"{select} --save-table {name}",
            save,
        )
    save = partial(
        saving, "files.actions", "a.varsieve", partial(bench.file_actions.save, anew=True)
    )
    yield (
        "Save the project",
        partial(save_project, document.project, "b.varsieve"),
        f"{select} --save-project c.varsieve",
        save,
    )
    yield (
        "Open the project",
        partial(engine.load_project, "a.varsieve"),
        None,
        partial(window.open_file, "a.varsieve"),
    )

    def find_lags():
        window.workbench.document.change_question(lags=None)
        window.workbench.run()

    def python():
        engine.verdict(engine.select(table, "y"))

    yield "Find the lags, with the verdict", python, "select a.csv --target y", find_lags


def measure(size, words):
    for name, python, line, act in features(*size):
        is_needed = name.startswith(("Read a CSV", "Build", "`auto", "Fit a", "Save the"))
        if not words or any(word in name for word in words):
            waited, stall = in_window(act)
            cells = [python and f"{seconds(python):.2g}", line and f"{command(line):.2g}"]
            cells = [*(cell or "" for cell in cells), f"{waited:.2g}", f"{1000 * stall:.0f}"]
            print(name, *cells, file=sys.stderr)
            yield name, cells
        elif is_needed:
            in_window(act)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        app, window = make_application(), Window()
        window.show()
        window.workbench  # noqa: B018
        warm_up(Monitor())
        gc.freeze()
        small, large = (dict(measure(size, sys.argv[1:])) for size in SIZES.values())
        for name, cells in small.items():
            pairs = zip(cells, large.get(name, ["–"] * 4), strict=True)
            print(
                "|", " | ".join([name, *(one and f"{one} / {other}" for one, other in pairs)]), "|"
            )
        window.close_without_asking()
