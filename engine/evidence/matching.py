"""Telling when two selections have found the same input."""

from collections.abc import Iterable, Sequence
from math import inf

from varsieve.engine.core.dataset import Candidate


def distance(one: Candidate, other: Candidate) -> float:
    """At most 1 where two found inputs differ by no more than a search's own scatter."""
    kinds = ((c.variable, c.form, c.window, c.curve) for c in (one, other))
    if len(set(kinds)) > 1:
        return inf
    quick, slow = sorted((one.time_constant, other.time_constant))
    # Dead time trades against smoothing, so their sum is what a record pins down.
    apart = abs(one.lag + one.time_constant - other.lag - other.time_constant)
    allowed = 0.1 * max(one.lag, other.lag) + 0.5 * slow + 0.5
    return max(apart / allowed, (slow - quick) / (1 + quick))


def matched(sets: Iterable[Sequence[Candidate]], lags_are_found: bool) -> list[list[Candidate]]:
    """The sets, with each found input under the name of the first one that is nearly the same.

    Two inputs of one set are never the same.
    """
    known: dict[Candidate, None] = {}
    renamed = []
    for inputs in sets:
        names: dict[Candidate, Candidate] = {}
        pairs = [(c, name) for c in inputs for name in known] if lags_are_found else []
        for candidate, name in sorted(
            pairs, key=lambda pair: (pair[0] != pair[1], distance(*pair))
        ):
            is_free = candidate not in names and name not in names.values()
            if is_free and distance(candidate, name) <= 1:
                names[candidate] = name
        renamed.append([names.get(candidate, candidate) for candidate in inputs])
        known |= dict.fromkeys(renamed[-1])
    return renamed
