"""What a project file holds: each kind of record, and its fields. See docs/projects.md.

The words here are the file format. A new field needs a default for the files that lack it, and
any other change needs a new format number and a migration.
"""

from collections import defaultdict
from dataclasses import fields
from typing import Any

from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.candidates.question import Question, Variable
from varsieve.engine.core.chart import BarChart, HeatMap, Series, XYChart
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Step
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.appraisal import Appraisal, Worth
from varsieve.engine.evidence.budgets import Budget
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.comparison import Comparison
from varsieve.engine.evidence.gathering import Evidence, Outcome
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.evidence.reasons import Reason
from varsieve.engine.evidence.skill import Skill
from varsieve.engine.evidence.stability import Stability
from varsieve.engine.evidence.stand_ins import StandIns
from varsieve.engine.evidence.validation import Validation
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.methods.result import Result, Selected
from varsieve.engine.model.model import Model
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.saved_data import SavedDataset
from varsieve.engine.project.sources import Source


def _options(settings: type) -> str:
    """Options go by the names that users type, which are public already."""
    return " ".join(field.name for field in fields(settings))


_INPUT = "variable lag time_constant form window curve knot level column label unit levels"
KINDS: dict[str, tuple[type, str]] = {
    "project": (Project, "plan outcomes comparisons models"),
    "plan": (Plan, "sources table question further_horizons ticked tuned seed testing author"),
    "source": (Source, "origin options heading modified"),
    "table": (
        Table,
        "frame name paths units site roles groups directions totals guesses notes sheets",
    ),
    "question": (Question, _options(Question)),
    "column settings": (Variable, _options(Variable)),
    "test settings": (EvidenceOptions, _options(EvidenceOptions)),
    "input": (Candidate, _INPUT),
    "rows": (
        Dataset,
        "y candidates target index table_rows steps step_sizes lead sites batches roles forced "
        "serial is_series last_known",
    ),
    "offer": (Prepared, "data table asked question step set_aside costs leaks cautions row_notes"),
    "run": (Outcome, "result evidence"),
    "answer": (
        Result,
        "selected steps charts tables findings prepared data method seed seconds cancelled "
        "cautions version known_importances",
    ),
    "selected input": (
        Selected,
        f"{_INPUT} position score information joint_information forced",
    ),
    "step": (Step, "action candidate score bound error"),
    "line chart": (
        XYChart,
        "title x_title y_title series x_names y_names x_kind log_y cut cut_option spans",
    ),
    "line": (Series, "name x y style high"),
    "bar chart": (BarChart, "title value_title names values"),
    "heat map": (
        HeatMap,
        "title x_title y_title value_title columns rows values texts names marked",
    ),
    "evidence": (
        Evidence,
        "reasons validation stand_ins stability network testing appraisal untested",
    ),
    "held-out test": (
        Validation,
        "split folds selected everything naive naive_name error_by_count confusion is_repeated "
        "choices",
    ),
    "appraisal": (Appraisal, "variables smallest smallest_rise budgets"),
    "worth": (Worth, "name rise input_rises direction stand_in stand_in_rise"),
    "budget": (Budget, "cost inputs rise"),
    "skill": (Skill, "rows predicted measures error"),
    "resampling": (Stability, "resamples inputs variables"),
    "stand-ins": (StandIns, "input loss_if_dropped losses"),
    "left out": (Reason, "candidate kind twin"),
    "comparison": (Comparison, "results skills split folds"),
}
_KIND_OF = {held: kind for kind, (held, _) in KINDS.items()} | {SavedDataset: "rows"}
METHOD_NAMED: dict[str, type[Method]] = {ByHand.name: ByHand} | {m.name: m for m in METHODS}
Record = tuple[str, dict[str, Any]]


class Records:
    """Takes the parts of one project apart."""

    def __init__(self, project: Project) -> None:
        self._prepared: dict[Dataset, Prepared] = {}
        self._selected = defaultdict[Dataset, set[int]](set)
        for result in project.results:
            self._prepared |= dict.fromkeys([result.data, result.prepared.data], result.prepared)
            self._selected[result.data].update(result.positions)

    def __call__(self, part: Any) -> Record:
        if isinstance(part, Method):
            options = {field.name: getattr(part, field.name) for field in fields(part)}
            return "method", {"name": part.name, "options": options}
        if isinstance(part, Model):
            return "model", {"result": part.result, "parts": part.to_plain()}
        kind = _KIND_OF[type(part)]
        values = {name: getattr(part, name) for name in KINDS[kind][1].split()}
        return kind, values | self._matrix_of(part) if isinstance(part, Dataset) else values

    def _matrix_of(self, data: Dataset) -> dict[str, Any]:
        prepared = self._prepared[data]
        return {
            "stored": {j: data.values(j) for j in sorted(self._selected[data])},
            "table": prepared.table,
            "question": prepared.question,
            "superseded": isinstance(data, SavedDataset) and data.superseded,
        }


def part_of(kind: str, values: dict[str, Any]) -> Any:
    if kind == "method":
        return METHOD_NAMED[values["name"]](**values["options"])
    if kind == "model":
        return Model.from_plain(values["parts"], values["result"])
    return SavedDataset.of(**values) if kind == "rows" else KINDS[kind][0](**values)
