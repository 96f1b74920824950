"""Telling a ready list of inputs as steps."""

from collections.abc import Iterable, Sequence

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import BarChart, Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import Action, Monitor, Step
from varsieve.engine.stats.information import BinnedDensity, Estimator
from varsieve.engine.stats.one_se import Score
from varsieve.engine.stats.residuals import Regression

_TOP = 10
_MOST_SHOWN = 40
KEEP_HELP = (
    "Significance allows for skew, autocorrelation and the number of candidates. "
    f"The top is the most inputs, or {_TOP}."
)


def tell_added(
    data: Dataset,
    position: int,
    score: float,
    monitor: Monitor,
    bound: float | None = None,
    error: float | None = None,
) -> None:
    action: Action = "forced" if position in data.forced else "added"
    monitor.emit(Step(action, data.candidates[position], score, bound, error))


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
        chain[j] = regression.partial_information(
            j, list(chain), estimator or BinnedDensity(data.rows)
        )
        tell_added(data, j, chain[j], monitor, error=regression.residuals(list(chain), []).error)
    return chain


def keep_leaders(
    data: Dataset, scores: Floats, bounds: Floats | None, room: int, monitor: Monitor
) -> dict[int, float]:
    """The forced inputs, then the largest scores of either sign that beat their bounds."""
    order = [j for j in _largest_first(scores) if j not in data.forced]
    passing = [j for j in order if bounds is None or abs(scores[j]) > bounds[j]]
    chosen = {j: float(scores[j]) for j in [*data.forced, *passing][:room]}
    missed = [j for j in order if j not in chosen][:1] if len(chosen) < room else []
    for j in [*chosen, *missed]:
        action: Action = "forced" if j in data.forced else "added" if j in chosen else "rejected"
        bound = None if bounds is None else float(bounds[j])
        monitor.emit(Step(action, data.candidates[j], float(scores[j]), bound))
    return chosen


def keep_top(
    data: Dataset, scores: Floats, count: int | None, monitor: Monitor
) -> dict[int, float]:
    return keep_leaders(data, scores, None, count or max(_TOP, len(data.forced)), monitor)


def show_ranking(data: Dataset, scores: Floats, title: str, monitor: Monitor) -> None:
    best = _largest_first(scores)[:_MOST_SHOWN]
    names = tuple(data.candidates[j].label for j in best)
    monitor.show(
        BarChart(
            title="The candidates, best first", value_title=title, names=names, values=scores[best]
        )
    )


def choice_chart(scores: Sequence[Score], x: Floats, chosen: int, x_title: str) -> XYChart:
    errors = np.array([score.value for score in scores])
    return XYChart(
        title=f"Cross-validated error by {x_title.lower()}",
        x_title=x_title,
        y_title="Share of the variance",
        series=(
            Series("Error", x, errors),
            Series("Chosen", x[[chosen]], errors[[chosen]], "points"),
        ),
        x_kind="number" if (x % 1).any() else "count",
    )


def tell_all(data: Dataset, chosen: dict[int, float], monitor: Monitor) -> dict[int, float]:
    """Emit a step for each input of a finished selection, and return it."""
    monitor.hold(chosen)
    for j, score in chosen.items():
        tell_added(data, j, score, monitor)
    return chosen


def _largest_first(scores: Floats) -> list[int]:
    """Rounding, which depends on the processor, breaks no tie."""
    return list(np.argsort(-np.abs(scores).round(9), kind="stable").tolist())
