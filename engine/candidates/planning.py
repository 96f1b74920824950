"""What each column of a table offers. Too much work is refused before any memory is taken."""

from itertools import chain
from typing import NamedTuple

from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.offers import calendar_offers, described, lags_of, offers_of
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.wording import count, find_name

MAX_CANDIDATES = 20_000
MAX_VALUES = 250_000_000


class Offers(NamedTuple):
    """Without those that are forced out."""

    by_column: dict[str, list[Candidate]]
    calendar: list[Candidate]
    forced: set[str]
    """The names of the columns and inputs that are forced in."""


def offers_for(evaluator: Evaluator) -> Offers:
    table, question = evaluator.table, evaluator.question

    def named(recipes: list[Recipe]) -> list[Candidate]:
        return [described(recipe, table, question) for recipe in recipes]

    wanted = _wanted(evaluator)
    plain = sum(len(lags_of(c, question)) for c in wanted if c not in question.exclude)
    _check_size(plain, len(evaluator.rows))
    by_column = {column: named(offers_of(column, question)) for column in wanted}
    calendar = named(calendar_offers(table, question))
    offered = chain(*by_column.values(), calendar)
    names = dict.fromkeys(chain(table.columns, *(c.names for c in offered)))
    forced, excluded = (
        {find_name(name, names, "column or input") for name in given}
        for given in (question.force, question.exclude)
    )
    by_column = {
        column: left
        for column, offers in by_column.items()
        if (left := [c for c in offers if excluded.isdisjoint(c.names)])
    }
    _check_size(sum(map(len, by_column.values())), len(evaluator.rows))
    for column, offers in by_column.items():
        _check_depth(evaluator, column, max(offer.depth for offer in offers))
    return Offers(by_column, [c for c in calendar if excluded.isdisjoint(c.names)], forced)


def _wanted(evaluator: Evaluator) -> list[str]:
    columns, question = evaluator.table.columns, evaluator.question
    if question.candidates is None:
        apart = {question.site, question.roles} - {*question.keep}
        return [column for column in columns if column not in apart]
    forced = [column for column in columns if column in question.force]
    return list(dict.fromkeys([*question.candidates, *forced, question.target]))


def _check_size(candidates: int, rows: int) -> None:
    if candidates > MAX_CANDIDATES or candidates * rows > MAX_VALUES:
        raise InputError(
            f"{candidates:,} candidates on {rows:,} rows is past the limit of "
            f"{MAX_CANDIDATES:,} candidates or {MAX_VALUES:,} values: "
            "use fewer lags or columns, or a shorter period."
        )


def _check_depth(evaluator: Evaluator, column: str, deepest: int) -> None:
    horizon = evaluator.question.horizon
    # With joined tables, the horizon counts in the steps of the target's table.
    back = deepest if evaluator.table.groups else deepest + horizon
    if back and 0 < (span := evaluator.source(column).steps) <= back:
        raise InputError(
            f"The lags and the horizon reach back {count(deepest + horizon, 'step')}, "
            f"but the record is only {count(span, 'step')} long."
        )
