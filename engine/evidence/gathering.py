"""The evidence for a result, piece by piece or all at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import make
from varsieve.engine.evidence.by_hand import ByHand, Input
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.network import network_check
from varsieve.engine.evidence.reasons import Reason, reasons_of
from varsieve.engine.evidence.stability import Stability, stability_of
from varsieve.engine.evidence.stand_ins import StandIns, stand_ins_of
from varsieve.engine.evidence.validation import Validation, validation_of
from varsieve.engine.methods.result import Result
from varsieve.engine.methods.runner import run
from varsieve.engine.stats.folds import ValidationOptions

T = TypeVar("T")


@dataclass(frozen=True)
class Evidence:
    """Whatever has been gathered so far."""

    reasons: tuple[Reason, ...] | None = None
    validation: Validation | None = None
    stand_ins: tuple[StandIns, ...] | None = None
    stability: Stability | None = None
    network: pd.DataFrame | None = None
    testing: ValidationOptions = field(default_factory=ValidationOptions)

    @property
    def pieces(self) -> list[str]:
        return [piece for piece in PIECES if getattr(self, piece) is not None]


@dataclass(frozen=True, eq=False)
class Outcome:
    result: Result
    evidence: Evidence = field(default_factory=Evidence)


PIECES: dict[str, Callable[[Result, ValidationOptions, Monitor], Any]] = {
    "reasons": lambda result, options, monitor: reasons_of(result, monitor),
    "validation": validation_of,
    "stand_ins": stand_ins_of,
    "stability": stability_of,
    "network": lambda result, options, monitor: network_check(
        result, options.network_runs, monitor
    ),
}
USUAL = ("reasons", "validation", "stand_ins", "stability")


def gather(
    result: Result, pieces: Iterable[str], options: ValidationOptions, monitor: Monitor
) -> Evidence:
    with monitor.running():
        found = {piece: PIECES[piece](result, options, monitor) for piece in pieces}
    return Evidence(**found, testing=options)


def _alone(
    work: Callable[[Result, ValidationOptions, Monitor], T], result: Result, options: dict[str, Any]
) -> T:
    monitor = Monitor(seed=result.seed, threads=options.pop("threads", None))
    with monitor.running():
        return work(result, make(ValidationOptions, options), monitor)


def validate(result: Result, **options: Any) -> Validation:
    """Held-out skill, with the selection repeated in each fold. Options: `folds`, `split`."""
    return _alone(validation_of, result, options)


def stability(result: Result, **options: Any) -> Stability:
    """How often each input is chosen on resamples. Options: `resamples`, `split`."""
    return _alone(stability_of, result, options)


def stand_ins(result: Result, **options: Any) -> tuple[StandIns, ...]:
    """What could replace each selected input. Options: `folds`, `split`."""
    return _alone(stand_ins_of, result, options)


def reasons(result: Result) -> tuple[Reason, ...]:
    """Why each other candidate was left out."""
    return tuple(_alone(PIECES["reasons"], result, {}))


def validate_by_network(result: Result, **options: Any) -> pd.DataFrame:
    """A constructive network's cost and test error, before and after. Option: `network_runs`."""
    return _alone(PIECES["network"], result, options)


def compare(results: Iterable[Result], **options: Any) -> Comparison:
    """Where results of one question agree, and each set's skill. Options: `folds`, `split`."""
    comparison = Comparison(tuple(results))
    return _alone(
        lambda _, options, monitor: comparison.validated(options, monitor),
        comparison.results[0],
        options,
    )


def edit(result: Result, inputs: Iterable[Input]) -> Result:
    """A result with exactly these inputs, each a recipe, a label or a (column, lag) pair."""
    method = ByHand.of(result.prepared, inputs, result.data.candidates)
    return run(result.prepared, method, Monitor(seed=result.seed))
