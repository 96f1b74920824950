"""Results in plain words."""

from collections.abc import Sequence

from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.wording import count, listing
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.skill import Skill, naive_name
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.methods.result import Result
from varsieve.engine.reports.tables import cell_text
from varsieve.engine.stats.folds import SPLITS


def answer(result: Result) -> str:
    target, names = result.data.target.label, _names(result.selected)
    offered = count(len(result.data.candidates), "candidate")
    if result.cancelled:
        return (
            f"Cancelled before the end. The inputs so far were {names}."
            if names
            else "Cancelled before any input was chosen."
        )
    if names and not result.method.traits.sees_target:
        return f"{len(result.selected)} of the {offered} represent them all: {names}."
    if names:
        return f"To predict {target}, use {len(result.selected)} of the {offered}: {names}."
    if result.method.traits.non_linear:
        return f"None of the {offered} says more about {target} than chance would."
    return (
        f"None of the {offered} has a clear straight-line relation to {target}. This method looks "
        "only for straight lines: the automatic method also finds curves and interactions."
    )


def remarks(result: Result) -> str:
    """The method's findings, and the nearest miss if it stopped at one."""
    sentences = list(result.findings)
    if miss := result.nearest_miss:
        sign = "±" * result.method.is_signed
        against = "" if miss.bound is None else f" against a bound of {sign}{miss.bound:.3g}"
        sentences.append(
            f"The nearest miss was {miss.candidate.label}, with a score of "
            f"{miss.score:.3g}{against}."
        )
    return " ".join(sentences)


def verdict(validation: Validation) -> str:
    skills = (validation.selected, validation.everything, validation.naive)
    name, (ours, every, naive) = _main_measure(skills)
    return (
        f"{_held_out(validation.folds, validation.split)}, the selection's {name} is {ours}, "
        f"against {every} with all candidates and {naive} for {_naive(validation.naive_name)}."
    )


def agreement(comparison: Comparison) -> str:
    data, methods = comparison.data, len(comparison.results)
    names = _names([data.candidates[j] for j in comparison.consensus])
    most = "both methods" if methods == 2 else f"most of the {methods} methods"
    words = (
        f"For {data.target.label}, {most} chose {names}."
        if names
        else f"No input was chosen by {most}."
    )
    if not comparison.skills:
        return words
    name, (*own, consensus, every, naive) = _main_measure(comparison.skills)
    best = min(range(methods), key=lambda i: comparison.skills[i].error)
    return (
        f"{words} {_held_out(comparison.folds, comparison.split)}, {comparison.names[best]} has "
        f"the best {name} "
        f"of the methods, {own[best]}, against {consensus} for the consensus, {every} with all "
        f"candidates and {naive} for {_naive(naive_name(data))}."
    )


def duration(seconds: float) -> str:
    """Rounded as coarsely as an estimate deserves."""
    if seconds < 1:
        return "under a second"
    size, unit = (3600, "h") if seconds > 5400 else (60, "min") if seconds > 90 else (1, "s")
    return f"about {round(float(f'{seconds / size:.1g}')):,} {unit}"


def _names(inputs: Sequence[Candidate]) -> str:
    """As many as a sentence can hold."""
    longest = max((len(candidate.label) for candidate in inputs), default=1)
    return listing((candidate.label for candidate in inputs), most=max(2, min(12, 240 // longest)))


def _main_measure(skills: Sequence[Skill]) -> tuple[str, list[str]]:
    measure = next(iter(skills[0].measures))
    values = [cell_text(skill.measures[measure]) for skill in skills]
    return measure if measure.isupper() else measure.lower(), values


def _held_out(folds: int, split: str) -> str:
    how = f"{folds} folds" if folds > 1 else "one hold-out"
    return f"On held-out rows ({how}; {SPLITS[split].lower()})"


def _naive(name: str) -> str:
    return name if name == "persistence" else f"the {name}"
