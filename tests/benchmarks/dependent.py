"""Selection problems whose rows repeat each other, overlap, share a batch or have gaps."""

import numpy as np
import pandas as pd
from families import Problem, back, slow, table_of
from scipy.signal import lfilter

DEPENDENT = {}


def kind(make):
    """Each comes with and without times."""

    def dated(rng):
        problem = make(rng)
        hours = pd.to_timedelta(problem.table.index, "h")
        table = problem.table.set_axis(pd.Timestamp("2021") + hours)
        return Problem(table, problem.truth, {"lags": [0], **problem.settings})

    name = make.__name__.replace("_", "-")
    DEPENDENT.update({name: make, f"{name}-dated": dated})
    return make


def posed(x, y, *truth, **settings):
    inputs = {item if isinstance(item, tuple) else (f"x{item}", 0) for item in truth}
    return Problem(table_of(x, np.asarray(y)), inputs, settings)


def in_batches(problem, batch):
    table = problem.table.assign(batch=[f"lot {number}" for number in batch])
    return Problem(table, problem.truth, {**problem.settings, "site": "batch"})


def with_gaps(rng, x, share):
    return np.where(rng.random(x.shape) < share, np.nan, x)


@kind
def walk_a_day_ahead(rng):
    x = rng.normal(size=(1000, 8)).cumsum(0)
    return posed(x[:, 1:], x[:, 0], ("y", 0), horizon=24, lags=range(3), target_lags=range(3))


@kind
def walk_reported_late(rng):
    x = rng.normal(size=(500, 6)).cumsum(0)
    return posed(x[:, 1:], x[:, 0], ("y", 8), lags=range(3), target_lags=range(8, 12))


@kind
def slow_driver_far_ahead(rng):
    x = slow(rng, 2500, 6, 0.95)
    y = 0.7 * back(x[:, 0], 11) + slow(rng, 2500, 1, 0.5)[:, 0]
    return posed(x, y, ("x0", 1), horizon=10, lags=[1, 12], target_lags=range(2))


def lab_samples(rng, intervals):
    x = slow(rng, 5000, 5, 0.85)
    y = 20 + back(x[:, 0], 3) + 0.6 * back(x[:, 2], 1) + 0.3 * rng.normal(size=5000)
    return x, pd.Series(y).where(np.isin(np.arange(5000), intervals.cumsum()))


@kind
def held_at_odd_times(rng):
    x, y = lab_samples(rng, rng.integers(6, 30, 1000))
    return posed(x, y.round(2).ffill(), ("x0", 3), ("x2", 1), lags=range(6))


@kind
def held_and_coarse(rng):
    x, y = lab_samples(rng, np.full(1000, 8))
    return posed(x, y.round().ffill(), ("x0", 3), ("x2", 1), lags=range(6))


@kind
def interpolated_and_rounded(rng):
    x, y = lab_samples(rng, rng.integers(6, 20, 1000))
    return posed(x, y.interpolate().round(3), ("x0", 3), ("x2", 1), lags=range(6))


@kind
def null_interpolated_forecast(rng):
    y = pd.Series(rng.normal(size=3000)).where(np.arange(3000) % 10 == 0).interpolate()
    return posed(slow(rng, 3000, 4, 0.9), y, horizon=1, lags=range(3), target_lags=range(3))


@kind
def pasted_twice_and_rounded(rng):
    x = rng.normal(size=(150, 12)).round(1)
    y = (x[:, 0] - x[:, 1] + rng.normal(size=150)).round(1)
    return posed(np.tile(x, (2, 1)), np.tile(y, 2), 0, 1)


@kind
def null_rare_class_copied(rng):
    rows = np.r_[np.arange(1000), rng.integers(0, 25, 950)]
    return posed(rng.normal(size=(1000, 10))[rows], np.where(rows < 25, "bad", "good"))


@kind
def uneven_batches(rng):
    batch = np.repeat(np.arange(50), rng.integers(3, 40, 50))
    x = np.c_[rng.normal(size=(len(batch), 4)), rng.normal(size=(50, 12))[batch]]
    y = 0.3 * x[:, 0] + 1.2 * x[:, 4] + rng.normal(size=50)[batch] + rng.normal(size=len(batch))
    return in_batches(posed(x, y, 0, 4), batch)


@kind
def few_long_sites(rng):
    site = np.repeat(np.arange(6), 400)
    x = np.c_[slow(rng, 2400, 4, 0.9), rng.normal(size=(6, 6))[site]]
    y = back(x[:, 0], 1) + 2 * rng.normal(size=6)[site] + slow(rng, 2400, 1, 0.8)[:, 0]
    return in_batches(posed(x, y, ("x0", 1), lags=range(3)), site)


@kind
def null_verdict_on_each_batch(rng):
    batch = np.repeat(np.arange(40), 25)
    x = rng.normal(size=(40, 10))[batch] + np.arange(10) / 9 * rng.normal(size=(1000, 10))
    return in_batches(posed(x, rng.choice(["pass", "fail"], 40)[batch]), batch)


