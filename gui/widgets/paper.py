"""A report on the screen."""

from collections.abc import Generator, Mapping

from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from varsieve.engine.chart import Chart
from varsieve.engine.reports.document import Report
from varsieve.engine.reports.page import page_of


class Paper(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("The report")
        self.setObjectName("paper")

    def filling(self, report: Report, pictures: Mapping[Chart, QImage]) -> Generator[None]:
        names = {chart: f"picture:{number}" for number, chart in enumerate(pictures)}
        page = page_of(report, names.__getitem__)
        yield
        place = self.verticalScrollBar().value()
        self.clear()
        self.document().setDocumentMargin(24)
        for chart, name in names.items():
            self.document().addResource(
                QTextDocument.ResourceType.ImageResource, QUrl(name), pictures[chart]
            )
        self.setHtml(page)
        self.verticalScrollBar().setValue(place)
