"""From a table and a question to complete rows of candidates, with an account of what was lost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from varsieve.engine.candidates.building import Builder, costliest
from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.leaks import leak_warning, leaking
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count, find_name, listing


@dataclass(frozen=True, kw_only=True, eq=False)
class Prepared:
    """A dataset, and what a user should know of it before a run."""

    data: Dataset
    table: Table
    asked: Question
    question: Question
    """As asked, with the table's own spelling, site and roles, and `find_lags` settled."""
    step: str
    set_aside: dict[str, str]
    """The reason for each column or input that is not offered."""
    costs: dict[str, int]
    """The rows in which each variable has a gap at one of its lags, costliest first."""
    leaks: tuple[Candidate, ...]
    cautions: tuple[str, ...]

    def answers(self, table: Table | None, question: Question | None) -> bool:
        return self.table is table and self.asked == question

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator.on_targets(self.table, self.question)

    def with_inputs(self, data: Dataset, inputs: Iterable[Candidate]) -> Dataset:
        """The rows of `data` with exactly these candidates, whether it has them or not."""
        held = {candidate: j for j, candidate in enumerate(data.candidates)}
        evaluator = self.evaluator.at(data.table_rows)
        return data.with_values(
            {c: data.values(held[c]) if c in held else evaluator.values(c) for c in inputs}
        )

    @property
    def summary(self) -> str:
        rows = f"{self.data.rows:,} of {count(len(self.table.frame), 'row')}"
        return f"{count(len(self.data.candidates), 'candidate')}, {rows}"

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [
            f"{self.summary}." + (f" One step is {self.step}." if self.question.has_lags else "")
        ]
        for reason in dict.fromkeys(self.set_aside.values()):
            names = [name for name, its in self.set_aside.items() if its == reason]
            notes.append(f"Set aside {'each of ' * (len(names) > 1)}{listing(names)}: {reason}.")
        if self.costs:
            notes.append(f"Rows lost to gaps: {costliest(self.costs)}.")
        if self.question.carry:
            notes.append(
                f"Inputs were carried over gaps of up to {count(self.question.carry, 'step')}."
            )
        return tuple(notes)


def prepare(table: Table, question: Question, check: Callable[[], None] = lambda: None) -> Prepared:
    """Build the candidates. `check` is called often, and may raise to cancel."""
    asked, question = question, _with_exact_names(question, table)
    builder = Builder(table, question)
    for column, offers in builder.plan().items():
        check()
        builder.add(column, offers)
    data = builder.finish()
    simultaneous = [j for j, c in enumerate(data.candidates) if c.lag == -question.horizon]
    leaks = leaking(data, simultaneous)
    cautions = [leak_warning(data, leaks)] if leaks else []
    if data.rows < len(builder.evaluator.rows) / 2:
        cautions.append(
            f"Only {data.rows:,} of the target's {len(builder.evaluator.rows):,} rows are "
            f"complete: {builder.remedy()}."
        )
    return Prepared(
        data=data,
        table=table,
        asked=asked,
        question=question,
        step=str(builder.evaluator.clock),
        set_aside=builder.set_aside,
        costs=builder.costs(),
        leaks=tuple(data.candidates[j] for j in leaks),
        cautions=tuple(cautions),
    )


def _with_exact_names(question: Question, table: Table) -> Question:
    def exact(name: str) -> str:
        return find_name(name, table.columns, "column")

    if table.frame.empty:
        raise InputError("The table is empty.")
    site, roles = question.site or table.site, question.roles or table.roles
    return replace(
        question,
        target=exact(question.target),
        find_lags=question.finds_lags_in(table),
        site=exact(site) if site else None,
        roles=exact(roles) if roles else None,
        candidates=None if question.candidates is None else tuple(map(exact, question.candidates)),
        keep=tuple(map(exact, question.keep)),
        variables={exact(name): own for name, own in question.variables.items()},
    )
