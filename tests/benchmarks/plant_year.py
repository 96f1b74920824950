"""A year of one-minute values for 200 tags and hourly lab values, from file to report.

Unix only.
"""

import resource
import subprocess
import sysconfig
from pathlib import Path
from tempfile import gettempdir
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.signal import lfilter

FOLDER = Path(gettempdir()) / "varsieve-plant-year"
MINUTES, TAGS = 525_600, 200


def write():
    rng, times = np.random.default_rng(5), pd.date_range("2025", periods=MINUTES, freq="min")
    drifts = (lfilter([0.14], [1, -0.99], rng.normal(size=MINUTES)) for _ in range(TAGS))
    tags = pd.DataFrame({f"Tag {j}": (50 + 5 * x).round(2) for j, x in enumerate(drifts)}, times)
    lab = tags["Tag 7"].shift(180) + 0.1 * (tags["Tag 42"].shift(600) - 50) ** 2
    lab = (lab + rng.normal(size=MINUTES))[::60].dropna().round(2)
    FOLDER.mkdir(exist_ok=True)
    tags.rename_axis("Time").to_csv(FOLDER / "tags.csv")
    lab.rename("Lab").rename_axis("Time").to_csv(FOLDER / "lab.csv")


if __name__ == "__main__":
    if not (FOLDER / "lab.csv").exists():
        write()
    line = "select tags.csv --join lab.csv --target Lab --longest-delay 1d --report report.pdf"
    program, started = Path(sysconfig.get_path("scripts"), "varsieve"), perf_counter()
    done = subprocess.run([program, *line.split()], cwd=FOLDER, check=True, capture_output=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(done.stdout.decode().splitlines()[0])
    print(f"{perf_counter() - started:.0f} s, {peak:.1f} GB")
