"""What every selection method declares and does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option, Settings

MIN_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class Traits:
    """A method's character, after Table 2 of May, Dandy and Maier (2011)."""

    family: str
    criterion: str
    search: str
    non_linear: bool
    redundancy: bool
    sees_target: bool = True


@dataclass(frozen=True, kw_only=True)
class Method(Settings, ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    traits: ClassVar[Traits]
    score_name: ClassVar[str]
    """What a chosen input's score measures."""
    step_name: ClassVar[str] = ""
    """What a step's score measures, where that is something else."""
    score_unit: ClassVar[str] = "nats"
    is_signed: ClassVar[bool] = False
    """Whether a score's sign is the direction of the effect, so that its size faces the bound."""
    chained: ClassVar[bool] = True
    """Whether an input's information is what it adds to the inputs before it."""

    max_inputs: Annotated[
        int | None,
        Option(
            "Most inputs", "Stop at this many inputs, forced ones included.", 1, unset="No limit"
        ),
    ] = None

    first_stage: Annotated[
        str | None,
        Option(
            "First stage",
            "Offer only the representative candidates that a dimension reduction keeps.",
            choices={
                "som": "Self-organising map",
                "pca": "Principal components",
                "ica": "Independent components",
            },
            unset="None",
        ),
    ] = None

    @abstractmethod
    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        """The chosen candidates in order, each with its score, which may have a sign."""

    def information(self, data: Dataset, chosen: Mapping[int, float]) -> list[float] | None:
        """Each chosen input's information on the target in nats, if the method measures that."""
        return self.within_entropy(data, chosen.values()) if self.score_unit == "nats" else None

    def within_entropy(self, data: Dataset, estimates: Iterable[float]) -> list[float]:
        """Inputs can tell no less than nothing, and together no more than the target holds."""
        shares = np.unique(data.y, return_counts=True)[1] / data.rows
        entropy, nats = -shares @ np.log(shares), np.maximum(list(estimates), 0.0)
        if self.chained:
            nats = np.diff(np.minimum(np.cumsum(nats), entropy), prepend=0)
        return [float(value) for value in np.minimum(nats, entropy)]

    @property
    def given_inputs(self) -> tuple[Candidate, ...] | None:
        """The inputs that need no search, where the user has named them."""
        return None

    @property
    def is_automatic(self) -> bool:
        """Whether it is `auto` on all candidates, which takes gaps, and lags as they are found."""
        return False

    def room(self, data: Dataset) -> int:
        """The most inputs that may be chosen, forced ones included."""
        return min(self.max_inputs or len(data.candidates), len(data.candidates))

    def effort(self, data: Dataset) -> float:
        """For the time estimate: a number that grows as the options add to the work."""
        return 1.0

    def why_refused(self, data: Dataset) -> str | None:
        """What is known to be wrong before a run. After a first stage, the data will differ."""
        return self.why_unsuitable(data) if self.first_stage is None else None

    def why_unsuitable(self, data: Dataset) -> str | None:
        """Why this method cannot be used on `data`, if it cannot."""
        if data.rows < MIN_ROWS:
            return f"Only {data.rows} rows are complete, and a selection needs at least {MIN_ROWS}."
        if self.max_inputs is not None and len(data.forced) > self.max_inputs:
            return (
                f"{len(data.forced)} inputs are forced in, but the most allowed is "
                f"{self.max_inputs}."
            )
        return None
