"""The evidence for a result, piece by piece or all at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import make
from varsieve.engine.evidence.appraisal import Appraisal, appraisal_of
from varsieve.engine.evidence.by_hand import ByHand, Input
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.network import network_check
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.reasons import Reason, reasons_of
from varsieve.engine.evidence.stability import Stability, stability_of
from varsieve.engine.evidence.stand_ins import StandIns, stand_ins_of
from varsieve.engine.evidence.validation import Validation, validation_of
from varsieve.engine.kernels.compiler import KERNELS
from varsieve.engine.methods.result import Result
from varsieve.engine.methods.runner import run
from varsieve.engine.methods.timing import PATIENCE_SECONDS

T = TypeVar("T")


@dataclass(frozen=True)
class Evidence:
    """Whatever has been gathered so far."""

    reasons: tuple[Reason, ...] | None = None
    validation: Validation | None = None
    stand_ins: tuple[StandIns, ...] | None = None
    stability: Stability | None = None
    network: pd.DataFrame | None = None
    testing: EvidenceOptions = field(default_factory=EvidenceOptions)
    appraisal: Appraisal | None = None
    untested: str = ""
    """Why the test that follows a run could not be made."""

    @property
    def pieces(self) -> list[str]:
        return [piece for piece in PIECES if getattr(self, piece) is not None]


@dataclass(frozen=True, eq=False)
class Outcome:
    result: Result
    evidence: Evidence = field(default_factory=Evidence)


PIECES: dict[str, Callable[[Result, EvidenceOptions, Monitor], Any]] = {
    "reasons": lambda result, options, monitor: reasons_of(result, monitor),
    "validation": validation_of,
    "appraisal": appraisal_of,
    "stand_ins": stand_ins_of,
    "stability": stability_of,
    "network": lambda result, options, monitor: network_check(
        result, options.network_runs, monitor
    ),
}
USUAL = ("reasons", "validation", "stand_ins", "stability")
OF_THE_VERDICT = ("validation", "appraisal")
_DEPENDS_ON = {
    "reasons": (),
    "validation": ("folds", "split", "test"),
    "appraisal": ("folds", "split", "focus", "costs"),
    "stand_ins": ("folds", "split"),
    "stability": ("folds", "split", "resamples"),
    "network": ("network_runs",),
}


def with_evidence(
    outcome: Outcome, pieces: Iterable[str], options: EvidenceOptions, monitor: Monitor
) -> Outcome:
    """Earlier pieces stay, unless they were tested in another way."""
    result, earlier, wanted = outcome.result, outcome.evidence, list(pieces)
    options.check(result.prepared.table)
    if options.test != "selection" and earlier.testing.test == "fixed" and earlier.validation:
        options = options if "validation" in wanted else replace(options, test="fixed")

    def basis(own: EvidenceOptions, piece: str) -> list[Any]:
        names = _DEPENDS_ON[piece]
        return [own.test == "fixed" if name == "test" else getattr(own, name) for name in names]

    found = {
        piece: getattr(earlier, piece)
        for piece in earlier.pieces
        if basis(earlier.testing, piece) == basis(options, piece)
    }
    own = replace(monitor, seed=result.seed)
    with own.running():
        found |= {p: PIECES[p](result, options, own) for p in wanted if p not in found}
    return Outcome(result, Evidence(**found, testing=options))


def tested(
    outcome: Outcome,
    options: EvidenceOptions,
    monitor: Monitor,
    pieces: Iterable[str] = OF_THE_VERDICT,
) -> Outcome:
    """With the test that follows each run. An answer that cannot be tested is still an answer."""
    result, earlier = outcome.result, outcome.evidence.validation
    options.check(result.prepared.table)
    if result.cancelled or not result.selected:
        return outcome
    is_fixed = not earlier.is_repeated if earlier else _is_slow(result, options.folds)
    if is_fixed and options.test != "selection":
        options = replace(options, test="fixed")
    for piece in pieces:
        try:
            outcome = with_evidence(outcome, [piece], options, monitor)
        except InputError as error:
            evidence = with_evidence(outcome, [], options, monitor).evidence
            return Outcome(result, replace(evidence, untested=str(error)))
    return outcome


def _is_slow(result: Result, folds: int) -> bool:
    """Compiling the kernels may have been part of the run, and is not repeated."""
    compiled = (found for kernel in KERNELS for found in kernel.get_metadata().values() if found)
    compiling = sum(found.get("timers", {}).get("compiler_lock", 0) for found in compiled)
    return bool(folds * (result.seconds - compiling) > PATIENCE_SECONDS)


def _alone(
    work: Callable[[Result, EvidenceOptions, Monitor], T], result: Result, options: dict[str, Any]
) -> T:
    monitor = Monitor(seed=result.seed, threads=options.pop("threads", None))
    with monitor.running():
        return work(result, make(EvidenceOptions, options), monitor)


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
