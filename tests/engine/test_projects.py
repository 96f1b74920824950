import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from tables import labels, plain

from varsieve.engine import (
    InputError,
    Table,
    Variable,
    compare,
    edit,
    example,
    load_project,
    select,
    validate,
)
from varsieve.engine.candidates.question import Question
from varsieve.engine.cli.commands import main
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.gathering import PIECES, Outcome
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.project.archive import FORMAT, save_project
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.script import script_of
from varsieve.engine.project.sources import Source, read_all

SAMPLES = Path(__file__).parents[1] / "samples"
QUICK = EvidenceOptions(folds=2, resamples=2, network_runs=1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def project_of(frame, question=None, pieces=(), **settings):
    frame.to_csv("data.csv", index=isinstance(frame.index, pd.DatetimeIndex))
    sources, table = read_all((Source(Path("data.csv")),))
    question = question or Question(target="y")
    plan = Plan(sources=sources, table=table, question=question, testing=QUICK, **settings)
    return Project.carry_out(plan, Project(plan).requests(pieces), Monitor())


def reopened(project):
    save_project(project, "a.varsieve")
    return load_project("a.varsieve")


def assert_same_report(one, other, place):
    reports = [project.report(project.outcomes[place]) for project in (one, other)]
    for ours, theirs in zip(*(report.sheets().values() for report in reports), strict=True):
        pd.testing.assert_frame_equal(ours, theirs)
    assert repr(reports[0].charts) == repr(reports[1].charts)


def test_every_method_comes_back_whole():
    plan = Plan(table=Table.from_frame(plain(60)[[*"acey"]]), question=Question(target="y"))
    results = [select(plan.table, "y", method=kind.name) for kind in METHODS]
    project = Project(plan, tuple(map(Outcome, [*results, edit(results[0], ["e"])])))
    again = reopened(project)
    for place, (ours, theirs) in enumerate(zip(project.results, again.results, strict=True)):
        assert (ours.method, ours.selected) == (theirs.method, theirs.selected)
        for name, table in ours.tables.items():
            pd.testing.assert_frame_equal(table, theirs.tables[name])
        assert_same_report(project, again, place)


@pytest.mark.parametrize("zone", [None, "Europe/Berlin", "UTC+05:30"])
def test_every_kind_of_column_comes_back(zone):
    frame = pd.DataFrame(
        {
            "float": [1.5, np.nan, np.inf],
            "int": [1, 2, 3],
            "flag": [True, False, True],
            "text": ["é", None, "=1+1"],
            "category": pd.Categorical(["b", None, "a"]),
            "nullable": pd.array([1, None, 3], "Int64"),
            "when": pd.to_datetime(["1850-01-01", None, "2020-01-01"]),
        },
        pd.date_range("2021-03-28", periods=3, freq="2h", tz=zone, name="Time"),
    )
    again = reopened(Project(Plan(table=Table(frame=frame))))
    pd.testing.assert_frame_equal(again.plan.table.frame, frame, check_freq=False)


def test_evidence_and_comparisons_come_back():
    project = project_of(plain(120), pieces=PIECES, ticked=("auto", "pmis"))
    again = reopened(project)
    assert_same_report(project, again, 0)
    assert {"Comparison", "Network", "Stability"} <= again.report(again.outcomes[0]).sheets().keys()
    assert again.plan.outdates(again.results[0]) == ""


def test_the_settings_of_a_released_project_come_back():
    project = load_project(SAMPLES / "format-1" / "river.varsieve")
    assert project.plan.horizons == (1, 2)
    assert project.plan.question.variables["Rain"] == Variable(lags=range(4))
    assert [result.method.name for result in project.results] == ["auto", "pmis", "pca"] * 2
    assert labels(project.results[0]) == {"Flow(t)", "Rain(t)", "Rain(t-2)"}
    assert project.outcomes[0].evidence.pieces == [p for p in PIECES if p != "appraisal"]
    assert not any(map(project.plan.outdates, project.results))
    assert "RMSE" in project.report(project.outcomes[0]).sheets()["Comparison (t+2)"]


def test_damage_gets_a_message_and_changes_nothing():
    whole, rng = (SAMPLES / "format-1" / "river.varsieve").read_bytes(), random.Random(0)
    for _ in range(30):
        at = rng.randrange(len(whole) - 100)
        damaged = rng.choice([whole[:at], whole[:at] + rng.randbytes(100) + whole[at + 100 :]])
        Path("a.varsieve").write_bytes(damaged)
        with pytest.raises(InputError, match="is damaged"):
            load_project("a.varsieve")
        assert Path("a.varsieve").read_bytes() == damaged


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"format": FORMAT + 1, "version": "9.0"}, "saved by VarSieve 9.0"),
        ({"format": 2, "records": [{"is": "Popen", "args": "ls"}]}, "is damaged"),
        ({"format": 1, "records": [{"class": "Popen", "args": "ls"}]}, "is damaged"),
        ({"format": 1, "records": [{"class": "Table", "frame": {"array": "p.npy"}}]}, "is damaged"),
    ],
)
def test_newer_files_foreign_classes_and_pickles_are_refused(document, cause):
    with ZipFile("a.varsieve", "w") as archive:
        archive.writestr("project.json", json.dumps(document))
        with archive.open("p.npy", "w") as stream:
            np.save(stream, np.array([{}], object))
    with pytest.raises(InputError, match=cause):
        load_project("a.varsieve")


