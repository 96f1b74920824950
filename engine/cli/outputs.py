"""What `select` and `run` save and print."""

import json
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.paths import typed_path
from varsieve.engine.model.model import fit
from varsieve.engine.project.archive import ENDING
from varsieve.engine.project.project import Project
from varsieve.engine.project.project_file import ProjectFile
from varsieve.engine.reports import files, summary
from varsieve.engine.reports.destination import check_destination
from varsieve.engine.reports.model_files import MODEL_ENDINGS, save_model
from varsieve.engine.reports.naming import run_names
from varsieve.engine.reports.sheets import SHEET_ENDINGS

_ENDINGS = {
    "report": files.REPORT_ENDINGS,
    "save_inputs": files.INPUTS_ENDINGS,
    "save_model": MODEL_ENDINGS,
    "save_table": SHEET_ENDINGS,
    "save_method_tables": SHEET_ENDINGS,
    "save_project": (ENDING,),
}


def check_outputs(args: Namespace, sources: tuple[Path, ...]) -> None:
    """Before the work, which may be long."""
    named = [
        check_destination(path, sources, endings).resolve()
        for flag, endings in _ENDINGS.items()
        if (path := getattr(args, flag))
    ]
    if len(set(named)) < len(named):
        raise InputError("Two of the outputs have the same name.")


def with_models(project: Project, args: Namespace, monitor: Monitor) -> Project:
    """A saved project holds the first run's models, so that `predict` need not fit them again."""
    if not args.save_project:
        return project
    results = [o.result for o in project.at_each_horizon(project.outcomes[0]) if o.result.selected]
    with suppress(InputError):  # A selection is worth saving even with too few rows for a model.
        return project.with_models(results, "best", monitor)
    return project


def save_outputs(
    project: Project, args: Namespace, render: files.Renderer, opened: ProjectFile | None
) -> None:
    """Tables are those of the first run."""
    lead = project.outcomes[0]
    if args.save_project:
        path = typed_path(args.save_project)
        (opened if opened and opened.is_at(path) else ProjectFile(path)).save(project)
    if args.report:
        files.save_report(project.report(lead, Monitor(threads=args.threads)), args.report, render)
    if args.save_inputs:
        files.save_inputs(lead.result, args.save_inputs, lead.evidence)
    if args.save_model:
        save_model(fit(lead.result, "equation", threads=args.threads), args.save_model)
    if args.save_table:
        files.save_lagged_table(lead.result, args.save_table)
    if args.save_method_tables:
        files.save_method_tables(lead.result, args.save_method_tables)


def as_text(project: Project) -> str:
    several = len(project.outcomes) > 1
    names = run_names([(r.prepared.asked, r.method, r.seed) for r in project.results])
    runs = [
        f"{name}\n" * several + summary.result_text(o.result, o.evidence)
        for name, o in zip(names, project.outcomes, strict=True)
    ]
    return "\n\n\n".join([*runs, *map(summary.comparison_text, project.comparisons)])


def as_json(project: Project) -> str:
    runs = [summary.result_data(o.result, o.evidence) for o in project.outcomes]
    comparisons = [summary.comparison_data(comparison) for comparison in project.comparisons]
    others = {"runs": runs, "comparisons": comparisons} if len(runs) > 1 else {}
    return json.dumps(runs[0] | others, indent=2)
