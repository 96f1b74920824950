"""Peak memory, a training epoch beside scikit-learn's, and how soon Cancel acts."""

import subprocess
import sys
import threading
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from time import perf_counter
from timeit import repeat

import numpy as np
import pandas as pd
from scaling import plant
from sklearn.neural_network import MLPRegressor

from varsieve.engine import Table
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.errors import Cancelled
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.gathering import PIECES, Outcome, with_evidence
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.kernels import network
from varsieve.engine.methods.catalog import DEFAULT, METHODS
from varsieve.engine.methods.runner import run
from varsieve.engine.model.model import fit_model
from varsieve.engine.warm_up import warm_up


def table(rows, columns):
    x = np.random.default_rng(0).random((columns + 1, rows))
    x[-1] += 10 * np.sin(np.pi * x[0] * x[1]) + 10 * x[2]
    return Table.from_frame(pd.DataFrame(x.T, columns=[*map(str, range(columns)), "y"], copy=False))


def seconds_to_stop(work, *moments):
    """The longest wait, if Cancel comes at each of those seconds."""
    waits = [0.0]
    for after in moments:
        monitor, started = Monitor(), perf_counter()
        (timer := threading.Timer(after, monitor.cancelled.set)).start()
        with suppress(Cancelled):
            work(monitor)
        timer.cancel()
        waits.append(perf_counter() - started - after)
    return max(waits)


def cancelling_on_a_long_record():
    warm_up(Monitor())
    frame = plant(500_000, 50)
    prepared = prepare(Table.from_frame(frame), Question(target="y"))
    result = run(prepared, DEFAULT(), Monitor())

    def gather(piece, monitor):
        with_evidence(Outcome(replace(result)), [piece], EvidenceOptions(), monitor)

    works = {
        "lags": lambda monitor: run(replace(prepared), DEFAULT(), monitor),
        **{piece: partial(gather, piece) for piece in PIECES},
        **{form: partial(fit_model, result, form) for form in ("best", "equation")},
    }
    waits = {
        name: round(seconds_to_stop(work, 0.02, 0.1, 0.3, 0.8, 2), 2)
        for name, work in works.items()
    }
    print(f"Seconds to stop at {frame.shape}:", waits)


def cancelling():
    small = prepare(table(100, 4), Question(target="y"))
    for kind in METHODS:
        run(small, kind(), Monitor())
    for shape in ((20_000, 100), (20, 5000), (2000, 12)):
        prepared = prepare(table(*shape), Question(target="y"))
        suited = [kind() for kind in METHODS if not kind().why_unsuitable(prepared.data)]
        waits = {m.name: seconds_to_stop(partial(run, prepared, m), 0.05, 0.3, 0.8) for m in suited}
        slowest = sorted(waits, key=waits.get)[-3:]
        print(f"Slowest to stop at {shape}:", {name: round(waits[name], 2) for name in slowest})


def epochs(rows, inputs, hidden, outputs, count=200):
    rng = np.random.default_rng(0)
    x, y = rng.random((inputs + 1, rows), np.float32), rng.random((outputs, rows), np.float32)
    start = rng.normal(size=hidden * (inputs + 1 + outputs) + outputs).astype(np.float32)
    batch, shape = network.Patterns(x, y, 0 * y), network.Shape(hidden, 1, False)
    schedule = network.Schedule(count, 5, np.inf, -1.0, 0.0)
    peer = MLPRegressor(
        hidden_layer_sizes=[hidden],
        activation="logistic",
        batch_size=rows,
        max_iter=count,
        n_iter_no_change=count,
        shuffle=False,
    )
    works = (
        lambda: network.rprop(start, np.ones_like(start), shape, batch, batch, schedule),
        lambda: peer.fit(x[1:].T, y.T),
    )
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = (min(repeat(work, number=1, repeat=3)) / count * 1e6 for work in works)
    print(
        f"Epoch of {rows} rows, {inputs}-{hidden}-{outputs}: {ours:.0f} µs against {theirs:.0f} "
        f"µs, {theirs / ours:.1f} times"
    )


def peak_memory():
    import resource

    run(
        prepare(table(50_000, 100), Question(target="y")),
        next(m for m in METHODS if m.name == "pmis")(),
        Monitor(),
    )
    print(
        f"pmis at 50,000 × 100: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB"
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["memory"]:
        peak_memory()
    else:
        subprocess.run([sys.executable, __file__, "memory"], check=True)
        for sizes in ((384, 8, 10, 2), (495, 10, 25, 11), (5000, 20, 6, 1), (5000, 50, 20, 3)):
            epochs(*sizes)
        cancelling()
        cancelling_on_a_long_record()
