"""Reports as HTML and PDF. Charts are drawn by the window's own views, without showing them."""

import sys
from base64 import b64encode
from collections.abc import Generator
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF
from PySide6.QtGui import QImage, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication

from varsieve.engine.core.chart import Chart
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.page import page_of
from varsieve.gui.plots.pictures import completed, image_of, png_of

Pictures = dict[Chart, QImage]


def drawing(report: Report, sharpness: int = 2) -> Generator[None, None, Pictures]:
    """On the window's thread, which gets a turn at each `yield`."""
    pictures = {}
    for chart in report.charts:
        pictures[chart] = yield from image_of(chart, sharpness)
    return pictures


def contents_of(pictures: Pictures, report: Report, file: Path) -> bytes:
    """The report as the kind of file named. Any thread may call this."""
    page = page_of(
        report, lambda chart: f"data:image/png;base64,{b64encode(png_of(pictures[chart])).decode()}"
    )
    return _pdf_of(page, report.title) if file.suffix.lower() == ".pdf" else page.encode()


def _pdf_of(page: str, title: str) -> bytes:
    _ = QEventLoop()  # Gives a worker thread the dispatcher that the layout's timers need.
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, document = QPdfWriter(output), QTextDocument()
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())  # The document adds its own, with page numbers.
    writer.setTitle(title)
    document.setHtml(page)
    document.print_(writer)
    return bytes(output.data().data())


def render(report: Report, file: Path) -> bytes:
    """All in one go. It starts Qt if that is not yet running."""
    if QApplication.instance() is None:
        QApplication(["varsieve", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    return contents_of(completed(drawing(report)), report, file)
