"""How long the window and a small selection take to start, beside the least that they could."""

import subprocess
import sys
import sysconfig
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from varsieve.engine import example

BARE = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, event): os._exit(0)
app, window = QApplication([]), Window()
window.show()
app.exec()
"""
# Loading begins once the window has been drawn.
OURS = """
import os
from varsieve.gui import launch
from varsieve.gui.shell import window
window.Window.load = lambda *_: os._exit(0)
launch.main()
"""


def compare(name, ours, least):
    def seconds(command):
        started = perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return perf_counter() - started

    a, b = map(median, zip(*((seconds(ours), seconds(least)) for _ in range(11)), strict=True))
    print(f"{name}: {a:.2f} s against {b:.2f} s, {a / b:.1f} times")


if __name__ == "__main__":
    python = [sys.executable, "-c"]
    compare("The window", [*python, OURS], [*python, BARE])
    with TemporaryDirectory() as folder:
        example("river").frame[:600].to_csv(file := Path(folder) / "river.csv")
        program = Path(sysconfig.get_path("scripts"), "varsieve")
        select = [program, "select", file, "--target", "Flow", "--lags", "0-3"]
        compare("A selection", select, [*python, "import pandas, numba"])
