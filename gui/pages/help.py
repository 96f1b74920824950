"""The manual, which is the project's own docs, and the About box."""

import re
from importlib.resources import files
from typing import Any

from PySide6.QtCore import Qt, QUrl, qVersion
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QWidget

from varsieve.engine.core.version import VERSION
from varsieve.gui.widgets.basics import button, column, row

_PICTURE_WIDTH = 800
_UNKNOWN = QTextDocument.ResourceType.UnknownResource


class _Page(QTextBrowser):
    def doSetSource(self, name: QUrl | str, type: QTextDocument.ResourceType = _UNKNOWN) -> None:
        """Qt's Markdown makes no anchors of the headings."""
        super().doSetSource(name, type)
        block, wanted = self.document().begin(), QUrl(name).fragment()
        while wanted and block.isValid():
            anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == wanted:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))
                return
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        found = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource or not found:
            return found
        image = QImage.fromData(found)
        pixels = round(_PICTURE_WIDTH * self.devicePixelRatio())
        image = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(self.devicePixelRatio())
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("VarSieve manual")
        self.page = _Page()
        self.page.setAccessibleName("The manual")
        self.page.document().setDocumentMargin(20)
        self.page.setSource(QUrl.fromLocalFile(str(files("varsieve.docs") / "README.md")))
        controls = row(button("Contents", self.page.home), button("Back", self.page.backward), None)
        self.setLayout(column(controls, self.page, margin=10))
        self.resize(900, 640)


def show_about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About VarSieve",
        f"<h3>VarSieve {VERSION}</h3>"
        "<p>Finds which inputs, at which lags, a data-driven model should use.</p>"
        f"<p>MIT licence. It uses Qt {qVersion()} and PySide under the LGPL, and other libraries "
        "whose notices are installed beside the program.</p>",
    )
