"""How time and memory grow with ten times the rows or the candidates, and what two threads gain.

python scaling.py [METHOD ...], where `lags` is the search for lags with its held-out test.
Memory is read from /proc, so this runs on Linux.
"""

import json
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from varsieve.engine import InputError, select, verdict
from varsieve.engine.methods.catalog import METHODS

WRAPPERS = ["single-variable", "grida", "forward"]
FILTERS = [kind.name for kind in METHODS if kind.traits.family in ("Recommended", "Filters")]
SHAPES = [(10_000, 100), (100_000, 100), (10_000, 1000)]


def table(rows, columns, seed=41):
    x = np.random.default_rng(seed).random((columns + 1, rows))
    x[-1] = 3 * x[-1] + 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3]
    return pd.DataFrame(x.T, columns=[*map(str, range(columns)), "y"], copy=False)


def memory(field):
    line = next(
        line for line in Path("/proc/self/status").read_text().split("\n") if line.startswith(field)
    )
    return 1024 * int(line.split()[1])


def timed(frame, method, threads=2):
    started = perf_counter()
    steps = {"max_inputs": 2} if method == "forward" else {}
    result = select(frame, "y", method=method, threads=threads, **steps)
    return perf_counter() - started, result.selected


def measure(method, rows, columns):
    timed(table(500, 10), method)
    program, frame = memory("VmRSS"), table(rows, columns)
    first, selected = timed(frame, method)
    peak = (memory("VmHWM") - program) / (8 * rows * columns)
    repeats = range(1 if first > 3 else 3)
    two, one = (min(timed(frame, method, threads)[0] for _ in repeats) for threads in (2, 1))
    assert timed(frame, method, 1)[1] == selected
    return two, peak, one / two


def plant(rows, columns, seed=43):
    x = lfilter([0.4], [1, -0.9], np.random.default_rng(seed).normal(size=(columns + 1, rows)))
    x[-1] = 0.2 * x[-1] + np.roll(lfilter([0.1], [1, -0.95], x[0]), 17) + np.roll(x[1], 60)
    times = pd.date_range("2024", periods=rows, freq="min")
    return pd.DataFrame(x.T, times, [*map(str, range(columns)), "y"], copy=False)


def lags():
    def seconds(rows, columns, delay):
        frame, times = plant(rows, columns), []
        for _ in range(3):
            started = perf_counter()
            result = select(frame, "y", longest_delay=delay)
            found = perf_counter()
            verdict(result)
            times.append((found - started, perf_counter() - found))
            assert {c.variable for c in result.selected if not c.is_calendar} == {"0", "1"}
        return np.min(times, axis=0)

    for rows, columns, delay in ((5000, 30, 100), (50_000, 50, 1000)):
        base = seconds(rows, columns, delay)
        print(f"Search and test of {rows:,} × {columns}, to {delay} steps: {base.round(2)} s")
        for name, factors in zip(
            ("rows", "variables", "delay"), 1 + 9 * np.eye(3, dtype=int), strict=True
        ):
            ratios = seconds(*(factors * (rows, columns, delay)).tolist()) / base
            print(f"  10 × {name}: {ratios.round(1)} times as long", flush=True)


def apart(method, shape):
    command = [sys.executable, __file__, "--one", method, *map(str, shape)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


if __name__ == "__main__" and sys.argv[1:2] == ["--one"]:
    try:
        print(json.dumps(measure(sys.argv[2], *map(int, sys.argv[3:]))))
    except InputError:
        print(json.dumps([np.nan] * 3))
elif __name__ == "__main__" and sys.argv[1:] == ["lags"]:
    lags()
elif __name__ == "__main__":
    print("| Method | Seconds | 10 × rows | 10 × candidates | Peak memory | Two threads |")
    for method in sys.argv[1:] or FILTERS + WRAPPERS:
        (base, *_), long, wide = (apart(method, shape) for shape in SHAPES)
        print(
            f"| `{method}` | {base:.2g} | {long[0] / base:.1f} | {wide[0] / base:.1f} "
            f"| {long[1]:.1f}, {wide[1]:.1f} | {long[2]:.2f}, {wide[2]:.2f} |",
            flush=True,
        )
