"""How often each input is chosen again when part of the record is left out."""

from collections import Counter
from dataclasses import dataclass

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.evidence.matching import matched
from varsieve.engine.evidence.validation import reselect
from varsieve.engine.methods.result import Result
from varsieve.engine.stats.folds import ValidationOptions, resamples_of


@dataclass(frozen=True)
class Stability:
    resamples: int
    inputs: dict[Candidate, float]
    """The share of resamples that chose each input, highest first."""
    variables: dict[str, float]
    """The share that chose each variable at any lag."""


def stability_of(result: Result, options: ValidationOptions, monitor: Monitor) -> Stability:
    samples = resamples_of(result.data, options, result.seed)
    choices = monitor.map(
        lambda rows: reselect(result, rows, monitor), samples, "Selecting on resamples"
    )
    own, *choices = matched([result.inputs, *choices], bool(result.prepared.question.find_lags))
    inputs = Counter(dict.fromkeys(own, 0))
    variables = Counter(dict.fromkeys((chosen.variable for chosen in own), 0))
    for chosen in choices:
        inputs.update(chosen)
        variables.update(dict.fromkeys((candidate.variable for candidate in chosen), 1))
    return Stability(
        len(samples),
        {candidate: times / len(samples) for candidate, times in inputs.most_common()},
        {variable: times / len(samples) for variable, times in variables.most_common()},
    )
