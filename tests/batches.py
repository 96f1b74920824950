"""Tables whose rows come in batches that nobody names, and coarse columns that are no batches."""

from itertools import product

import numpy as np
import pandas as pd


def in_batches(rng, *, count=30, size=40, label=None, levels=8, driver=0.0, order="", digits=9):
    """y follows x0, and b0 by `driver`. Each b has one value for each batch."""
    batch = np.repeat(np.arange(count), rng.integers(size // 2, size * 3 // 2, count))
    table = pd.DataFrame(rng.normal(size=(len(batch), 4))).add_prefix("x")
    shared = rng.normal(size=(count, levels + 1)).round(digits)[batch]
    table = table.assign(**{f"b{j}": shared[:, j] for j in range(levels)})
    noise = rng.normal(size=count)[batch] + 0.5 * rng.normal(size=len(batch))
    table["y"] = table.x0 + driver * shared[:, 0] + noise
    if label:
        name, form = label
        table[name] = [form(number) for number in batch]
    if "shuffled" in order:
        table = table.sample(frac=1, random_state=rng).reset_index(drop=True)
    if "dated" in order:
        table.index = pd.date_range("2021", periods=len(table), freq="h")
    return table, {"x0", "b0"} if driver else {"x0"}


def subjects(rng, count=15):
    """Age, sex and height, of which none tells all the subjects apart."""
    table, truth = in_batches(rng, count=count, size=20, levels=3, order="shuffled")
    age, height = (45 + 10 * table.b0).round(), (170 + 8 * table.b1).round()
    return table.assign(b0=age, b1=height, b2=np.where(table.b2 > 0, "f", "m")), truth


def with_gaps(rng):
    table, truth = in_batches(rng, order="shuffled")
    return table.mask((rng.random(table.shape) < 0.05) & (table.columns != "y")), truth


def _driven(rng, columns, effect, *truth):
    table = pd.DataFrame(columns)
    table = table.assign(x0=rng.normal(size=len(table)), x1=rng.normal(size=len(table)))
    y = table.x0 + effect + 0.5 * rng.normal(size=len(table))
    return table.assign(y=y), {"x0", *truth}


def months(rng):
    month = np.sort(rng.integers(1, 13, 600))
    columns = {"month": month, "quarter": (month - 1) // 3, "sun": np.cos(month / 2).round(2)}
    return _driven(rng, columns, 0.3 * month, "month")


def named_months(rng):
    days = pd.Series(pd.date_range("2020", periods=730))
    columns = {"month": days.dt.month, "name": days.dt.month_name()}
    return _driven(rng, columns, 0.3 * days.dt.month, "month")


def dates_in_parts(rng):
    days = pd.Series(pd.date_range("2020", periods=400, freq="5h")).dt
    columns = {"month": days.month, "day": days.day, "of the year": days.day_of_year}
    return _driven(rng, columns, 0)


def set_points(rng):
    speed = np.repeat(rng.permutation([5, 10, 15, 20, 30, 40, 50, 60, 75, 80, 100, 120]), 30)
    columns = {"rpm": speed, "load": rng.choice([0, 20, 40, 60, 80, 100], len(speed))}
    return _driven(rng, columns, np.sin(speed / 25), "rpm")


def kinds(rng):
    kind = rng.integers(0, 12, 600)
    columns = {"kind": [f"k{k}" for k in kind], "grade": rng.choice([*"abc"], 600)}
    return _driven(rng, columns, rng.normal(size=12)[kind], "kind")


def designed(rng):
    design = np.repeat(list(product([-1, 0, 1], repeat=3)), 4, axis=0)
    return _driven(rng, dict(zip("ABC", design.T, strict=True)), design @ [1, 1, 0], "A", "B")


def designed_runs(rng):
    design = np.repeat(list(product([-1, 1], repeat=4)), 5, axis=0)
    columns = dict(zip("ABCD", design.T, strict=True)) | {"Run": np.arange(80) // 5}
    return _driven(rng, columns, design @ [1, 1, 1, 0], *"ABC")


def daily_values(rng):
    """In hourly rows, beside a target that drifts."""
    daily = rng.normal(size=(60, 3)).cumsum(0).repeat(24, axis=0)
    drift = 0.2 * rng.normal(size=len(daily)).cumsum()
    return _driven(rng, dict(zip("abc", daily.T, strict=True)), drift)


def delayed(rng):
    """A plant that runs lot after lot, and whose x0 acts three hours later."""
    table, truth = in_batches(rng, label=TEXT, order="dated")
    return table.assign(x0=np.roll(table.x0, -3)), truth


TEXT, NUMBER = ("Batch", "B-{}".format), ("lot_no", int)
BATCHED = {
    "text": lambda rng: in_batches(rng, label=TEXT),
    "text-alone": lambda rng: in_batches(rng, label=TEXT, levels=0, order="shuffled"),
    "text-of-any-name": lambda rng: in_batches(rng, label=("Vat", "V{}".format), levels=1),
    "number-shuffled": lambda rng: in_batches(rng, label=NUMBER, order="shuffled"),
    "no-label": in_batches,
    "no-label-shuffled": lambda rng: in_batches(rng, order="shuffled"),
    "one-column": lambda rng: in_batches(rng, levels=1, order="shuffled"),
    "rounded": lambda rng: in_batches(rng, digits=1, order="shuffled"),
    "driver": lambda rng: in_batches(rng, driver=1.5, label=TEXT),
    "driver-shuffled": lambda rng: in_batches(rng, driver=1.5, order="shuffled"),
    "many-small": lambda rng: in_batches(rng, count=300, size=6, driver=0.5, order="shuffled"),
    "few": lambda rng: in_batches(rng, count=8, size=100),
    "dated": lambda rng: in_batches(rng, order="dated"),
    "dated-driver": lambda rng: in_batches(rng, driver=1.5, label=TEXT, order="dated"),
    "dated-in-turns": lambda rng: in_batches(rng, label=NUMBER, order="shuffled dated"),
    "delayed": delayed,
    "subjects": subjects,
    "many-subjects": lambda rng: subjects(rng, 80),
    "gaps": with_gaps,
}
_COARSE = (months, named_months, dates_in_parts, daily_values, set_points, kinds)
UNBATCHED = {make.__name__: make for make in (*_COARSE, designed, designed_runs)}
