"""Reports as HTML and PDF. Charts are drawn by the window's own views, without showing them."""

import sys
from base64 import b64encode
from collections.abc import Callable, Generator
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from varsieve.engine.core.chart import Chart
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.page import figures_of, page_of
from varsieve.engine.reports.thinning import thinned
from varsieve.gui.files.pdf import pdf_of
from varsieve.gui.plots.pictures import completed, drawing_of

Pictures = dict[Chart, bytes]
"""In SVG."""
_REDUCTION = 1.2
"""Charts are drawn larger and then reduced, so that their text is as small as a table's."""


def drawing(
    report: Report, is_wanted: Callable[[], bool] = lambda: True
) -> Generator[None, None, Pictures]:
    """On the window's thread, which gets a turn at each `yield`. It stops once unwanted."""
    pictures: Pictures = {}
    for figure in (row for section in report.sections for row in figures_of(section)):
        size = QSize(figure.width, figure.height) * _REDUCTION
        for chart in figure.charts if is_wanted() else ():
            pictures[chart] = yield from drawing_of(thinned(chart), size)
    return pictures


def images_of(pictures: Pictures, sharpness: float) -> dict[Chart, QImage]:
    """For the screen. Any thread may call this."""
    images = {}
    for chart, picture in pictures.items():
        renderer = QSvgRenderer(picture)
        size = renderer.viewBox().size() * (sharpness / _REDUCTION)
        image = images[chart] = QImage(size, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            renderer.render(painter)
    return images


def contents_of(pictures: Pictures, report: Report, file: Path) -> bytes:
    """The report as the kind of file named. Any thread may call this."""
    if file.suffix.lower() == ".pdf":
        return pdf_of(report, pictures)
    return page_of(
        report, lambda chart: f"data:image/svg+xml;base64,{b64encode(pictures[chart]).decode()}"
    ).encode()


def render(report: Report, file: Path) -> bytes:
    """All in one go. It starts Qt if that is not yet running."""
    if QApplication.instance() is None:
        QApplication(["varsieve", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    return contents_of(completed(drawing(report)), report, file)
