"""`varsieve --self-check`: does the main jobs once, to judge an installation."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from PySide6.QtWidgets import QApplication

from varsieve.engine import fit, select, verdict
from varsieve.engine.batch.items import BatchOptions
from varsieve.engine.batch.running import report_on_batch
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.version import VERSION
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.examples.tables import EXAMPLES, example
from varsieve.engine.kernels.compiler import KERNELS
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.model.scoring import score
from varsieve.engine.project.archive import load_project, save_project
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.sources import Source, read_all
from varsieve.engine.reports.effect_sections import effect_sections
from varsieve.engine.reports.files import save_report
from varsieve.engine.reports.model_files import MODEL_ENDINGS, save_model
from varsieve.engine.reports.sheets import save_sheets
from varsieve.gui.files.reports import render
from varsieve.gui.plots.pictures import PICTURE_KINDS, picture_of
from varsieve.gui.shell.app import make_application
from varsieve.gui.shell.window import Window

_EXAMPLE = "classes"
_SIGNATURES = {
    ".pdf": b"%PDF",
    ".html": b"<!DOCTYPE",
    ".xlsx": b"PK",
    ".png": b"\x89PNG",
    ".svg": b"<?xml",
}


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise RuntimeError(fault)


class _Checks:
    """Each leaves what the next one needs."""

    def __init__(self, folder: Path, app: QApplication) -> None:
        self.folder, self.app, self.project = folder, app, Project(Plan())

    def read_a_workbook(self) -> None:
        frame = example(_EXAMPLE).frame
        save_sheets({"Pumps": frame}, self.folder / "pumps.xlsx", ())
        sources, table = read_all((Source(self.folder / "pumps.xlsx"),))
        _require(table.frame.shape == frame.shape, "the table came back changed")
        families = {kind.traits.family: kind.name for kind in reversed(METHODS)}
        self.project = Project(
            Plan(
                sources=sources,
                table=table,
                question=EXAMPLES[_EXAMPLE].question,
                ticked=tuple(reversed(families.values())),
                testing=EvidenceOptions(folds=1),
            )
        )

    def run_a_method_of_each_family(self) -> None:
        plan = self.project.plan
        self.project = Project.carry_out(plan, self.project.requests(["validation"]), Monitor())
        found = {chosen.label for chosen in self.project.results[0].selected}
        _require(found == {*EXAMPLES[_EXAMPLE].truth}, "the default method missed the known answer")
        _require(all(result.selected for result in self.project.results), "a method chose nothing")

    def find_lags_and_hand_over_a_model(self) -> None:
        heater, known = example("heater"), EXAMPLES["heater"]
        result = select(heater, known.question.target)
        found = {chosen.variable: chosen for chosen in result.selected}
        _require(len(found) == len(known.timings), "the lag search found other variables")
        for true in known.timings:
            own = found[true.variable]
            is_near = abs(own.time_constant / true.time_constant - 1) < 0.1
            _require(own.lag == true.lag and is_near, "the lag search missed the known timing")
        model = fit(result)
        _require(score(model, heater)["R² (NSE)"].iloc[0] > 0.98, "the model predicts badly")
        for ending in MODEL_ENDINGS:
            save_model(model, file := self.folder / f"model{ending}")
            _require(
                file.read_bytes().startswith(_SIGNATURES.get(ending, b"")), f"a bad {ending} model"
            )
        _require("Steam(t)" in (self.folder / "model.txt").read_text("utf-8"), "a bad equation")

    def forecast_and_judge_a_river(self) -> None:
        river = example("river")
        result = select(river, "Flow", horizon=1)
        kept = {row.name for row in verdict(result, folds=2).variables if row.advice == "keep"}
        _require({"Flow", "Rain"} <= kept, "the verdict missed the known answer")
        model = fit(result)
        effects = (text for part in effect_sections(model, Monitor()) for text in part.paragraphs)
        _require(any("of Rain raises Flow" in text for text in effects), "rain has no effect")
        tomorrow = model.predict(river).iloc[-1]
        _require(tomorrow["low"] < tomorrow["prediction"] < tomorrow["high"], "no forecast")

    def save_and_open_a_project(self) -> None:
        save_project(self.project, file := self.folder / "pumps.varsieve")
        _require(repr(load_project(file).results) == repr(self.project.results), "results differ")

    def run_a_batch(self) -> None:
        plan = replace(self.project.plan, ticked=(METHODS[0].name,))
        report = report_on_batch(
            Project(plan), BatchOptions(targets=("State", "Vibration")), self.folder, Monitor()
        )
        _require(not report.cautions, str(report.sheets()["Items"]["Problem"].max()))

    def draw_the_window(self) -> None:
        window = Window()
        window.show()
        window.workbench.document.adopt(self.project, saved=self.project)
        for step in range(window.steps.count()):
            window.steps.setCurrentRow(step)
            self.app.processEvents()
            while not window.jobs.idle:
                self.app.processEvents()
                sleep(0.002)
            picture = window.grab().toImage().scaled(64, 64)
            colours = {picture.pixel(x, y) for x in range(64) for y in range(64)}
            _require(len(colours) > 5, "a page is blank")
        _require("Suction head" in window.workbench.report.preview.toPlainText(), "no preview")
        _require(window.workbench.model.record.words.text(), "the Model page is empty")
        _require((files("varsieve.docs") / "README.md").is_file(), "the manual is missing")
        _require(not self.app.windowIcon().pixmap(32).isNull(), "the icon is missing")
        window.workbench.file_actions.autosave.close()  # Or the next start would offer this work.
        window.jobs.close()
        window.hide()

    def write_each_report(self) -> None:
        report = self.project.report(self.project.outcomes[0])
        for ending in (".pdf", ".html", ".xlsx"):
            save_report(report, file := self.folder / f"report{ending}", render)
            _require(file.read_bytes().startswith(_SIGNATURES[ending]), f"a bad {ending} file")
        for ending in PICTURE_KINDS:
            picture = picture_of(report.charts[0], Path(f"plot{ending}"))
            _require(picture.startswith(_SIGNATURES[ending]), f"a bad {ending} plot")


def self_check(has_display: bool) -> int:
    app = make_application(*([] if has_display else ["-platform", "offscreen"]))
    print(f"VarSieve {VERSION}")
    with TemporaryDirectory() as folder:
        checks = _Checks(Path(folder), app)
        for check in (
            checks.read_a_workbook,
            checks.run_a_method_of_each_family,
            checks.find_lags_and_hand_over_a_model,
            checks.forecast_and_judge_a_river,
            checks.save_and_open_a_project,
            checks.run_a_batch,
            checks.draw_the_window,
            checks.write_each_report,
        ):
            started = perf_counter()
            print(f"{check.__name__.replace('_', ' ').capitalize()}:", end=" ", flush=True)
            check()  # A failure ends the program, with its traceback and status 1.
            print(f"passed in {perf_counter() - started:.1f} s")
    print(f"Kernels compiled: {sum(kernel.stats.cache_misses.total() for kernel in KERNELS)}")
    return 0
