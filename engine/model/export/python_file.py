"""The equation as one Python file that needs only NumPy."""

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.sources import LEAST_WEIGHT
from varsieve.engine.model.export.formulas import (
    WHEN,
    Dialect,
    Earlier,
    Equation,
    Formula,
    Smoothed,
    Total,
)

_DIALECT = Dialect(
    templates={
        "max": "np.maximum({all})",
        "min": "np.minimum({all})",
        "exp": "np.exp({0})",
        "square": "np.square({0})",
        "sin": "np.sin(np.radians({0}))",
        "cos": "np.cos(np.radians({0}))",
        "wrap": "np.mod({0}, 360)",
        "bearing": "np.degrees(np.arctan2({all}))",
        "is": "has_level({all})",
        "equal": "(1.0 * ({0} == {1}))",
        "any": "(sum([{all}]) > 0)",
        "year": '(({0}.astype("M8[D]") - {0}.astype("M8[Y]")).astype(int) / 365.25)',
        "day": '(({0}.astype("M8[m]") - {0}.astype("M8[D]")).astype(int) / 1440)',
        "weekday": '(({0}.astype("M8[D]").astype(int) + 3) % 7)',
        "sum": "sum([{all}])",
        "greatest": "np.max(np.broadcast_arrays({all}), axis=0)",
        "choose": "np.array([None, {rest}], object)[{0}.astype(int)]",
    },
    name=lambda name: name.symbol,
    text=repr,
    between_terms="\n        ",
)

_HELPERS = {
    "earlier(": '''
def earlier(values, steps, lag, carry=0):
    """The value `lag` steps before, or the last one that is at most `carry` steps older."""
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        return values
    place = np.searchsorted(steps[known], steps - lag, side="right") - 1
    is_near = (place >= 0) & (steps - lag - steps[known[place]] <= carry)
    return np.where(is_near, values[known[place]], np.nan)
''',
    "smoothed(": f'''
def smoothed(values, steps, lag, time_constant):
    """s(t) = k s(t - 1) + (1 - k) x(t), read `lag` steps before.

    At the start and after a gap, it is the weighted mean of the known values. It has a value
    while they hold half of its weight.
    """
    k = np.exp(-1 / time_constant)
    keeps = (k ** np.diff(steps, prepend=steps[0])).tolist()
    totals, weights, total, weight = [], [], 0.0, 0.0
    for value, keep in zip(values.tolist(), keeps):
        total, weight = keep * total, keep * weight
        if value == value:
            total, weight = total + (1 - k) * value, weight + (1 - k)
        totals.append(total)
        weights.append(weight)
    place = np.searchsorted(steps, steps - lag, side="right") - 1
    total, weight = np.array(totals)[place], np.array(weights)[place]
    is_known = (place >= 0) & (weight * k ** np.abs(steps - lag - steps[place]) >= {LEAST_WEIGHT})
    return total / np.where(is_known, weight, np.nan)
''',
    "summed(": '''
def summed(values, steps, window):
    """The sum of the last `window` steps, where all of them are known."""
    return sum(earlier(values, steps, lag) for lag in range(window))
''',
    "has_level(": '''
def has_level(cells, level):
    """1 where a category has that level, 0 where it has another, and NaN where it is empty."""
    names = np.array([str(cell).removesuffix(".0").casefold() for cell in cells])
    is_empty = np.isin(names, ["", "nan", "<na>"]) | [cell is None for cell in cells]
    return np.where(is_empty, np.nan, names == level.casefold())
''',
}

_FILE = '''"""A model from VarSieve. It needs only NumPy. ABOUT says what it predicts."""

import numpy as np

ABOUT = (
{about}
)
COLUMNS = {columns!r}
"""The columns that it needs, and their units."""


def predict(columns{times}):
    """An array for each result, with a value for each row, and NaN where an input is unknown.

    `columns` maps each name in COLUMNS to its values, as a dict or a DataFrame does.
    {usage}
    """
{body}
    return {{name: np.broadcast_to(values, len(steps)) for name, values in results.items()}}
{helpers}'''


def python_of(equation: Equation) -> str:
    kinds = {True: "object", False: "float"}
    body = [
        f"{c.name.symbol} = np.asarray(columns[{c.heading!r}], {kinds[c.is_text]})"
        for c in equation.columns
    ]
    outputs = equation.outputs
    if equation.clock and equation.has_times:
        body += _timing(equation, equation.clock)
        outputs = {"time": WHEN} | outputs
        usage = (
            "`times` are the rows' times, rising, without a time zone, and of one site or batch.\n"
            '    The result "time" is the time that each prediction is for.'
        )
    else:
        body.append("steps = np.arange(len(columns[next(iter(COLUMNS or columns))]))")
        usage = "Where there are lags, the rows are those of one site or batch, in order."
    for line in equation.lines:
        comment = f"  # {line.meaning!r}" * bool(line.meaning)
        body.append(f"{line.name.symbol} = {_written(line.formula)}{comment}")
    body += ["results = {", *(f"    {k!r}: {name.symbol}," for k, name in outputs.items()), "}"]
    code = "\n".join(f"    {row}" for row in body)
    needed = code + "earlier(" * ("summed(" in code)
    return _FILE.format(
        about="\n".join(f"    {text!r}," for text in (equation.title, *equation.notes)),
        columns={column.heading: column.unit for column in equation.columns},
        times=", times" * equation.has_times,
        usage=usage,
        body=code,
        helpers="".join(f"\n{source}" for start, source in _HELPERS.items() if start in needed),
    )


def _written(formula: Formula) -> str:
    match formula:
        case Earlier(of, lag, carry):
            return f"earlier({of.symbol}, steps, {lag}{f', carry={carry}' * bool(carry)})"
        case Smoothed(of, lag, time_constant):
            return f"smoothed({of.symbol}, steps, {lag}, {float(time_constant)!r})"
        case Total(of, window):
            return f"summed({of.symbol}, steps, {window})"
    code = _DIALECT(formula)
    return f"(\n        {code}\n    )" if "\n" in code else code


def _timing(equation: Equation, clock: Clock) -> list[str]:
    """The lines that number the rows in steps, and give the times that are predicted."""
    days, months = 'times.astype("M8[D]")', 'times.astype("M8[M]")'
    ticks = {
        "microsecond": "times.astype(np.int64)",
        "month": f"{months}.astype(np.int64)",
        "working day": f"np.busday_count({days}[0], {days}, {clock.week!r})",
    }[clock.tick]
    ahead, length = equation.ahead, equation.horizon * equation.ahead.size
    end = f'{months} + {length + 1} + (times - {days}) - np.timedelta64(1, "D")'
    same_day = f"np.minimum({months} + {length} + (times - {months}), {end})"
    when = {
        "microsecond": f'times + np.timedelta64({length}, "us")',
        "month": end if equation.keeps_month_ends else same_day,
        "working day": f'np.busday_offset({days}, {length}, "forward", {ahead.week!r}) '
        f"+ (times - {days})",
    }
    return [
        'times = np.asarray(times, "M8[us]")',
        f"apart = np.round(np.diff({ticks}) / {clock.size})",
        "if (apart < 1).any() or (len(apart) > 2 and apart.min() > 1):",
        f'    raise ValueError("The times must rise in steps of {clock}.")',
        "steps = np.r_[0, np.cumsum(apart)]",
        f"when = {when[ahead.tick] if length else 'times'}",
    ]
