"""Relevance less redundancy: MIFS (Battiti, 1994) and mRMR, which differ only in the weight."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Traits
from varsieve.engine.core.monitor import Monitor, Step
from varsieve.engine.core.options import Option
from varsieve.engine.methods.filters.mi_rank import Relevance
from varsieve.engine.methods.ranking import tell_added


@dataclass(frozen=True, kw_only=True)
class _LessRedundancy(Relevance):
    traits = Traits(
        family="Filters", criterion="MI", search="Forward", non_linear=True, redundancy=True
    )
    score_name, score_unit = "Relevance less redundancy", ""

    max_inputs: Annotated[
        int | None,
        Option(
            "Number of inputs",
            "Choose exactly this many. Unset, it stops once no candidate's relevance beats both "
            "chance and its redundancy.",
            1,
        ),
    ] = None

    @abstractmethod
    def weight(self, chosen: int) -> float:
        """Of the summed MI between a candidate and that many chosen inputs."""

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        scorer, relevance = self.relevance(data, monitor)
        counted = self.max_inputs is not None
        bounds = np.zeros(len(relevance)) if counted else self.bounds(scorer, relevance)
        # Even unrelated variables show a little MI, which would pile up as false redundancy.
        untied = scorer.estimator.encode(np.arange(float(data.rows)))
        shuffles = np.random.default_rng(0).permuted(np.tile(untied, (8, 1)), axis=1)
        bias = float(scorer.information(shuffles, untied[None]).mean())
        redundancy, chosen = np.zeros(len(relevance)), dict[int, float]()
        while len(chosen) < self.room(data):
            monitor.progress(f"Choosing input {len(chosen) + 1}")
            scores = relevance - self.weight(max(len(chosen), 1)) * np.maximum(redundancy, 0)
            scores[list(chosen)] = -np.inf
            passing = counted | (scores > bounds)
            best = int(np.argmax(np.where(passing, scores, -np.inf) if passing.any() else scores))
            if forced := len(chosen) < len(data.forced):
                best = data.forced[len(chosen)]
            bound = None if counted or forced else float(bounds[best])
            if not (forced or passing[best]):
                monitor.emit(Step("rejected", data.candidates[best], float(scores[best]), bound))
                break
            chosen[best] = float(scores[best])
            tell_added(data, best, chosen[best], monitor, bound)
            if len(chosen) < self.room(data):
                shared = scorer.information(scorer.candidates, scorer.candidates[[best]])[:, 0]
                redundancy += shared - bias
        return chosen


@dataclass(frozen=True, kw_only=True)
class Mifs(_LessRedundancy):
    name = "mifs"
    title = "MIFS"
    summary = (
        "Adds the candidate whose mutual information with the target most exceeds β times what "
        "it shares with the chosen inputs."
    )

    beta: Annotated[
        float,
        Option(
            "β", "The weight of redundancy. 0 is a plain ranking; Battiti advises 0.5 to 1.", 0, 10
        ),
    ] = 0.5

    def weight(self, chosen: int) -> float:
        return self.beta


@dataclass(frozen=True, kw_only=True)
class Mrmr(_LessRedundancy):
    name = "mrmr"
    title = "mRMR"
    summary = (
        "Minimum redundancy, maximum relevance: like MIFS, but with the mean of what a candidate "
        "shares with the chosen inputs."
    )

    def weight(self, chosen: int) -> float:
        return 1 / chosen
