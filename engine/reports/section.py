"""One part of a report or of a page: words, a table and charts."""

from dataclasses import dataclass

import pandas as pd

from varsieve.engine.core.chart import Chart


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    paragraphs: tuple[str, ...] = ()
    table: pd.DataFrame | None = None
    charts: tuple[Chart, ...] = ()
