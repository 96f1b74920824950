"""How an answer is tested, which rows matter, and what the variables cost."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from varsieve.engine.candidates.skipping import skipped_rows
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names, Option
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name
from varsieve.engine.stats.folds import ValidationOptions


@dataclass(frozen=True, kw_only=True)
class EvidenceOptions(ValidationOptions):
    test: Annotated[
        str | None,
        Option(
            "Held-out test",
            "What is tested after each run. Unless you choose, the whole selection is repeated "
            "in each fold, but the fixed set is tested where that would take minutes.",
            choices={
                "selection": "Repeat the selection",
                "fixed": "Test the fixed set",
                "none": "Only when asked",
            },
        ),
    ] = None
    focus: Annotated[
        Names,
        Option(
            "Rows that matter",
            "Judge the inputs on the rows that meet these rules, such as Q > 60 or Nov..Mar. All "
            "rows still serve as lags, and to fit the model.",
        ),
    ] = ()
    costs: Annotated[
        Names, Option("Costs", "What variables cost, such as Analyser=12000. Others are free.")
    ] = ()

    def __post_init__(self) -> None:
        given: Any = self.costs
        if hasattr(given, "items"):
            object.__setattr__(self, "costs", [f"{name}={cost}" for name, cost in given.items()])
        super().__post_init__()

    def costs_in(self, table: Table) -> dict[str, float]:
        return {
            find_name(name.strip(), table.columns, "column"): cost
            for name, cost in map(priced, self.costs)
        }

    def check(self, table: Table) -> None:
        """Before the work, which may be long."""
        self.costs_in(table)
        for rule in self.focus:
            if not skipped_rows(table, rule).any():
                raise InputError(f"No row meets the rule '{rule}'.")


def priced(entry: str) -> tuple[str, float]:
    name, _, text = entry.rpartition("=")
    try:
        cost = float(text)
    except ValueError:
        cost = math.nan
    if not (name and 0 <= cost < math.inf):
        raise InputError(
            f"'{entry}' is not a cost: give a column and a plain number, as in Analyser=12000."
        )
    return name, cost
