"""Where the frozen programs start."""

import multiprocessing
import os
import sys
from pathlib import Path

from varsieve.gui.launch import main

if __name__ == "__main__":
    if sys.stdout is None:  # The windowed program on Windows has no console.
        sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    multiprocessing.freeze_support()
    sys.exit(main())
