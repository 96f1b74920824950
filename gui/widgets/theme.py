"""Colours, light or dark as the system is."""

from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

_COLOURS = {
    "window": ("#f4f6f8", "#1b1f24"),
    "surface": ("#ffffff", "#252a31"),
    "stripe": ("#f8fafb", "#292f37"),
    "line": ("#d5dbe1", "#3d454f"),
    "text": ("#1c242c", "#e6eaee"),
    "muted": ("#586470", "#a2adb8"),
    "faint": ("#a3adb7", "#69737e"),
    "accent": ("#0b6bb0", "#62b2ee"),
    "on_accent": ("#ffffff", "#0d1b26"),
    "selection": ("#d9eaf8", "#27486a"),
    "notice": ("#fdf1d3", "#4a3d1c"),
    "alarm": ("#fbe0dd", "#54292a"),
    "problem": ("#b3261e", "#ff958c"),
}
# Okabe and Ito's palette, which readers with colour blindness can tell apart.
_SERIES = (
    ("#0072b2", "#56b4e9"),
    ("#d55e00", "#f0a030"),
    ("#009e73", "#2fc79b"),
    ("#cc79a7", "#e39ac2"),
)
_ROLES = {
    "Window": "window",
    "Base": "surface",
    "AlternateBase": "stripe",
    "Button": "surface",
    "WindowText": "text",
    "Text": "text",
    "ButtonText": "text",
    "PlaceholderText": "muted",
    "Highlight": "selection",
    "HighlightedText": "text",
    "Accent": "accent",
    "Link": "accent",
    "ToolTipBase": "surface",
    "ToolTipText": "text",
}


def _is_dark(on_paper: bool) -> bool:
    return not on_paper and QApplication.palette().window().color().lightness() < 128


def colour(name: str, on_paper: bool = False) -> QColor:
    return QColor(_COLOURS[name][_is_dark(on_paper)])


def series_colour(number: int, on_paper: bool = False) -> QColor:
    return QColor(_SERIES[number % len(_SERIES)][_is_dark(on_paper)])


def follow_system(app: QApplication) -> None:
    def follow() -> None:
        apply_theme(app, dark=app.styleHints().colorScheme() == Qt.ColorScheme.Dark)

    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(files("varsieve.resources") / "icon.svg")))
    app.styleHints().colorSchemeChanged.connect(follow)
    follow()


def apply_theme(app: QApplication, dark: bool) -> None:
    colours = {name: pair[dark] for name, pair in _COLOURS.items()}
    palette = QPalette(QColor(colours["surface"]), QColor(colours["window"]))
    for role, name in _ROLES.items():
        palette.setColor(QPalette.ColorRole[role], QColor(colours[name]))
        if name == "text":
            palette.setColor(
                QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours["faint"])
            )
    app.setPalette(palette)
    app.setStyleSheet(
        Template((files("varsieve.resources") / "style.qss").read_text("utf-8")).safe_substitute(
            colours
        )
    )
