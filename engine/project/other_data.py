"""A project's settings on other data, whose columns may be fewer or in another letter case."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names, options_of
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import listing
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.reading.settings import Reading

_LISTS = [
    o.name for o in options_of(Reading) if o.kind == Names and o.name not in ("time", "missing")
]
"""The reading options that list columns of some kind."""
_STEPS = re.compile(r"( (sum|mean|diff)\d+)?(\(t([+-]\d+)?\))?$")
_COMPARISON = re.compile(r"\s*[<>=!]+[^<>=!]*$")


def respellings(before: Collection[str], after: Collection[str]) -> dict[str, str]:
    """The new name of each column that has changed only its letter case."""
    kept = {*before} & {*after}
    new = {name.casefold(): name for name in after if name not in kept}
    lost = (name for name in before if name not in kept)
    return {name: new.pop(name.casefold()) for name in lost if name.casefold() in new}


def absent(before: Collection[str], after: Collection[str]) -> list[str]:
    present = {*after, *respellings(before, after)}
    return [name for name in before if name not in present]


def respelled(question: Question, names: Mapping[str, str]) -> Question:
    """With each column's new name, also within inputs such as Prec(t-2) and rules."""
    folded = {name.casefold(): new for name, new in names.items()}

    def new(name: str) -> str:
        return names.get(name) or folded.get(name.strip().casefold(), name)

    def within(text: str, ending: re.Pattern[str]) -> str:
        if text in names or new(text) != text or not (match := ending.search(text)):
            return new(text)
        return new(text[: match.start()]) + match[0]

    return replace(
        question,
        target=new(question.target),
        candidates=question.candidates and tuple(map(new, question.candidates)),
        exclude=tuple(within(name, _STEPS) for name in question.exclude),
        force=tuple(within(name, _STEPS) for name in question.force),
        keep=tuple(map(new, question.keep)),
        skip=tuple(within(rule, _COMPARISON) for rule in question.skip),
        site=question.site and new(question.site),
        roles=question.roles and new(question.roles),
        variables={new(name): own for name, own in question.variables.items()},
    )


def carried_over(
    testing: EvidenceOptions, names: Mapping[str, str], gone: Collection[str]
) -> tuple[EvidenceOptions, str]:
    """The focus and the costs under the columns' new names, and a sentence on any that lapse."""
    folded = {name.casefold(): new for name, new in names.items()}
    lost = []

    def moved(entries: Names) -> Iterator[str]:
        for entry in entries:
            match = _COMPARISON.search(entry)
            new = folded.get(entry[: match.start()].strip().casefold()) if match else None
            if new in gone:
                lost.append(f"'{entry}'")
            else:
                yield new + match[0] if new and match else entry

    kept = replace(testing, focus=tuple(moved(testing.focus)), costs=tuple(moved(testing.costs)))
    told = f"The data have no column for {listing(lost)}, which no longer counts."
    return kept, told if lost else ""


def check_needed(question: Question, gone: Collection[str]) -> None:
    """With nobody to ask, a run must not go on without a column that gives it its meaning."""
    left = question.without(gone)
    needs: dict[str, Sequence[str | None]] = {
        "the target": [name for name in gone if name.casefold() == question.target.casefold()],
        "forced in": [name for name in question.force if name not in left.force],
        "the site or batch": [question.site] * (question.site != left.site),
        "the role of each row": [question.roles] * (question.roles != left.roles),
    }
    for part, names in needs.items():
        if names:
            raise InputError(f"There is no column '{names[0]}', which is {part}.")


def read_without_lapsed(
    read: Callable[..., Table], options: Mapping[str, Any], before: Collection[str]
) -> tuple[Table, Mapping[str, Any]]:
    """The table, and the options less any of the columns `before` that it no longer has."""
    lists = {name: options[name] for name in _LISTS if options.get(name)}
    try:
        return read(**options), options
    except InputError:
        if not (lists and before):
            raise
    plain = {name: value for name, value in options.items() if name not in lists}
    written = _as_written(options)
    had = [written.get(name, name) for name in before]
    gone = {name.casefold() for name in absent(had, read(**plain).columns)}
    left = plain | {
        name: tuple(c for c in columns if _column_of(c) not in gone)
        for name, columns in lists.items()
    }
    return read(**left), left


def lapses(
    question: Question | None, readings: Sequence[Mapping[str, Any]], gone: Collection[str]
) -> str:
    """A sentence on the settings that no longer apply, if there are any."""
    if question and question.target.casefold() in {name.casefold() for name in gone}:
        return (
            f"The data have no column '{question.target}', so the target and the candidates' "
            "settings no longer apply."
        )
    listed = {
        _column_of(c) for options in readings for name in _LISTS for c in options.get(name) or ()
    }
    listed |= {name.casefold() for options in readings for name in _as_written(options)}
    touched = [
        f"'{name}'"
        for name in gone
        if name.casefold() in listed or (question and question.without([name]) != question)
    ]
    if not touched:
        return ""
    them = "them" if len(touched) > 1 else "it"
    columns = listing(touched, last="or")
    return f"The data have no column {columns}, so what was set for {them} no longer applies."


def _as_written(options: Mapping[str, Any]) -> dict[str, str]:
    """The file's own name for each column that the user has renamed."""
    pairs = (entry.rpartition("=") for entry in options.get("rename") or ())
    return {new.strip(): old.strip() for old, _, new in pairs}


def _column_of(entry: str) -> str:
    """An entry of a reading option is a column, or such as 'Flow=m³/s'."""
    return (entry.rpartition("=")[0] or entry).strip().casefold()
