"""A report as blocks of words and rows of charts, and those as one self-contained HTML page.

The markup keeps to what Qt can render, so that it serves the preview and the PDF too.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from varsieve.engine.core.chart import BarChart, Chart, HeatMap, XYChart
from varsieve.engine.core.monitor import chunks
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.section import Section
from varsieve.engine.reports.tables import cell_text, filled

PAGE_WIDTH = 680
_ROWS_TOGETHER, _ROWS_IN_FRONT = 30, 18
_LONGEST_UNBROKEN, _SHORT_CELL, _MOST_NAMES = 45, 16, 500
_SIGNED = re.compile(r"(over )?[+−]?\d+%|\d+ of \d+|")


@dataclass(frozen=True)
class Block:
    """What stays on one page."""

    html: str = ""
    charts: tuple[Chart, ...] = ()
    """Side by side, each `width` by `height`."""
    width: int = 0
    height: int = 0
    leads: bool = False
    """Whether it must share its page with the next block."""
    ends_front: bool = False
    """Whether the first page ends before it."""


@cache
def _markup() -> Any:
    from jinja2 import Environment

    source = (files("varsieve.resources") / "report.html").read_text("utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        .from_string(source)
        .module
    )


def style() -> str:
    return str(_markup().style())


def blocks_of(report: Report, contents: bool = False) -> list[Block]:
    names = sorted((n for n in report.names if " " in n and len(n) <= _LONGEST_UNBROKEN), key=len)
    pattern = re.compile(f"({'|'.join(map(re.escape, names[::-1][:_MOST_NAMES])) or '(?!)'})")

    def unbroken(text: str) -> Any:
        return _markup().words(pattern.split(text))

    blocks = [Block(_markup().head(report, unbroken))]
    for number, section in enumerate(report.sections):
        if contents and number == report.front:
            blocks.append(Block(_markup().contents(report.sections)))
        blocks.append(
            Block(
                _markup().heading(number, section.title),
                leads=True,
                ends_front=number == report.front > 0,
            )
        )
        is_front = number < report.front  # There, the table is what matters most.
        most = _ROWS_IN_FRONT if is_front else report.most_rows
        table, words = list(_table(section, most, report, unbroken)), section.paragraphs
        leads = bool(table) and not is_front
        told = [Block(_markup().paragraph(unbroken(text)), leads=leads) for text in words]
        blocks += [*table, *told] if is_front else [*told, *table]
        blocks += figures_of(section)
        if blocks[-1].leads:
            blocks.pop()  # A heading with nothing under it.
    return blocks


def _table(
    section: Section, most: int, report: Report, unbroken: Callable[[str], Any]
) -> Iterator[Block]:
    if section.table is None or section.table.empty:
        return
    # Two rows more take no more room than the sentence that they are missing.
    shown = len(section.table) if len(section.table) <= most + 2 else most
    table = filled(section.table.head(shown))
    columns = [[cell_text(cell) for cell in column] for _, column in table.items()]
    sides = [
        "right" if dtype.kind in "if" or all(map(_SIGNED.fullmatch, cells)) else "left"
        for dtype, cells in zip(table.dtypes, columns, strict=True)
    ]

    def cell(text: str) -> tuple[Any, bool]:
        names = (name for name in (text, text.rpartition(" (")[0]) if name in report.names)
        is_name = any(len(name) <= _LONGEST_UNBROKEN for name in names)  # Or one with its figure.
        return unbroken(text), is_name or len(text) <= _SHORT_CELL

    rows = [list(map(cell, row)) for row in zip(*columns, strict=True)]
    for part in chunks(len(rows), _ROWS_TOGETHER):
        whole = len(section.table) if part.stop == shown < len(section.table) else 0
        yield Block(_markup().table(list(map(str, table.columns)), sides, rows[part], shown, whole))


def figures_of(section: Section) -> Iterator[Block]:
    """Two to a row, but a record or a map that is alone gets the whole width."""
    charts = section.charts
    for part in chunks(len(charts), 2):
        row = charts[part]
        is_timed = isinstance(row[0], XYChart) and row[0].x_kind == "time"
        is_wide = is_timed or len(charts) == 1
        rows = max(
            len(c.names if isinstance(c, BarChart) else c.rows if isinstance(c, HeatMap) else ())
            for c in row
        )
        height = max(260 if is_wide and not is_timed else 200, 95 + 16 * min(rows, 30))
        for own in [(chart,) for chart in row] if is_wide else [row]:
            yield Block(charts=own, width=PAGE_WIDTH // (2 - is_wide), height=height)


def page_of(report: Report, address: Callable[[Chart], str]) -> str:
    """`address` gives a picture."""
    return str(_markup().page(report, blocks_of(report, contents=True), address))
