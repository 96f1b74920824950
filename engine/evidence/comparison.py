"""Several methods on one question: where they agree, and how each set does on the same folds."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self, TypeVar

import numpy as np

from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import distinct_names
from varsieve.engine.evidence.matching import matched
from varsieve.engine.evidence.skill import Chooser, Skill, naive_skill, skills
from varsieve.engine.evidence.validation import in_each_fold
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.folds import ValidationOptions, folds_of, split_for

H = TypeVar("H", bound=Hashable)


def votes_of(sets: Sequence[Sequence[H]]) -> dict[H, int]:
    """How many of the sets hold each input: most first, and then earliest chosen first."""
    votes, places = Counter[H](), Counter[H]()
    for inputs in sets:
        votes.update(inputs)
        places.update({j: place for place, j in enumerate(inputs)})
    return {j: votes[j] for j in sorted(votes, key=lambda j: (-votes[j], places[j]))}


def consensus_of(sets: Sequence[Sequence[H]]) -> list[H]:
    return [j for j, votes in votes_of(sets).items() if votes > len(sets) / 2]


@dataclass(frozen=True, eq=False)
class Comparison:
    results: tuple[Result, ...]
    skills: tuple[Skill, ...] = ()
    """Of each result, and then of the consensus, all candidates and the naive forecast."""
    split: str = ""
    folds: int = 0

    def __post_init__(self) -> None:
        asked = [result.prepared.data for result in self.results]
        if len(asked) < 2 or not all(_same(data, asked[0]) for data in asked):
            raise InputError("A comparison needs two or more results of one table and question.")

    @cached_property
    def data(self) -> Dataset:
        """The candidates of all the results, on the rows that they share."""
        first, each = self.results[0], [result.data for result in self.results]
        shared = reduce(np.intersect1d, (data.table_rows for data in each))
        data = first.data
        if len(shared) < data.rows:
            data = data.take(np.flatnonzero(np.isin(data.table_rows, shared)))
        candidates = tuple(dict.fromkeys(c for other in each for c in other.candidates))
        if candidates == data.candidates:
            return data
        return first.prepared.with_inputs(data, candidates)

    @property
    def names(self) -> list[str]:
        return distinct_names(result.method.name for result in self.results)

    @cached_property
    def sets(self) -> list[list[int]]:
        """Each result's inputs, as positions in `data`. Near-equal found lags share one."""
        places = {candidate: j for j, candidate in enumerate(self.data.candidates)}
        sets = self._matched([result.inputs for result in self.results])
        return [[places[candidate] for candidate in inputs] for inputs in sets]

    @property
    def consensus(self) -> list[int]:
        return consensus_of(self.sets)

    def _matched(self, sets: Sequence[Sequence[Candidate]]) -> list[list[Candidate]]:
        return matched(sets, bool(self.results[0].prepared.question.find_lags))

    def validated(self, options: ValidationOptions, monitor: Monitor) -> Self:
        data, first = self.data, self.results[0]
        folds = folds_of(data, options, first.seed)
        methods = [in_each_fold(result, data, folds, monitor) for result in self.results]

        def agreed(place: int) -> list[Candidate]:
            return consensus_of(self._matched([choose(place) for choose in methods]))

        choosers: list[Chooser] = [*methods, agreed, lambda _: data.candidates]
        found = skills(first.prepared, data, folds, choosers, monitor)
        return replace(
            self,
            skills=(*found, naive_skill(data, first.prepared.table.directions, folds)),
            split=split_for(data, options),
            folds=len(folds),
        )


def _same(one: Dataset, other: Dataset) -> bool:
    return one is other or (one.candidates == other.candidates and np.array_equal(one.y, other.y))
