"""Open a file, paste a table, or try an example."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from varsieve.engine.examples import EXAMPLES
from varsieve.gui.document import Document
from varsieve.gui.widgets.basics import Text, button, clear, column, panel, row

_RECENT = 5


class StartPage(QWidget):
    def __init__(
        self,
        document: Document,
        choose_file: Callable[[], None],
        paste: Callable[[], None],
        open_file: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._document, self._open_file, self._recent = document, open_file, column(spacing=0)
        self.open_button = button("Open a table…", choose_file, "primary")
        self.paste_button = button("Paste from a spreadsheet", paste)
        self.examples = {
            name: button("Run this example", partial(document.open_example, e))
            for name, e in EXAMPLES.items()
        }
        cards = [
            (
                panel(
                    column(
                        Text(e.title, "heading"),
                        Text(e.story, "muted"),
                        None,
                        row(self.examples[name], None),
                        margin=14,
                    ),
                    "card",
                ),
                1,
            )
            for name, e in EXAMPLES.items()
        ]
        content = panel(
            column(
                column(
                    Text("VarSieve", "title"),
                    Text("Find which inputs, at which lags, your model should use.", "muted"),
                ),
                row(
                    self.open_button,
                    self.paste_button,
                    (Text("or drop a CSV file or a workbook here", "muted"), 1),
                    spacing=12,
                ),
                column(Text("Examples with known answers", "heading"), row(*cards, spacing=12)),
                self._recent,
                spacing=28,
            )
        )
        content.setMaximumWidth(820)
        self.setLayout(column(None, row(None, (content, 20), None), None, None))
        document.opened.connect(self._remember)
        self._list_recent()

    def _paths(self) -> list[str]:
        return cast(list[str], QSettings().value("recent", [], list))

    def _remember(self) -> None:
        if isinstance(origin := self._document.sources[0].origin, Path):
            QSettings().setValue(
                "recent", list(dict.fromkeys([str(origin), *self._paths()]))[:_RECENT]
            )
            self._list_recent()

    def _list_recent(self) -> None:
        clear(self._recent)
        if paths := self._paths():
            self._recent.addWidget(Text("Recent files", "heading"))
        for path in paths:
            self._recent.addWidget(
                button(Path(path).name, partial(self._open_file, path), "link", path)
            )
