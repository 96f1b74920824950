"""The language in which an equation is described: lines of formulas, worked out row by row."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from varsieve.engine.candidates.clock import Clock


@dataclass(frozen=True)
class Name:
    """A column of the data, or an earlier line. Never the user's own text."""

    symbol: str


WHEN = Name("when")
"""The time that a row's prediction is for."""


@dataclass(frozen=True)
class Call:
    operation: str
    arguments: tuple["Expression", ...]


@dataclass(frozen=True)
class Sum:
    constant: float
    terms: tuple[tuple[float, tuple["Expression", ...]], ...]
    """Each coefficient, and the factors that it multiplies."""


Expression = Name | Call | Sum | float | str


@dataclass(frozen=True)
class Earlier:
    of: Name
    lag: int
    carry: int = 0
    """The steps of a gap over which the last value still counts."""


@dataclass(frozen=True)
class Smoothed:
    of: Name
    lag: int
    time_constant: float


@dataclass(frozen=True)
class Total:
    of: Name
    window: int


Formula = Expression | Earlier | Smoothed | Total
Role = Literal["step", "input", "model", "interval", "range"]


@dataclass(frozen=True)
class Line:
    name: Name
    formula: Formula
    role: Role
    meaning: str = ""


@dataclass(frozen=True)
class Column:
    name: Name
    heading: str
    unit: str
    is_text: bool


@dataclass(frozen=True, kw_only=True)
class Equation:
    title: str
    notes: tuple[str, ...]
    columns: tuple[Column, ...]
    lines: tuple[Line, ...]
    outputs: dict[str, Name]
    """Under the names that `Model.predict` gives them."""
    clock: Clock | None
    """The step from row to row. There is none where the columns are the ready-made inputs."""
    ahead: Clock
    horizon: int
    """A row's prediction is for this many steps of `ahead` later."""
    keeps_month_ends: bool
    """Whether rows are stamped with their month's last day."""
    error: float | None
    """The typical error of a number, which says how many of its digits are worth showing."""

    @property
    def has_times(self) -> bool:
        return bool(self.clock and self.clock.days)


def call(operation: str, *arguments: Expression) -> Call:
    return Call(operation, arguments)


def less(value: Expression, number: float) -> Expression:
    if not number:
        return value
    return call("minus" if number > 0 else "plus", value, abs(number))


def parts_of(formula: Formula) -> Iterator[Formula]:
    """Itself, and every expression inside it."""
    yield formula
    inner: Iterable[Expression] = formula.arguments if isinstance(formula, Call) else ()
    if isinstance(formula, Sum):
        inner = (factor for _, factors in formula.terms for factor in factors)
    for expression in inner:
        yield from parts_of(expression)


ARITHMETIC = {
    "plus": "({0} + {1})",
    "minus": "({0} - {1})",
    "times": "({0} * {1})",
    "over": "({0} / {1})",
    "below": "({0} < {1})",
    "not below": "({0} >= {1})",
}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """How one kind of file writes expressions."""

    templates: Mapping[str, str]
    """By operation. `{all}` is every argument, and `{rest}` all but the first."""
    name: Callable[[Name], str]
    text: Callable[[str], str]
    digits: int = 15
    """Of a coefficient."""
    between_terms: str = " "

    def __call__(self, expression: Expression) -> str:
        """Without brackets around the whole."""
        written = self._operand(expression)
        is_bracketed = isinstance(expression, Sum) or (
            isinstance(expression, Call) and expression.operation in ARITHMETIC
        )
        return written[1:-1] if is_bracketed else written

    def _operand(self, expression: Expression) -> str:
        match expression:
            case Name():
                return self.name(expression)
            case str():
                return self.text(expression)
            case Call(operation, arguments) if operation in ARITHMETIC:
                return ARITHMETIC[operation].format(*map(self._operand, arguments))
            case Call(operation, arguments):
                parts = [self(argument) for argument in arguments]
                return self.templates[operation].format(
                    *parts, all=", ".join(parts), rest=", ".join(parts[1:])
                )
            case Sum(constant, terms):
                parts = [f"{constant:.{min(self.digits + 2, 15)}g}"]
                for weight, factors in terms:
                    product = [f"{abs(weight):.{self.digits}g}", *map(self._operand, factors)]
                    parts.append(f"{'-' if weight < 0 else '+'} {' * '.join(product)}")
                return f"({self.between_terms.join(parts)})"
        return f"{expression:.{min(self.digits + 6, 15)}g}"
