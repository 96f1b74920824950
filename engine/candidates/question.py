"""What is to be predicted, and from which columns at which lags."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

from varsieve.engine.candidates.durations import in_steps
from varsieve.engine.core.options import MAX_STEPS, Names, Option, Settings, Steps
from varsieve.engine.core.table import Table

MAX_WINDOW = 2000
_LAG = re.compile(r"\(t([+-]\d+)?\)$")
_SUMS = Option(
    "Trailing sums",
    "Also offer sums over these numbers of steps.",
    2,
    MAX_WINDOW,
    unset="As for all",
)
_MEANS = Option(
    "Trailing means",
    "Also offer means over these numbers of steps.",
    2,
    MAX_WINDOW,
    unset="As for all",
)
_CHANGES = Option(
    "Differences",
    "Also offer the change over these numbers of steps.",
    1,
    MAX_STEPS,
    unset="As for all",
)


@dataclass(frozen=True, kw_only=True)
class Variable(Settings):
    """What is particular to one column. `None` follows the question."""

    lags: Annotated[
        Steps | None, Option("Lags", "This variable's own lags.", 0, MAX_STEPS, unset="As for all")
    ] = None
    delay: Annotated[
        int,
        Option(
            "Reporting delay",
            "The steps until a value is known. Its lags move back by as many.",
            0,
            MAX_STEPS,
        ),
    ] = 0
    known_ahead: Annotated[
        bool,
        Option(
            "Known ahead", "A plan or a forecast: also offer its values up to the target's time."
        ),
    ] = False
    sums: Annotated[Steps | None, _SUMS] = None
    means: Annotated[Steps | None, _MEANS] = None
    differences: Annotated[Steps | None, _CHANGES] = None


_PLAIN = Variable()


@dataclass(frozen=True, kw_only=True)
class Question(Settings):
    """The target is at time t + horizon, and lag k is the value at t - k."""

    target: Annotated[str, Option("Target", "The column to predict.")]
    horizon: Annotated[
        int, Option("Horizon", "How many steps ahead the target is predicted.", 0, MAX_STEPS)
    ] = 0
    lags: Annotated[
        Steps | None,
        Option(
            "Lags",
            "How many steps back each input is offered, such as 0-9. Without these or target "
            "lags, the lags of a table with times are found. 'auto' finds them in any table.",
            0,
            MAX_STEPS,
        ),
    ] = None
    target_lags: Annotated[
        Steps | None,
        Option(
            "Target lags",
            "The target's own past values to offer. Lag 0 needs a horizon.",
            0,
            MAX_STEPS,
        ),
    ] = None
    find_lags: Annotated[
        bool,
        Option(
            "Find the lags",
            "Search for the dead times and time constants of all variables without typed lags, "
            "also where the rows have an order but no times.",
        ),
    ] = False
    longest_delay: Annotated[
        int | None,
        Option(
            "Longest delay",
            "The longest dead time, in the target's steps.",
            0,
            MAX_STEPS,
        ),
    ] = None
    candidates: Annotated[
        Names | None, Option("Candidates", "Offer only these columns.", unset="All usable columns")
    ] = None
    exclude: Annotated[
        Names, Option("Force out", "Columns, or inputs such as Prec(t-2), never to offer.")
    ] = ()
    force: Annotated[
        Names, Option("Force in", "Columns, or inputs such as Prec(t-2), always to use.")
    ] = ()
    keep: Annotated[
        Names, Option("Keep", "Columns to offer even if they are nearly empty or look like IDs.")
    ] = ()
    sums: Annotated[Steps, _SUMS] = ()
    means: Annotated[Steps, _MEANS] = ()
    differences: Annotated[Steps, _CHANGES] = ()
    season: Annotated[
        bool, Option("Season", "Also offer the time of year, as a sine and a cosine.")
    ] = False
    time_of_day: Annotated[
        bool, Option("Time of day", "Also offer the time of day, as a sine and a cosine.")
    ] = False
    weekday: Annotated[bool, Option("Day of the week", "Also offer the day of the week.")] = False
    step: Annotated[
        str | None,
        Option(
            "Step",
            "The length of one lag, such as 15min, 1h, 1d, 1 month or 'working day'; 'row' "
            "follows the row order.",
        ),
    ] = None
    site: Annotated[
        str | None,
        Option(
            "Site or batch",
            "A column that groups the rows, such as a site or a speaker. Lags stay within a "
            "group, and without times or lags, whole groups are held out for testing.",
        ),
    ] = None
    roles: Annotated[
        str | None,
        Option(
            "Role of each row",
            "For the constructive network: a column that says training, validation or test.",
        ),
    ] = None
    carry: Annotated[
        int,
        Option(
            "Carry over gaps",
            "Use an input's last value for up to this many steps of a gap.",
            0,
            MAX_STEPS,
        ),
    ] = 0
    real_samples: Annotated[
        str | None,
        Option(
            "Real samples",
            "Which rows count as evidence. Copied rows, and target values that were held or "
            "interpolated between samples, are found and left out, and what the rows of a batch "
            "share counts once, unless you choose here.",
            choices={"all": "Every row", "changes": "Only where the target changes"},
        ),
    ] = None
    row_order: Annotated[
        str | None,
        Option(
            "Order of the rows",
            "For a table with no times or lags: whether neighbouring rows are neighbours in time.",
            choices={"time": "In order of time", "none": "Independent cases"},
        ),
    ] = None
    skip: Annotated[
        Names,
        Option("Leave out", "Periods such as 2020-03-01..2020-03-09, or rules such as Flow < 5."),
    ] = ()
    variables: Mapping[str, Variable] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if str(self.lags).strip().lower() == "auto":
            object.__setattr__(self, "lags", None)
            object.__setattr__(self, "find_lags", True)
        super().__post_init__()

    @classmethod
    def of(cls, table: Table, **settings: Any) -> Self:
        """With any lengths of time, such as "0-2h", turned into the table's steps."""
        return cls(**in_steps(table, settings))

    def finds_lags_in(self, table: Table) -> bool:
        untyped = self.lags is None and self.target_lags is None
        return self.find_lags or (untyped and table.has_times)

    def variable(self, column: str) -> Variable:
        return self.variables.get(column, _PLAIN)

    def typed_lags(self, column: str) -> Steps | None:
        own = self.variable(column).lags
        usual = self.target_lags if column == self.target else self.lags
        return usual if own is None else own

    @property
    def has_lags(self) -> bool:
        own = any(v.delay or any(v.lags or ()) for v in self.variables.values())
        typed = any(self.lags or ()) or self.target_lags
        return bool(self.find_lags or self.horizon or typed or own)

    def without(self, columns: Collection[str]) -> Self:
        """What is left of the question once these columns are gone. The target must stay."""
        gone = set(columns)

        def remaining(names: Names) -> Names:
            return tuple(name for name in names if not gone & {name, _LAG.sub("", name)})

        return replace(
            self,
            candidates=self.candidates and remaining(self.candidates),
            exclude=remaining(self.exclude),
            force=remaining(self.force),
            keep=remaining(self.keep),
            site=None if self.site in gone else self.site,
            roles=None if self.roles in gone else self.roles,
            variables={name: own for name, own in self.variables.items() if name not in gone},
        )
