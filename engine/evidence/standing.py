"""Whether the inputs beat the naive forecast on held-out rows, and by more than chance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from varsieve.engine.evidence.focus import FEWEST_ROWS, Alarms, alarms_of, in_focus
from varsieve.engine.evidence.skill import Skill
from varsieve.engine.evidence.trials import losses_of
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.learners.predictor.fitting import kind_of
from varsieve.engine.learners.predictor.measures import error_of, measures_of
from varsieve.engine.methods.result import Result

Grade = Literal["clear", "slight", "none"]
_NO_GAIN, _SLIGHT_GAIN = 0.005, 0.05
"""As shares of the naive forecast's error."""
_BLOCKS = 20


@dataclass(frozen=True)
class Standing:
    """On all held-out rows, or on those that matter."""

    rows: int
    measures: dict[str, float]
    naive_measures: dict[str, float]
    could_be_chance: bool
    alarms: Alarms | None = None

    @property
    def error(self) -> float:
        return error_of(self.measures)

    @property
    def gain(self) -> float:
        """The share of the naive forecast's error that the inputs remove."""
        naive = error_of(self.naive_measures)
        return 1 - self.error / naive if naive else 0.0

    @property
    def explains_nothing(self) -> bool:
        return self.measures.get("R² (NSE)", 1) <= 0


def standing_of(result: Result, validation: Validation, rules: tuple[str, ...]) -> Standing | None:
    """None where too few of the held-out rows meet the rules."""
    data, ours = result.data, validation.selected
    if not validation.has_predictions:
        rows, measured = len(validation.naive.rows), validation.naive.measures
        return None if rules else Standing(rows, ours.measures, measured, could_be_chance=False)
    counted = in_focus(result, rules)[ours.rows]
    if rules and counted.sum() < FEWEST_ROWS:
        return None
    observed, kind = data.y[ours.rows[counted]], kind_of(data, result.prepared.table.directions)

    def measures(skill: Skill) -> dict[str, float]:
        return measures_of(skill.predicted[counted], observed, kind) if rules else skill.measures

    own, naive = (losses_of(s.predicted[counted], observed, kind) for s in (ours, validation.naive))
    gains = naive - own
    if validation.split != "stratified":  # Neighbouring rows then err alike.
        gains = np.array([part.mean() for part in np.array_split(gains, min(_BLOCKS, len(gains)))])
    return Standing(
        rows=len(observed),
        measures=measures(ours),
        naive_measures=measures(validation.naive),
        could_be_chance=bool(gains.mean() * np.sqrt(len(gains) - 1) <= 2 * gains.std()),
        alarms=alarms_of(result, rules, ours),
    )


def grade_of(overall: Standing, focus: Standing | None) -> Grade:
    """The rows that matter decide. Inputs that lose to the record's own mean are never of use."""
    deciding = focus or overall
    if deciding.gain < _NO_GAIN or (overall.explains_nothing and deciding.explains_nothing):
        return "none"
    return "slight" if deciding.could_be_chance or deciding.gain < _SLIGHT_GAIN else "clear"
