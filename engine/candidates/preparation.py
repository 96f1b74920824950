"""From a table and a question to rows of candidates, with an account of what was lost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from varsieve.engine.candidates.building import Builder
from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.leaks import leak_warning, leaking
from varsieve.engine.candidates.question import Question
from varsieve.engine.candidates.targets import on_real_samples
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
    """The rows in which each variable has a gap at one of its lags, most first.

    They are lost only if it is selected.
    """
    leaks: tuple[Candidate, ...]
    cautions: tuple[str, ...]
    row_notes: tuple[str, ...] = ()
    """Copies, filled-in targets and sorted rows that were found. The question can overrule them."""

    def answers(self, table: Table | None, question: Question | None) -> bool:
        return self.table is table and self.asked == question

    @cached_property
    def evaluator(self) -> Evaluator:
        """At the target's real samples."""
        return on_real_samples(self.table, self.question)[0]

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
        notes += self.row_notes
        for reason in dict.fromkeys(self.set_aside.values()):
            names = [name for name, its in self.set_aside.items() if its == reason]
            notes.append(f"Set aside {'each of ' * (len(names) > 1)}{listing(names)}: {reason}.")
        if self.costs:
            costs = (f"{rows:,} in {name}" for name, rows in self.costs.items())
            notes.append(f"Rows with gaps: {listing(costs, most=4)}.")
        if self.question.carry:
            notes.append(
                f"Inputs were carried over gaps of up to {count(self.question.carry, 'step')}."
            )
        return tuple(notes)


def prepare(table: Table, question: Question, check: Callable[[], None] = lambda: None) -> Prepared:
    """Build the candidates. `check` is called often, and may raise to cancel."""
    asked, question = question, _with_exact_names(question, table)
    builder = Builder(table, question)
    for column, offers in builder.offers.by_column.items():
        check()
        builder.add(column, offers)
    data = builder.finish()
    simultaneous = [j for j, c in enumerate(data.candidates) if c.lag == -question.horizon]
    leaks = leaking(data, simultaneous)
    cautions = [leak_warning(data, leaks)] if leaks else []
    if data.rows < len(builder.evaluator.rows) / 2:
        cautions.append(
            f"Only {data.rows:,} of the target's {len(builder.evaluator.rows):,} rows have "
            f"any input: {builder.remedy()}."
        )
    return Prepared(
        data=data,
        table=table,
        asked=asked,
        question=question,
        step=str(builder.evaluator.clock),
        set_aside=builder.set_aside,
        costs=dict(sorted(builder.costs.items(), key=lambda cost: (-cost[1], cost[0]))),
        leaks=tuple(data.candidates[j] for j in leaks),
        cautions=tuple(cautions),
        row_notes=tuple(builder.row_notes),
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
