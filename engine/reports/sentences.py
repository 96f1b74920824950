"""Results in plain words."""

from varsieve.engine.evidence.folds import SPLITS
from varsieve.engine.evidence.validation import Validation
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
    if names:
        return f"To predict {target}, use {len(result.selected)} of the {offered}: {names}."
    return f"None of the {offered} says more about {target} than chance would."


def nearest_miss(result: Result) -> str:
    """Empty where the method did not stop at a rejected candidate."""
    miss = result.nearest_miss
    if miss is None:
        return ""
    against = "" if miss.bound is None else f" against a bound of {miss.bound:.3g}"
    return (
        f"The nearest miss was {miss.candidate.label}, with a score of {miss.score:.3g}{against}."
    )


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
