"""Options, declared once as dataclass fields. Forms, flags and checks are all made from these."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache
from itertools import groupby
from numbers import Integral
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import find_name, listing

Steps = tuple[int, ...]
Names = tuple[str, ...]
MAX_STEPS = 100_000


@dataclass(frozen=True)
class Option:
    """What a user is told about a field, and the values it takes.

    `choices` maps each value to its label; `unset` is the label of `None`.
    """

    label: str
    help: str
    low: float | None = None
    high: float | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    unset: str = "Automatic"
    # The rest is filled in from the field by `options_of`.
    name: str = ""
    kind: Any = None
    optional: bool = False
    default: Any = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def clean(self, value: object) -> Any:
        """`value`, typed by a user or passed by a program, in the field's own type."""
        if value is None and self.optional:
            return None
        convert, expected = _CONVERTERS[self.kind]
        try:
            cleaned = convert(value)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{self.label} must be {expected}, not '{value}'.") from None
        for item in cleaned if isinstance(cleaned, tuple) else [cleaned]:
            self._check(item)
        return cleaned

    def _check(self, value: Any) -> None:
        if self.choices and value not in self.choices:
            allowed = listing(self.choices, most=12, last="or")
            raise InputError(f"{self.label} must be {allowed}, not '{value}'.")
        if self.low is not None and not value >= self.low:
            raise InputError(f"{self.label} must be at least {self.low:,}, not {value}.")
        if self.high is not None and not value <= self.high:
            raise InputError(f"{self.label} must be at most {self.high:,}, not {value}.")

    def show(self, value: Any) -> str:
        if value is None:
            return self.unset
        if self.kind == Steps:
            return format_steps(value)
        if self.kind == Names:
            return "; ".join(value)
        if self.kind is bool:
            return "yes" if value else "no"
        return self.choices.get(value, str(value))


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A dataclass whose `Annotated[..., Option(...)]` fields are cleaned and checked when made."""

    def __post_init__(self) -> None:
        for option in options_of(type(self)):
            object.__setattr__(self, option.name, option.clean(getattr(self, option.name)))


S = TypeVar("S", bound=Settings)


def options_of(settings: type[Settings]) -> tuple[Option, ...]:
    return _declared(cast(Hashable, settings))


@cache
def _declared(settings: Any) -> tuple[Option, ...]:
    hints = get_type_hints(settings, include_extras=True)
    options = []
    for declared in fields(settings):
        if get_origin(hints[declared.name]) is Annotated:
            kind, option = get_args(hints[declared.name])
            optional = get_origin(kind) in (Union, UnionType)
            if optional:
                (kind,) = set(get_args(kind)) - {NoneType}
            default = None if declared.default is MISSING else declared.default
            options.append(
                replace(option, name=declared.name, kind=kind, optional=optional, default=default)
            )
    return tuple(options)


def make(settings: type[S], values: Mapping[str, Any]) -> S:
    """`settings(**values)`, with a plain message for a misspelled option."""
    known = [declared.name for declared in fields(settings)]
    return settings(**{find_name(name, known, "option"): value for name, value in values.items()})


def changed(settings: Settings) -> dict[str, Any]:
    """The options that are not at their defaults."""
    values = ((option, getattr(settings, option.name)) for option in options_of(type(settings)))
    return {option.name: value for option, value in values if value != option.default}


def format_steps(steps: Iterable[int]) -> str:
    """(0, 1, 2, 7) as '0-2, 7'."""
    runs = [[s for _, s in run] for _, run in groupby(enumerate(steps), lambda p: p[1] - p[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _whole(value: Any) -> int:
    if not isinstance(value, str) and value != int(value):
        raise ValueError
    return int(value)


def _steps(value: Any) -> Steps:
    if isinstance(value, Integral):
        return (int(value),)
    parts = _typed_ranges(value) if isinstance(value, str) else [value]
    steps: set[int] = set()
    for part in parts:
        if isinstance(part, range) and len(part) > MAX_STEPS:
            part = (part[0], part[-1])  # Its ends fail the bounds, without listing all between.
        steps.update(map(_whole, part))
    return tuple(sorted(steps))


def _typed_ranges(text: str) -> Iterable[range]:
    compact = re.sub(r"\s*(?:-|–|\.\.|to)\s*", "-", text.strip().lower())
    for part in re.findall(r"[^,;\s]+", "" if compact == "none" else compact):
        match = re.fullmatch(r"(\d+)(?:-(\d+)(?:/(\d+))?)?", part)
        if not match:
            raise ValueError
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        yield range(first, last + 1, int(match[3] or 1))


def _truth(value: Any) -> bool:
    return bool(("no", "yes", "false", "true", "0", "1").index(str(value).lower()) % 2)


def _names(value: Any) -> Names:
    return (
        tuple(map(str, value))
        if isinstance(value, Iterable) and not isinstance(value, str)
        else (str(value),)
    )


_CONVERTERS: dict[Any, tuple[Callable[[Any], Any], str]] = {
    bool: (_truth, "yes or no"),
    int: (_whole, "a whole number"),
    float: (float, "a number"),
    str: (str, "text"),
    Steps: (_steps, "whole numbers or ranges, such as 0-3, 7"),
    Names: (_names, "a list of names"),
}
