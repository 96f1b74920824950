"""What could make an answer wrong, the gravest first. An ordinary good run has nothing here."""

from collections.abc import Iterator
from dataclasses import dataclass

from varsieve.engine.candidates.skipping import threshold_of
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.evidence.headline import naive_words
from varsieve.engine.evidence.standing import Standing
from varsieve.engine.methods.result import Result

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Caution:
    text: str
    is_grave: bool = False
    """Whether the answer should not be used as it is."""


def cautions_on(result: Result, slight: Standing | None) -> tuple[Caution, ...]:
    """`slight` is the standing of inputs that only just beat the naive forecast."""
    prepared, own = result.prepared, list(result.cautions)
    cautions = []
    if prepared.leaks:  # Its caution comes first.
        leaked = {c.variable for c in prepared.leaks} & {c.variable for c in result.inputs}
        cautions.append(Caution(own.pop(0), is_grave=bool(leaked)))
    if slight:
        doubt = ", which could be chance" * slight.could_be_chance
        gain = f"{slight.gain:.0%} less error than {naive_words(result)}"
        cautions.append(Caution(f"The inputs give {'only ' * (not doubt)}{gain}{doubt}."))
    return (*cautions, *map(Caution, [*_lags_left_out(result), *own]))


def _lags_left_out(result: Result) -> Iterator[str]:
    """Leaving out most of the target's range is usually meant as a focus."""
    table, question = result.prepared.table, result.prepared.question
    if not question.has_lags or 2 * result.data.rows >= len(table.frame):
        return
    for rule in question.skip:
        threshold = threshold_of(table, rule)
        if threshold and threshold.column == question.target:
            rest = f"{threshold.column} {_OPPOSITES[threshold.sign]} {threshold.value:.12g}"
            yield (
                f"Leaving out '{rule}' also takes those rows away as lags of the others. To keep "
                f"them, enter '{rest}' under 'Rows that matter' instead."
            )


def lags_at_the_edge(result: Result) -> list[Candidate]:
    """The inputs at the last of several typed lags, past which a better one may lie."""
    question = result.prepared.question

    def is_last(c: Candidate) -> bool:
        own = question.variable(c.variable)
        typed = question.typed_lags(c.variable) or ()
        return own.lags is None and len(typed) > 1 and c.lag == max(typed) + own.delay

    is_selection = result.method.given_inputs is None and not result.cancelled
    return [c for c in result.inputs if is_selection and not c.is_calendar and is_last(c)]
