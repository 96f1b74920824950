"""The best set of variables for each budget."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.evidence.trials import ABOUT_AS_GOOD, Trials
from varsieve.engine.evidence.variables import Variables

_MOST_TRIALS = 150
Names = frozenset[str]


@dataclass(frozen=True)
class Budget:
    cost: float
    inputs: tuple[Candidate, ...]
    rise: float
    """In the held-out error, over that of the selection."""


def budgets_of(
    trials: Trials, pool: Variables, used: Iterable[str], costs: Mapping[str, float]
) -> tuple[Budget, ...]:
    """Cheapest first. Each does clearly better than the one before.

    A Pareto local search: from every set that no other beats, one variable is added or removed.
    """

    def inputs(names: Names) -> tuple[Candidate, ...]:
        return tuple(c for name, own in pool.items() if name in names for c in own)

    def cost(names: Names) -> float:
        return float(sum(costs.get(name, 0) for name in pool if name in names))

    def error(names: Names) -> float:
        return 1 + trials.rise(inputs(names))

    def front(sets: Iterable[Names]) -> list[Names]:
        best: list[Names] = []
        for names in sorted(sets, key=lambda names: (cost(names), len(names), error(names))):
            if not best or error(names) * (1 + ABOUT_AS_GOOD / 2) < error(best[-1]):
                best = [*(other for other in best if cost(other) < cost(names)), names]
        return best

    whole = frozenset(used)
    needed = {name for name in whole if trials.forced.intersection(pool[name])}
    free = frozenset(name for name in whole if name in needed or not costs.get(name))
    # Dropping a free variable of the selection saves nothing.
    movable = [name for name in pool if name not in free]
    tried, opened, limit = dict.fromkeys([whole, free]), set[Names](), trials.made + _MOST_TRIALS
    while trials.made < limit and (waiting := [s for s in front(tried) if s not in opened]):
        # From both ends in turn, so that a search that is cut short covers all budgets.
        opened.add(start := waiting[-(len(opened) % 2)])
        near = [start ^ {name} for name in movable]
        trials.prepare((frozenset(inputs(names)) for names in near), "Trying each budget")
        tried |= dict.fromkeys(near)
    return tuple(Budget(cost(s), inputs(s), error(s) - 1) for s in front(tried))
