"""A model of each candidate alone (May, Dandy and Maier, 2011, section 5.1)."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import chunks
from varsieve.engine.core.options import Option
from varsieve.engine.methods.ranking import show_ranking
from varsieve.engine.methods.wrappers.scorer import Scorer
from varsieve.engine.methods.wrappers.wrapper import Wrapper, traits


@dataclass(frozen=True, kw_only=True)
class SingleVariable(Wrapper):
    name = "single-variable"
    title = "Single-variable regression"
    summary = (
        "Trains a model on each candidate alone, and keeps all that clearly beat the mean. It "
        "keeps redundant inputs too."
    )
    traits = traits("Ranking", redundancy=False)
    score_name = "Gain alone"

    def bound(self, scorer: Scorer, candidate: int) -> float:
        return scorer.score(frozenset()).value - scorer.score(frozenset([candidate])).standard_error

    def search(self, scorer: Scorer, room: int) -> dict[int, float]:
        alone = [frozenset([j]) for j in range(len(scorer.data.candidates))]
        values = np.array(
            [score.value for score in scorer.scores(alone, "Training a model on each candidate")]
        )
        gains = scorer.score(frozenset()).value - values
        show_ranking(scorer.data, np.maximum(gains, 0), "Gain over the mean", scorer.monitor)
        chosen, told_of_miss = {j: float(gains[j]) for j in sorted(scorer.forced)}, False
        for j in sorted(scorer.free, key=lambda j: values[j]):
            if len(chosen) == room or (told_of_miss and gains[j] <= 0):
                break
            if values[j] < (bound := self.bound(scorer, j)):
                chosen[j] = float(gains[j])
                scorer.tell("added", j, alone[j], bound)
            elif not told_of_miss:
                told_of_miss = True
                scorer.tell("rejected", j, alone[j], bound)
        return chosen


@dataclass(frozen=True, kw_only=True)
class Grida(SingleVariable):
    name = "grida"
    title = "GRIDA"
    summary = (
        "Keeps each candidate whose model alone beats the models of its own shuffled values. It "
        "keeps redundant inputs too."
    )

    draws: Annotated[int, Option("Draws", "The shuffles behind each bound.", 20, 5000)] = 100
    significance: Annotated[
        float,
        Option(
            "Significance",
            "The share of shuffles that may do better than a selected candidate.",
            0.001,
            0.5,
        ),
    ] = 0.01
    theta: Annotated[
        float,
        Option(
            "Threshold Θ",
            "The highest error allowed, as a share of the variance. It applies to the "
            "error criteria.",
            0,
            1,
        ),
    ] = 0.98

    def effort(self, data: Dataset) -> float:
        return super().effort(data) * self.draws

    def bound(self, scorer: Scorer, candidate: int) -> float:
        ceiling = scorer.score(frozenset()).value * (
            self.theta if self.criterion in ("cv", "hold-out") else 1
        )
        value, inputs = (
            scorer.score(frozenset([candidate])).value,
            scorer.samples.inputs([candidate]),
        )
        if value >= ceiling:
            return ceiling
        chance: list[float] = []
        for part in chunks(self.draws, 20):
            scorer.monitor.progress(f"Shuffling {scorer.data.candidates[candidate].label}")
            chance += scorer.monitor.map(
                partial(_shuffled, scorer, inputs), range(part.start, part.stop)
            )
            if sum(draw <= value for draw in chance) > self.significance * self.draws:
                break  # It can no longer pass.
        return min(ceiling, float(np.quantile(chance, self.significance, method="lower")))


def _shuffled(scorer: Scorer, inputs: Floats, draw: int) -> float:
    return scorer.score_inputs(scorer.monitor.random(draw).permutation(inputs, axis=1)).value
