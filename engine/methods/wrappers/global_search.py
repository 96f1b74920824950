"""Searches over whole subsets: every one, or those that evolution or ants propose."""

from abc import abstractmethod
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.options import Option
from varsieve.engine.methods.generations import GENERATIONS, PATIENCE, POPULATION, Generations
from varsieve.engine.methods.wrappers.scorer import CRITERIA, Scorer, Subset
from varsieve.engine.methods.wrappers.wrapper import Wrapper, traits


def _announced(scorer: Scorer, room: int) -> dict[int, float]:
    """The simplest of the best subsets, told input by input."""
    losses = scorer.losses_without(scorer.simplest(room))
    so_far = scorer.forced
    for j in [j for j in losses if j not in scorer.forced]:
        scorer.tell("added", j, so_far)
        so_far |= {j}
    return losses


@dataclass(frozen=True, kw_only=True)
class Exhaustive(Wrapper):
    name = "exhaustive"
    title = "Exhaustive search"
    summary = (
        "Scores every subset, up to the most inputs. Sure, but only for a dozen or so candidates."
    )
    traits = traits("Every subset")

    def subsets_tried(self, data: Dataset) -> int:
        free, room = len(data.candidates) - len(data.forced), self.room(data) - len(data.forced)
        return (
            2**free if room >= free else sum(comb(free, size) for size in range(min(room, 200) + 1))
        )

    def search(self, scorer: Scorer, room: int) -> dict[int, float]:
        least = []
        for size in range(room - len(scorer.forced) + 1):
            subsets = map(scorer.forced.union, combinations(scorer.free, size))
            least.append(
                min(
                    score.value
                    for score in scorer.scores(subsets, f"Scoring all subsets of {size}")
                )
            )
            scorer.monitor.hold(scorer.simplest(room))
            curve = Series(
                "Best subset", len(scorer.forced) + np.arange(size + 1.0), np.array(least), "marked"
            )
            scorer.monitor.show(
                XYChart(
                    title="The best subset of each size",
                    x_title="Inputs",
                    y_title=CRITERIA[self.criterion],
                    series=(curve,),
                    x_kind="count",
                )
            )
        return _announced(scorer, room)


@dataclass(frozen=True, kw_only=True)
class _Population(Wrapper):
    population: Annotated[int, POPULATION] = 30
    generations: Annotated[int, GENERATIONS] = 60
    patience: Annotated[int, PATIENCE] = 12

    def subsets_tried(self, data: Dataset) -> int:
        return int(
            min(self.population * min(self.patience, self.generations), 2 ** len(data.candidates))
        )

    @abstractmethod
    def propose(self, ranked: Flags, chances: Floats, rng: np.random.Generator) -> Flags:
        """The next generation, from this one sorted best first.

        `chances` is the search's own memory.
        """

    def search(self, scorer: Scorer, room: int) -> dict[int, float]:
        rng, free = scorer.monitor.random(), np.array(scorer.free, np.intp)
        course = Generations(
            self.generations, self.patience, CRITERIA[self.criterion], scorer.monitor
        )
        chances = np.full(len(free), min(0.4, 4 / max(len(free), 1)))
        members: Flags = rng.random((self.population, len(free))) < chances
        scorer.score(scorer.forced)

        def subset_of(member: Flags) -> Subset:
            member[rng.permutation(np.flatnonzero(member))[room - len(scorer.forced) :]] = False
            return scorer.forced.union(free[member].tolist())

        while True:
            scores = scorer.scores(map(subset_of, members))
            scorer.monitor.hold(scorer.simplest(room))
            if not course.go_on([score.value for score in scores]) or not len(free):
                return _announced(scorer, room)
            # Half a standard error for each input steers toward the subsets that the final rule
            # prefers.
            price = min(scores, key=lambda score: score.value).standard_error / 2
            fitness = np.array([score.value for score in scores]) + price * members.sum(axis=1)
            members = self.propose(members[np.argsort(fitness, kind="stable")], chances, rng)


@dataclass(frozen=True, kw_only=True)
class Genetic(_Population):
    name = "genetic"
    title = "Genetic algorithm"
    summary = (
        "Breeds subsets: the better ones are crossed and mutated, generation after generation."
    )
    traits = traits("Evolution")

    def propose(self, ranked: Flags, chances: Floats, rng: np.random.Generator) -> Flags:
        size, genes = ranked.shape
        mothers, fathers = ranked[rng.integers(size, size=(2, 2, size)).min(axis=0)]  # Tournaments.
        children = np.where(rng.random(ranked.shape) < 0.5, mothers, fathers)
        # Gaining an input is as likely as losing one, however few the inputs are.
        kept = children.sum(axis=1, keepdims=True)
        children ^= rng.random(ranked.shape) < 0.6 / np.maximum(
            np.where(children, kept, genes - kept), 2
        )
        children[:2] = ranked[:2]
        return np.asarray(children)


@dataclass(frozen=True, kw_only=True)
class AntColony(_Population):
    name = "ant-colony"
    title = "Ant colony"
    summary = "Ants pick inputs by the pheromone on them, and the best subsets lay more."
    traits = traits("Ant colony")

    evaporation: Annotated[
        float,
        Option("Evaporation", "The share of the pheromone that each generation replaces.", 0.01, 1),
    ] = 0.3

    def propose(self, ranked: Flags, chances: Floats, rng: np.random.Generator) -> Flags:
        laid = ranked[: max(2, len(ranked) // 6)].mean(axis=0)
        # The limits keep every input open to a later ant.
        chances[:] = np.clip(
            chances + self.evaporation * (laid - chances), min(0.2, 1 / len(chances)), 0.92
        )
        ants = rng.random(ranked.shape) < chances
        ants[0] = ranked[0]
        return ants
