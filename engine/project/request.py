"""One run and its evidence, as the window, the command line and a batch all carry it out."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.errors import Cancelled
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.gathering import Outcome, tested, with_evidence
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.methods.runner import run
from varsieve.engine.project.candidate_cache import CandidateCache


@dataclass(frozen=True)
class Request:
    question: Question
    method: Method
    seed: int = 0
    pieces: tuple[str, ...] = ()
    """The evidence to gather."""
    testing: EvidenceOptions = field(default_factory=EvidenceOptions)
    is_tested: bool = False
    """Whether the test for a verdict follows, beyond `pieces`."""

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
        outcome = with_evidence(outcome, self.pieces, self.testing, monitor)
        return tested(outcome, self.testing, monitor) if self.is_tested else outcome
