"""Plants simulated from physics, whose drivers are known. None is given its lags."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.signal import lfilter


@dataclass(frozen=True)
class Plant:
    table: pd.DataFrame
    drivers: set
    settings: dict = field(default_factory=dict)


def drift(rng, rows, memory):
    shocks = rng.normal(size=rows + 500) * np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], shocks)[500:]


def tank(inflow, residence):
    """A well-mixed volume, by Euler steps."""
    return lfilter([1 / residence], [1, 1 / residence - 1], inflow - inflow.mean()) + inflow.mean()


def pipe(inflow, steps):
    return np.r_[np.full(steps, inflow[0]), inflow[: len(inflow) - steps]]


def historian(rng, rows, names, spare=12):
    """Tags that operators move now and then, and that all partly follow the throughput."""
    throughput = drift(rng, rows, 0.995)
    tags = {}
    for name in [*names, *(f"spare {k}" for k in range(spare))]:
        settings = rng.normal(size=rows)[np.cumsum(rng.random(rows) < 1 / rng.uniform(40, 200))]
        wander = drift(rng, rows, rng.uniform(0.7, 0.97))
        tags[name] = (rng.uniform(0, 0.7) * throughput + 0.6 * settings + 0.6 * wander) / 1.1
    return tags


def measured(rng, clean, noise=0.15, memory=0.95):
    errors = drift(rng, len(clean), memory) + 0.6 * rng.normal(size=len(clean))
    return clean + noise * clean.std() * errors


def plant(columns, y, drivers, step, **settings):
    table = pd.DataFrame({**columns, "y": y})[600:]
    times = pd.date_range("2015-03-01", periods=len(table), freq=step)
    return Plant(table.set_index(times), set(drivers), settings)


def exchanger(rng):
    """The outlet of a steam heater: effectiveness falls with flow, and the metal stores heat."""
    x = historian(rng, 6000, ["flow", "steam", "inlet"])
    flow, steam, inlet = np.exp(0.25 * x["flow"]), 150 + 6 * x["steam"], 40 + 10 * x["inlet"]
    outlet = inlet + (1 - np.exp(-0.9 / flow)) * (tank(steam, rng.uniform(5, 25)) - inlet)
    y = pipe(tank(outlet, rng.uniform(3, 10)), rng.integers(2, 30))
    return plant(x, measured(rng, y), ["flow", "steam", "inlet"], "min")


def column(rng):
    """Trays in series: responses of high order, one of which first goes the wrong way."""
    x = historian(rng, 7000, ["reflux", "boil-up", "feed"])
    trays = x["reflux"]
    for _ in range(rng.integers(3, 7)):
        trays = tank(trays, rng.uniform(4, 12))
    inverse = 1.6 * tank(x["boil-up"], rng.uniform(25, 60)) - 0.6 * tank(x["boil-up"], 4)
    y = np.exp(0.4 * (inverse - trays + 0.7 * pipe(tank(x["feed"], 30), rng.integers(5, 40))))
    return plant(x, measured(rng, y), ["reflux", "boil-up", "feed"], "min")


def digester(rng):
    """Plug flow, whose dead time varies with the speed; a lab sample every 12 rows."""
    rows = 14_000
    x = historian(rng, rows, ["alkali", "heat"], spare=15)
    travelled = np.cumsum(np.exp(0.05 * drift(rng, rows, 0.99)))
    y = -sum(
        np.interp(travelled - rng.uniform(10, 80), travelled, tank(x[name], 6))
        for name in ("alkali", "heat")
    )
    y = np.where(np.arange(rows) % 12, np.nan, measured(rng, y, 0.25, 0.99))
    return plant(x, y, ["alkali", "heat"], "10min")


def spring(rng):
    """A valve on a pipe with a surge vessel, which rings."""
    x = historian(rng, 5000, ["valve", "head"])
    radius, turn = rng.uniform(0.9, 0.96), rng.uniform(0.1, 0.3)
    ringing = lfilter([1], [1, -2 * radius * np.cos(turn), radius**2], x["valve"])
    y = ringing / ringing.std() + 0.6 * pipe(x["head"], rng.integers(0, 9))
    return plant(x, measured(rng, y), ["valve", "head"], "s")


def winding(rng):
    """A motor that runs both ways heats with the square of its current."""
    x = historian(rng, 6000, ["current", "coolant"])
    y = tank(x["current"] ** 2, rng.uniform(10, 60)) + 0.5 * tank(x["coolant"], rng.uniform(5, 30))
    return plant(x, measured(rng, y), ["current", "coolant"], "min")


def torque(rng):
    """Power is torque times speed, and both change sign."""
    x = {name: drift(rng, 5000, 0.9) for name in ["torque", "speed", *"abcdefgh"]}
    y = pipe(x["torque"], rng.integers(0, 30)) * pipe(x["speed"], rng.integers(0, 30))
    return plant(x, measured(rng, y, 0.2, 0.8), ["torque", "speed"], "s")


def blender(rng):
    """A dose of varying strength into a tank, read through noisy transmitters."""
    x = historian(rng, 6000, ["dose", "strength"])
    load = (3 + x["dose"]) * (4 + x["strength"])
    y = pipe(tank(load, rng.uniform(10, 50)), rng.integers(0, 40))
    noisy = {name: values + 0.15 * rng.normal(size=len(y)) for name, values in x.items()}
    return plant(noisy, measured(rng, y), ["dose", "strength"], "min")


def climate(rng, days):
    summer = np.sin(2 * np.pi * (np.arange(days) - 20) / 365.25)
    low = drift(rng, days, 0.5)
    wet = low + 0.5 * rng.normal(size=days) > 0.3
    return {
        "rain": wet * rng.gamma(0.9, 7, days) * np.exp(0.3 * low),
        "air": 4 + 10 * summer + 3.5 * drift(rng, days, 0.75),
        "cloud": 50 + 18 * low - 8 * summer + 10 * rng.normal(size=days),
        "barometer": 1010 - 6 * low + 5 * drift(rng, days, 0.85),
        "gusts": np.exp(0.3 * low - 0.2 * summer + 0.4 * rng.normal(size=days)),
    }


def snowmelt(rng):
    """Snow gathers below freezing, and melts by degree-days into a reservoir."""
    x, pack, factor = climate(rng, 5000), 0.0, rng.uniform(2, 4)
    water = np.zeros(5000)
    for day, (rain, air) in enumerate(zip(x["rain"], x["air"], strict=True)):
        pack += rain * (air < 0)
        melt = min(pack, factor * max(air, 0))
        pack, water[day] = pack - melt, melt + rain * (air >= 0)
    y = 0.6 * tank(water, rng.uniform(2, 6)) + 0.4 * tank(water, rng.uniform(30, 80))
    return plant(x, y * np.exp(0.1 * drift(rng, 5000, 0.8)), ["rain", "air"], "D")


def sewer(rng):
    """Tomorrow's inflow: rain counts only once the ground is wet."""
    x = climate(rng, 4000)
    wetness = tank(x["rain"], 20)
    runoff = x["rain"] * np.clip(wetness / wetness.mean() - 0.5, 0, 1.2)
    y = (1 + tank(pipe(runoff, 1), 3)) * np.exp(0.08 * drift(rng, 4000, 0.6))
    return plant(x, y, ["rain", "y"], "D", horizon=1)


