"""Charts as data, for whoever draws them."""

from dataclasses import dataclass
from typing import Literal

from varsieve.engine.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Floats
    y: Floats
    style: Literal["line", "points", "marked", "limit", "stems", "band"] = "line"
    """`marked` is a line with points; `limit` is a dashed line to compare the others with."""
    high: Floats | None = None
    """The upper edge of a band, whose lower edge is `y`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class XYChart:
    title: str
    x_title: str
    y_title: str
    series: tuple[Series, ...]
    x_names: tuple[str, ...] = ()
    """What x = 1, 2, ... stand for."""
    y_names: tuple[str, ...] = ()
    x_kind: Literal["number", "count", "time"] = "number"
    """Times are in seconds since 1970."""
    log_y: bool = False
    cut: int | None = None
    """A count that the user may drag along x."""
    cut_option: str = ""
    """The method's option that the cut sets. Without one, it is the number of inputs to keep."""
    spans: tuple[tuple[float, float, str], ...] = ()
    """Stretches of x to shade: the start, the end and the name of each."""


@dataclass(frozen=True, kw_only=True, eq=False)
class BarChart:
    title: str
    value_title: str
    names: tuple[str, ...]
    values: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class HeatMap:
    title: str
    x_title: str
    y_title: str
    value_title: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    values: Floats
    """Shape (rows, columns), with NaN where there is nothing."""
    texts: tuple[tuple[str, ...], ...] = ()
    """What to write in each cell."""
    names: tuple[tuple[str, ...], ...] = ()
    """The input that each cell stands for."""
    marked: tuple[int, int] | None = None
    """The row and the column of the cell that was chosen."""


Chart = XYChart | BarChart | HeatMap
