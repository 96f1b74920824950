"""Open a file, paste a table, or try an example."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from varsieve.engine.examples.stories import STORIES
from varsieve.gui.widgets.basics import Text, button, clear, column, panel, row

_RECENT = 6


def recent_files() -> list[str]:
    return cast(list[str], QSettings().value("recent", [], list))


class StartPage(QWidget):
    def __init__(
        self,
        choose_file: Callable[[], None],
        paste: Callable[[], None],
        open_file: Callable[[str], None],
        open_example: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._open_file, self._recent = open_file, column(spacing=0)
        self.open_button = button("Open a table or project…", choose_file, "primary")
        self.paste_button = button("Paste from a spreadsheet", paste)
        self.examples = {
            name: button("Run this example", partial(open_example, name)) for name in STORIES
        }
        cards = row(spacing=12)
        for name, (title, story) in STORIES.items():
            self.examples[name].setAccessibleName(f"Run the example: {title}")
            card = column(
                Text(title, "heading"),
                Text(story, "muted"),
                None,
                row(self.examples[name], None),
                margin=14,
            )
            cards.addWidget(panel(card, "card"), 1)
        heading = column(
            Text("VarSieve", "title"),
            Text(
                "Find which inputs matter, and at which lags. Take away a tested model of them.",
                "muted",
            ),
        )
        ways = row(
            self.open_button,
            self.paste_button,
            (Text("or drop a file here", "muted"), 1),
            spacing=12,
        )
        examples = column(Text("Examples with known answers", "heading"), cards)
        content = panel(column(heading, ways, examples, self._recent, spacing=28))
        content.setMaximumWidth(940)
        self.setLayout(column(None, row(None, (content, 20), None), None, None))
        self._list_recent()

    def remember(self, file: Path) -> None:
        QSettings().setValue("recent", list(dict.fromkeys([str(file), *recent_files()]))[:_RECENT])
        self._list_recent()

    def _list_recent(self) -> None:
        clear(self._recent)
        if paths := recent_files():
            self._recent.addWidget(Text("Recent files", "heading"))
        for path in paths:
            self._recent.addWidget(
                button(Path(path).name[:90], partial(self._open_file, path), "link", path)
            )
