"""Names for runs, which say what differs between them."""

from collections.abc import Sequence

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.method import Method
from varsieve.engine.core.options import Option, Settings, options_of
from varsieve.engine.core.table import distinct_names
from varsieve.engine.core.wording import count, shortened
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.comparison import Comparison

_MOST_DIFFERENCES = 3


def run_names(runs: Sequence[tuple[Question, Method, int]]) -> list[str]:
    """The method's title, and each setting that is not the same in all the runs."""
    questions, seeds = [run[0] for run in runs], {run[2] for run in runs}
    own_settings = any(q.variables != questions[0].variables for q in questions)
    asked = _differing(questions)
    kinds = {type(method) for _, method, _ in runs}
    tuned = {kind: _differing([m for _, m, _ in runs if type(m) is kind]) for kind in kinds}

    def name(question: Question, method: Method, seed: int) -> str:
        parts = [count(len(method.labels), "input")] if isinstance(method, ByHand) else []
        parts += _told(question, asked) + _told(method, tuned[type(method)])
        if own_settings and question.variables:
            parts.append(f"own settings for {shortened(', '.join(question.variables))}")
        parts += [f"seed {seed}"] * (len(seeds) > 1)
        return ", ".join([method.title, *parts[:_MOST_DIFFERENCES]])

    return [name(*run) for run in runs]


def rival_names(comparison: Comparison) -> list[str]:
    return distinct_names(
        run_names([(r.prepared.asked, r.method, r.seed) for r in comparison.results])
    )


def _differing(each: Sequence[Settings]) -> list[Option]:
    options = options_of(type(each[0])) if each else ()
    return [option for option in options if len({getattr(one, option.name) for one in each}) > 1]


def _told(own: Settings, options: list[Option]) -> list[str]:
    """A setting at its default goes unsaid."""
    words = []
    for option in options:
        if (value := getattr(own, option.name)) != option.default:
            shown = "" if value is True else shortened(option.show(value) or "none", 32)
            words.append(f"{option.label[0].lower()}{option.label[1:]} {shown}".strip())
    return words
