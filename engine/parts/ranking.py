"""Telling a ready list of inputs as steps."""

from collections.abc import Iterable

from varsieve.engine.dataset import Dataset
from varsieve.engine.monitor import Monitor, Step
from varsieve.engine.parts.dependence import BinnedDensity, Estimator
from varsieve.engine.parts.residuals import Regression


def tell_chain(
    data: Dataset,
    order: Iterable[int],
    monitor: Monitor,
    regression: Regression | None = None,
    estimator: Estimator | None = None,
) -> dict[int, float]:
    """Emit a step for each input, with its partial mutual information given those before it."""
    regression = regression or Regression(data, monitor, guided=True)
    chain: dict[int, float] = {}
    for j in order:
        monitor.check()
        chain[j] = regression.partial_information(
            j, list(chain), estimator or BinnedDensity(data.rows)
        )
        error = regression.residuals(list(chain), []).error
        monitor.emit(
            Step(
                "forced" if j in data.forced else "added", data.candidates[j], chain[j], None, error
            )
        )
    return chain
