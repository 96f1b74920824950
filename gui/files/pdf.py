"""A report's blocks on pages of A4, with the charts as vector drawings."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtSvg import QSvgRenderer

from varsieve.engine.core.chart import Chart
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.page import PAGE_WIDTH, Block, blocks_of, style

# In the pixels of a web page, of which A4 has 794 by 1,123.
_PER_INCH, _LEFT, _TOP, _HEIGHT = 96, 57, 50, 1010
_ABOVE_HEADINGS, _BETWEEN = 10, 4


class _Laid(NamedTuple):
    height: float
    block: Block
    draw: Callable[[QPainter], None]


def pdf_of(report: Report, drawings: Mapping[Chart, bytes]) -> bytes:
    """`drawings` are in SVG. Any thread may call this."""
    _ = QEventLoop()  # Gives a worker thread the dispatcher that the layout's timers need.
    output = QBuffer()
    output.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(output)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_PER_INCH)
    writer.setTitle(report.title)
    pages = _pages([_figure(b, drawings) if b.charts else _words(b) for b in blocks_of(report)])
    with QPainter(writer) as painter:
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            top = float(_TOP)
            for laid in page:
                painter.save()
                painter.translate(_LEFT, top)
                laid.draw(painter)
                painter.restore()
                top += laid.height
            _foot(painter, report.title, f"Page {number} of {len(pages)}")
    return bytes(output.data().data())


def _pages(blocks: list[_Laid]) -> list[list[_Laid]]:
    pages: list[list[_Laid]] = [[]]
    together: list[_Laid] = []
    for laid in blocks:
        together.append(laid)
        if laid.block.leads and sum(own.height for own in together) < _HEIGHT / 4:
            continue
        is_full = sum(own.height for own in [*pages[-1], *together]) > _HEIGHT
        if pages[-1] and (is_full or (together[0].block.ends_front and len(pages) == 1)):
            pages.append([])
        pages[-1] += together
        together = []
    return pages


def _words(block: Block) -> _Laid:
    document = QTextDocument(documentMargin=0, useDesignMetrics=True)
    document.setDefaultStyleSheet(style())
    document.setHtml(f"<body>{block.html}</body>")
    document.setTextWidth(PAGE_WIDTH)
    size, above = document.size(), _ABOVE_HEADINGS * block.html.startswith("<h2")
    # What cannot wrap to fit a page is made smaller, so that nothing is cut off.
    scale = min(1, PAGE_WIDTH / size.width(), 0.75 * _HEIGHT / max(size.height(), 1))

    def draw(painter: QPainter) -> None:
        painter.translate(0, above)
        painter.scale(scale, scale)
        document.drawContents(painter)

    return _Laid(above + scale * size.height() + _BETWEEN, block, draw)


def _figure(block: Block, drawings: Mapping[Chart, bytes]) -> _Laid:
    def draw(painter: QPainter) -> None:
        for place, chart in enumerate(block.charts):
            box = QRectF(place * block.width, 0, block.width, block.height)
            QSvgRenderer(drawings[chart]).render(painter, box)

    return _Laid(block.height + _BETWEEN, block, draw)


def _foot(painter: QPainter, title: str, place: str) -> None:
    font, box = QFont("sans-serif"), QRectF(_LEFT, _TOP + _HEIGHT + 14, PAGE_WIDTH, 16)
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setPen(QColor("#586470"))
    short = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, PAGE_WIDTH - 120)
    painter.drawText(box, Qt.AlignmentFlag.AlignLeft, short)
    painter.drawText(box, Qt.AlignmentFlag.AlignRight, place)
