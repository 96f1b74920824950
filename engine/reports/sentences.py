"""Results in plain words."""

from collections.abc import Sequence

from varsieve.engine.candidates.phrases import phrase
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.headline import held_out_parts, naive_words, subject, variable_words
from varsieve.engine.evidence.skill import Skill
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.evidence.variables import by_variable
from varsieve.engine.methods.result import Result
from varsieve.engine.reports.naming import rival_names
from varsieve.engine.reports.tables import cell_text


def remarks(result: Result) -> str:
    """The method's findings, and the nearest miss if it stopped at one."""
    # An input's timing is in the tables.
    timed = tuple(phrase(c, result.prepared.evaluator) for c in result.inputs if result.tables)
    sentences = [
        text for text in result.findings if text.split(" (likely")[0].rstrip(".") not in timed
    ]
    if miss := result.nearest_miss:
        sign = "±" * result.method.is_signed
        against = "" if miss.bound is None else f" against a bound of {sign}{miss.bound:.3g}"
        sentences.append(
            f"The nearest miss was {phrase(miss.candidate, result.prepared.evaluator)}, with "
            f"a score of {miss.score:.3g}{against}."
        )
    return " ".join(sentences)


def skills(result: Result, validation: Validation) -> str:
    each = (validation.selected, validation.everything, validation.naive)
    name, (ours, every, naive) = _main_measure(each)
    ours = f"{ours} {result.data.target.unit}".rstrip() if name == "RMSE" else ours
    return (
        f"On {held_out_parts(result, validation.folds, validation.split)}, the selection's {name} "
        f"is {ours}, against {every} with all candidates and {naive} for "
        f"{naive_words(result)}."
    )


def agreement(comparison: Comparison) -> str:
    data, methods, first = comparison.data, len(comparison.results), comparison.results[0]
    agreed = by_variable(first, (data.candidates[j] for j in comparison.consensus))
    names = variable_words(first, agreed)
    most = "both methods" if methods == 2 else f"most of the {methods} methods"
    words = (
        f"For {subject(first)}, {most} chose {names}."
        if names
        else f"No input was chosen by {most}."
    )
    if not comparison.skills:
        return words
    name, (*own, consensus, every, naive) = _main_measure(comparison.skills)
    best = min(range(methods), key=lambda i: comparison.skills[i].error)
    return (
        f"{words} On {held_out_parts(first, comparison.folds, comparison.split)}, "
        f"{rival_names(comparison)[best]} has the best {name} "
        f"of the methods, {own[best]}, against {consensus} for the consensus, {every} with all "
        f"candidates and {naive} for {naive_words(first)}."
    )


def duration(seconds: float) -> str:
    """Rounded as coarsely as an estimate deserves."""
    if seconds < 1:
        return "under a second"
    size, unit = (3600, "h") if seconds > 5400 else (60, "min") if seconds > 90 else (1, "s")
    return f"about {round(float(f'{seconds / size:.1g}')):,} {unit}"


def _main_measure(skills: Sequence[Skill]) -> tuple[str, list[str]]:
    measure = next(iter(skills[0].measures))
    values = [cell_text(skill.measures[measure]) for skill in skills]
    return measure if measure.isupper() else measure.lower(), values
