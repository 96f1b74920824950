"""What a run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from varsieve.engine.candidates.applying import decoded, inputs_on
from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.chart import Chart
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor, Step
from varsieve.engine.core.table import Table
from varsieve.engine.core.version import VERSION
from varsieve.engine.methods.importance import Importance


@dataclass(frozen=True, kw_only=True)
class Selected(Candidate):
    position: int
    """Its column in the dataset."""
    score: float
    """The method's own, which `Method.score_name` names. It may have a sign."""
    information: float | None
    """What it adds to the inputs before it, in nats, where the method measures that."""
    joint_information: float | None
    """The information of this input and all before it, where the method measures that."""
    forced: bool

    @property
    def importance(self) -> float:
        """Its share of the held-out skill, by what dropping it costs. See `Result.importances`."""
        importance: Importance = vars(self)["_importance"]
        return importance.shares()[self.label]


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    selected: tuple[Selected, ...]
    steps: tuple[Step, ...]
    charts: tuple[Chart, ...]
    """Those that the method drew itself."""
    tables: Mapping[str, pd.DataFrame]
    """Those that the method made itself, such as "Components" and "Loadings"."""
    findings: tuple[str, ...]
    prepared: Prepared
    data: Dataset
    """The candidates that the method chose among, found lags included, on the rows used."""
    method: Method
    seed: int
    seconds: float
    cancelled: bool = False
    cautions: tuple[str, ...] = ()
    version: str = VERSION
    """Of the program that found it."""
    known_importances: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for chosen in self.selected:
            vars(chosen)["_importance"] = self._importance

    @cached_property
    def _importance(self) -> Importance:
        directions = self.prepared.table.directions
        return Importance(self.data, self.positions, directions, self.known_importances)

    def importances(self, monitor: Monitor | None = None) -> dict[str, float]:
        """Each input's importance by its label. The first call fits a light model for each."""
        return self._importance.shares(monitor)

    @property
    def notes(self) -> tuple[str, ...]:
        """How the file was read and which rows were used."""
        return (*self.prepared.table.notes, *self.prepared.notes)

    @property
    def positions(self) -> list[int]:
        return [chosen.position for chosen in self.selected]

    @property
    def inputs(self) -> list[Candidate]:
        """The selected inputs without their scores, so that they compare with other results'."""
        return [self.data.candidates[j] for j in self.positions]

    @property
    def nearest_miss(self) -> Step | None:
        """The candidate that came closest to being the next input."""
        return next((step for step in reversed(self.steps) if step.action == "rejected"), None)

    def lagged_table(self) -> pd.DataFrame:
        """The selected inputs and then the target, on the rows used, ready for modelling."""
        data = self.data
        pairs = [(c, data.values(c.position)) for c in self.selected]
        columns = {
            c.label: decoded(values, c.levels) for c, values in [*pairs, (data.target, data.y)]
        }
        table = pd.DataFrame(columns, index=data.index)
        if data.sites is not None:
            table.insert(0, "Site or batch", data.sites, allow_duplicates=True)
        return table

    def inputs_for(self, table: Table | pd.DataFrame) -> pd.DataFrame:
        """The selected inputs, built on any table with their columns.

        The index is the target's time, or without times its row's label. A forecast's rows run
        past the table's end by its horizon. An input that is not known is NaN.
        """
        return inputs_on(table, self.selected, self.prepared.evaluator)

    def __repr__(self) -> str:
        inputs = ", ".join(chosen.label for chosen in self.selected) or "nothing"
        return f"<Result of {self.method.name} for {self.data.target.label}: {inputs}>"