@kind
def one_result_for_each_batch(rng):
    batch, levels = np.repeat(np.arange(60), 15), rng.normal(size=(60, 8))
    x = np.c_[levels[batch], rng.normal(size=(900, 3))]
    return in_batches(posed(x, (levels[:, 0] + 0.6 * rng.normal(size=60))[batch], 0), batch)


@kind
def classes_in_batches(rng):
    batch = np.repeat(np.arange(30), 40)
    x = np.c_[rng.normal(size=(1200, 4)), rng.normal(size=(30, 8))[batch]]
    y = x[:, 0] + rng.normal(size=30)[batch] + 0.5 * rng.normal(size=1200) > 0
    return in_batches(posed(x, y, 0), batch)


@kind
def null_three_stages(rng):
    return posed(slow(rng, 900, 8, 0.98), np.repeat(["new", "worn", "failed"], 300))


@kind
def null_falling_capacity(rng):
    x = rng.normal(size=(500, 8)).cumsum(0) + 2 * rng.normal(size=(500, 8))
    return posed(x, 100 - rng.exponential(0.1, 500).cumsum())


@kind
def spells_with_a_cause(rng):
    x = slow(rng, 1500, 8, 0.95)
    return posed(x, x[:, 0] + 0.4 * slow(rng, 1500, 1, 0.9)[:, 0] > 0.3, 0)


@kind
def slow_tags_with_gaps(rng):
    x = slow(rng, 1500, 10, 0.95)
    y = back(x[:, 0], 2) + np.tanh(2 * back(x[:, 1], 5)) + 0.4 * slow(rng, 1500, 1, 0.8)[:, 0]
    return posed(with_gaps(rng, x, 0.1), y, ("x0", 2), ("x1", 5), lags=range(8))


@kind
def forecast_with_gaps(rng):
    x = slow(rng, 1500, 5, 0.7)
    y = lfilter([0, 0, 1], [1, -0.8], x[:, 0]) + lfilter([1], [1, -0.8], rng.normal(size=1500))
    x, y = with_gaps(rng, x, 0.1), with_gaps(rng, y, 0.1)
    return posed(x, y, ("x0", 1), ("y", 0), horizon=1, lags=range(5), target_lags=range(5))


@kind
def late_sensor_beside_an_old_one(rng):
    x = rng.normal(size=(2000, 10))
    y = x[:, 0] + x[:, 1] + 0.5 * rng.normal(size=2000)
    x[:, 2] = 0.8 * x[:, 1] + 0.6 * x[:, 2]
    x[:1500, 1] = np.nan
    return posed(x, y, 0, 1)


@kind
def product_with_gaps(rng):
    x = rng.normal(size=(1000, 25))
    y = x[:, 0] * x[:, 1] + 0.5 * x[:, 2] + 0.5 * rng.normal(size=1000)
    return posed(with_gaps(rng, x, 0.15), y, 0, 1, 2)


@kind
def classes_with_gaps(rng):
    x = rng.normal(size=(1000, 30))
    y = x[:, 0] - x[:, 1] ** 2 + 0.5 * rng.normal(size=1000) > -1
    return posed(with_gaps(rng, x, 0.1), y, 0, 1)


@kind
def null_outages(rng):
    x = slow(rng, 2000, 13, 0.97)
    for column in x.T:
        for start in rng.integers(0, 2000, 4):
            column[start : start + rng.integers(10, 250)] = np.nan
    return posed(x[:, 1:], x[:, 0], lags=range(3))


@kind
def null_walks_in_stretches(rng):
    x = rng.normal(size=(6000, 7)).cumsum(0)
    return posed(x[:, 1:], np.where(np.arange(6000) % 300 < 30, x[:, 0], np.nan))


def sorted_by_class(rng):
    x = rng.normal(size=(300, 8))
    y = np.digitize(x[:, 0] + x[:, 1] + 0.5 * rng.normal(size=300), [-1, 1])
    order = np.argsort(y, kind="stable")
    return posed(x[order], np.array([*"abc"])[y[order]], 0, 1)


def null_shared_weather(rng):
    """Ten sites see the same weather, and the same unrelated upsets."""
    day = np.tile(np.arange(150), 10)
    y = rng.normal(size=150)[day] + 0.5 * rng.normal(size=1500)
    problem = in_batches(posed(rng.normal(size=(150, 8))[day], y, lags=[0]), np.arange(1500) // 150)
    problem.table.index = pd.Timestamp("2021") + pd.to_timedelta(day, "D")
    return problem


def triple_among_many(rng):
    x = rng.uniform(-1, 1, size=(1000, 180))
    return posed(x, 8 * x[:, 7] * x[:, 90] * x[:, 171] + rng.normal(size=1000), 7, 90, 171)


DEPENDENT |= {
    make.__name__.replace("_", "-"): make
    for make in (sorted_by_class, null_shared_weather, triple_among_many)
}
