"""The last check of a selection: it must not clearly lose to the naive forecast."""

from dataclasses import replace

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.errors import InputError
from varsieve.engine.methods.auto.features import CLOCK, Term
from varsieve.engine.methods.auto.fit import TermFit
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.stats.folds import Fold, ValidationOptions, folds_of
from varsieve.engine.stats.naive import clearly_loses
from varsieve.engine.stats.regression import combined, cross, solved


def no_worse_than_naive(search: Search, fit: TermFit) -> TermFit:
    """Drops the input that harms the held-out blocks most, until the rest do not clearly lose."""
    data = search.data
    if not (data.is_series or fit.working.gls.is_dependent):
        return fit  # On independent rows, the penalties already see to it.
    try:
        held_out = _HeldOut(search, fit, folds_of(data, ValidationOptions(), 0))
    except InputError:
        return fit
    latest = held_out.latest
    while held_out.loses(fit):
        search.monitor.progress("Checking against the naive forecast")
        if latest is not None and latest not in fit.variables and len(fit.variables) < search.most:
            fit = replace(fit, terms=[*fit.terms, *search.plain([latest])])
        elif free := [j for j in fit.variables if j not in (latest, *data.forced)]:
            worst = min(free, key=lambda j: held_out.errors(fit.split(j)[0]).sum())
            search.barred.add(worst)
            fit = fit.split(worst)[0]
        else:
            break
    return fit


class _HeldOut:
    def __init__(self, search: Search, fit: TermFit, folds: list[Fold]) -> None:
        data, working = search.data, fit.working
        self._search, self._folds, self._target = search, folds, working.target
        self._known = data.known(fit.variables)
        self.latest: int | None = None
        """The target's latest value, if it is on offer. The naive forecast is then persistence."""
        if data.latest_own in search.offered and data.last_known is not None and working.box_cox:
            self.latest = data.latest_own
            self._known &= ~np.isnan(data.last_known)
            self._target = np.nan_to_num(self._target - working.box_cox.apply(data.last_known))
        self._naive = self._errors_of([], fit)

    def loses(self, fit: TermFit) -> bool:
        return clearly_loses(self.errors(fit), self._naive)

    def errors(self, fit: TermFit) -> Floats:
        """In each block, of the inputs' own terms or of straight lines, whichever do better."""
        data = self._search.data
        terms = [term for term in fit.terms if term and all(f.variable != CLOCK for f in term)]
        lines = self._search.plain(fit.variables)
        if self.latest is None:
            return min((self._errors_of(t, fit) for t in (terms, lines)), key=np.sum)
        if self.latest not in fit.variables:
            return self._errors_of(terms, fit, fit.working.target)
        changes = [line for line in lines if not data.own_past[line[0].variable]]
        tries = [self._errors_of(terms, fit, fit.working.target), self._errors_of(changes, fit)]
        return min(tries, key=np.sum)

    def _errors_of(self, terms: list[Term], fit: TermFit, target: Floats | None = None) -> Floats:
        """With slopes by GLS, and the level of the training rows unless `target` is a change."""
        has_level = target is not None or self.latest is None
        wanted = self._target if target is None else target
        raw = np.vstack([self._search.raw([(), *terms]), wanted], dtype=np.float32)
        raw[0] *= has_level
        white, size, errors = fit.working.gls(raw), len(terms) + 1, []
        whole, every_row = cross(white, white), np.arange(white.shape[1])
        for fold in self._folds:
            train, test = (rows[self._known[rows]] for rows in (fold.train, fold.test))
            unused = white.take(np.delete(every_row, train), axis=1)
            gram = (whole - cross(unused, unused))[:, :size]
            left = raw[size:] - combined(solved(gram[:size], gram[size:]), raw[:size])
            if has_level and len(train):
                left -= left[:, train].mean(axis=1, keepdims=True)
            errors.append((left[:, test] ** 2).sum())
        return np.array(errors)
