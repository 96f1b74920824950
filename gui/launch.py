"""The entry point: opens the window, or hands over to the command line.

Imports only what it needs.
"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from varsieve.engine.reports.document import Report

_COMMANDS = ("select", "read", "methods")


def render_report(report: "Report", file: Path) -> bytes:
    from varsieve.gui.export.reports import contents_of

    return contents_of(report, file)


def main() -> int:
    arguments = sys.argv[1:]
    if len(arguments) > 1 or (arguments and (arguments[0] in _COMMANDS or arguments[0][:1] == "-")):
        from varsieve.engine.cli.commands import main as run_command

        return run_command(arguments, render_report)
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        print(
            "There is no display for the window; without one, use 'varsieve select' "
            "(see its --help).",
            file=sys.stderr,
        )
        return 2
    from varsieve.gui.app import run_window

    return run_window(arguments[0] if arguments else None)
