"""What each command does."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from textwrap import fill

from varsieve.engine.batch.items import BatchOptions
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.cli import outputs
from varsieve.engine.cli.flags import build_parser, given, help_of
from varsieve.engine.cli.planning import other_sources, pieces_of, plan_of, sources_of, testing_of
from varsieve.engine.cli.predicting import predict
from varsieve.engine.cli.progress import progress_bar
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.method import Method
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import options_of
from varsieve.engine.core.paths import typed_path
from varsieve.engine.evidence.by_hand import ByHand
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.project.archive import load_project
from varsieve.engine.project.other_data import (
    absent,
    carried_over,
    check_needed,
    respelled,
    respellings,
)
from varsieve.engine.project.plan import Plan
from varsieve.engine.project.project import Project
from varsieve.engine.project.project_file import ProjectFile
from varsieve.engine.project.request import Request
from varsieve.engine.project.sources import read_all
from varsieve.engine.reports import summary
from varsieve.engine.reports.files import Renderer
from varsieve.engine.reports.sheets import save_sheets


def main(arguments: Sequence[str], render: Renderer) -> int:
    commands: dict[str, Callable[[Namespace], int | None]] = {
        "select": partial(_select, render),
        "run": partial(_run, render),
        "batch": partial(_batch, render),
        "predict": _predict,
        "read": _read,
        "methods": _methods,
    }
    try:
        args = build_parser().parse_args(arguments)
        return commands[args.command](args) or 0
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return 130


def _say(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "replace").decode(encoding), flush=True)
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # Or Python would try again, and complain, as it exits.
        if not isinstance(error, BrokenPipeError):  # A reader such as head has just seen enough.
            raise InputError(f"The output could not be written: {error.strerror}.") from None


def _read(args: Namespace) -> None:
    _, table = read_all(sources_of(args))
    if args.save:
        frame = table.frame.reset_index(drop=not table.has_times, allow_duplicates=True)
        save_sheets({"Table": frame}, args.save, table.paths)
    _say(summary.table_text(table))


def _methods(args: Namespace) -> None:
    def paragraph(method: type[Method]) -> str:
        options = [
            fill(f"{o.flag}  {help_of(o)}", 96, initial_indent="    ", subsequent_indent="        ")
            for o in options_of(method)
        ]
        return "\n".join([fill(f"{method.name}: {method.title}. {method.summary}", 96), *options])

    _say("\n\n".join(map(paragraph, METHODS)))


def _select(render: Renderer, args: Namespace) -> None:
    with progress_bar(args.threads) as monitor:
        plan = plan_of(args)
        requests = Project(plan).requests(pieces_of(args))
        if args.inputs and plan.table:
            by_hand = ByHand.of(prepare(plan.table, requests[0].question), args.inputs)
            requests = [replace(r, method=by_hand) for r in requests[:: len(plan.ticked)]]
        text = _carry_out(plan, requests, args, render, monitor)
    _say(text)


def _run(render: Renderer, args: Namespace) -> None:
    with progress_bar(args.threads) as monitor:
        file = ProjectFile(typed_path(args.project))
        project = file.load()
        plan, requests = project.plan, project.requests(pieces_of(args))
        if args.reload or args.data:
            plan, requests = _on_other_data(plan, requests, args)
        text = _carry_out(plan, requests, args, render, monitor, project.spreadsheets, file)
    _say(text)


def _on_other_data(
    plan: Plan, requests: list[Request], args: Namespace
) -> tuple[Plan, list[Request]]:
    sources, table = read_all(other_sources(plan.sources, args))
    gone, names = absent(plan.columns, table.columns), respellings(plan.columns, table.columns)
    check_needed(plan.complete()[1], gone)
    plan, lapses = plan.with_data(sources, table)
    if lapses:
        print(lapses, file=sys.stderr)
    same = {name: name for name in gone}
    return plan, [
        replace(
            request,
            question=respelled(request.question.without(gone), names),
            testing=carried_over(request.testing, same, gone)[0],
        )
        for request in requests
    ]


def _carry_out(
    plan: Plan,
    requests: list[Request],
    args: Namespace,
    render: Renderer,
    monitor: Monitor,
    earlier: tuple[Path, ...] = (),
    opened: ProjectFile | None = None,
) -> str:
    outputs.check_outputs(args, (*earlier, *Project(plan).spreadsheets))
    author = plan.author if args.author is None else args.author
    plan = replace(plan, testing=testing_of(args, plan.testing), author=author)
    requests = [_flagged(request, args) for request in requests]
    for request in requests:
        request.testing.check(plan.complete()[0])
    project = Project.carry_out(plan, requests, monitor)
    project = outputs.with_models(project, args, monitor)
    outputs.save_outputs(project, args, render, opened)
    return outputs.as_json(project) if args.json else outputs.as_text(project)


def _flagged(request: Request, args: Namespace) -> Request:
    testing = testing_of(args, request.testing)
    return replace(request, testing=testing, is_tested=testing.test != "none")


def _predict(args: Namespace) -> None:
    with progress_bar(args.threads) as monitor:
        text = predict(args, monitor)
    _say(text)


def _batch(render: Renderer, args: Namespace) -> int:
    from varsieve.engine.batch.running import report_on_batch, save_summaries

    batch = BatchOptions(**given(args, options_of(BatchOptions)))
    folder = typed_path(args.out)
    with progress_bar() as monitor:
        project = load_project(args.project)
        report = report_on_batch(project, batch, folder, monitor)
        save_summaries(report, folder, render)
    items = report.sheets()["Items"].drop(columns="Cautions")
    _say(f"{report.answer}\n\n{summary.printed(items)}\n\nThe summary is in '{folder}'.")
    return 1 if report.cautions else 0
