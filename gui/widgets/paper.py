"""A report on the screen."""

from collections.abc import Mapping

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from varsieve.engine.core.chart import Chart
from varsieve.engine.reports.page import PAGE_WIDTH


def address_of(chart: Chart) -> str:
    return f"picture:{id(chart)}"


class Paper(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("The report")
        self.setObjectName("paper")
        self.anchorClicked.connect(lambda link: self.scrollToAnchor(link.fragment()))

    def show_page(self, page: str, pictures: Mapping[Chart, QImage]) -> None:
        place = self.verticalScrollBar().value()
        self.clear()
        self.document().setDocumentMargin(24)
        for chart, picture in pictures.items():
            self.document().addResource(
                QTextDocument.ResourceType.ImageResource, QUrl(address_of(chart)), picture
            )
        self.setHtml(page)
        self.verticalScrollBar().setValue(place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Lines stay as long as on the printed page, in the middle."""
        side = max(0, (self.width() - PAGE_WIDTH - 90) // 2)
        if side != self.viewportMargins().left():
            self.setViewportMargins(side, 0, side, 0)
        super().resizeEvent(event)
