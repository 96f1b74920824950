"""Seconds to read a clean 100 MB CSV file, beside plain pandas.read_csv."""

import tempfile
from pathlib import Path
from timeit import repeat

import numpy as np
import pandas as pd

from varsieve.engine import read_table

CASES = {
    "ISO times, 12 columns": (1_000_000, 12, "%Y-%m-%d %H:%M:%S"),
    "day-first times, 12 columns": (1_000_000, 12, "%d.%m.%Y %H:%M:%S"),
    "ISO times, 2 columns": (3_000_000, 2, "%Y-%m-%d %H:%M:%S"),
    "no times, 200 columns": (75_000, 200, None),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (rows, columns, spelling) in CASES.items():
            values = np.random.default_rng(0).normal(50, 10, (rows, columns)).round(3)
            times = pd.date_range("2020", periods=rows, freq="min", name="Time")
            frame = pd.DataFrame(values, times).add_prefix("tag ")
            frame.to_csv(path, index=bool(spelling), date_format=spelling)
            ours, plain = (
                min(repeat(lambda read=read: read(path), number=1, repeat=7))
                for read in (read_table, pd.read_csv)
            )
            print(
                f"{name}: {path.stat().st_size / 1e6:.0f} MB, {ours:.2f} s against {plain:.2f} s: "
                f"{ours / plain:.2f} times"
            )
