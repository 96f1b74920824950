"""For classes: from the terms that least squares found to those that logistic regression needs."""

from varsieve.engine.methods.auto.features import Term, variables_of
from varsieve.engine.methods.auto.fit import TermFit
from varsieve.engine.methods.auto.search import Search

_ROUNDS = 6
"""A limit that is seldom met."""


def sharpened(search: Search, model: TermFit) -> TermFit:
    """Proposals come from an approximation, so only the true likelihood accepts them."""
    starts = ([*search.fixed, *search.plain(model.variables)], model.terms)
    terms, lowest = min((pruned(search, start) for start in starts), key=lambda found: found[1])
    for _ in range(_ROUNDS):
        search.monitor.progress("Refining the boundaries between the classes")
        current = search.fitted(terms, logit=True)
        # The likelihood takes rows as independent, so where they are not, it may add no new input.
        outside = [
            j
            for j in search.outside(current)
            if j in model.variables or not model.working.gls.is_dependent
        ]
        trial, _ = search.improved(current, outside, order=2)
        if set(trial.terms) <= set(terms):
            return current
        found, cost = pruned(search, [*terms, *trial.terms])
        if cost > lowest - 1 or len(variables_of(found)) > search.most:
            return current
        terms, lowest = found, cost
    return search.fitted(terms, logit=True)


def pruned(search: Search, terms: list[Term]) -> tuple[list[Term], float]:
    """The terms that pay their way, and their cost."""

    def cost_without(group: tuple[Term, ...]) -> float:
        search.monitor.check()
        rest = [term for term in terms if term not in group]
        return search.deviance(rest) + penalties.of_all(rest)

    terms = list(dict.fromkeys(terms))
    penalties = (
        search.fitted(terms, logit=True).penalties
        if search.inflation.is_possible
        else search.penalties
    )
    free = [term for term in terms if term not in search.fixed]
    by_variable = [tuple(t for t in free if j in variables_of([t])) for j in variables_of(free)]
    lowest = cost_without(())
    costs = {group: cost_without(group) for group in [*((term,) for term in free), *by_variable]}
    doubtful = [group for group, cost in costs.items() if cost < lowest]
    for group in sorted(doubtful, key=lambda group: (len(group), costs[group])):
        if set(group) & set(terms) and (cost := cost_without(group)) < lowest:
            terms, lowest = [term for term in terms if term not in group], cost
    return terms, lowest
