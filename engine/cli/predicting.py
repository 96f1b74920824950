"""What `predict` does."""

import sys
from argparse import Namespace

from varsieve.engine.cli.planning import other_sources
from varsieve.engine.core.errors import AmbiguityError, InputError
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import count, listing
from varsieve.engine.evidence.gathering import Outcome
from varsieve.engine.project.archive import load_project
from varsieve.engine.project.project import Project
from varsieve.engine.project.sources import Source
from varsieve.engine.reports.destination import check_destination
from varsieve.engine.reports.predictions import Predictions, sheet_of
from varsieve.engine.reports.sheets import SHEET_ENDINGS, save_sheets

_MOST_SITES = 20


def predict(args: Namespace, monitor: Monitor) -> str:
    project = load_project(args.project)
    lead = _chosen_run(project, args.run)
    table = lead.result.prepared.table
    if args.data or args.reload:
        table = _read(other_sources(project.plan.sources, args))
    spreadsheets = (*project.spreadsheets, *table.paths)
    if args.out:
        check_destination(args.out, spreadsheets, SHEET_ENDINGS)
    results = [outcome.result for outcome in project.at_each_horizon(lead)]
    project = project.with_models(results, args.form, monitor)
    models = [model for result in results if (model := project.model_of(result, args.form))]
    with monitor.running():
        found = [Predictions.of(model, table) for model in models]
    if not (predicted := sum(len(predictions.known) for predictions in found)):
        inputs = listing(chosen.label for chosen in lead.result.selected)
        raise InputError(f"No row has all of {inputs}: give a longer record, or fill its gaps.")
    sheet = sheet_of(found)
    lines = [sentence for predictions in found for sentence in predictions.latest()[:_MOST_SITES]]
    lines += dict.fromkeys(f"Caution: {c}" for predictions in found for c in predictions.cautions)
    if cause := project.plan.outdates(lead.result):
        lines.append(f"Caution: {cause} since this run.")
    if args.out:
        save_sheets({"Predictions": sheet}, args.out, spreadsheets)
        gaps = f"; {len(sheet) - predicted:,} more had an unknown input" * (predicted < len(sheet))
        lines.append(f"Saved {count(predicted, 'prediction')} in '{args.out}'{gaps}.")
    return "\n".join(lines)


def _chosen_run(project: Project, number: int | None) -> Outcome:
    outcomes = project.outcomes
    if number is not None:
        if not 1 <= number <= len(outcomes):
            raise InputError(f"There is no run {number}: the project has {len(outcomes)}.")
        return outcomes[number - 1]
    whole = [outcome for outcome in outcomes if not outcome.result.cancelled]
    if not whole:
        raise InputError("The project has no finished run to predict with: run it, and save it.")
    return next((o for o in whole if not project.plan.outdates(o.result)), whole[-1])


def _read(sources: tuple[Source, ...]) -> Table:
    first, *joined = sources
    table = _read_as_before(first, None)
    for source in joined:
        table = _read_as_before(source, table)
    return table


def _read_as_before(source: Source, onto: Table | None) -> Table:
    """A few new rows may leave open what the whole record had settled, such as the date order."""
    try:
        return source.read(onto)[1]
    except AmbiguityError as error:
        settled = source.heading.guesses.get(error.option) if source.heading else None
        if settled not in error.answers or error.option in source.options:
            raise
        print(f"{error.question}: taken as in the project ({settled}).", file=sys.stderr)
        return _read_as_before(source.with_options(**{error.option: settled}), onto)