def test_a_kill_during_a_save_leaves_the_old_file():
    shutil.copy(SAMPLES / "format-1" / "river.varsieve", "a.varsieve")
    script = """
import os, zipfile
from varsieve.engine.project import archive
zipfile.ZipFile.writestr = lambda *_: os._exit(9)
archive.save_project(archive.load_project("a.varsieve"), "a.varsieve")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert Path("a.varsieve").read_bytes() == (SAMPLES / "format-1" / "river.varsieve").read_bytes()
    assert len(list(Path().iterdir())) == 2
    save_project(load_project("a.varsieve"), "a.varsieve")
    assert list(Path().iterdir()) == [Path("a.varsieve")]


def test_a_read_only_project_is_not_replaced():
    Path("a.varsieve").write_bytes(b"kept")
    Path("a.varsieve").chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        save_project(Project(Plan()), "a.varsieve")
    assert Path("a.varsieve").read_bytes() == b"kept"


def test_run_on_other_data_names_what_lapses_and_spares_the_old_spreadsheet(capsys):
    def status(line):
        return main(line.split(), None), capsys.readouterr().err

    plain().assign(Mode=[1, 2] * 150).to_csv("jan.csv", index=False)
    plain().rename(columns=str.upper).to_csv("feb.csv", index=False)
    plain().drop(columns="b").to_csv("mar.csv", index=False)
    status(
        "select jan.csv --target y --categories Mode --exclude Mode a --force b "
        "--save-project a.varsieve"
    )
    code, said = status("run a.varsieve --data feb.csv --save-project b.varsieve")
    assert code == 0 and "no column 'Mode'" in said
    assert labels(load_project("b.varsieve").results[0]) == {"B", "C"}
    assert "'b', which is forced in" in status("run a.varsieve --data mar.csv")[1]
    assert "holds the data" in status("run a.varsieve --data feb.csv --save-table jan.csv")[1]


def test_settings_follow_a_renamed_column():
    def asked(rain, flow):
        exclude = (f"{rain}(t-2)", f"{rain} sum3(t)", "Rain sum9")
        return Question(target=flow, exclude=exclude, skip=(f"{rain} <= 5", "1..9"))

    frame, names = pd.DataFrame(columns=["Rain", "Rain sum9", "Q"]), {"Rain": "P", "Q": "Flow"}
    plan = Plan(table=Table(frame=frame), question=asked("Rain", "Q"))
    moved, lapses = plan.with_data((), Table(frame=frame.rename(columns=names)), names)
    assert (moved.question, lapses) == (asked("P", "Flow"), "")


def test_a_renamed_column_may_be_absent_from_newer_data():
    plain().to_csv("data.csv", index=False)
    source, _ = Source(Path("data.csv"), {"rename": ("e=Echo", "f=Fox")}).read()
    plain().drop(columns="e").to_csv("data.csv", index=False)
    assert source.read()[0].options == {"rename": ("f=Fox",)}


def test_a_project_finds_data_that_moved_with_it():
    save_project(project_of(plain()), "a.varsieve")
    Path("new").mkdir()
    for name in ("a.varsieve", "data.csv"):
        shutil.move(name, "new")
    assert load_project("new/a.varsieve").plan.sources[0].origin.samefile("new/data.csv")


def test_run_repeats_a_project_with_or_without_its_spreadsheet(capsys):
    def printed(line):
        assert main([*line.split(), "--json"], None) == 0
        return json.loads(capsys.readouterr().out)

    plain().to_csv("data.csv", index=False)
    first = printed(
        "select data.csv --target y --method pmis,lasso --folds 2 --save-project a.varsieve"
    )
    assert [c["label"] for c in first["comparisons"][0]["consensus"]] == ["a", "c"]
    plain(400).to_csv("data.csv", index=False)
    assert printed("run a.varsieve --reload")["rows"] == 400
    Path("data.csv").unlink()
    assert printed("run a.varsieve") == first


def test_a_script_repeats_the_run_and_keeps_names_as_text(capsys):
    odd = 'a"); print(1)#'
    frame = example("river").frame[:400].rename(columns={"Rain": odd, "Flow": "=1+1"})
    question = Question(
        target="=1+1", horizon=1, target_lags=[0], variables={odd: Variable(lags=range(4))}
    )
    project = project_of(frame, question, ["validation"], ticked=("pmis",), seed=3)
    outcome, scope = project.outcomes[0], {}
    exec(script_of(project, outcome, None), scope)
    assert scope["result"].selected == outcome.result.selected
    assert capsys.readouterr().out.splitlines()[1:] == [
        str(outcome.evidence.validation.selected.measures)
    ]

    Path("data.csv").unlink()
    with pytest.raises(InputError, match="save the project"):
        script_of(project, outcome, None)
    by_hand = Outcome(edit(outcome.result, ["Wind(t)"]))
    project = replace(project, outcomes=(outcome, by_hand))
    save_project(project, "a.varsieve")
    exec(script_of(project, by_hand, Path("a.varsieve")), scope)
    assert labels(scope["result"]) == {"Wind(t)"}


def test_a_comparison_uses_the_folds_of_a_validation():
    frame = plain().assign(y=lambda t: t.y + t.b**2)
    results = [select(frame, "y", method=name) for name in ("auto", "pmis", "lasso")]
    comparison = compare(results, folds=3)
    assert {comparison.data.candidates[j].label for j in comparison.consensus} == {*"abc"}
    assert comparison.skills[2].error == validate(results[2], folds=3).selected.error
    assert comparison.skills[3].error < comparison.skills[2].error
    with pytest.raises(InputError, match="one table and question"):
        compare([results[0], select(frame, "a")])
