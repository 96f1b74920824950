"""Searches that add or drop one input at a time (May, Dandy and Maier, 2011, section 3.2)."""

from dataclasses import dataclass
from typing import ClassVar

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.methods.wrappers.scorer import Scorer, Subset
from varsieve.engine.methods.wrappers.wrapper import Wrapper, traits


def _best_change(scorer: Scorer, subset: Subset, among: list[int], doing: str) -> int:
    """The candidate whose entry or exit scores best."""
    values = [score.value for score in scorer.scores((subset ^ {j} for j in among), doing)]
    return among[values.index(min(values))]


def _dropped(scorer: Scorer, subset: Subset, room: int) -> Subset:
    """Drop inputs while the score stays within a standard error of the best met on the way."""
    best = scorer.score(subset)
    while droppable := sorted(subset - scorer.forced):
        j = _best_change(
            scorer, subset, droppable, f"Trying to drop each of {len(subset):,} inputs"
        )
        score, before = scorer.score(subset - {j}), scorer.score(subset).value
        bound = best.value + best.standard_error - before
        if score.value - before > bound and len(subset) <= room:
            break
        subset, best = subset - {j}, min(best, score, key=lambda score: score.value)
        scorer.monitor.hold(subset)
        scorer.tell("dropped", j, subset, bound)
    return subset


@dataclass(frozen=True, kw_only=True)
class Forward(Wrapper):
    name = "forward"
    title = "Forward selection"
    summary = "Adds the input that most lowers a model's error, until none lowers it clearly."
    traits = traits("Forward")
    drops: ClassVar[bool] = False

    def search(self, scorer: Scorer, room: int) -> dict[int, float]:
        order, untried = sorted(scorer.forced), list(scorer.free)
        while untried and len(order) < room:
            subset = frozenset(order)
            j = _best_change(
                scorer,
                subset,
                scorer.contenders(subset, untried),
                f"Trying {len(untried):,} candidates for input {len(order) + 1}",
            )
            score = scorer.score(subset | {j})
            if scorer.score(subset).value - score.value <= score.standard_error:
                scorer.tell("rejected", j, subset, score.standard_error)
                break
            untried.remove(j)
            scorer.monitor.hold(order := [*order, j])
            scorer.tell("added", j, subset, score.standard_error)
            if self.drops:
                kept = _dropped(scorer, frozenset(order), room)
                order = [j for j in order if j in kept]
        losses = scorer.losses_without(frozenset(order))
        return {j: losses[j] for j in order}


@dataclass(frozen=True, kw_only=True)
class Stepwise(Forward):
    name = "stepwise"
    title = "Stepwise selection"
    summary = (
        "Like forward selection, but after each addition it drops the inputs that are "
        "no longer needed."
    )
    traits = traits("Stepwise")
    drops = True


@dataclass(frozen=True, kw_only=True)
class Backward(Wrapper):
    name = "backward"
    title = "Backward elimination"
    summary = (
        "Starts with every candidate and drops the least needed, until the error would clearly "
        "rise. It can keep inputs that matter only together."
    )
    traits = traits("Backward")

    def subsets_tried(self, data: Dataset) -> int:
        return len(data.candidates) * (len(data.candidates) + 1) // 2

    def search(self, scorer: Scorer, room: int) -> dict[int, float]:
        scorer.monitor.hold(everything := scorer.forced.union(scorer.free))
        return scorer.losses_without(_dropped(scorer, everything, room))
