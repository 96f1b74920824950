"""From flags to a plan."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from varsieve.engine.candidates.durations import in_steps
from varsieve.engine.candidates.question import Question, Variable
from varsieve.engine.cli.flags import EVIDENCE_FLAGS, METHOD_OPTIONS, given
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.method import Method
from varsieve.engine.core.options import make, options_of
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count, listing
from varsieve.engine.evidence.gathering import USUAL
from varsieve.engine.evidence.options import EvidenceOptions
from varsieve.engine.examples.tables import EXAMPLES
from varsieve.engine.methods.catalog import method_named
from varsieve.engine.project.plan import HORIZONS, Plan
from varsieve.engine.project.sources import Source, read_all
from varsieve.engine.reading.settings import Reading

_SHARED_BY_JOINED = ("date_order", "zone", "censored", "repeats")


def sources_of(args: Namespace) -> tuple[Source, ...]:
    if bool(args.file) == bool(args.example):
        raise InputError("Name either a file or an --example.")
    first = Source(args.example or Path(args.file))
    return _read_as_flagged([first, *(Source(Path(path)) for path in args.join)], args)


def other_sources(sources: tuple[Source, ...], args: Namespace) -> tuple[Source, ...]:
    """A project's sources, with the files of --data in their places, and any reading flags."""
    if not sources or len(args.data) > len(sources):
        raise InputError(
            f"The project was made from {count(len(sources), 'file')}, so --data takes no more."
        )
    moved = [replace(s, origin=Path(path)) for s, path in zip(sources, args.data, strict=False)]
    return _read_as_flagged([*moved, *sources[len(moved) :]], args)


def _read_as_flagged(sources: list[Source], args: Namespace) -> tuple[Source, ...]:
    (first, *joined), reading = sources, given(args, options_of(Reading))
    shared = {name: value for name, value in reading.items() if name in _SHARED_BY_JOINED}
    first = first if first.is_example else first.with_options(**reading)
    return first, *(source.with_options(**shared) for source in joined)


def plan_of(args: Namespace) -> Plan:
    methods, testing = _methods(args), testing_of(args, EvidenceOptions())
    sources, table = read_all(sources_of(args))
    settings = _question_settings(args, table)
    horizons = settings.pop("horizon", None)
    plan = Plan(
        sources=sources,
        table=table,
        question=Question(**settings),
        ticked=tuple(methods),
        tuned=methods,
        seed=args.seed,
        testing=testing,
    )
    return plan if horizons is None else plan.with_horizons(HORIZONS.clean(horizons))


def testing_of(args: Namespace, earlier: EvidenceOptions) -> EvidenceOptions:
    return replace(earlier, **given(args, options_of(EvidenceOptions)))


def pieces_of(args: Namespace) -> list[str]:
    return [p for p in EVIDENCE_FLAGS if (args.evidence and p in USUAL) or getattr(args, p)]


def _question_settings(args: Namespace, table: Table) -> dict[str, Any]:
    settings: dict[str, Any] = given(args, options_of(Question))
    for name in settings.keys() & {"candidates", "exclude", "force", "keep"}:
        # A comma separates names, unless it is part of one.
        whole = [name for name in table.columns if "," in name]
        settings[name] = [
            part.strip()
            for text in settings[name]
            for part in ([text] if any(w in text for w in whole) else text.split(","))
        ]
    settings["variables"] = {
        column: make(
            Variable,
            {
                key.replace("-", "_"): value or "yes"
                for key, _, value in (pair.partition("=") for pair in pairs)
            },
        )
        for column, *pairs in args.variables
    }
    if args.example:
        settings = vars(EXAMPLES[args.example].question) | settings
    if "target" not in settings:
        raise InputError("Name the column to predict with --target.")
    return in_steps(table, settings)


def _methods(args: Namespace) -> dict[str, Method]:
    """Each takes those of the given options that it has."""
    kinds = [method_named(name.strip()) for name in args.method.split(",")]
    known = {option.name for kind in kinds for option in options_of(kind)}
    for name in given(args, METHOD_OPTIONS.values()).keys() - known:
        raise InputError(
            f"The method {listing((kind.name for kind in kinds), last='or')} has no option "
            f"{METHOD_OPTIONS[name].flag}; see 'varsieve methods'."
        )
    return {kind.name: kind(**given(args, options_of(kind))) for kind in kinds}
