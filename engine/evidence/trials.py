"""The held-out error of other sets of inputs, as a rise over that of the selection."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.focus import FEWEST_ROWS, in_focus
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.learners.predictor.blend import FULL
from varsieve.engine.learners.predictor.fitting import Learner, kind_of
from varsieve.engine.learners.predictor.targets import Kind, errors_of
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.folds import folds_of

Inputs = frozenset[Candidate]
ABOUT_AS_GOOD = 0.02
"""A rise in the error that no user would notice, and that refitting alone can bring."""
_ROWS = 5000
_STEADY = replace(FULL, sigmoids=0)
"""Random sigmoids would double the scatter between fits of nearly the same inputs."""


def losses_of(predicted: Floats, observed: Floats, kind: Kind) -> Floats:
    """Each row's squared error. Classes, given as numbers or probabilities, count alike."""
    if kind != "classes":
        return errors_of(predicted, observed, kind) ** 2
    codes = observed.astype(np.intp)
    if predicted.ndim == 1:
        losses = predicted != observed
    else:
        losses = ((predicted - np.equal.outer(np.arange(len(predicted)), codes)) ** 2).sum(axis=0)
    weights = 1 / np.bincount(codes)[codes]
    return np.asarray(losses * weights / weights.mean())


class Trials:
    """Models on the folds of the validation, scored on the rows that matter."""

    def __init__(
        self,
        result: Result,
        others: Iterable[Candidate],
        options: EvidenceOptions,
        monitor: Monitor,
    ) -> None:
        prepared, self._monitor = result.prepared, monitor
        data = prepared.with_inputs(result.data, [*result.inputs, *others])
        self._places = {candidate: j for j, candidate in enumerate(data.candidates)}
        self._matters = in_focus(result, options.focus)
        # The sample grows so that rare rows in focus are not thinned out.
        rows = min(FULL.rows, round(_ROWS * data.rows / max(self._matters.sum(), 1)))
        folds = folds_of(result.data, options, result.seed)
        self._learner = Learner.on(
            data, prepared.table.directions, folds, replace(_STEADY, rows=rows)
        )
        self._errors: dict[Inputs, float] = {}
        self.selection = frozenset(result.inputs)
        self.forced = frozenset(result.data.candidates[j] for j in result.data.forced)
        self.prepare([self.selection, frozenset()])

    @property
    def made(self) -> int:
        return len(self._errors)

    def prepare(self, sets: Iterable[Inputs], doing: str = "Weighing the variables") -> None:
        """Fits these side by side."""
        new = [inputs for inputs in dict.fromkeys(sets) if inputs not in self._errors]
        self._errors |= zip(new, self._monitor.map(self._error, new, doing), strict=True)

    def rise(self, inputs: Collection[Candidate]) -> float:
        """0.1 is a tenth more error than the selection has."""
        self.prepare([own := frozenset(inputs)])
        # Below a thousandth of the target's spread, errors differ only by rounding.
        floor = max(1e-3 * self._errors[frozenset()], 1e-300)
        return max(self._errors[own], floor) / max(self._errors[self.selection], floor) - 1

    def _error(self, inputs: Inputs) -> float:
        learner, data = self._learner, self._learner.data
        fitted = learner.fit(sorted(self._places[c] for c in inputs), self._monitor.check)
        counted = self._matters[fitted.rows]
        if counted.sum() < min(FEWEST_ROWS, len(counted)):
            raise InputError(f"Fewer than {FEWEST_ROWS} of the held-out rows matter.")
        predicted, observed = fitted.held_out[..., counted], data.y[fitted.rows[counted]]
        losses = losses_of(predicted, observed, kind_of(data, learner.directions))
        return float(np.sqrt(losses.mean()))
