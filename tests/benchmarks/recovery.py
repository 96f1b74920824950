"""How often a method finds exactly the true inputs of the problems in families.py."""

import argparse
from time import perf_counter

import numpy as np
import pandas as pd
from dependent import DEPENDENT
from families import FAMILIES

from varsieve.engine import select


def trial(name, method, seed):
    problem = (FAMILIES | DEPENDENT)[name](np.random.default_rng(seed))
    start = perf_counter()
    result = select(problem.table, "y", method=method, **problem.settings)
    found = {(chosen.column, chosen.lag) for chosen in result.selected}
    extra, missed = len(found - problem.truth), len(problem.truth - found)
    return name, not extra and not missed, extra, missed, perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--only", default="")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dependent", action="store_true", help="the problems of dependent.py")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.repeats)
    names = DEPENDENT if args.dependent else FAMILIES
    rows = [trial(name, args.method, seed) for name in names if args.only in name for seed in seeds]
    table = pd.DataFrame(rows, columns=["problem", "exact", "extra", "missed", "seconds"])
    means = table.groupby("problem", sort=False).mean()
    print(means.round(2).to_string(), "\nmean:", means.mean().round(3).to_dict())
