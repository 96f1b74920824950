"""Results in plain words."""

from varsieve.engine.evidence.validation import Validation
from varsieve.engine.parts.folds import SPLITS
from varsieve.engine.result import Result
from varsieve.engine.wording import count, listing


def answer(result: Result) -> str:
    target, names = result.data.target.label, listing((c.label for c in result.selected), most=12)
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
    return f"None of the {offered} says more about {target} than chance would."


def remarks(result: Result) -> str:
    """The method's findings, and the nearest miss if it stopped at one."""
    sentences = list(result.findings)
    if miss := result.nearest_miss:
        against = "" if miss.bound is None else f" against a bound of {miss.bound:.3g}"
        sentences.append(
            f"The nearest miss was {miss.candidate.label}, with a score of "
            f"{miss.score:.3g}{against}."
        )
    return " ".join(sentences)


def verdict(validation: Validation) -> str:
    measure = next(iter(validation.selected.measures))
    ours, every, naive = (
        s.measures[measure] for s in (validation.selected, validation.everything, validation.naive)
    )
    name = measure if measure.isupper() else measure.lower()
    how = f"{validation.folds} folds" if validation.folds > 1 else "one hold-out"
    naive_name = (
        validation.naive_name
        if validation.naive_name == "persistence"
        else f"the {validation.naive_name}"
    )
    return (
        f"On held-out rows ({how}; {SPLITS[validation.split].lower()}), the selection's {name} is "
        f"{ours:.3g}, against {every:.3g} with all candidates and {naive:.3g} for {naive_name}."
    )
