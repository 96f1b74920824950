"""Several methods on one question: where they agree, and how each set does on the same folds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import distinct_names
from varsieve.engine.evidence.judge import Skill, skills
from varsieve.engine.evidence.validation import naive_skill, reselect_in_folds
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.folds import ValidationOptions, folds_of, split_for


def votes_of(sets: Sequence[Sequence[int]]) -> dict[int, int]:
    """How many of the sets hold each input: most first, and then earliest chosen first."""
    votes, places = Counter[int](), Counter[int]()
    for inputs in sets:
        votes.update(inputs)
        places.update({j: place for place, j in enumerate(inputs)})
    return {j: votes[j] for j in sorted(votes, key=lambda j: (-votes[j], places[j]))}


def consensus_of(sets: Sequence[Sequence[int]]) -> list[int]:
    return [j for j, votes in votes_of(sets).items() if votes > len(sets) / 2]


@dataclass(frozen=True, eq=False)
class Comparison:
    results: tuple[Result, ...]
    skills: tuple[Skill, ...] = ()
    """Of each result, and then of the consensus, all candidates and the naive forecast."""
    split: str = ""
    folds: int = 0

    def __post_init__(self) -> None:
        if len(self.results) < 2 or not all(_same(r.data, self.data) for r in self.results):
            raise InputError("A comparison needs two or more results of one table and question.")

    @property
    def data(self) -> Dataset:
        return self.results[0].data

    @property
    def names(self) -> list[str]:
        return distinct_names(result.method.name for result in self.results)

    @property
    def consensus(self) -> list[int]:
        return consensus_of([result.positions for result in self.results])

    def validated(self, testing: ValidationOptions, monitor: Monitor) -> Self:
        data = self.data
        folds = folds_of(data, testing, self.results[0].seed)
        chosen = [reselect_in_folds(result, folds, monitor) for result in self.results]
        agreed = [consensus_of(sets) for sets in zip(*chosen, strict=True)]
        everything = [list(range(len(data.candidates)))] * len(folds)
        found = skills(data, folds, [*chosen, agreed, everything], monitor)
        return replace(
            self,
            skills=(*found, naive_skill(data, folds)),
            split=split_for(data, testing),
            folds=len(folds),
        )


def _same(one: Dataset, other: Dataset) -> bool:
    return one is other or (one.candidates == other.candidates and np.array_equal(one.y, other.y))
