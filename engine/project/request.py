"""One run and its evidence, as the window, the command line and a batch all carry it out."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.errors import Cancelled
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.gathering import Outcome, gather
from varsieve.engine.methods.runner import run
from varsieve.engine.project.candidate_cache import CandidateCache
from varsieve.engine.stats.folds import ValidationOptions


@dataclass(frozen=True)
class Request:
    question: Question
    method: Method
    seed: int = 0
    pieces: tuple[str, ...] = ()
    """The evidence to gather."""
    testing: ValidationOptions = field(default_factory=ValidationOptions)

    def select(self, table: Table, cache: CandidateCache, monitor: Monitor) -> Outcome:
        """The answer alone. If it is cancelled midway, it holds the steps so far."""
        own = replace(monitor, seed=self.seed)
        own.progress("Building the candidates")
        result = run(cache.get(table, self.question, own.check), self.method, own)
        with suppress(Cancelled):
            result.importances(own)  # Or whoever first shows the result would wait for them.
        return Outcome(result)

    def carry_out(self, table: Table, cache: CandidateCache, monitor: Monitor) -> Outcome:
        outcome = self.select(table, cache, monitor)
        monitor.check()
        return with_evidence(outcome, self.pieces, self.testing, monitor)


def with_evidence(
    outcome: Outcome, pieces: Iterable[str], testing: ValidationOptions, monitor: Monitor
) -> Outcome:
    """Earlier pieces stay, unless they were tested in another way."""
    result, earlier = outcome.result, outcome.evidence
    found = gather(result, pieces, testing, replace(monitor, seed=result.seed))
    if earlier.testing == testing:
        found = replace(earlier, **{piece: getattr(found, piece) for piece in found.pieces})
    return replace(outcome, evidence=found)
