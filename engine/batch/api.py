"""Batches from Python."""

from os import PathLike
from typing import Any

import pandas as pd

from varsieve.engine.batch.items import BatchOptions
from varsieve.engine.batch.running import report_on_batch
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import make
from varsieve.engine.core.paths import typed_path
from varsieve.engine.project.archive import load_project
from varsieve.engine.project.project import Project
from varsieve.engine.reports.sheets import save_sheets


def run_batch(
    project: Project | str | PathLike[str], out: str | PathLike[str], **options: Any
) -> pd.DataFrame:
    """Apply a project's settings to many files, sites or targets.

    Parameters
    ----------
    project
        A .varsieve file, or what `load_project` gives.
    out
        The folder for summary.xlsx and for each finished item, which is not run again.
    **options
        `files`, `each`, `targets`, `validate`, `workers` and `scheduler`. Without `workers`, the
        items run one by one in this process. With it, a script needs the usual guard
        `if __name__ == "__main__":`.

    Returns
    -------
    A row for each item, with its selected inputs, or with the cause of its failure in "Problem".
    """
    batch, folder = make(BatchOptions, options), typed_path(out)
    opened = project if isinstance(project, Project) else load_project(project)
    report = report_on_batch(opened, batch, folder, Monitor(), here=batch.workers is None)
    save_sheets(report.sheets(), folder / "summary.xlsx", report.sources)
    return pd.DataFrame(report.sections[0].table).set_index("Item")
