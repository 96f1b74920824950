"""A run as a Python script that finds the same result. Users' text appears only as literals."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from varsieve.engine.candidates.question import Variable
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import changed
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.project.project import Project
from varsieve.engine.project.sources import Source


def script_of(project: Project, outcome: Outcome, saved_as: Path | None) -> str:
    """`saved_as` is the project's file, if that is up to date."""
    result, question = outcome.result, outcome.result.prepared.asked
    settings = changed(question) | ({"variables": question.variables} if question.variables else {})
    by_hand = isinstance(result.method, ByHand)
    settings["method"] = "rank-correlation" if by_hand else result.method.name
    settings |= changed(result.method) | {"seed": result.seed}
    arguments = "".join(f"    {name}={_literal(value)},\n" for name, value in settings.items())
    lines = [
        "from varsieve import engine\n",
        f"table = {_table(project, outcome, saved_as)}",
        f"result = engine.select(\n    table,\n{arguments})",
    ]
    if isinstance(result.method, ByHand):
        found = result.method.found
        inputs = (_recipe(c) if c in found else repr(c.label) for c in result.inputs)
        lines.append(f"result = engine.edit(result, [{', '.join(inputs)}])")
    lines.append("print([(chosen.column, chosen.lag) for chosen in result.selected])")
    if outcome.evidence.validation:
        testing = _keywords(changed(outcome.evidence.testing))
        lines.append(f"print(engine.validate(result{testing}).selected.measures)")
    if outcome.evidence.appraisal:
        testing = _keywords(changed(outcome.evidence.testing))
        lines.append(f"print(engine.verdict(result{testing}).headline)")
    return "\n".join(lines) + "\n"


def _table(project: Project, outcome: Outcome, saved_as: Path | None) -> str:
    sources = project.plan.sources
    current = outcome.result.prepared.table is project.plan.table
    if current and all(source.is_example or source.is_as_read for source in sources):
        first, *joined = map(_reading, sources)
        return first + "".join(f".join({reading})" for reading in joined)
    if saved_as is None:
        raise InputError("Only the project holds the data of this run, so save the project first.")
    place = project.results.index(outcome.result)
    return f"engine.load_project({str(saved_as)!r}).results[{place}].prepared.table"


def _reading(source: Source) -> str:
    if source.is_example:
        return f"engine.example({source.origin!r})"
    return f"engine.read_table({str(source.origin)!r}{_keywords(source.options)})"


def _recipe(recipe: Recipe) -> str:
    values = ((field, getattr(recipe, field.name)) for field in fields(Recipe))
    own = {field.name: value for field, value in values if value != field.default}
    return f"engine.Recipe({_keywords(own)[2:]})"


def _keywords(values: Mapping[str, Any]) -> str:
    # Names come from project files too, so only a plain word may stand outside quotes.
    words = {name: value for name, value in values.items() if name.isidentifier()}
    return "".join(f", {name}={_literal(value)}" for name, value in words.items())


def _literal(value: Any) -> str:
    if isinstance(value, Variable):
        return f"engine.Variable({_keywords(changed(value))[2:]})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {_literal(own)}" for name, own in value.items()) + "}"
    if isinstance(value, tuple) and len(value) > 3 and isinstance(value[0], int):
        span = range(value[0], value[-1] + 1)
        return repr(span if value == tuple(span) else list(value))
    if isinstance(value, np.generic):
        return repr(value.item())
    return repr(list(value) if isinstance(value, tuple) else value)
