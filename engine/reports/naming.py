"""Names for runs, which say what differs between them."""

from collections.abc import Sequence

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.method import Method
from varsieve.engine.core.options import Settings, options_of
from varsieve.engine.core.table import distinct_names
from varsieve.engine.core.wording import count, shortened
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.comparison import Comparison

_MOST_DIFFERENCES = 3


def run_names(runs: Sequence[tuple[Question, Method, int]]) -> list[str]:
    """The method's title, and each setting that is not the same in all the runs."""
    questions, seeds = [run[0] for run in runs], {run[2] for run in runs}
    own_settings = any(q.variables != questions[0].variables for q in questions)

    def name(question: Question, method: Method, seed: int) -> str:
        alike = [other for _, other, _ in runs if type(other) is type(method)]
        parts = [count(len(method.labels), "input")] if isinstance(method, ByHand) else []
        parts += _differences(question, questions) + _differences(method, alike)
        if own_settings and question.variables:
            parts.append(f"own settings for {shortened(', '.join(question.variables))}")
        parts += [f"seed {seed}"] * (len(seeds) > 1)
        return ", ".join([method.title, *parts[:_MOST_DIFFERENCES]])

    return [name(*run) for run in runs]


def rival_names(comparison: Comparison) -> list[str]:
    return distinct_names(
        run_names([(r.prepared.asked, r.method, r.seed) for r in comparison.results])
    )


def _differences(own: Settings, others: Sequence[Settings]) -> list[str]:
    """A setting at its default goes unsaid."""
    words = []
    for option in options_of(type(own)):
        value = getattr(own, option.name)
        if value != option.default and any(getattr(o, option.name) != value for o in others):
            shown = "" if value is True else shortened(option.show(value) or "none", 32)
            words.append(f"{option.label[0].lower()}{option.label[1:]} {shown}".strip())
    return words
