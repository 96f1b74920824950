"""A set of inputs that the user has put together, as a result like any other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

from varsieve.engine.candidates.offers import described, lags_of
from varsieve.engine.candidates.preparation import Prepared
from varsieve.engine.core.dataset import Candidate, Dataset
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.wording import find_name
from varsieve.engine.methods.ranking import tell_chain

Input = Recipe | str | tuple[str, int]


@dataclass(frozen=True, kw_only=True)
class ByHand(Method):
    name = "by-hand"
    title = "Edited by hand"
    summary = "The inputs that you chose."
    traits = Traits(family="", criterion="", search="", non_linear=True, redundancy=True)
    score_name = "Partial mutual information"

    labels: tuple[str, ...]
    found: tuple[Candidate, ...] = ()
    """The recipes of those that the question does not offer by itself."""

    @classmethod
    def of(
        cls, prepared: Prepared, inputs: Iterable[Input], found: Sequence[Candidate] = ()
    ) -> "ByHand":
        """A label may name a prepared candidate, or one of `found`."""
        known = {c.label: c for c in (*found, *prepared.data.candidates)}
        chosen = dict.fromkeys(_candidate(given, known, prepared) for given in inputs)
        offered = set(prepared.data.candidates)
        return cls(
            labels=tuple(c.label for c in chosen),
            found=tuple(c for c in chosen if c not in offered),
        )

    @property
    def given_inputs(self) -> tuple[Candidate, ...]:
        return self.found

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        positions = {candidate.label: j for j, candidate in enumerate(data.candidates)}
        monitor.cautions.append(
            "This set was chosen with all rows in view, so its validated skill may be too high."
        )
        return tell_chain(
            data, [positions[label] for label in self.labels if label in positions], monitor
        )


def _candidate(given: Input, known: dict[str, Candidate], prepared: Prepared) -> Candidate:
    if isinstance(given, tuple):
        same = [c for c in known.values() if (c.column, c.lag) == given]
        given = same[0] if same else Recipe(variable=given[0], lag=given[1])
    if isinstance(given, str):
        return known[find_name(given, known, "candidate")]
    recipe = Recipe(**{field.name: getattr(given, field.name) for field in fields(Recipe)})
    table, question = prepared.table, prepared.question
    if not recipe.is_calendar:
        recipe = replace(recipe, variable=find_name(recipe.variable, table.columns, "candidate"))
    levels = () if recipe.is_calendar else table.numbers(recipe.variable)[1]
    candidate = described(recipe, table, question, () if recipe.level else levels)
    if candidate.label in known or not question.find_lags:
        return known[find_name(candidate.label, known, "candidate")]
    if not recipe.is_calendar:
        _check(candidate, levels, prepared)
    elif not table.has_times:
        raise InputError(f"{candidate.label} needs times, and the table has none.")
    return candidate


def _check(candidate: Candidate, levels: tuple[str, ...], prepared: Prepared) -> None:
    name = candidate.variable
    if name not in {c.variable for c in prepared.data.candidates}:
        raise InputError(f"There is no candidate made from '{name}'.")
    if candidate.lag < min(lags_of(name, prepared.question), default=0):
        raise InputError(f"{candidate.label} is not yet known when the prediction is made.")
    if min(candidate.time_constant, candidate.window) < 0:
        raise InputError("A time constant or a window cannot be negative.")
    if candidate.level and candidate.level not in levels:
        raise InputError(f"'{name}' has no category '{candidate.level}'.")
    if candidate.levels and candidate.column != name:
        raise InputError(f"'{name}' holds categories, so only one level of it can be averaged.")
