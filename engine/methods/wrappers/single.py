"""A model of each candidate alone (May, Dandy and Maier, 2011, section 5.1)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.monitor import chunks
from varsieve.engine.core.options import Option
from varsieve.engine.methods.ranking import show_ranking
from varsieve.engine.methods.wrappers.scorer import Scorer
from varsieve.engine.methods.wrappers.wrapper import Wrapper, traits
from varsieve.engine.stats.shifts import ShiftNull, circular_shifts, shifted
from varsieve.engine.stats.stopping import SIGNIFICANCE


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
        """The gain over the mean that the candidate must beat."""
        return scorer.score(frozenset([candidate])).standard_error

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
            if gains[j] > (bound := self.bound(scorer, j)):
                chosen[j] = float(gains[j])
                scorer.tell("added", j, frozenset(), bound)
            elif not told_of_miss:
                told_of_miss = True
                scorer.tell("rejected", j, frozenset(), bound)
        return chosen


@dataclass(frozen=True, kw_only=True)
class Grida(SingleVariable):
    name = "grida"
    title = "GRIDA"
    summary = (
        "Keeps each candidate whose model alone beats the models of its own shifted values. It "
        "keeps redundant inputs too."
    )

    draws: Annotated[int, Option("Draws", "The shifts behind each bound.", 20, 5000)] = 100
    significance: Annotated[float, SIGNIFICANCE] = 0.01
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
        data, monitor = scorer.data, scorer.monitor
        nothing = scorer.score(frozenset()).value
        gain = nothing - scorer.score(frozenset([candidate])).value
        # A gain from one outlier is too rare for the draws to show, but is within a standard error.
        least = max(
            nothing * (1 - self.theta) * scorer.is_held_out, super().bound(scorer, candidate)
        )
        if gain <= least:
            return least
        # A shift keeps a slow series slow. Where the target's memory is the point, shuffles serve.
        shifts = monitor.random().permutation(circular_shifts(data.rows, self.draws))
        shifts = shifts[: 0 if data.own_past[candidate] else None]
        inputs = scorer.samples.inputs([candidate])

        def by_chance(draw: int) -> float:
            if draw < len(shifts):
                moved = shifted(inputs, shifts[draw], data.dependence, monitor.random(draw))
            else:
                moved = monitor.random(draw).permutation(inputs, axis=1)
            # A model that loses to the mean gains nothing, however far it loses.
            return max(nothing - scorer.score_inputs(moved).value, 0)

        chance: list[float] = []
        level = self.significance / len(data.candidates)
        for part in chunks(self.draws, 20):
            monitor.progress(f"Shifting {data.candidates[candidate].label}")
            chance += monitor.map(by_chance, range(part.start, part.stop))
            if sum(draw >= gain for draw in chance) > level * self.draws:
                return max(chance)  # It can no longer pass.
        return max(least, float(ShiftNull(np.array([chance]), shifts).bounds(level)[0]))
