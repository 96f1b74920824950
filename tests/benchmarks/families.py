"""Selection problems with known inputs, each of a kind that field data brings."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

FAMILIES = {}


@dataclass
class Problem:
    table: pd.DataFrame
    truth: set
    settings: dict = field(default_factory=dict)


def family(make):
    FAMILIES[make.__name__.replace("_", "-")] = make
    return make


def table_of(x, y):
    return pd.DataFrame(x, columns=[f"x{j}" for j in range(x.shape[1])]).assign(y=y)


def steady(x, y, *truth):
    return Problem(table_of(x, y), {(f"x{j}", 0) for j in truth})


def lagged(x, y, lags, truth, own=()):
    named = {("y" if j == "y" else f"x{j}", lag) for j, lag in truth}
    table = table_of(x, y)[100:].reset_index(drop=True)
    return Problem(table, named, {"lags": lags, "target_lags": own})


def slow(rng, n, d, phi):
    shocks = rng.normal(size=(n + 200, d)) * np.sqrt(1 - phi**2)
    return lfilter([1], [1, -phi], shocks, axis=0)[200:]


def related(rng, n, d, rho):
    """Each column correlates with its neighbours."""
    return slow(rng, d, n, rho).T


def back(x, lag):
    return np.roll(x, lag)


def recur(n, step, start=0.1):
    y = np.full(n, start)
    for t in range(20, n):
        y[t] = step(y, t)
    return y


def labels(flags):
    return np.where(flags, "yes", "no")


@family
def many_linear(rng):
    x = related(rng, 600, 60, 0.6)
    used = range(0, 60, 5)
    return steady(
        x,
        x[:, used] @ (rng.uniform(0.4, 1, 12) * rng.choice([-1, 1], 12)) + rng.normal(size=600),
        *used,
    )


@family
def wide(rng):
    x = rng.normal(size=(120, 600))
    return steady(
        x, 2 * x[:, 5] - 1.5 * x[:, 77] + x[:, 300] ** 2 + 0.7 * rng.normal(size=120), 5, 77, 300
    )


@family
def ishigami(rng):
    x = rng.uniform(-np.pi, np.pi, (500, 15))
    y = np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2
    return steady(x, y + 0.5 * rng.normal(size=500), 0, 1, 2)


@family
def impedance_phase(rng):
    x = rng.uniform(size=(500, 12))
    x[:, 6:9] = 0.7 * x[:, :3] + 0.3 * x[:, 6:9]
    y = np.arctan((125 + 1630 * x[:, 1]) * x[:, 2] / (100 * x[:, 0] + 1))
    return steady(x, y + 0.05 * rng.normal(size=500), 0, 1, 2)


@family
def saturating_sum(rng):
    x = related(rng, 600, 20, 0.7)
    y = np.tanh(1.5 * (x[:, 1] + x[:, 6] - x[:, 11] + 0.6 * x[:, 16]))
    return steady(x, y + 0.1 * rng.normal(size=600), 1, 6, 11, 16)


@family
def ripple(rng):
    x = related(rng, 800, 12, 0.5)
    return steady(x, np.sin(2 * np.hypot(x[:, 2], x[:, 7])) + 0.15 * rng.normal(size=800), 2, 7)


@family
def oblique_wave(rng):
    x = rng.uniform(-1, 1, (600, 20))
    return steady(x, np.sin(3 * (x[:, 3] + x[:, 9])) + 0.3 * rng.normal(size=600), 3, 9)


@family
def weakest_link(rng):
    x = related(rng, 600, 16, 0.7)
    return steady(x, x[:, [0, 5, 10]].min(axis=1) + 0.1 * rng.normal(size=600), 0, 5, 10)


@family
def near_copies(rng):
    x = rng.normal(size=(800, 15))
    x[:, 3:9] = np.tile(x[:, :3], 2) + 0.15 * x[:, 3:9]
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + 0.25 * rng.normal(size=800)
    return steady(x, y, 0, 1, 2)


@family
def exact_ratio(rng):
    x = np.exp(0.4 * related(rng, 500, 12, 0.8))
    return steady(x, x[:, 1] / (x[:, 4] + x[:, 8]), 1, 4, 8)


@family
def triple_product(rng):
    x = rng.uniform(-1, 1, (800, 15))
    return steady(x, 5 * x[:, 1] * x[:, 6] * x[:, 12] + 0.4 * rng.normal(size=800), 1, 6, 12)


@family
def wild_noise(rng):
    x = rng.standard_t(3, (500, 25))
    return steady(x, x[:, 0] + 2 * np.tanh(x[:, 7]) + rng.standard_t(1.5, 500), 0, 7)


@family
def spikes(rng):
    x = related(rng, 600, 20, 0.5)
    y = x[:, 2] + 0.6 * x[:, 9] ** 2 + 0.5 * x[:, 15] + 0.5 * rng.normal(size=600)
    x = np.where(rng.random(x.shape) < 0.01, 40 * rng.normal(size=x.shape), x)
    return steady(x, np.where(rng.random(600) < 0.03, 60 * rng.normal(size=600), y), 2, 9, 15)


@family
def growing_noise(rng):
    x = related(rng, 700, 20, 0.6)
    return steady(x, x[:, 0] + np.abs(x[:, 8]) + 0.4 * np.exp(x[:, 0]) * rng.normal(size=700), 0, 8)


@family
def counts(rng):
    x = related(rng, 700, 20, 0.5)
    return steady(
        x, rng.poisson(np.exp(-0.3 + 0.7 * x[:, 0] - 0.5 * x[:, 6] + 0.4 * x[:, 13])), 0, 6, 13
    )


@family
def overflow(rng):
    x = related(rng, 800, 15, 0.6)
    return steady(x, np.maximum(x[:, 0] + 0.7 * x[:, 7] - 1 + 0.4 * rng.normal(size=800), 0), 0, 7)


@family
def turbine(rng):
    n = 1000
    wind, density = 8 * rng.weibull(2, n), rng.normal(1.2, 0.06, n)
    x = np.c_[
        wind,
        density,
        wind * rng.normal(1.4, 0.1, n),
        -density + rng.normal(0, 0.03, n),
        rng.normal(size=(n, 8)),
    ]
    power = np.where(wind > 3, np.minimum(density * wind**3, 1800), 0)
    return steady(x, power + 20 * rng.normal(size=n), 0, 1)


@family
def categories(rng):
    x = rng.normal(size=(600, 8))
    codes = {f"c{k}": rng.integers(0, size, 600) for k, size in enumerate((3, 5, 12, 4, 25, 2))}
    y = np.linspace(-0.8, 0.8, 12)[rng.permutation(12)][codes["c2"]] + x[:, 0] * (codes["c0"] - 1)
    table = table_of(x, y + 0.8 * rng.normal(size=600)).assign(
        **{k: [f"v{i}" for i in v] for k, v in codes.items()}
    )
    return Problem(table, {("c2", 0), ("c0", 0), ("x0", 0)})


@family
def rare_fault(rng):
    x = related(rng, 2000, 20, 0.5)
    chance = expit(-5.5 + 1.5 * x[:, 1] - 1.3 * x[:, 8] + 1.1 * x[:, 14])
    return steady(x, labels(rng.random(2000) < chance), 1, 8, 14)


@family
def rare_third_class(rng):
    x = rng.normal(size=(1200, 20))
    y = np.where(x[:, 0] + 0.5 * rng.normal(size=1200) > 0, "high", "low")
    return steady(x, np.where((x[:, 4] > 1) & (x[:, 9] > 0.8), "trip", y), 0, 4, 9)


@family
def exclusive_or(rng):
    x = rng.normal(size=(500, 30))
    return steady(x, labels((x[:, 2] > 0) ^ (x[:, 19] > 0) ^ (rng.random(500) < 0.1)), 2, 19)


@family
def parity(rng):
    x = rng.integers(0, 2, (500, 12))
    return steady(x, labels((x[:, :3].sum(axis=1) % 2 == 1) ^ (rng.random(500) < 0.05)), 0, 1, 2)


@family
def separable(rng):
    x = related(rng, 400, 20, 0.6)
    return steady(x, labels(x[:, 0] + x[:, 5] - x[:, 10] + 0.6 * x[:, 15] > 0), 0, 5, 10, 15)


@family
def six_clusters(rng):
    y, x = rng.integers(0, 6, 600), rng.normal(size=(600, 20))
    x[:, :3] += (
        1.5 * np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])[y]
    )
    x[:, 3:6] += x[:, :3]
    return steady(x, [f"kind {k}" for k in y], 0, 1, 2)


@family
def henon(rng):
    e = 0.005 * rng.uniform(-1, 1, 700)
    y = recur(700, lambda y, t: 1 - 1.35 * y[t - 1] ** 2 + 0.3 * y[t - 2] + e[t])
    return lagged(np.empty((700, 0)), y, [0], [("y", 1), ("y", 2)], range(1, 11))


@family
def delayed_feedback(rng):
    e = 0.02 * rng.normal(size=1100)
    y = recur(
        1100, lambda y, t: 0.8 * y[t - 1] + 0.4 * y[t - 12] / (1 + y[t - 12] ** 10) + e[t], 1.2
    )
    return lagged(np.empty((1100, 0)), y, [0], [("y", 1), ("y", 12)], range(1, 19))


@family
def narx(rng):
    x, e = slow(rng, 900, 3, 0.7), 0.1 * rng.normal(size=900)

    def step(y, t):
        return y[t - 1] * y[t - 2] / (1 + y[t - 1] ** 2 + y[t - 2] ** 2) * 2 + x[t - 3, 0] + e[t]

    return lagged(x, recur(900, step), range(7), [("y", 1), ("y", 2), (0, 3)], range(1, 7))


@family
def valve(rng):
    x, e = slow(rng, 1100, 5, 0.9), 0.15 * rng.normal(size=1100)
    y = recur(
        1100, lambda y, t: 0.7 * y[t - 1] + np.clip(x[t - 4, 1], -0.5, 1) - 0.3 * x[t - 1, 3] + e[t]
    )
    return lagged(x, y, range(9), [("y", 1), (1, 4), (3, 1)], range(1, 9))


@family
def shared_season(rng):
    season = np.sin(np.arange(1600) * 2 * np.pi / 365)[:, None]
    x = 2 * season + slow(rng, 1600, 5, 0.6)
    y = 2 * season[:, 0] + 0.6 * back(x[:, 2], 3) + 0.7 * slow(rng, 1600, 1, 0.4)[:, 0]
    return lagged(x, y, range(6), [(2, 3)])


@family
def walks(rng):
    x = rng.normal(size=(900, 6)).cumsum(axis=0)
    return lagged(
        x,
        0.8 * back(x[:, 1], 2) - 0.6 * x[:, 4] + rng.normal(size=900).cumsum(),
        range(5),
        [(1, 2), (4, 0)],
    )


@family
def tethered_walks(rng):
    x = rng.normal(size=(900, 6)).cumsum(axis=0)
    return lagged(
        x,
        back(x[:, 0], 3) + 0.5 * back(x[:, 3], 1) + rng.normal(size=900),
        range(5),
        [(0, 3), (3, 1)],
    )


@family
def lab_samples(rng):
    x = slow(rng, 3100, 6, 0.9)
    y = back(x[:, 0], 5) + 0.5 * back(x[:, 3], 2) ** 2 + 0.3 * rng.normal(size=3100)
    return lagged(x, np.where(np.arange(3100) % 8, np.nan, y), range(9), [(0, 5), (3, 2)])


@family
def slow_alarm(rng):
    x = slow(rng, 1600, 6, 0.8)
    level = back(x[:, 1], 2) - back(x[:, 4], 4) + 0.6 * slow(rng, 1600, 1, 0.7)[:, 0]
    return lagged(x, labels(level > 0.5), range(6), [(1, 2), (4, 4)])


@family
def null_season(rng):
    time = np.arange(1200)[:, None]
    x = 2 * np.sin(time * 2 * np.pi / 100 + rng.uniform(0, 1, 6)) + slow(rng, 1200, 6, 0.3)
    return lagged(x[:, 1:], x[:, 0], range(4), [])


@family
def null_trend(rng):
    x = np.linspace(0, 5, 700)[:, None] + rng.normal(size=(700, 7))
    return lagged(x[:, 1:], x[:, 0], range(4), [])


@family
def null_walks(rng):
    x = rng.normal(size=(700, 8)).cumsum(axis=0)
    return lagged(x[:, 1:], x[:, 0], range(4), [])


@family
def null_skewed(rng):
    x = np.exp(1.5 * rng.normal(size=(400, 31))) * (rng.random((400, 31)) < 0.4)
    return steady(x[:, 1:], x[:, 0])


@family
def null_rare(rng):
    return steady(np.exp(rng.normal(size=(1000, 30))), labels(rng.random(1000) < 0.025))


@family
def null_slow_classes(rng):
    x = slow(rng, 1100, 7, 0.95)
    return lagged(x[:, 1:], labels(x[:, 0] > 0.3), range(4), [])


@family
def null_tiny(rng):
    return steady(rng.normal(size=(25, 4)), rng.normal(size=25))


@family
def fine_checkerboard(rng):
    x = rng.uniform(size=(800, 15))
    return steady(
        x,
        (-1.0) ** (np.floor(4 * x[:, 0]) + np.floor(4 * x[:, 5])) + 0.4 * rng.normal(size=800),
        0,
        5,
    )


@family
def checkered_classes(rng):
    x = rng.uniform(size=(600, 15))
    return steady(x, labels((np.floor(3 * x[:, 0]) + np.floor(3 * x[:, 5])) % 2 == 0), 0, 5)


@family
def spirals(rng):
    t = rng.uniform(0.3, 3 * np.pi, 600)
    c = rng.integers(0, 2, 600)
    x = rng.normal(size=(600, 12))
    x[:, 0] = t * np.cos(t + np.pi * c) + 0.3 * x[:, 0]
    x[:, 1] = t * np.sin(t + np.pi * c) + 0.3 * x[:, 1]
    return steady(x, labels(c), 0, 1)


@family
def volatile(rng):
    e = rng.normal(size=900)
    y = recur(900, lambda y, t: 0.5 * y[t - 2] + e[t] * np.sqrt(0.2 + 0.7 * y[t - 2] ** 2 * 0.8))
    return lagged(np.empty((900, 0)), y, [0], [("y", 2)], range(1, 11))


@family
def few_rows(rng):
    x = rng.normal(size=(40, 10))
    return steady(x, x[:, 0] + 0.8 * x[:, 3] + 0.5 * rng.normal(size=40), 0, 3)


@family
def fading_effects(rng):
    x = rng.normal(size=(3000, 40))
    return steady(
        x,
        x[:, :8] @ np.array([1, 0.7, 0.5, 0.35, 0.25, 0.18, 0.15, 0.12]) + rng.normal(size=3000),
        *range(8),
    )


@family
def fast_wave(rng):
    x = rng.uniform(size=(500, 20))
    return steady(x, np.sin(10 * np.pi * x[:, 0]) + x[:, 4] + 0.3 * rng.normal(size=500), 0, 4)


@family
def multiplexer(rng):
    x = rng.integers(0, 2, (600, 14))
    return steady(x, labels(x[np.arange(600), 2 + 2 * x[:, 0] + x[:, 1]]), *range(6))


@family
def bump(rng):
    x = rng.uniform(-1, 1, (600, 20))
    return steady(x, np.exp(-4 * (x[:, :3] ** 2).sum(1)) + 0.04 * rng.normal(size=600), 0, 1, 2)


@family
def level_shifts(rng):
    x = slow(rng, 1100, 6, 0.9)
    return lagged(
        x,
        back(x[:, 0], 2) + np.repeat(rng.normal(size=5) * 2, 220) + 0.4 * rng.normal(size=1100),
        range(5),
        [(0, 2)],
    )


@family
def spread_delay(rng):
    x = slow(rng, 1100, 4, 0.8)
    return lagged(
        x,
        sum(w * back(x[:, 1], k + 2) for k, w in enumerate([0.4, 0.8, 0.6, 0.3]))
        + 0.4 * rng.normal(size=1100),
        range(10),
        [(1, k) for k in (2, 3, 4, 5)],
    )


@family
def heating_load(rng):
    t = np.arange(1600)
    heat = 10 + 6 * np.sin(2 * np.pi * t / 24) + 3 * slow(rng, 1600, 1, 0.95)[:, 0]
    x = np.c_[
        heat,
        np.maximum(np.sin(2 * np.pi * (t + 2) / 24), 0) * rng.uniform(0.3, 1, 1600),
        slow(rng, 1600, 2, 0.9),
    ]
    e = 0.5 * rng.normal(size=1600)
    return lagged(
        x,
        recur(
            1600,
            lambda y, t: (
                0.5 * y[t - 1]
                + 0.3 * y[t - 24 if t > 24 else 0]
                + 0.4 * max(12 - heat[t - 1], 0)
                + e[t]
            ),
        ),
        range(4),
        [("y", 1), ("y", 24), (0, 1)],
        range(1, 27),
    )


@family
def sobol_product(rng):
    x = rng.uniform(size=(600, 12))
    a = np.array([0, 1, 2, 3])
    return steady(
        x,
        ((np.abs(4 * x[:, :4] - 2) + a) / (1 + a)).prod(1) + 0.1 * rng.normal(size=600),
        0,
        1,
        2,
        3,
    )


@family
def wide_checkerboard(rng):
    x = rng.uniform(-1, 1, (500, 1000))
    return steady(x, np.sign(x[:, 3] * x[:, 11]) + 0.5 * rng.normal(size=500), 3, 11)


@family
def logistic(rng):
    x = related(rng, 400, 30, 0.4)
    return steady(x, labels(rng.random(400) < expit(x[:, 0] - x[:, 9] + 0.9 * x[:, 20])), 0, 9, 20)


@family
def grades(rng):
    x = related(rng, 500, 20, 0.4)
    return steady(
        x,
        np.array(list("abcd"))[
            np.digitize(
                x[:, 0] + 0.6 * x[:, 9] ** 2 - 0.6 * x[:, 15] + 0.7 * rng.normal(size=500),
                [-0.5, 0.5, 1.5],
            )
        ],
        0,
        9,
        15,
    )


@family
def exponential_memory(rng):
    e = 0.2 * rng.normal(size=600)
    return lagged(
        np.empty((600, 0)),
        recur(
            600,
            lambda y, t: (
                (0.5 + 1.2 * np.exp(-(y[t - 1] ** 2))) * y[t - 1] - 0.6 * np.sin(y[t - 5]) + e[t]
            ),
        ),
        [0],
        [("y", 1), ("y", 5)],
        range(1, 13),
    )


@family
def own_walk(rng):
    x = rng.normal(size=(700, 5)).cumsum(0)
    return lagged(x[:, 1:], x[:, 0], range(4), [("y", 1)], range(1, 5))


@family
def null_growth(rng):
    t = np.arange(700)[:, None]
    x = np.exp(t / 200 + 0.2 * rng.normal(size=(700, 6)))
    return lagged(x[:, 1:], x[:, 0], range(3), [])


@family
def null_slow_season(rng):
    t = np.arange(1560)[:, None]
    x = 3 * np.sin(t * 2 * np.pi / 365) + slow(rng, 1560, 6, 0.8)
    return lagged(x[:, 1:], x[:, 0], range(4), [])


@family
def season_without_lags(rng):
    t = np.arange(1000)[:, None]
    x = 3 * np.sin(t * 2 * np.pi / 50) + rng.normal(size=(1000, 9))
    return steady(x[:, 1:], x[:, 0] + 0.6 * x[:, 3], 2)


@family
def switched_effect(rng):
    x = rng.normal(size=(500, 15))
    y = x[:, 0] * (x[:, 1] > 1) * 2 + x[:, 2] + 0.5 * rng.normal(size=500)
    return steady(x, y, 0, 1, 2)
