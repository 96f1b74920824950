"""Small tables for tests."""

import numpy as np
import pandas as pd


def noise(rows, columns="abcdef", seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(columns)))
    return pd.DataFrame(values, columns=list(columns))


def plain(rows=300, seed=0):
    """y depends on a and c."""
    table = noise(rows, "abcdefy", seed)
    return table.assign(y=2 * table.a - 1.5 * table.c + 0.5 * table.y)


def daily(start="2020-01-01", **columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame(columns, pd.date_range(start, periods=rows))


def labels(result):
    return {chosen.label for chosen in result.selected}


def factors(seed, rows=400):
    """Four noisy copies each of p, q and r. y depends on p and r."""
    rng = np.random.default_rng(seed)
    hidden = dict(zip("pqr", rng.uniform(-1.7, 1.7, (3, rows)), strict=True))
    copies = {
        f"{name}{k}": v + 0.3 * rng.normal(size=rows)
        for name, v in hidden.items()
        for k in range(4)
    }
    return pd.DataFrame(copies).assign(y=hidden["p"] - hidden["r"] + 0.3 * rng.normal(size=rows))