def shared_season(rng):
    """Nothing drives the target, though all follow the year."""
    days = rng.integers(1500, 5000)
    summer = np.sin(2 * np.pi * (np.arange(days) - rng.uniform(0, 365)) / 365.25)
    y = np.exp(0.6 * summer + 0.3 * drift(rng, days, rng.uniform(0.7, 0.99)))
    return plant(climate(rng, days), y, [], "D")


def shared_day(rng):
    hours = np.arange(4000)
    shift = (hours % 24 > 6) & (hours % 24 < 18) & (hours // 24 % 7 < 5)
    x = {name: v + rng.uniform(0, 3) * shift for name, v in historian(rng, 4000, []).items()}
    return plant(x, 3 * tank(1.0 * shift, 3) + drift(rng, 4000, 0.9), [], "h")


def shared_batches(rng):
    """Every tag follows the same 90-minute batch, each at a stage of its own."""

    def tag():
        return 2.0 * ((np.arange(3000) + rng.integers(90)) % 90 < 40) + drift(rng, 3000, 0.7)

    return plant({name: tag() for name in "abcdef"}, tag(), [], "min")


def step_test(rng):
    """A dozen moves of each valve, and a sensor that spikes."""
    moves = {name: np.cumsum(rng.random(2000) < 0.008) for name in ["steam", "vent", "drain"]}
    x = {name: rng.choice([-1.0, 0, 1], 2000)[move] for name, move in moves.items()}
    x["feed"] = drift(rng, 2000, 0.95)
    y = pipe(tank(x["steam"], 20), 7) - tank(x["vent"], 8) + 0.5 * tank(x["feed"], 5)
    x["feed"] = np.where(rng.random(2000) < 0.003, 80, x["feed"])
    return plant(x, measured(rng, y, 0.1), ["steam", "vent", "feed"], "s")


def walks(rng, **settings):
    x = {f"walk {k}": rng.standard_t(4, 2100).cumsum() for k in range(10)}
    return plant(x, rng.standard_t(4, 2100).cumsum(), ["y"] * bool(settings), "D", **settings)


PLANTS = {
    "exchanger": exchanger,
    "column": column,
    "digester": digester,
    "spring": spring,
    "winding": winding,
    "torque": torque,
    "blender": blender,
    "step-test": step_test,
    "snowmelt": snowmelt,
    "sewer": sewer,
    "walks-ahead": lambda rng: walks(rng, horizon=12),
    "null-season": shared_season,
    "null-day": shared_day,
    "null-batches": shared_batches,
    "null-walks": walks,
}
