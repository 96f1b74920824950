"""Lags and horizons that are typed as lengths of time, such as "0-2h" or "3 days"."""

import re
from collections.abc import Mapping
from typing import Any

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.sources import rows_of
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name

_IN_STEPS = ("horizon", "lags", "target_lags", "longest_delay", "sums", "means", "differences")
_IN_TARGET_STEPS = {"horizon", "longest_delay"}
_LENGTH = re.compile(r"(\d+(?:\.\d+)?)\s*(?!to\b|to\d)([a-z]+)?", re.IGNORECASE)


def in_steps(table: Table, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a question, with each length of time as a number of steps."""
    typed = {
        name: text
        for name, text in settings.items()
        if name in _IN_STEPS
        and isinstance(text, str)
        and any(match[2] for match in _LENGTH.finditer(text))
    }
    if not typed:
        return dict(settings)
    if step := settings.get("step"):
        clocks = {Clock.named(step)}
    elif table.groups:
        target = find_name(settings["target"], table.columns, "column")
        groups = [g for g in table.groups if target in g or not typed.keys() <= _IN_TARGET_STEPS]
        clocks = {Clock.of(table.frame.index[rows_of(table, g, table.site)]) for g in groups}
    else:
        clocks = {Clock.of(table.frame.index)}
    if len(clocks) > 1:
        raise InputError("The joined tables have different steps, so set a step to type times.")
    (clock,) = clocks
    return {**settings, **{name: _converted(text, clock) for name, text in typed.items()}}


def _converted(text: str, clock: Clock) -> str:
    def of_range(part: re.Match[str]) -> str:
        # In "10-30min", both ends are minutes.
        last = next((m[2] for m in reversed([*_LENGTH.finditer(part[0])]) if m[2]), None)
        return _LENGTH.sub(lambda m: _steps(m[1], m[2] or last, clock), part[0])

    return re.sub(r"[^,;/]+", of_range, text)


def _steps(number: str, unit: str | None, clock: Clock) -> str:
    if unit is None or unit.lower() in ("step", "steps", "row", "rows"):
        return number
    if not clock.days:
        raise InputError(f"'{number} {unit}' needs times, and the lags follow the row order.")
    try:
        steps = float(number) * Clock.named(unit).days / clock.days
    except InputError:
        raise InputError(f"'{unit}' is not a unit of time, such as min, h or d.") from None
    if abs(steps - round(steps)) > 1e-6:
        raise InputError(f"{number} {unit} is not a whole number of steps of {clock}.")
    return str(round(steps))
