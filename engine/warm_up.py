"""Tiny runs that between them call every kernel, so that the user's own run waits for none."""

from contextlib import suppress

import numpy as np

from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import make
from varsieve.engine.core.table import Table
from varsieve.engine.examples.tables import example
from varsieve.engine.kernels.cache import cache_folder
from varsieve.engine.methods.catalog import method_named
from varsieve.engine.methods.runner import choose, run
from varsieve.engine.model.model import fit_model

_DONE = "complete"
# In the order that a user is likely to need them.
_RUNS: tuple[tuple[str, dict[str, object]], ...] = (
    ("mi-rank", {}),
    ("partial-correlation", {}),
    ("auto", {}),
    ("pmis", {}),
    ("forward", {}),
    ("rfe", {}),
    ("mi-rank", {"estimator": "exact"}),
    ("mi-rank", {"estimator": "knn"}),
)


def is_warm() -> bool:
    """Whether every kernel has been compiled on this computer."""
    return (cache_folder() / _DONE).exists()


def warm_up(monitor: Monitor) -> None:
    """Reports progress only the first time, when the kernels are compiled rather than loaded."""
    is_first = not is_warm()
    data = prepare(
        Table.from_frame(example("classes").frame.iloc[:60, :4]), Question(target="Vibration")
    ).data
    river = example("river").frame[["Rain", "Flow"]][:300]
    river = river.assign(Rain=river.Rain.where(np.arange(300) % 50 > 0))
    lagged = prepare(Table.from_frame(river), Question(target="Flow"))
    for number, (name, options) in enumerate(_RUNS):
        if is_first:
            monitor.progress(
                "Preparing the methods for this computer, once only", number / len(_RUNS)
            )
        choose(data, make(method_named(name), options), monitor.silent())
        if name == "auto":
            fit_model(run(lagged, method_named(name)(), monitor.silent()), "best", monitor.silent())
    with suppress(OSError):
        (cache_folder() / _DONE).touch()
