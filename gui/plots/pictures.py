"""A chart as a picture for paper: an image, or vector graphics."""

import re
from collections.abc import Generator
from itertools import product
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QGraphicsView

from varsieve.engine.core.chart import BarChart, Chart, HeatMap
from varsieve.gui.plots.base import ChartView
from varsieve.gui.plots.views import view_for

PICTURE_KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
_WIDTH, _MOST_CELLS = 600, 1000
_UNSEEN = re.compile(rb'<g fill="none" stroke="none"[^<>]*>\s*<(path|rect) [^<>]*/>\s*</g>')
"""Shapes with neither fill nor line, which Qt would outline in black in a PDF."""
_ON_PAPER = "QFrame[role='card'] { background: white; border: none; } QLabel { color: #1c242c; }"
_ON_PAPER += " QLabel[role='heading'] { font-weight: 600; }"


def completed(steps: Generator[None, None, Any]) -> Any:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def _laid_out(
    chart: Chart, sharpness: int, size: QSize | None = None
) -> Generator[None, None, ChartView]:
    names = (
        chart.names
        if isinstance(chart, BarChart)
        else chart.rows
        if isinstance(chart, HeatMap)
        else range(9)
    )
    view = view_for(chart)
    view.on_paper, view.sharpness = True, sharpness
    view.setStyleSheet(_ON_PAPER)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    view.resize(size or QSize(_WIDTH, 120 + 19 * min(max(len(names), 3), 30)))
    yield
    view.show_chart(chart)
    view.show()
    for _ in range(2):  # Axes learn their sizes by being painted, and are then laid out again.
        yield
        view.grab()
        view.plot.layout.activate()
    return view


def image_of(chart: Chart, sharpness: int) -> Generator[None, None, QImage]:
    view = yield from _laid_out(chart, sharpness)
    yield
    image = QImage(view.size() * sharpness, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(sharpness)
    image.fill(Qt.GlobalColor.white)
    _paint(view, image)
    return image


def _paint(view: ChartView, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        view.render(painter, QPoint())
    view.close()
    view.deleteLater()


def png_of(image: QImage) -> bytes:
    output = QBuffer()
    image.save(output, "PNG")  # type: ignore[call-overload]
    return bytes(output.data().data())


def picture_of(chart: Chart, file: Path) -> bytes:
    """As the kind of file named."""
    if file.suffix.lower() == ".png":
        return png_of(completed(image_of(chart, 3)))
    return bytes(completed(drawing_of(chart, is_svg=file.suffix.lower() == ".svg")))


def drawing_of(
    chart: Chart, size: QSize | None = None, is_svg: bool = True
) -> Generator[None, None, bytes]:
    view, output = (yield from _laid_out(chart, 1, size)), QBuffer()
    yield
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    view.draw_as_vectors()
    _without_images(view)
    _paint(view, (_svg_writer if is_svg else _pdf_writer)(output, view.size(), view.logicalDpiX()))
    drawing = bytes(output.data().data())
    if not is_svg:
        return drawing
    drawing = _UNSEEN.sub(b"", drawing)
    # Other programs may not know Qt's name for the font.
    return re.sub(rb'(font-family="[^"<>]*)"', rb'\1, sans-serif"', drawing)


def _without_images(view: ChartView) -> None:
    """The background is otherwise a cached image, and a heat map one that viewers would blur."""
    view.canvas.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
    view.canvas.viewport().setAutoFillBackground(False)
    for item in view.plot.items:
        image = item.qimage if isinstance(item, pg.ImageItem) else None
        if image and image.width() * image.height() <= _MOST_CELLS:
            item.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
            for x, y in product(range(image.width()), range(image.height())):
                cell = QGraphicsRectItem(x, y, 1, 1, item)
                cell.setPen(Qt.PenStyle.NoPen)
                cell.setBrush(image.pixelColor(x, y))


def _svg_writer(output: QBuffer, size: QSize, dots_per_inch: int) -> QPaintDevice:
    writer = QSvgGenerator()
    writer.setOutputDevice(output)
    writer.setResolution(dots_per_inch)
    writer.setSize(size)
    writer.setViewBox(QRect(QPoint(), size))
    return writer


def _pdf_writer(output: QBuffer, size: QSize, dots_per_inch: int) -> QPaintDevice:
    writer = QPdfWriter(output)
    writer.setResolution(dots_per_inch)
    writer.setPageSize(QPageSize(QSizeF(size) / dots_per_inch, QPageSize.Unit.Inch))
    writer.setPageMargins(QMarginsF())
    return writer
