"""Partial mutual information selection (Sharma, 2000; May, Dandy and Maier, 2011, section 7.5)."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor, Step
from varsieve.engine.core.options import Option
from varsieve.engine.methods.ranking import tell_chain
from varsieve.engine.stats import stopping
from varsieve.engine.stats.information import ESTIMATOR, ESTIMATORS
from varsieve.engine.stats.mi_scorer import MiScorer
from varsieve.engine.stats.residuals import Regression, Residuals

_RULES = {
    "best-of-many": stopping.best_of_many,
    "bootstrap": stopping.bootstrap,
    "critical": stopping.critical_value,
    "hampel": stopping.hampel,
}


@dataclass(frozen=True, kw_only=True)
class Pmis(Method):
    name = "pmis"
    title = "Partial mutual information"
    summary = (
        "Adds the input that says most about what the chosen inputs leave unexplained, until "
        "none beats chance."
    )
    traits = Traits(
        family="Filters", criterion="PMI", search="Forward", non_linear=True, redundancy=True
    )
    score_name = "Partial mutual information"

    estimator: Annotated[str, ESTIMATOR] = "binned"
    stop: Annotated[
        str,
        Option(
            "Stopping rule",
            "Only the first allows for picking the best of many candidates, and for "
            "autocorrelation.",
            choices={
                "best-of-many": "Best of many, under time shifts",
                "bootstrap": "Bootstrap, as published",
                "critical": "Critical values",
                "aic": "AIC",
                "hampel": "Hampel test",
            },
        ),
    ] = "best-of-many"
    significance: Annotated[
        float | None,
        Option(
            "Significance",
            "For the first rule, the accepted chance of adding any useless input: 0.02. The "
            "bootstrap and critical values apply 0.05 to one candidate with independent rows.",
            0.001,
            0.5,
        ),
    ] = None
    draws: Annotated[
        int, Option("Draws", "The number of shifts or shuffles behind each bound.", 20, 5000)
    ] = 100
    guided: Annotated[
        bool,
        Option(
            "Fit a trend first",
            "Remove a smooth trend before the kernel regression. Off is as published.",
        ),
    ] = True
    recheck: Annotated[
        bool,
        Option(
            "Recheck at the end",
            "Drop inputs that later ones have made redundant. Off is as published.",
        ),
    ] = True

    def why_unsuitable(self, data: Dataset) -> str | None:
        return ESTIMATORS[self.estimator].why_unsuitable(data.rows) or super().why_unsuitable(data)

    def effort(self, data: Dataset) -> float:
        return (1 + ESTIMATORS[self.estimator].effort(data.rows) * self.draws / 100) / 2

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        search = _Search(self, data, monitor)
        search.grow()
        if self.recheck:
            search.prune()
        if search.chosen:
            monitor.tables["Relative information"] = self._shares(data, search.chosen)
        return search.chosen

    def _shares(self, data: Dataset, chosen: dict[int, float]) -> pd.DataFrame:
        """Eqs. 18 and 19 of the review. Unlike importance, they depend on the order of entry."""
        nats = np.array(self.within_entropy(data, chosen.values()))
        return pd.DataFrame(
            {
                "Partial information (nats)": nats,
                "Joint information (nats)": nats.cumsum(),
                "Share of the information (%)": 100 * nats / (nats.sum() or 1),
            },
            pd.Index([data.candidates[j].label for j in chosen], name="Input"),
        )


class _Round(NamedTuple):
    """What some inputs leave unexplained."""

    scorer: MiScorer
    left: Residuals
    aic: float

    def information(self, place: int, estimate: float) -> float:
        pair = self.left.candidates[place], self.left.target
        return self.scorer.estimator.unblurred(estimate, *pair)


class _Search:
    def __init__(self, options: Pmis, data: Dataset, monitor: Monitor) -> None:
        self.options, self.data, self.monitor = options, data, monitor
        self.estimator = ESTIMATORS[options.estimator](data.rows)
        self.regression = Regression(data, monitor, options.guided)
        self.chosen = tell_chain(data, data.forced, monitor, self.regression, self.estimator)
        self.level = options.significance or (0.02 if options.stop == "best-of-many" else 0.05)

    def _round(self, given: list[int], entrants: list[int]) -> _Round:
        left = self.regression.residuals(given, entrants)
        data = self.data
        # Once the target's past is in, what memory is left of overlapping forecasts is chance.
        is_memory_sought = not (data.dependence.overlap and data.own_past[given].any())
        own_past = data.own_past[entrants] & is_memory_sought
        scorer = MiScorer.of(
            self.estimator, left.candidates, left.target, own_past, self.monitor, data.dependence
        )
        aic = self.data.rows * np.log(left.error + 1e-12) + 2 * left.parameters
        return _Round(scorer, left, float(aic))

    def _information(self, candidate: int, given: list[int]) -> float:
        return self.regression.partial_information(candidate, given, self.estimator)

    def _others(self, chosen: list[int]) -> list[int]:
        return [j for j in range(len(self.data.candidates)) if j not in chosen]

    def grow(self) -> None:
        options, data = self.options, self.data
        most = min(options.room(data), data.rows // 3)
        others = self._others(list(self.chosen))
        now = self._round(list(self.chosen), others)
        while len(self.chosen) < most and (error := now.left.error) > 1e-9:
            self.monitor.progress(
                f"Testing {len(others):,} candidates for input {len(self.chosen) + 1}"
            )
            scores = now.scorer.scores()
            best, bound = int(np.argmax(scores)), None
            if options.stop in _RULES:
                verdict = _RULES[options.stop](now.scorer, scores, self.level, options.draws)
                best, bound = verdict.best, verdict.bound
            j, score = others.pop(best), float(scores[best])
            if bound is None or score > bound:
                score, aic = now.information(best, score), now.aic
                del now  # Its residuals are as large as the candidates.
                now = self._round([*self.chosen, j], others)
                if bound is not None or now.aic < aic:
                    self.chosen[j] = score
                    self.monitor.emit(
                        Step("added", data.candidates[j], score, bound, now.left.error)
                    )
                    continue
            self.monitor.emit(Step("rejected", data.candidates[j], score, bound, error))
            return

    def prune(self) -> None:
        """Test each earlier input as if it came last, and keep the scores a true chain."""
        options, first = self.options, list(self.chosen)
        for j in [j for j in first[:-1] if j not in self.data.forced][::-1]:
            self.monitor.progress("Rechecking the chosen inputs")
            rest = [other for other in self.chosen if other != j]
            scorer, left, _ = self._round(rest, [j])
            scores = scorer.scores()
            bound = stopping.best_of_many(scorer, scores, self.level / 2, options.draws).bound
            if scores[0] <= bound:
                del self.chosen[j]
                self.monitor.emit(
                    Step("dropped", self.data.candidates[j], float(scores[0]), bound, left.error)
                )
        order = list(self.chosen)
        for place, j in enumerate(order):
            if order[:place] != first[:place] or j != first[place]:
                self.chosen[j] = self._information(j, order[:place])
