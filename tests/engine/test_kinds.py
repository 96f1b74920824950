"""Directions and running totals, and the corrections that users make to columns."""

import numpy as np
import pandas as pd
import pytest

from varsieve.engine import InputError, Table
from varsieve.engine.core.kinds import without_restarts
from varsieve.engine.reading.reader import read_bytes


@pytest.fixture(scope="module")
def weather():
    rng, times = np.random.default_rng(1), pd.date_range("2021", periods=1000, freq="h")
    rain = pd.Series((rng.random(1000) < 0.25) * rng.exponential(2, 1000), times).round(1)
    return pd.DataFrame(
        {
            "Vane": rng.normal(0, 25, 1000).cumsum().round() % 360,
            "WindDir": rng.uniform(0, 360, 1000),
            "Today": rain.groupby(times.date).cumsum(),
            "Meter": 5000 + rng.uniform(1, 9, 1000).cumsum(),
            "Rain": rain,
            "Level": rng.uniform(0, 360, 1000),
            "Pump": rng.choice([0, 1], 1000) * rng.uniform(340, 360, 1000),
            "Direct light": np.maximum(358 * np.sin(np.arange(1000) * np.pi / 12), 0),
            "Hour": times.hour,
            "Day": times.day,
        }
    )


def read(frame, **options):
    return read_bytes(frame.to_csv().encode(), "test.csv", **options)


@pytest.mark.parametrize("opened", [Table.from_frame, read])
def test_kinds_are_found(weather, opened):
    table = opened(weather)
    assert (table.directions, table.totals) == (("Vane", "WindDir"), ("Today", "Meter"))
    kinds = [table.shown_kind(name) for name in ("Vane", "Today", "Rain")]
    assert kinds == ["direction", "running total", "number"]


def test_each_site_has_its_own_total(weather):
    sites = {site: weather[["Meter", "Rain"]] * size for site, size in (("A", 1), ("B", 3))}
    assert read(pd.concat(sites, names=["Site", "When"])).totals == ("Meter",)


def test_kinds_can_be_corrected_and_outlast_a_join(weather):
    table = read(weather, numbers=["vane", "Meter"], directions=["Level"], totals=["Day"])
    assert (table.directions, table.totals) == (("WindDir", "Level"), ("Today", "Day"))
    joined = table.join(weather[["Vane", "Today"]])
    assert (joined.directions[-1], joined.totals[-1]) == ("Vane (2)", "Today (2)")


def test_a_total_without_its_restarts_gives_the_increments(weather):
    total = np.array([1, 4, np.nan, 6, 2, 2, 50, 49.5, 51])
    np.testing.assert_allclose(without_restarts(total), [1, 4, np.nan, 6, 8, 8, 56, 56, 57.5])
    assert np.diff(without_restarts(weather.Today.to_numpy())).min() == 0


def test_names_and_units(weather):
    frame = weather.rename(columns={"Level": "h=2m"})
    table = read(frame, rename={"Vane": "Wind", "h=2m": "Depth"}, units=["vane=°", "h=2m=cm"])
    assert table.frame.Depth.to_numpy() == pytest.approx(weather.Level)
    assert (table.units, table.directions[0]) == ({"Wind": "°", "Depth": "cm"}, "Wind")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rename": ["Vane=Rain"]}, "Two columns would be called 'Rain'"),
        ({"rename": ["Vanes=Wind"]}, "did you mean 'Vane'"),
        ({"units": ["Vane"]}, "equals sign"),
        ({"totals": ["Metre"]}, "no column 'Metre'"),
    ],
)
def test_a_correction_that_cannot_apply_says_why(weather, options, cause):
    with pytest.raises(InputError, match=cause):
        read(weather, **options)
