"""How each example is made, and the question that it answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from varsieve.engine.candidates.question import Question
from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name, listing
from varsieve.engine.examples.stories import STORIES


@dataclass(frozen=True, kw_only=True)
class Example:
    question: Question
    truth: tuple[str, ...]
    units: dict[str, str]
    make: Callable[[np.random.Generator], pd.DataFrame]
    timings: tuple[Recipe, ...] = ()
    """The true dead times and time constants, where those are to be found."""


def _drift(rng: np.random.Generator, rows: int, columns: int, memory: float) -> Floats:
    series = rng.normal(size=(rows, columns))
    for t in range(1, rows):
        series[t] = memory * series[t - 1] + np.sqrt(1 - memory**2) * series[t]
    return series.T


def _river(rng: np.random.Generator) -> pd.DataFrame:
    days = pd.date_range("2015-01-01", "2020-12-31", name="Date")
    storms = rng.gamma(0.9, 9, len(days)) * (rng.random(len(days)) < 0.35)
    rain, nearby = (storms * rng.gamma(3, 1 / 3, (2, len(days)))).round(1)
    weather, wind = _drift(rng, len(days), 2, 0.7)
    flow = np.full(len(days), 12.0)
    for t in range(3, len(days)):
        runoff = 0.7 * rain[t - 1] * flow[t - 1] / (20 + flow[t - 1]) + 0.3 * rain[t - 3]
        flow[t] = (1.5 + 0.72 * flow[t - 1] + runoff) * np.exp(0.07 * rng.normal())
    temperature = 9 - 9 * np.cos(2 * np.pi * days.day_of_year / 365.25) + 3 * weather
    columns = {
        "Rain": rain,
        "Rain nearby": nearby,
        "Temperature": temperature,
        "Wind": 4 * np.exp(0.4 * wind),
        "Flow": flow,
    }
    arrays = {name: np.asarray(values) for name, values in columns.items()}
    return pd.DataFrame(arrays, days).round(2)


def _soft_sensor(rng: np.random.Generator) -> pd.DataFrame:
    times = pd.date_range("2024-03-04", periods=2000, freq="10min", name="Time")
    load, *own = _drift(rng, len(times), 7, 0.9)
    reflux, feed, tray, pressure, steam, level = 0.5 * load + 0.85 * np.array(own)
    a, b, c = np.roll(reflux, 3), np.roll(tray, 6), np.roll(feed, 1)
    impurity = 3 - np.tanh(a) + 0.3 * b**2 + 0.3 * a * c + 0.2 * _drift(rng, len(times), 1, 0.6)[0]
    columns = {
        "Reflux": 40 + 3 * reflux,
        "Feed": 120 + 8 * feed,
        "Tray temperature": 78 + 1.5 * tray,
        "Pressure": 6 + 0.2 * pressure,
        "Steam": 9 + 0.6 * steam,
        "Drum level": 50 + 6 * level,
        "Impurity": impurity,
    }
    return pd.DataFrame(columns, times).round(3)[10:]


_HEATER = (
    Recipe(variable="Steam", lag=4, time_constant=15.0),
    Recipe(variable="Inlet temperature", lag=12, time_constant=25.0),
)


def _heater(rng: np.random.Generator) -> pd.DataFrame:
    """A stirred tank at the end of a long pipe. Its operators move the steam in steps."""
    times = pd.date_range("2024-05-06", periods=4620, freq="1min", name="Time")
    moves = np.cumsum(rng.random(len(times)) < 1 / 40)
    ripple, inlet, pressure, level, room = _drift(rng, len(times), 5, 0.95)
    steam = rng.normal(size=moves[-1] + 1)[moves] + 0.2 * ripple
    tags = pd.DataFrame(
        {
            "Steam": 3 + 0.4 * steam,
            "Inlet temperature": 18 + 3 * inlet,
            "Steam pressure": 6 - 0.15 * steam + 0.1 * pressure,
            "Tank level": 70 + 2 * level,
            "Room temperature": 21 + 0.5 * inlet + room,
        },
        times,
    ).round(2)
    heat, feed = (
        tags[r.variable]
        .ewm(alpha=-np.expm1(-1 / r.time_constant), adjust=False)
        .mean()
        .shift(r.lag)
        for r in _HEATER
    )
    outlet = 12 * heat + feed + 0.2 * rng.normal(size=len(times))
    return tags.assign(**{"Outlet temperature": outlet.round(2)})[300:]


def _classes(rng: np.random.Generator) -> pd.DataFrame:
    speed, head, heat, oil, room, hours, noise = rng.normal(size=(7, 900))
    vibration = 0.6 * speed + 0.8 * rng.normal(size=900)
    state = np.where(
        speed - head + 0.3 * noise > 1,
        "Cavitating",
        np.where(np.abs(heat) + 0.15 * noise > 1.1, "Worn", "Healthy"),
    )
    columns = {
        "Speed": 1450 + 90 * speed,
        "Suction head": 6 + 1.2 * head,
        "Bearing temperature": 62 + 6 * heat,
        "Vibration": 4 + 0.9 * vibration,
        "Oil level": 70 + 7 * oil,
        "Room temperature": 21 + 3 * room,
        "Hours run": 4000 * np.exp(0.5 * hours),
    }
    maker = pd.Categorical(rng.choice(["Type A", "Type B", "Type C"], 900))
    return pd.DataFrame(columns).round(2).assign(Model=maker, State=pd.Categorical(state))


EXAMPLES = {
    "heater": Example(
        question=Question(target="Outlet temperature"),
        truth=("Steam smooth15(t-4)", "Inlet temperature smooth25(t-12)"),
        units={
            "Steam": "t/h",
            "Inlet temperature": "°C",
            "Steam pressure": "bar",
            "Tank level": "%",
            "Room temperature": "°C",
            "Outlet temperature": "°C",
        },
        make=_heater,
        timings=_HEATER,
    ),
    "river": Example(
        question=Question(
            target="Flow", horizon=1, lags=tuple(range(7)), target_lags=tuple(range(7))
        ),
        truth=("Flow(t)", "Rain(t)", "Rain(t-2)"),
        units={
            "Rain": "mm/day",
            "Rain nearby": "mm/day",
            "Temperature": "°C",
            "Wind": "m/s",
            "Flow": "m³/s",
        },
        make=_river,
    ),
    "soft-sensor": Example(
        question=Question(target="Impurity", lags=tuple(range(9))),
        truth=("Reflux(t-3)", "Tray temperature(t-6)", "Feed(t-1)"),
        units={
            "Reflux": "t/h",
            "Feed": "t/h",
            "Tray temperature": "°C",
            "Pressure": "bar",
            "Steam": "t/h",
            "Drum level": "%",
            "Impurity": "%",
        },
        make=_soft_sensor,
    ),
    "classes": Example(
        question=Question(target="State"),
        truth=("Speed", "Suction head", "Bearing temperature"),
        units={
            "Speed": "rpm",
            "Suction head": "m",
            "Bearing temperature": "°C",
            "Vibration": "mm/s",
            "Oil level": "%",
            "Room temperature": "°C",
            "Hours run": "h",
        },
        make=_classes,
    ),
}


def example(name: str) -> Table:
    """The table of the example 'heater', 'river', 'soft-sensor' or 'classes'."""
    name = find_name(name, EXAMPLES, "example")
    chosen = EXAMPLES[name]
    return Table(
        frame=chosen.make(np.random.default_rng(1)),
        name=STORIES[name][0],
        units=chosen.units,
        notes=(f"A made-up example. Its true inputs are {listing(chosen.truth)}.",),
    )
