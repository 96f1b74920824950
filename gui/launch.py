"""The entry point: opens the window, or hands over to the command line.

Imports only what it needs.
"""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from varsieve.engine.reports.document import Report


def render_report(report: "Report", file: Path) -> bytes:
    from varsieve.gui.files.reports import render

    return render(report, file)


def has_display() -> bool:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, displays))


def main() -> int:
    # The libraries make a million lasting objects, which frequent collections would go over and
    # over.
    gc.set_threshold(100_000)
    match sys.argv[1:]:
        case ["--self-check"]:
            from varsieve.gui.self_check import self_check

            return self_check(has_display())
        case []:
            return _open_window(None)
        case [name] if name[:1] != "-" and (Path(name).suffix or Path(name).is_file()):
            return _open_window(name)
        case arguments:
            from varsieve.engine.cli.commands import main as run_command

            gc.freeze()
            return run_command(arguments, render_report)


def _open_window(path: str | None) -> int:
    if not has_display():
        advice = "without one, use 'varsieve select' (see its --help)"
        print(f"There is no display for the window; {advice}.", file=sys.stderr)
        return 2
    from varsieve.gui.shell.app import run_window

    return run_window(path)
