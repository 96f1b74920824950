"""How often exactly the true variables of tests/plants.py are found, with no lags given."""

import argparse
import runpy
from pathlib import Path

import numpy as np
import pandas as pd

from varsieve.engine import select

PLANTS = runpy.run_path(str(Path(__file__).parents[1] / "plants.py"))["PLANTS"]


def trial(name, method, seed):
    plant = PLANTS[name](np.random.default_rng(seed))
    result = select(plant.table, "y", method=method, **plant.settings)
    found = {chosen.variable for chosen in result.selected if not chosen.is_calendar}
    return {"plant": name, "exact": found == plant.drivers, "inputs": len(result.selected)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--only", default="")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.repeats)
    runs = [trial(name, args.method, s) for name in PLANTS if args.only in name for s in seeds]
    means = pd.DataFrame(runs).groupby("plant", sort=False).mean()
    print(means.round(2).to_string(), f"\nexact: {means.exact.mean():.3f}")
