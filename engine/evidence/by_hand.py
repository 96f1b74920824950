"""A set of inputs that the user has put together, as a result like any other."""

from collections.abc import Iterable
from dataclasses import dataclass

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.wording import find_name
from varsieve.engine.methods.ranking import tell_chain

Input = Candidate | str | tuple[str, int]


@dataclass(frozen=True, kw_only=True)
class ByHand(Method):
    name = "by-hand"
    title = "Edited by hand"
    summary = "The inputs that you chose."
    traits = Traits(family="", criterion="", search="", non_linear=True, redundancy=True)
    score_name = "Partial mutual information"

    labels: tuple[str, ...]

    @classmethod
    def of(cls, prepared: Prepared, inputs: Iterable[Input]) -> "ByHand":
        labels = {(c.column, c.lag): c.label for c in prepared.data.candidates}
        names = (
            i.label if isinstance(i, Candidate) else labels.get(i, i) if isinstance(i, tuple) else i
            for i in inputs
        )
        return cls(
            labels=tuple(
                dict.fromkeys(find_name(name, labels.values(), "candidate") for name in names)
            )
        )

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        positions = {candidate.label: j for j, candidate in enumerate(data.candidates)}
        monitor.cautions.append(
            "This set was chosen with all rows in view, so its validated skill may be too high."
        )
        return tell_chain(
            data, [positions[label] for label in self.labels if label in positions], monitor
        )
