"""The verdict in plain words."""

from collections.abc import Iterable, Sequence

from varsieve.engine.core.wording import count, listing
from varsieve.engine.evidence.appraisal import Appraisal
from varsieve.engine.evidence.skill import naive_name
from varsieve.engine.evidence.standing import Standing
from varsieve.engine.evidence.trials import ABOUT_AS_GOOD
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.evidence.variables import by_variable
from varsieve.engine.methods.result import Result

LEAST_SHOWN = 0.005
"""A smaller change in the error reads as 0%."""
_R2 = "R² (NSE)"
_EXACT = 1 - 1e-9
_PARTS = {"time": "blocks of rows", "stratified": "even parts", "grouped": "groups of sites"}


def subject(result: Result) -> str:
    """Such as "Flow 1 day ahead"."""
    prepared = result.prepared
    target, horizon = prepared.question.target, prepared.question.horizon
    return f"{target} {prepared.evaluator.clock.duration(horizon)} ahead" if horizon else target


def naive_words(result: Result) -> str:
    name = naive_name(result.data)
    return name if name == "persistence" else f"the {name}"


def variable_words(result: Result, names: Iterable[str]) -> str:
    """As many as a sentence can hold."""
    offered = by_variable(result, result.data.candidates)

    def worded(name: str) -> str:
        if name in offered and offered[name][0].is_calendar:
            return f"the {offered[name][0].variable.lower()}"
        return "its own past" if name == result.data.target.variable else name

    words = [worded(name) for name in names]
    fitting = sum(len("".join(words[:end])) <= 90 for end in range(1, min(len(words), 7) + 1))
    shown = max(fitting, 1)
    if len(words) > shown + 1:
        words[shown:] = [count(len(words) - shown, "other variable")]
    return listing(words)


def before_the_test(result: Result, names: Sequence[str]) -> str:
    if result.cancelled:
        labels = listing(c.label for c in result.selected)
        if labels:
            return f"Cancelled before the end. The inputs so far were {labels}."
        return "Cancelled before any input was chosen."
    if names and not result.method.traits.sees_target:
        offered = count(len(by_variable(result, result.data.candidates)), "variable")
        return f"The {offered} can be represented by {variable_words(result, names)}."
    if names:
        return f"For {subject(result)}, the choice is {variable_words(result, names)}."
    if result.method.traits.non_linear:
        return f"No variable says more about {subject(result)} than chance would."
    return (
        f"No variable has a clear straight-line relation to {subject(result)}. This "
        "method looks only for straight lines: the automatic method also finds curves and "
        "interactions."
    )


def after_the_test(result: Result, names: Sequence[str], overall: Standing) -> str:
    verb = "told" if result.data.is_classes else "estimated"
    verb = "forecast" if result.prepared.question.horizon else verb
    return (
        f"{subject(result)} can be {verb} from {variable_words(result, names)}, with "
        f"{_skill(result, overall)}."
    )


def of_no_use(result: Result, deciding: Standing, rules: Sequence[str]) -> str:
    loses = deciding.gain > 0 and deciding.explains_nothing
    rival = "the record's mean" if loses else naive_words(result)
    return (
        f"No inputs are recommended for {subject(result)}. On held-out rows{_where(rules)}, the "
        f"selection does no better than {rival}, with {_skill(result, deciding)}."
    )


def _skill(result: Result, standing: Standing) -> str:
    ours, naive = standing.measures, standing.naive_measures
    is_forecast = naive_name(result.data) == "persistence"
    if result.data.is_classes:
        own, other = (f"{m['Balanced accuracy']:.0%}" for m in (ours, naive))
        return (
            f"a balanced accuracy of {own} ({'persistence' if is_forecast else 'guessing'} {other})"
        )
    fit = f"{'NSE' if is_forecast else 'R²'} {_share(ours[_R2])}"
    fit += f"; persistence {_share(naive[_R2])}" * is_forecast
    if ours[_R2] > _EXACT:
        return f"no error beyond rounding ({fit})"
    return f"a typical error of {_amount(result, ours['RMSE'])} ({fit})"


