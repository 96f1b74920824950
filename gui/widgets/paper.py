"""A report on the screen."""

from collections.abc import Mapping

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from varsieve.engine.core.chart import Chart


def address_of(chart: Chart) -> str:
    return f"picture:{id(chart)}"


class Paper(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("The report")
        self.setObjectName("paper")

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
