"""What all wrappers share: the choice of learner and criterion."""

from abc import abstractmethod
from dataclasses import dataclass
from math import log10
from typing import Annotated

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.learners.samples import MAX_ROWS, too_few_rows
from varsieve.engine.learners.subset_models import LEARNERS
from varsieve.engine.methods.wrappers.scorer import CRITERIA, Scorer

_MOST_SECONDS = 3600


def traits(search: str, redundancy: bool = True) -> Traits:
    return Traits(
        family="Wrappers",
        criterion="Model error",
        search=search,
        non_linear=True,
        redundancy=redundancy,
    )


@dataclass(frozen=True, kw_only=True)
class Wrapper(Method):
    step_name = "Gain in the criterion"
    score_name, score_unit, chained = "Loss if dropped", "", False

    learner: Annotated[
        str,
        Option(
            "Learner",
            "The model that is trained on each subset.",
            choices={name: kind.title for name, kind in LEARNERS.items()},
        ),
    ] = "grnn"
    criterion: Annotated[
        str,
        Option(
            "Criterion",
            "Errors are shares of the variance, and an input must lower them by a standard error.",
            choices=CRITERIA,
        ),
    ] = "cv"

    @abstractmethod
    def search(self, scorer: Scorer, room: int) -> dict[int, float]: ...

    def subsets_tried(self, data: Dataset) -> int:
        """At least this many."""
        return len(data.candidates)

    def effort(self, data: Dataset) -> float:
        folds = 0.25 if self.criterion == "hold-out" else 1
        return min(self.subsets_tried(data), 10**9) * folds * LEARNERS[self.learner].seconds_per_row

    def why_unsuitable(self, data: Dataset) -> str | None:
        subsets = self.subsets_tried(data)
        if subsets > _MOST_SECONDS / (
            LEARNERS[self.learner].seconds_per_row * max(200, min(data.rows, MAX_ROWS))
        ):
            number = f"{subsets:,}" if subsets < 10**15 else f"about 10^{log10(subsets):.0f}"
            return (
                f"{self.title} would score {number} subsets, which cannot finish in an "
                "hour: use forward selection or the genetic algorithm, or offer fewer candidates."
            )
        return too_few_rows(data) or super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        scorer = Scorer(data, monitor, LEARNERS[self.learner](monitor.seed), self.criterion)
        for place, j in enumerate(data.forced):
            scorer.tell("forced", j, frozenset(data.forced[:place]))
        return self.search(scorer, self.room(data))
