import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from tables import plain

from varsieve.engine import InputError, Table, read_table
from varsieve.engine.batch import running
from varsieve.engine.batch.api import run_batch
from varsieve.engine.batch.items import BatchOptions
from varsieve.engine.candidates.question import Question
from varsieve.engine.cli.commands import main
from varsieve.engine.core.errors import Cancelled
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.methods.filters.pmis import Pmis
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.sources import Source
from varsieve.gui.launch import render_report


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(12):
        plain(seed=seed).to_csv(f"site{seed:02}.csv", index=False)
    return sorted(map(str, Path().glob("site*.csv")))


def plan_of(frame):
    return Plan(
        sources=(Source("river"),), table=Table.from_frame(frame), question=Question(target="y")
    )


def items_of(plan, folder, monitor=None, **options):
    return running.report_on_batch(
        Project(plan), BatchOptions(**options), Path(folder), monitor or Monitor()
    ).sheets()["Items"]


def test_one_bad_file_fails_alone(files, capsys):
    Path(files[1]).write_text("a,b\n1,2\n")
    plain().rename(columns=str.upper).to_csv(files[2], index=False, sep=";", decimal=",")
    assert main(f"select {files[0]} --target y --save-project a.varsieve".split(), None) == 0
    assert (
        main(
            ["batch", "a.varsieve", "--files", "site*.csv", "absent.csv", "--out", "out"],
            render_report,
        )
        == 1
    )
    assert "11 of 13 items finished. Most chose a and c." in capsys.readouterr().out
    items = read_table("out/summary.xlsx", sheet="Items").frame.set_index("Item")
    assert list(items.Problem.dropna().index) == [files[1], "absent.csv"]
    assert items["Selected inputs"][files[2]] == "a; c"
    assert "The inputs of each item" in Path("out/summary.html").read_text("utf-8")


def test_sites_and_targets(tmp_path):
    frame = pd.concat(
        [plain().assign(site=1), plain(seed=1).assign(site=2, y=lambda t: t.b + t.e / 9)]
    )
    plan = replace(plan_of(frame), question=Question(target="y", exclude=["e", "f"]))
    items = items_of(plan, tmp_path, each="site", targets=["y", "f"], validate=True)
    found = dict(zip(items.Item, items["Selected inputs"], strict=True))
    assert found == {"1, y": "a; c", "1, f": "", "2, y": "b", "2, f": ""}
    assert items["R² (NSE)"][0] > 0.9


def test_an_interrupted_batch_resumes_and_redoes_only_what_changed(files):
    plan = plan_of(plain())
    monitor = Monitor(listen=lambda event: event.share > 0.3 and monitor.cancelled.set())
    with pytest.raises(Cancelled):
        items_of(plan, "out", monitor, files=files)
    kept = {file: file.stat().st_mtime_ns for file in Path("out/items").iterdir()}
    assert 4 <= len(kept) < 12
    plain(350).to_csv(files[0], index=False)
    assert list(items_of(plan, "out", files=files).Rows) == [350, *[300] * 11]
    assert kept == {file: file.stat().st_mtime_ns for file in kept}


class Fatal(Pmis):
    def run(self, data, monitor):
        return os._exit(1) if data.rows == 77 else super().run(data, monitor)


def test_an_item_that_kills_its_worker_fails_alone(files, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    plain(77).to_csv(files[0], index=False)
    plan = replace(plan_of(plain()), ticked=("pmis",), tuned={"pmis": Fatal()})
    items = items_of(plan, "out", files=files[:3], workers=2)
    assert ["worker stopped" in problem for problem in items.Problem] == [True, False, False]


def test_stations_are_told_apart_by_every_digit(tmp_path):
    frame = pd.concat([plain(60).assign(site=s) for s in (12345.61, 12345.62, 7, float("nan"))])
    items = items_of(plan_of(frame), tmp_path, each="site", workers=1)
    assert list(items.Item) == ["7", "12345.61", "12345.62", "(blank)"]


def test_lock_files_are_passed_over_and_lapsed_settings_are_named(files):
    Path("~$site00.xlsx").write_bytes(bytes(165))
    plan = replace(
        plan_of(plain().assign(Mode=1)),
        sources=(Source(Path(files[0]), {"categories": ["Mode"]}),),
        question=Question(target="y", exclude=["Mode"]),
    )
    items = items_of(plan, "out", files=[files[0], "~$site00.xlsx"])
    assert list(items["Selected inputs"]) == ["a; c"]
    assert "no column 'Mode'" in items.Cautions[0]


def test_a_cluster_without_workers_says_so(files, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("varsieve.engine.batch.workers._PATIENCE_SECONDS", 0)
    empty = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**empty) as cluster,
        pytest.raises(InputError, match="no workers"),
    ):
        items_of(plan_of(plain()), "out", files=files[:1], scheduler=cluster.scheduler_address)


def test_a_batch_from_python(files):
    assert main(f"select {files[0]} --target y --save-project a.varsieve".split(), None) == 0
    items = run_batch("a.varsieve", "out", files=["site0[01].csv", Path("absent.csv")])
    assert dict(items["Selected inputs"]) == {files[0]: "a; c", files[1]: "a; c", "absent.csv": ""}
    assert "no file" in items.Problem["absent.csv"]
    assert len(read_table("out/summary.xlsx", sheet="Items").frame) == 3


def test_a_batch_needs_something_to_vary(tmp_path):
    with pytest.raises(InputError, match="Name the files"):
        items_of(plan_of(plain()), tmp_path)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(files):
    distributed = pytest.importorskip("distributed")

    def spawn(program, *arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *common]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        spawn("scheduler", "--port", "0", "--scheduler-file", "s.json")
        own = ["--scheduler-file", "s.json", "--nthreads", "1", "--no-nanny"]
        workers = [spawn("worker", *own) for _ in range(2)]
        with distributed.Client(scheduler_file="s.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        monitor = Monitor(listen=lambda event: event.share > 0.2 and workers[0].kill())
        there = items_of(plan_of(plain()), "there", monitor, files=files, scheduler=address)
        assert workers[0].wait(10) != 0
    pd.testing.assert_frame_equal(there, items_of(plan_of(plain()), "here", files=files))
    for file in Path("here/items").iterdir():
        assert file.read_text() == Path("there/items", file.name).read_text()