def _share(value: float) -> str:
    """Never rounded up to a perfect 1.00 that it is not."""
    digits = next((d for d in (2, 3, 4) if round(value, d) < 1), 2)
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def _amount(result: Result, value: float) -> str:
    number = f"{value:,.0f}" if value >= 99.5 else f"{value:#.2g}".removesuffix(".")
    return f"{number} {result.data.target.unit}".rstrip()


def _where(rules: Sequence[str]) -> str:
    periods = (f"{'where' if {*rule} & {*'<>='} else 'in'} {rule}" for rule in rules)
    return f" {' and '.join(periods)}".rstrip()


def rise_words(rise: float | None) -> str:
    if rise is None:
        return ""
    if rise >= 10:
        return "over +1000%"
    return f"{rise:+.0%}".replace("-", "−") if abs(rise) >= LEAST_SHOWN else "0%"


def held_out_parts(result: Result, folds: int, split: str) -> str:
    is_timed = split == "time" and result.prepared.table.has_times
    parts = f"{folds} held-out {'blocks of time' if is_timed else _PARTS[split]}"
    return parts if folds > 1 else "one held-out quarter of the rows"


def how_tested(result: Result, validation: Validation) -> str:
    tested = f"Tested on {held_out_parts(result, validation.folds, validation.split)}"
    if result.method.given_inputs is not None:
        return f"{tested}."
    if validation.is_repeated:
        return f"{tested}, with the whole selection repeated on the other rows."
    return (
        f"{tested}. To save time, the fixed set was tested and the selection was not repeated, so "
        "the skill may be too high."
    )


def on_the_focus(result: Result, focus: Standing | None, rules: Sequence[str]) -> list[str]:
    if focus is None:
        return [f"Too few rows{_where(rules)} were held out to judge them."] * bool(rules)
    if result.data.is_classes:
        own, other = (f"{m['Accuracy']:.0%}" for m in (focus.measures, focus.naive_measures))
        skill = f"the class is right in {own}"
    else:
        own, other = (_amount(result, m["RMSE"]) for m in (focus.measures, focus.naive_measures))
        skill = f"the typical error is {own}"
    words = [
        f"In the {count(focus.rows, 'row')}{_where(rules)}, {skill}, against {other} for "
        f"{naive_words(result)}."
    ]
    if alarms := focus.alarms:
        false = count(alarms.false_alarms, "false alarm")
        peaks = f"the {count(alarms.peaks, 'peak')}" if result.data.is_series else "them"
        words.append(
            f"Of those, {alarms.hits:,} were caught and {alarms.misses:,} missed, with {false}. "
            f"At {peaks} the error is {_amount(result, alarms.peak_error)}, and predictions are "
            f"{_amount(result, abs(alarms.peak_bias))} too "
            f"{'high' if alarms.peak_bias > 0 else 'low'} on average."
        )
    return words


def on_the_smallest(result: Result, appraisal: Appraisal, names: Sequence[str]) -> str:
    """`names` are the selected variables, in the order to tell them."""
    if len(appraisal.smallest) == len(result.selected):
        return ""
    kept = by_variable(result, appraisal.smallest)
    size = f"{len(appraisal.smallest)} of the {len(result.selected)} inputs"
    change = f"error {rise_words(appraisal.smallest_rise)}".replace("error 0%", "the same error")
    without = variable_words(result, (name for name in names if name not in kept))
    how = "does better" if appraisal.smallest_rise < -ABOUT_AS_GOOD else "is about as good"
    which = f"without {without}" if without else "from the same variables"
    words = f"A smaller set {how}: {size}, {which} ({change})."
    # Else "keep" would stand unexplained beside an added error of nothing.
    idle = [
        w.name for w in appraisal.variables if w.name in kept and w.rise and w.rise < LEAST_SHOWN
    ]
    if without and idle:
        words += f" It keeps {variable_words(result, idle)} to make up for that."
    return words
