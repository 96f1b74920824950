"""The time estimate against real runs: python estimates.py [FOLDER OF PUBLIC DATA].

With --fit [METHOD ...], it times methods on made-up tables and rewrites resources/timing.json.
"""

import json
import os
import sys
import threading
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from varsieve.engine import Table, example, read_table
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.gathering import Outcome, tested
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.examples.tables import EXAMPLES
from varsieve.engine.methods.catalog import DEFAULT, METHODS, method_named
from varsieve.engine.methods.runner import run
from varsieve.engine.methods.timing import TEST, Workload, predicted, predicted_test
from varsieve.engine.warm_up import warm_up

FILE = Path(__file__).parents[2] / "resources" / "timing.json"
USUAL_POWERS = np.array([0, 1, 0.5, 1, 0.3, 0, 0, 0])
LONGEST = 8
VARIED = {
    "pmis": {"estimator": "knn"},
    "mi-rank": {"estimator": "exact"},
    "forward": {"learner": "mlp"},
    "stepwise": {"learner": "linear"},
    "genetic": {"population": 60},
    "backward": {"criterion": "hold-out"},
    "exhaustive": {"max_inputs": 2},
    "mse-2": {"runs": 20},
}


def made_up(seed):
    rng = np.random.default_rng(seed)
    rows, size = (round(np.exp(rng.uniform(*np.log(ends)))) for ends in ((150, 40_000), (4, 150)))
    lags = min(size // 2, 6) if seed % 3 == 0 else 1
    memory = 0.8 * (lags > 1)
    x = lfilter([1 - memory**2], [1, -memory], rng.normal(size=(max(2, size // lags), rows)))
    x += rng.uniform(0, 1) * x[0]
    used = x[: rng.integers(1, 9)]
    y = sum(v + np.sin(2 * v) * (j % 2) for j, v in enumerate(used)) + used[0] * used[-1] / 2
    y = lfilter([1], [1, -memory], y + rng.uniform(0.2, 1) * y.std() * rng.normal(size=rows))
    y = np.exp(y / y.std() / 2) if seed % 2 else y
    y = pd.qcut(y, rng.integers(2, 10)).astype(str) if seed % 3 == 1 and seed % 2 == 0 else y
    question = Question(
        target="y", lags=range(lags), target_lags=range(1, lags) if seed % 2 else ()
    )
    return prepare(Table.from_frame(pd.DataFrame(x.T).assign(y=y)), question)


def catchment(seed):
    """No small model fits its stores exactly, which is what makes real records slow."""
    rng = np.random.default_rng(seed)
    rows, lags = round(np.exp(rng.uniform(6, 9.3))), range(rng.integers(3, 12))
    rain = rng.gamma(0.5, 6, rows) * (rng.random(rows) < 0.5)
    warmth = 1.3 + np.sin(np.arange(rows) / 58) + 0.15 * rng.normal(size=(3, rows))
    wetness = lfilter([0.05], [1, -0.95], rain / (0.5 + warmth[0] ** 2))
    runoff = rain * wetness**1.5
    flow = lfilter([0, 0.1, 0.2, 0.1], [1, -0.6], runoff) + lfilter([0.02], [1, -0.97], runoff)
    flow *= np.exp(lfilter([0.03], [1, -0.7], rng.normal(size=rows)))
    frame = pd.DataFrame(warmth.T).assign(rain=rain, y=flow)
    return prepare(
        Table.from_frame(frame), Question(target="y", horizon=1, lags=lags, target_lags=lags)
    )


def timed(prepared, method, longest=LONGEST):
    """Seconds on the clock and on the cores, unless it is refused or takes too long."""
    if method.why_refused(prepared.data):
        return None
    monitor, started = Monitor(), process_time()
    (timer := threading.Timer(longest, monitor.cancelled.set)).start()
    result = run(prepared, method, monitor)
    timer.cancel()
    return None if result.cancelled else (result.seconds, process_time() - started)


def timed_test(prepared, method, test=None):
    """The same for the test that follows a run."""
    result = run(prepared, method, Monitor())
    clock, busy = perf_counter(), process_time()
    tested(Outcome(result), EvidenceOptions(test=test), Monitor())
    return (perf_counter() - clock, process_time() - busy) if result.selected else None


def powers_of(features, seconds):
    """Least squares, pulled a little toward the usual powers."""
    pull = 0.5 * np.diag(np.arange(len(USUAL_POWERS)) > 0)
    known = np.vstack([features, pull]), np.concatenate([np.log(seconds), pull @ USUAL_POWERS])
    return np.linalg.lstsq(*known)[0]


def fit(names):
    tables = sorted(
        [*map(made_up, range(36)), *map(catchment, range(10))],
        key=lambda prepared: prepared.data.x.size,
    )
    loads, cores, fits = (
        [Workload.of(prepared) for prepared in tables],
        os.cpu_count(),
        json.loads(FILE.read_text()),
    )
    jobs = {kind.name: (kind(), timed) for kind in METHODS}
    jobs[TEST] = DEFAULT(), partial(timed_test, test="fixed")
    for name in names or jobs:
        (method, timer), features, efforts, times = jobs[name], [], [], []
        for prepared, load in zip(tables, loads, strict=True):
            effort = method.effort(prepared.data)
            if len(times) > 6:
                powers = powers_of(features, np.array(times)[:, 0] / efforts)
                if np.exp(load.features(method) @ powers) * effort > LONGEST / 2:
                    continue
            if found := timer(prepared, method):
                features.append(load.features(method))
                efforts.append(effort)
                times.append(found)
        clock, busy = np.array(times).T
        shared = float(np.clip((1 - clock.sum() / busy.sum()) / (1 - 1 / cores), 0, 0.97))
        one_core = clock / (1 - shared + shared / cores) / efforts
        fits[name] = np.round([shared, *powers_of(features, one_core)], 2).tolist()
        print(name, len(times), fits[name], flush=True)
    lines = (f"  {json.dumps(name)}: {values}" for name, values in fits.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def unseen(folder):
    for name in EXAMPLES:
        yield name, prepare(example(name), EXAMPLES[name].question)
    forecast = Question(target="Q", horizon=1, lags=range(5), target_lags=range(5))
    records = {
        "fulda_climate.csv": forecast,
        "bike_hour.csv": Question(target="cnt", horizon=24),
        "AirQualityUCI.csv": Question(target="CO(GT)", lags=range(2)),
        "kamyr-digester.csv": Question(target="Y-Kappa"),
    }
    for name, question in records.items() if folder else ():
        yield name, prepare(read_table(next(Path(folder).rglob(name))), question)


def check(folder=None):
    methods = [kind() for kind in METHODS] + [method_named(n)(**o) for n, o in VARIED.items()]
    errors = []

    def compare(what, guess, timing):
        taken = (timing or [np.inf])[0]
        # Under a second, the window says only that.
        errors.append(abs(np.log(max(guess, 0.5) / np.clip(taken, 0.5, 1e9))))
        if errors[-1] > np.log(3):
            print(f"{what}: estimated {guess:.2g} s, took {taken:.2g} s")

    for name, prepared in unseen(folder):
        load = Workload.of(prepared)
        for method in (method for method in methods if not method.why_refused(prepared.data)):
            if (guess := predicted(load, method)) < LONGEST:
                compare(f"{name}, {method.name}", guess, timed(prepared, method, 4 * LONGEST))
        if timing := timed_test(prepared, DEFAULT()):
            guess = predicted_test(load, DEFAULT(), predicted(load, DEFAULT()), 5)
            compare(f"{name}, {TEST}", guess, timing)
    print(f"Within a factor of 3: {sum(np.array(errors) <= np.log(3))} of {len(errors)} runs")


if __name__ == "__main__":
    warm_up(Monitor())
    fit(sys.argv[2:]) if sys.argv[1:2] == ["--fit"] else check(*sys.argv[1:])
