"""Keep, doubtful or drop: for each variable, and for each of its inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from varsieve.engine.candidates.phrases import phrase, timing
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.evidence.headline import LEAST_SHOWN
from varsieve.engine.evidence.matching import matched
from varsieve.engine.evidence.variables import by_variable, selected_variables

Word = Literal["keep", "doubtful", "drop", ""]
_MOST_TIMINGS = 3


@dataclass(frozen=True, kw_only=True)
class Advice:
    """What is not yet known is None or empty."""

    name: str
    """A variable, or the label of an input."""
    timing: str
    advice: Word
    rise: float | None
    """The held-out error that doing without it adds, as a share of the selection's."""
    chosen: int
    trials: int
    """It was chosen again in `chosen` of this many folds and resamples."""
    direction: str = ""
    stand_in: str = ""
    stand_in_rise: float | None = None
    inputs: tuple["Advice", ...] = ()


def advice_on(outcome: Outcome, is_useless: bool) -> tuple[Advice, ...]:
    result, evidence = outcome.result, outcome.evidence
    appraisal, stability, prepared = evidence.appraisal, evidence.stability, result.prepared
    worths = {worth.name: worth for worth in appraisal.variables} if appraisal else {}
    choices = evidence.validation.choices if evidence.validation else ()
    # A set that was edited by hand comes back every time, which says nothing.
    if result.method.given_inputs is not None:
        choices, stability = (), None
    folds = matched([result.inputs, *choices], bool(prepared.question.find_lags))[1:]
    fold_variables = [by_variable(result, inputs) for inputs in choices]
    resamples = stability.resamples if stability else 0
    trials, forced = len(folds) + resamples, {c.label for c in result.selected if c.forced}

    def word(inputs: Sequence[Candidate], rise: float | None, chosen: int) -> Word:
        if is_useless:
            return "drop"
        if appraisal is None:
            return ""
        comes_back = 2 * chosen >= trials
        if any(c in appraisal.smallest for c in inputs):
            helps = comes_back and (rise or 0) > -LEAST_SHOWN
            return "keep" if helps or any(c.label in forced for c in inputs) else "doubtful"
        return "doubtful" if trials and comes_back and (rise or 0) >= LEAST_SHOWN else "drop"

    def of_input(candidate: Candidate, rise: float | None) -> Advice:
        share = stability.inputs.get(candidate, 0) if stability else 0
        chosen = sum(candidate in inputs for inputs in folds) + round(share * resamples)
        return Advice(
            name=candidate.label,
            timing=told(candidate),
            advice=word([candidate], rise, chosen),
            rise=rise,
            chosen=chosen,
            trials=trials,
        )

    def told(candidate: Candidate) -> str:
        if candidate.curve or candidate.level:
            words = phrase(candidate, prepared.evaluator).replace(
                f" of {candidate.variable}", "", 1
            )
            return words[0].lower() + words[1:] if candidate.curve else words
        return timing(candidate, prepared.evaluator)

    def of_variable(name: str, inputs: tuple[Candidate, ...]) -> Advice:
        worth, first = worths.get(name), inputs[0]
        share = stability.variables.get(first.variable, 0) if stability else 0
        chosen = sum(name in own for own in fold_variables) + round(share * resamples)
        rise, rises = (worth.rise, worth.input_rises) if worth else (None, {})
        inputs = tuple(sorted(inputs, key=lambda c: (c.lag + c.time_constant, c.window)))
        parts = inputs if len(inputs) > 1 and not first.is_calendar else ()
        return Advice(
            name=name,
            timing=_timings(inputs, told),
            advice=word(inputs, rise, chosen),
            rise=rise,
            chosen=chosen,
            trials=trials,
            direction=worth.direction if worth else "",
            stand_in=worth.stand_in if worth else "",
            stand_in_rise=worth.stand_in_rise if worth else None,
            inputs=tuple(of_input(c, rises.get(c)) for c in parts),
        )

    rows = [of_variable(name, inputs) for name, inputs in selected_variables(result).items()]
    return tuple(sorted(rows, key=lambda row: 1 if row.rise is None else -row.rise))


def _timings(inputs: Sequence[Candidate], told: Callable[[Candidate], str]) -> str:
    if len(inputs) > _MOST_TIMINGS:
        return f"{len(inputs)} inputs. The slowest: {told(inputs[-1])}"
    return "; ".join(filter(None, map(told, inputs)))
