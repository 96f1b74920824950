import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tables import plain

from varsieve import engine
from varsieve.engine import example, select, stand_ins, validate
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.kernels.compiler import KERNELS
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.methods.timing import Stopwatch, Workload
from varsieve.engine.warm_up import warm_up

USE_A_KERNEL = """
import sys
from pathlib import Path
import numpy as np, platformdirs
platformdirs.user_cache_path = lambda *_: Path("cache").absolute()
import varsieve.engine
varsieve.engine.__path__[:] = ["engine"]
from varsieve.engine.kernels.weights import weighted_sums as kernel
one, group = np.ones((1, 1), "f4"), np.array([0])
weight = kernel(one, group, 0 * one, group + 1, one)[0, 0]
print(round(float(weight), 2), kernel.stats.cache_misses.total())
"""


@pytest.fixture
def start(tmp_path):
    """Runs a kernel in a fresh copy of the engine. Gives its value, and whether it compiled."""
    shutil.copytree(Path(engine.__file__).parent, tmp_path / "engine")
    command = [sys.executable, "-B", "-c", USE_A_KERNEL]
    return lambda: subprocess.check_output(command, cwd=tmp_path, text=True).split()


def test_the_cache_is_used_mended_and_never_stale(start, tmp_path):
    assert [start(), start()] == [["0.61", "1"], ["0.61", "0"]]
    for file in tmp_path.glob("cache/**/*.nbc"):
        contents = bytearray(file.read_bytes())
        contents[2000:2100] = bytes(100 * [7])
        file.write_bytes(contents)
    assert [start(), start()] == [["0.61", "1"], ["0.61", "0"]]
    called = tmp_path / "engine" / "kernels" / "elementary.py"
    called.write_text(called.read_text("utf-8").replace("-1.442695041", "-2.885390082"), "utf-8")
    assert start() == ["0.37", "1"]


def test_kernels_run_where_nothing_can_be_cached(start, tmp_path):
    (tmp_path / "cache").touch()
    assert start() == ["0.61", "1"]


def test_nothing_is_left_to_compile_after_the_warm_up():
    warm_up(Monitor())
    known = [len(kernel.signatures) for kernel in KERNELS]
    for table, target in ((plain(80), "y"), (example("classes").frame[:90], "State")):
        for kind in METHODS:
            if not (kind.name == "box-jenkins" and target == "State"):
                result = select(table, target, method=kind.name, max_inputs=2)
        assert validate(result, folds=2).folds == 2 and stand_ins(result, folds=2)
    select(plain(17_000), "y", lags=[0, 1])
    assert [k.__name__ for k, n in zip(KERNELS, known, strict=True) if len(k.signatures) > n] == []


def test_the_estimate_follows_the_work_and_learns():
    small, large = (
        Workload.of(prepare(engine.Table.from_frame(plain(rows)), Question(target="y")))
        for rows in (300, 30_000)
    )
    forward, watch = next(kind for kind in METHODS if kind.name == "forward"), Stopwatch()
    times = [
        watch.estimate(load, forward(learner=name))
        for load, name in ((small, "grnn"), (large, "grnn"), (large, "mlp"))
    ]
    assert times == sorted(times)
    watch.learn(large, forward(), 123.0)
    assert watch.estimate(large, forward()) == 123.0


def test_a_category_that_starts_late_does_not_upset_the_estimate():
    table = plain(6000).assign(z=["old"] * 5500 + ["new"] * 500)
    assert Workload.of(prepare(engine.Table.from_frame(table), Question(target="y"))).inputs == 2
