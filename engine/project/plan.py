"""Everything that the user has set: the data, the question, and the methods to put it to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.method import Method
from varsieve.engine.core.options import Steps, options_of
from varsieve.engine.core.table import Table
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.methods.catalog import DEFAULT, method_named
from varsieve.engine.methods.result import Result
from varsieve.engine.project.other_data import absent, carried_over, lapses, respelled, respellings
from varsieve.engine.project.saved_data import is_superseded
from varsieve.engine.project.sources import Source

MOST_HORIZONS = 50
_DECLARED = {option.name: option for option in options_of(Question)}
HORIZONS = replace(
    _DECLARED["horizon"],
    help="How many steps ahead the target is predicted. Several, such as 1,3, are run in turn.",
    kind=Steps,
    default=(0,),
)
QUESTION_OPTIONS = _DECLARED | {"horizon": HORIZONS}
"""As the window and the command line offer them."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    sources: tuple[Source, ...] = ()
    table: Table | None = None
    question: Question | None = None
    further_horizons: Steps = ()
    ticked: tuple[str, ...] = (DEFAULT.name,)
    tuned: Mapping[str, Method] = field(default_factory=dict)
    """The methods whose options have been set, whether ticked or not."""
    seed: int = 0
    testing: EvidenceOptions = field(default_factory=EvidenceOptions)
    author: str = ""
    """Of the report."""

    def complete(self) -> tuple[Table, Question]:
        if self.table is None or self.question is None:
            raise InputError("The project has no target yet: open it and choose one.")
        return self.table, self.question

    @property
    def columns(self) -> list[str]:
        return self.table.columns if self.table else []

    @property
    def horizons(self) -> Steps:
        return (self.question.horizon, *self.further_horizons) if self.question else ()

    @property
    def questions(self) -> list[Question]:
        return [replace(self.question, horizon=h) for h in self.horizons] if self.question else []

    @property
    def methods(self) -> list[Method]:
        return [self.method(name) for name in self.ticked]

    def method(self, name: str) -> Method:
        return self.tuned.get(name) or method_named(name)()

    def with_method(self, method: Method) -> Self:
        return replace(self, tuned={**self.tuned, method.name: method})

    def with_horizons(self, horizons: Steps) -> Self:
        if len(horizons) > MOST_HORIZONS:
            raise InputError(f"At most {MOST_HORIZONS} horizons can be run at once.")
        first, *further = horizons or HORIZONS.default
        question = self.question and replace(self.question, horizon=first)
        return replace(self, question=question, further_horizons=tuple(further))

    def with_data(
        self, sources: tuple[Source, ...], table: Table, renamed: Mapping[str, str] = {}
    ) -> tuple[Self, str]:
        """The same settings on other data, and a sentence on any that no longer apply."""
        names = {name: name for name in self.columns} | dict(renamed)
        gone = absent(names.values(), table.columns)
        question = self.question and respelled(self.question, names)
        lapsed = lapses(question, [source.options for source in self.sources], gone)
        if question:
            left = respelled(question.without(gone), respellings(names.values(), table.columns))
            question = None if question.target in gone else left
        testing, lost = carried_over(self.testing, names, gone)
        plan = replace(self, sources=sources, table=table, question=question, testing=testing)
        return plan, f"{lapsed} {lost}".strip()

    def outdates(self, result: Result) -> str:
        """What has changed since the result was found, if anything."""
        if result.prepared.table is not self.table:
            return "The data have changed"
        if is_superseded(result.prepared):
            return "The way that VarSieve builds these inputs has changed"
        if result.prepared.asked not in self.questions:
            return "The target or the candidates have changed"
        method = result.method
        if not isinstance(method, ByHand) and method != self.method(method.name):
            return "The method's options have changed"
        return "The seed has changed" if result.seed != self.seed else ""
