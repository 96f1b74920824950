"""What the selection saves a constructive network, as in Guan, Qi and Bao's Table 7."""

import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.learners.constructive import Growth, ScaledProblem, from_scratch, snapshot
from varsieve.engine.learners.samples import too_few_rows
from varsieve.engine.methods.result import Result


def network_check(result: Result, runs: int, monitor: Monitor) -> pd.DataFrame:
    """A row each for all candidates, for the selected inputs, and for the reduction in percent."""
    if reason := too_few_rows(result.data):
        raise InputError(reason)
    task = ScaledProblem(result.data, monitor, Growth(runs=runs))
    rows: dict[str, dict[str, float]] = {}
    for name, subset in {
        "All candidates": list(range(len(result.data.candidates))),
        "Selected": result.positions,
    }.items():
        monitor.progress(f"Growing networks: {name.lower()}", len(rows) / 2)
        rows[name] = snapshot(from_scratch(task, subset))
    table = pd.DataFrame(rows).T.drop(columns=["Training error (%)", "Validation error (%)"])
    before = table.iloc[0].where(table.iloc[0] > 0)
    table.loc["Reduction (%)"] = (100 * (1 - table.iloc[1] / before)).drop("Its standard deviation")
    return table.rename_axis("Inputs")
