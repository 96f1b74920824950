"""Reports as HTML and PDF. Charts are drawn by the window's own views, without showing them."""

import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, Qt
from PySide6.QtGui import QPageSize, QPdfWriter, QPixmap, QTextDocument
from PySide6.QtWidgets import QApplication

from varsieve.engine.chart import BarChart, Chart, HeatMap
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.page import PICTURE_WIDTH, page_of
from varsieve.gui import theme
from varsieve.gui.plots.strip import view_for

_ON_PAPER = "QFrame[role='card'] { background: white; border: none; } QLabel { color: #1c242c; }"


def picture_of(chart: Chart, sharpness: int = 2) -> bytes:
    """As a PNG."""
    names = (
        chart.names
        if isinstance(chart, BarChart)
        else chart.rows
        if isinstance(chart, HeatMap)
        else range(9)
    )
    with theme.on_paper():
        view = view_for(chart)
        view.setStyleSheet(_ON_PAPER)
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.resize(PICTURE_WIDTH, 120 + 19 * max(len(names), 3))
        view.show_chart(chart)
        view.show()
        pixmap = QPixmap(view.size() * sharpness)
        pixmap.setDevicePixelRatio(sharpness)
        for _ in range(3):  # Axes learn their sizes by being painted, and are then laid out again.
            view.plot.layout.activate()
            pixmap.fill()
            view.render(pixmap)
    view.close()
    view.deleteLater()
    image = QBuffer()
    pixmap.save(image, "PNG")
    return bytes(image.data().data())


def pdf_of(page: str) -> bytes:
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, document = QPdfWriter(output), QTextDocument()
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())  # The document adds its own, with page numbers.
    document.setHtml(page)
    writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
    document.print_(writer)
    return bytes(output.data().data())


def contents_of(report: Report, file: Path) -> bytes:
    """The report as the kind of file named. It starts Qt if that is not yet running."""
    if QApplication.instance() is None:
        QApplication(["varsieve", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    page = page_of(report, picture_of)
    return pdf_of(page) if file.suffix.lower() == ".pdf" else page.encode()
