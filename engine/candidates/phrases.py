"""An input in a user's words, with its timing in real units."""

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.core.dataset import Candidate

_WINDOWS = {"sum": "summed over", "mean": "averaged over", "diff": "its change over"}


def phrase(candidate: Candidate, evaluator: Evaluator) -> str:
    """Such as "Reflux, 14 min earlier, smoothed over 35 min"."""
    if candidate.is_calendar:
        return candidate.label
    name = candidate.variable + f" being {candidate.level}" * bool(candidate.level)
    knot = f"{candidate.knot:.10g} {candidate.unit}".strip()
    if candidate.curve == "square":
        name = f"The squared distance of {name} from {knot}"
    elif candidate.curve:
        name = f"The part of {name} {candidate.curve} {knot}"
    return ", ".join(filter(None, [name, timing(candidate, evaluator)]))


def timing(candidate: Candidate, evaluator: Evaluator) -> str:
    """In a forecast, counted from the time when it is made."""
    if candidate.is_calendar:
        return ""
    duration, parts = evaluator.source(candidate.variable).clock.duration, []
    if candidate.lag:
        parts.append(
            f"{duration(abs(candidate.lag))} {'earlier' if candidate.lag > 0 else 'ahead'}"
        )
    if candidate.window:
        parts.append(f"{_WINDOWS[candidate.form]} {duration(candidate.window)}")
    if candidate.time_constant:
        parts.append(f"smoothed over {duration(candidate.time_constant)}")
    if not parts and evaluator.question.has_lags:
        return "latest value" if evaluator.question.horizon else "at the same time"
    return ", ".join(parts)
