"""A report as one self-contained HTML page."""

from collections.abc import Callable
from importlib.resources import files

from varsieve.engine.core.chart import Chart
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.tables import cell_text

_MOST_ROWS = 200
PICTURE_WIDTH = 600


def page_of(report: Report, address: Callable[[Chart], str]) -> str:
    """`address` gives a picture.

    The markup keeps to what Qt can render, so that it serves the PDF too.
    """
    from jinja2 import Environment

    source = (files("varsieve.resources") / "report.html").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        source
    )
    return template.render(
        report=report, address=address, width=PICTURE_WIDTH, text=cell_text, most_rows=_MOST_ROWS
    )
