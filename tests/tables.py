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
