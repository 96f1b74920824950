"""What each command does."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from textwrap import fill
from typing import Any

from tqdm import tqdm

from varsieve.engine.catalog import METHODS, method_named
from varsieve.engine.cli.flags import EVIDENCE_FLAGS, METHOD_OPTIONS, build_parser, explain, given
from varsieve.engine.data.candidates import prepare
from varsieve.engine.data.question import Question, Variable
from varsieve.engine.data.reading.reader import read_table
from varsieve.engine.data.reading.settings import Reading
from varsieve.engine.data.table import Table
from varsieve.engine.errors import InputError
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.evidence.gathering import USUAL, gather
from varsieve.engine.examples import EXAMPLES
from varsieve.engine.method import Method
from varsieve.engine.monitor import Event, Monitor, Progress
from varsieve.engine.options import make, options_of
from varsieve.engine.parts.folds import Testing
from varsieve.engine.reports import files, summary
from varsieve.engine.runner import run

_SHARED_BY_JOINED = ("date_order", "zone", "censored", "repeats")


def main(arguments: Sequence[str], render: files.Renderer) -> int:
    try:
        args = build_parser().parse_args(arguments)
        commands: dict[str, Callable[[Namespace], str]] = {
            "select": partial(_select, render),
            "read": _read,
            "methods": _methods,
        }
        text = commands[args.command](args)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return 130
    encoding = sys.stdout.encoding or "utf-8"
    with suppress(BrokenPipeError):  # The reader, such as head, has seen enough.
        print(text.encode(encoding, "replace").decode(encoding), flush=True)
    return 0


def _table(args: Namespace) -> Table:
    if bool(args.file) == bool(args.example):
        raise InputError("Name either a file or an --example.")
    reading = given(args, options_of(Reading))
    table = EXAMPLES[args.example].table() if args.example else read_table(args.file, **reading)
    for path in args.join:
        table = table.join(
            read_table(path, **{k: v for k, v in reading.items() if k in _SHARED_BY_JOINED})
        )
    return table


def _read(args: Namespace) -> str:
    table = _table(args)
    if args.save:
        frame = table.frame.reset_index(drop=not table.has_times, allow_duplicates=True)
        files.save_sheets({"Table": frame}, args.save, table.paths)
    return summary.table_text(table)


def _methods(args: Namespace) -> str:
    def paragraph(method: type[Method]) -> str:
        options = [
            fill(f"{o.flag}  {explain(o)}", 96, initial_indent="    ", subsequent_indent="        ")
            for o in options_of(method)
        ]
        return "\n".join([fill(f"{method.name}: {method.title}. {method.summary}", 96), *options])

    return "\n\n".join(map(paragraph, METHODS))


def _question(args: Namespace, table: Table) -> Question:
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
        return replace(EXAMPLES[args.example].question, **settings)
    if "target" not in settings:
        raise InputError("Name the column to predict with --target.")
    return Question(**settings)


def _method(args: Namespace) -> Method:
    kind, options = method_named(args.method), given(args, METHOD_OPTIONS.values())
    for name in options.keys() - {option.name for option in options_of(kind)}:
        raise InputError(
            f"The method {kind.name} has no option {METHOD_OPTIONS[name].flag}; see "
            "'varsieve methods'."
        )
    return kind(**options)


def _select(render: files.Renderer, args: Namespace) -> str:
    method, testing = _method(args), Testing(**given(args, options_of(Testing)))
    with _progress_bar(args) as monitor:
        monitor.progress("Reading")
        table = _table(args)
        for path in filter(None, (args.save_inputs, args.save_table, args.save_method_tables)):
            files.check_destination(path, table.paths)
        if args.report:
            files.check_destination(args.report, table.paths, files.REPORT_ENDINGS)
        prepared = prepare(table, _question(args, table))
        result = run(prepared, ByHand.of(prepared, args.inputs) if args.inputs else method, monitor)
        pieces = [
            piece
            for piece in EVIDENCE_FLAGS
            if (args.evidence and piece in USUAL) or getattr(args, piece)
        ]
        evidence = gather(result, pieces, testing, monitor)
    if args.report:
        files.save_report(result, args.report, evidence, render)
    if args.save_inputs:
        files.save_inputs(result, args.save_inputs, evidence)
    if args.save_method_tables:
        files.save_method_tables(result, args.save_method_tables)
    if args.save_table:
        files.save_lagged_table(result, args.save_table)
    return (
        json.dumps(summary.result_data(result, evidence), indent=2)
        if args.json
        else summary.result_text(result, evidence)
    )


@contextmanager
def _progress_bar(args: Namespace) -> Iterator[Monitor]:
    """Shown on the error stream, and only where that is a terminal."""
    with tqdm(
        total=100, disable=None, leave=False, bar_format="{desc:<48.48} {bar:24} {elapsed}"
    ) as bar:

        def listen(event: Event) -> None:
            if isinstance(event, Progress):
                # Where the end is not known, each report goes a fifth of the way that is left.
                creeping = 0 if bar.n >= 100 else bar.n + (100 - bar.n) / 5
                bar.n = creeping if event.share is None else 100 * event.share
                bar.set_description_str(event.text)

        yield Monitor(seed=args.seed, threads=args.threads, listen=listen)
