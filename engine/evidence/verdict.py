"""What to make of a result, from whatever evidence has been gathered."""

from dataclasses import dataclass
from typing import Any

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import make
from varsieve.engine.core.wording import listing
from varsieve.engine.evidence import headline
from varsieve.engine.evidence.advice import Advice, advice_on
from varsieve.engine.evidence.budgets import Budget
from varsieve.engine.evidence.cautions import Caution, cautions_on, lags_at_the_edge
from varsieve.engine.evidence.gathering import Outcome, tested
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.standing import Grade, Standing, grade_of, standing_of
from varsieve.engine.evidence.variables import unused_variables
from varsieve.engine.methods.result import Result


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Verdict:
    outcome: Outcome
    headline: str
    grade: Grade | None
    """How the inputs compare with the naive forecast, once they have been tested."""
    overall: Standing | None
    focus: Standing | None
    on_the_focus: str
    """Sentences on the skill in the rows that matter, if a rule names them."""
    test: str
    """How the test was made, or why it could not be."""
    cautions: tuple[Caution, ...]
    variables: tuple[Advice, ...]
    not_needed: tuple[str, ...]
    """The variables that were offered and not selected."""
    smallest: tuple[Candidate, ...]
    """The fewest inputs that are about as good. None are recommended if the grade is "none"."""
    smaller: str
    """A sentence on those, if they are fewer than the selection."""
    further: str
    """A sentence on inputs at the edge of the typed lags, if there are any."""
    budgets: tuple[Budget, ...]

    def __repr__(self) -> str:
        return f"<Verdict: {self.headline}>"


def verdict_of(outcome: Outcome) -> Verdict:
    result, evidence = outcome.result, outcome.evidence
    validation, rules = evidence.validation, evidence.testing.focus
    overall = focus = None
    test, on_the_focus = [f"The test stopped: {evidence.untested}"] * bool(evidence.untested), []
    if validation and result.selected and not result.cancelled:
        overall = standing_of(result, validation, ())
        focus = standing_of(result, validation, rules) if rules else None
        on_the_focus = headline.on_the_focus(result, focus, rules)
        test.insert(0, headline.how_tested(result, validation))
    grade = grade_of(overall, focus) if overall else None
    variables = () if result.cancelled else advice_on(outcome, grade == "none")
    names = [row.name for row in variables]
    if overall is None:
        words = headline.before_the_test(result, names)
    elif grade == "none":
        words = headline.of_no_use(result, focus or overall, rules if focus else ())
    else:
        words = headline.after_the_test(result, names, overall)
    appraisal = None if grade == "none" else evidence.appraisal
    edge = [c.label for c in lags_at_the_edge(result)]
    return Verdict(
        outcome=outcome,
        headline=words,
        grade=grade,
        overall=overall,
        focus=focus,
        on_the_focus=" ".join(on_the_focus),
        test=" ".join(test),
        cautions=cautions_on(result, (focus or overall) if grade == "slight" else None),
        variables=variables,
        not_needed=() if result.cancelled else tuple(unused_variables(result)),
        smallest=appraisal.smallest if appraisal else tuple(result.inputs) * (grade != "none"),
        smaller=headline.on_the_smallest(result, appraisal, names) if appraisal else "",
        further=(
            f"{listing(edge, most=3)} {'are' if edge[1:] else 'is'} at the last lag that was "
            "offered, so a better lag may lie further back."
        )
        * bool(edge),
        budgets=appraisal.budgets if appraisal else (),
    )


def verdict(result: Result, *, threads: int | None = None, **options: Any) -> Verdict:
    """Test a result on held-out rows, and say which of its variables to keep.

    Parameters
    ----------
    result
        From `select` or `edit`.
    **options
        `focus`, one or more rules for the rows that matter; `costs`, by variable; `folds`,
        `split` and `test`.

    Examples
    --------
    >>> from varsieve.engine import example, select, verdict
    >>> result = select(example("river"), "Flow", horizon=1, lags=range(4), target_lags=[0])
    >>> sorted((row.name, row.advice) for row in verdict(result, folds=3).variables)
    [('Flow', 'keep'), ('Rain', 'keep')]
    """
    monitor = Monitor(seed=result.seed, threads=threads)
    return verdict_of(tested(Outcome(result), make(EvidenceOptions, options), monitor))
