"""Found lags: the kernels against plain twins, and the search against known plants."""

import numpy as np
import pandas as pd
import plants
import pytest
from scipy.signal import lfilter

from varsieve.engine import InputError, Table, Variable, reasons, select, stability, validate
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.monitor import Monitor, Progress
from varsieve.engine.kernels import responses
from varsieve.engine.methods.catalog import DEFAULT, METHODS
from varsieve.engine.methods.runner import run


def store(x, time_constant, dead_time=0):
    keep = np.exp(-1 / time_constant)
    return plants.pipe(lfilter([1 - keep], [1, -keep], x), dead_time)


def process(rows=3000, seed=0, step="min"):
    """`a` acts after 14 steps through a store of 35, and `b` after 5 with no store."""
    rng = np.random.default_rng(seed)
    x = {name: plants.drift(rng, rows, 0.8) for name in "abcd"}
    y = 3 * store(x["a"], 35, 14) + 0.4 * plants.pipe(x["b"], 5)
    y += 0.1 * plants.drift(rng, rows, 0.9)
    return pd.DataFrame({**x, "y": y}, pd.date_range("2022", periods=rows, freq=step))


def timing(result):
    return {c.variable: (c.lag, c.time_constant) for c in result.selected}


def assert_right(result, late=0):
    assert len(result.selected) == 2
    assert timing(result)["b"] == (5 - late, 0)
    assert timing(result)["a"] == (pytest.approx(14 - late, abs=1), pytest.approx(35, rel=0.25))


def test_the_kernels_match_plain_twins():
    rng = np.random.default_rng(0)
    x, starts = rng.normal(size=1501).astype(np.float32), np.array([0, 700, 1501])
    parts = np.split(x.astype(float), starts[1:-1])
    twin = [lfilter([0.25], [1, -0.75], p, zi=[0.75 * p[:4].mean()])[0] for p in parts]
    np.testing.assert_allclose(responses.stored(x, starts, 0.75), np.concatenate(twin), atol=1e-5)

    weights, memory = rng.uniform(size=1501), np.array([0.5, 0.2, -0.1])
    twin = [np.convolve(np.r_[[p[0]] * 3, p], np.r_[1, -memory], "valid") for p in parts]
    white = responses.prewhitened(x[None].astype(float), memory, starts, weights)
    np.testing.assert_allclose(white[0], np.concatenate(twin) * weights, atol=1e-9)

    keeps = np.array([0, 0.5, 0.9], np.float32)
    twin = np.array([lfilter([1 - k], [1, -k], x[::-1])[::-1][:40] for k in keeps.astype(float)]).T
    sums = responses.smoothed_back(x, keeps, 40)
    np.testing.assert_allclose(sums, twin, atol=1e-5)
    slow = responses.smoothed_back(x + 1, np.array([0.998], np.float32), 40)[:, 0]
    assert slow == pytest.approx(lfilter([0.002], [1, -0.998], x[::-1] + 1)[::-1][:40], rel=0.01)
    prices = rng.uniform(size=sums.shape).astype(np.float32) / 10
    lags = responses.best_lags(sums, keeps + 1, prices)[1]
    np.testing.assert_array_equal(lags, (sums**2 / (keeps + 1) - prices).argmax(axis=0))

    slots = np.arange(0, 1501, 7)
    firsts = np.where(slots < 700, 0, 700)
    twin = x[np.maximum(slots - 9, firsts)].astype(float)
    np.testing.assert_allclose(
        responses.delayed(x, slots, firsts, 9), (twin - twin.mean()) / twin.std()
    )

    phases, values = np.arange(1501) % 7, x.astype(float)
    means = np.bincount(phases, values * weights**2) / np.bincount(phases, weights**2)
    found = responses.without_profile(values[None].copy(), phases, weights)[0]
    np.testing.assert_allclose(found, (values - means[phases]) * weights, atol=1e-9)
    assert responses.block_sums(x, 7) == pytest.approx(x[:1498].reshape(-1, 7).sum(1), abs=1e-5)
    gappy = np.array([np.nan, 4, np.nan, np.nan, 3], np.float32)
    assert list(responses.without_gaps(gappy, 0.5)) == [0, 4, 2, 1, 3]


def test_dead_times_and_time_constants_are_found_and_told():
    result = select(process(), "y")
    assert_right(result)
    assert any(text.startswith("a, 14 min earlier, smoothed over 3") for text in result.findings)
    assert {chart.title for chart in result.charts} == {"Timing of a", "Timing of b"}
    low, _, high, _ = result.tables["Timing"].filter(like="a smooth", axis=0).iloc[0, 3].split()
    assert float(low) <= 35 <= float(high) < 2 * float(low)
    chart = next(chart for chart in result.charts if chart.title == "Timing of b")
    row, column = np.unravel_index(chart.values.argmax(), chart.values.shape)
    assert (chart.rows[row], chart.columns[column]) == ("none", "5 min")


@pytest.mark.parametrize("every", [1, 10])
def test_a_long_record_gives_the_exact_lag(every):
    table = process(100_000)
    table["b"], table["y"] = (
        np.random.default_rng(1).normal(size=100_000),
        table.y - 0.4 * table.b.shift(5),
    )
    table["y"] = (table.y + 0.2 * table.b.shift(5))[::every]
    assert_right(select(table, "y"))


def test_the_rule_for_finding():
    timed = process(1000)
    undated = timed.reset_index(drop=True)
    assert_right(select(undated, "y", lags="auto"))
    for table, settings in ((undated, {}), (timed, {"lags": [0]}), (timed, {"target_lags": []})):
        assert {
            (c.lag, c.time_constant) for c in select(table, "y", **settings).data.candidates
        } == {(0, 0)}
    assert max(c.lag for c in select(timed, "y", longest_delay="4min").selected) <= 4
    typed = select(timed, "y", variables={"b": Variable(lags=[4, 6])})
    assert {c.lag for c in typed.data.candidates if c.variable == "b"} == {4, 6}
    assert timing(typed)["a"][1] > 10


def test_no_unit_order_or_thread_count_matters():
    table = process()
    changed = table.assign(a=1e9 + 1e3 * table.a, y=-1e-6 * table.y).iloc[::-1, ::-1]
    assert timing(select(changed, "y", threads=1)) == timing(select(table, "y", threads=3))


def test_only_a_forecast_uses_the_targets_past():
    table = process()
    assert "y" not in {c.variable for c in select(table, "y").data.candidates}
    found = select(table, "y", horizon=3).selected
    assert {c.variable for c in found} == {"y", "a", "b"}
    assert min(c.lag for c in found if c.variable == "b") == 2
    assert min(c.lag for c in found) >= 0


def test_delays_and_plans_bound_the_search():
    table = process()
    late = select(table, "y", variables={"b": Variable(delay=7)})
    assert min(c.lag for c in late.data.candidates if c.variable == "b") >= 7
    planned = select(table, "y", horizon=8, variables={"b": Variable(known_ahead=True)})
    assert ("b", -3) in {(c.variable, c.lag) for c in planned.selected}


@pytest.mark.parametrize("kind", ["sparse", "joined", "gaps", "sites", "skipped", "held"])
def test_real_records_give_the_same_answer(kind):
    table, rng, settings = process(6000), np.random.default_rng(1), {}
    if kind in ("sparse", "held"):
        lab = table.y.where(np.arange(6000) % 10 == 0)
        table = table.assign(y=lab.ffill() if kind == "held" else lab)
    elif kind == "joined":
        table = Table.from_frame(table[["y"]][::10]).join(table.drop(columns="y"))
        settings = {"longest_delay": "20min"}
    elif kind == "gaps":
        table = table.mask(rng.random(table.shape) < 0.05)[rng.random(6000) > 0.03]
    elif kind == "sites":
        table = pd.concat([process(1500, seed).assign(Site=f"s{seed}") for seed in range(4)])
        settings = {"site": "Site"}
    else:
        table.iloc[2000:2500, :2] = 99
        settings = {"skip": ["a > 50"]}
    assert_right(select(table, "y", **settings))


def test_a_switch_is_smoothed_and_classes_have_lags():
    table = process()
    pump = np.where(table.c > 0, "on", "off")
    warmed = table.assign(c=pump, y=table.y + 2 * store(1.0 * (pump == "on"), 10, 8))
    result = select(warmed, "y")
    (chosen,) = (c for c in result.selected if c.variable == "c")
    assert (chosen.level, chosen.lag, round(chosen.time_constant / 10)) == ("on", 8, 1)
    assert result.inputs_for(warmed)[chosen.label].dropna().between(0, 1).all()
    grades = select(table.assign(y=pd.cut(table.y, 3, labels=["low", "fair", "high"])), "y")
    assert timing(grades).keys() == {"a", "b"} and timing(grades)["a"][1] > 10


def test_a_lone_step_counts_where_it_leaves_no_drift():
    table = process(step="h").assign(
        rebuilt=np.arange(3000) // 1700 * 1.0, hour=np.arange(3000) % 24
    )
    # It comes into effect over some days, so that no single row gives it away.
    table["y"] += store(table.rebuilt, 60) + 0.3 * np.sin(table.hour / 24 * 2 * np.pi)
    assert timing(select(table, "y")).keys() == {"a", "b", "rebuilt", "Time of day"}


def test_a_set_that_loses_on_held_out_blocks_is_given_up():
    """The quick changes agree, but the slow ones mislead in every block."""
    rng = np.random.default_rng(0)
    quick, noise = rng.normal(size=(2, 3000))
    ramp, bowl = np.repeat([[2, 1, 0, -1, -2], [2, -1, -2, -1, 2]], 600, axis=1)
    table = process()[["c"]].assign(x=quick + 4 * ramp, y=0.2 * quick + 0.2 * noise + bowl)
    assert select(table, "y").selected == ()
    assert timing(select(table.assign(x=quick), "y")).keys() == {"x"}


def test_forcing_and_limits_hold():
    table = process()
    forced = select(table, "y", force=["a", "c"])
    assert {c.variable for c in forced.selected if c.forced} == {"a", "c"}
    assert [c.time_constant > 20 for c in forced.selected if c.variable == "a"] == [True]
    assert timing(select(table, "y", exclude=["a"])).keys() == {"b"}
    assert timing(select(table, "y", max_inputs=1)).keys() == {"a"}


@pytest.mark.parametrize("repeats", [1, 5])
def test_times_that_are_only_labels_cost_nothing(repeats):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-1, 1, (600, 6)), columns=list("abcdey"))
    table["y"] = np.sign(table.a * table.b) + table.c + 0.5 * table.y
    dated = select(
        table.set_axis(pd.date_range("2020", periods=600 // repeats).repeat(repeats)), "y"
    )
    assert timing(dated) == timing(select(table, "y")) == dict.fromkeys("abc", (0, 0))
    assert "only lag 0 is used" in dated.findings[0]


@pytest.mark.parametrize("name", plants.PLANTS)
def test_plants_from_physics(name):
    def is_right(seed):
        plant = plants.PLANTS[name](np.random.default_rng(seed))
        found = select(plant.table, "y", **plant.settings).selected
        return {c.variable for c in found if not c.is_calendar} == plant.drivers

    assert is_right(1) and is_right(2)


def test_the_calendar_is_an_input_like_any_other():
    table = plants.shared_day(np.random.default_rng(0)).table
    assert timing(select(table, "y")).keys() == {"Time of day", "Day of the week"}
    assert "Time of day" not in timing(select(table, "y", exclude=["time of day"]))


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_every_method_runs_on_found_lags(method):
    result = select(process(500)[["a", "b", "c", "y"]], "y", method=method.name)
    assert any(c.time_constant for c in result.data.candidates)
    if method.traits.sees_target:
        assert result.selected[0].variable in "ab" and result.selected[0].lag > 0


@pytest.mark.parametrize("method", ["lasso", "forward", "mi-rank"])
def test_no_method_takes_unrelated_series(method):
    for make in (plants.walks, plants.shared_day):
        found = select(make(np.random.default_rng(0)).table, "y", method=method).selected
        assert all(chosen.is_calendar for chosen in found)


def test_evidence_repeats_the_search():
    result = select(process(), "y")
    assert validate(result).selected.measures["R² (NSE)"] > 0.95
    assert stability(result, resamples=4).variables == {"a": 1, "b": 1}
    unrelated = process().assign(y=process(seed=9).y)
    assert validate(select(unrelated, "y", force=["a"])).selected.measures["R² (NSE)"] < 0.05


def test_cancelling_keeps_what_was_found():
    def listen(event):
        if isinstance(event, Progress) and "1 so far" in event.text:
            monitor.cancelled.set()

    monitor = Monitor(listen=listen)
    result = run(prepare(Table.from_frame(process()), Question(target="y")), DEFAULT(), monitor)
    assert result.cancelled and len(result.selected) >= 1 and result.selected[0].lag > 0


def tags(rows, keep=0.5, step="h", seed=0):
    rng = np.random.default_rng(seed)
    x = {name: plants.drift(rng, rows, keep) for name in "abcd"}
    return rng, pd.DataFrame(x, pd.date_range("2020", periods=rows, freq=step))


def labels(result):
    return [c.label for c in result.selected]


def test_the_delay_of_a_compass_direction_is_found():
    rng, frame = tags(2000)
    frame["Wind direction"] = np.cumsum(40 * rng.normal(size=2000)) % 360
    frame["y"] = np.cos(np.radians(frame["Wind direction"].shift(6) - 50))
    frame["y"] += 0.2 * rng.normal(size=2000)
    assert labels(select(frame, "y")) == ["Wind direction(t-6)"]


@pytest.mark.parametrize("count", [10, 25])
def test_the_delay_of_a_category_with_many_labels_is_found(count):
    rng, frame = tags(3000)
    grades = np.repeat(rng.integers(0, count, 500), 6)
    frame["Grade"] = [f"G{grade}" for grade in grades]
    frame["y"] = plants.pipe(rng.normal(size=count)[grades], 8) + 0.2 * rng.normal(size=3000)
    result = select(frame, "y")
    assert labels(result)[0] == "Grade(t-8)"
    assert {c.variable for c in result.selected} == {"Grade"}


def test_a_short_record_is_searched_for_long_delays_and_says_how_far():
    rng, frame = tags(300)
    noise = 0.2 * rng.normal(size=300)
    assert labels(select(frame.assign(y=frame.a.shift(40) + noise), "y")) == ["a(t-40)"]
    unrelated = select(frame.assign(y=plants.drift(rng, 300, 0.8)), "y")
    assert "No column is related at any delay of up to 2.5 days." in unrelated.findings


@pytest.mark.parametrize("seed", range(3))
def test_a_few_years_of_months_are_enough_for_a_clear_lag(seed):
    rng, frame = tags(37, step="MS", seed=seed)
    result = select(frame.assign(y=frame.a.shift(1) + 0.1 * rng.normal(size=37)), "y")
    assert labels(result) == ["a(t-1)"]
    assert validate(result).selected.measures["R² (NSE)"] > 0.8

    rng, frame = tags(63, step="MS", seed=seed)
    frame["y"] = frame.a.shift(1) + 0.7 * frame.b.shift(3) + 0.3 * rng.normal(size=63)
    assert labels(select(frame, "y")) == ["a(t-1)", "b(t-3)"]


def test_timing_is_told_of_selected_inputs_only():
    result = select(process(), "y", method="partial-correlation", max_inputs=1)
    assert list(result.tables["Timing"].index) == labels(result)


def test_a_sure_plain_lag_has_a_narrow_range_and_a_tap_of_a_filter_has_none():
    rng, frame = tags(2000)
    frame["y"] = frame.a + frame.b.shift(2) + frame.b.shift(9) + 0.2 * rng.normal(size=2000)
    ranges = select(frame, "y").tables["Timing"]["Dead time: 95% range"]
    assert ranges.to_dict() == {"a(t)": "none", "b(t-2)": "", "b(t-9)": ""}


def test_the_twin_of_a_delayed_input_is_called_redundant():
    rng, frame = tags(2000, keep=0.3)
    frame["y"] = frame.a.shift(6) + 0.3 * rng.normal(size=2000)
    frame["twin"] = frame.a + 0.1 * rng.normal(size=2000)
    said = {reason.candidate.variable: str(reason) for reason in reasons(select(frame, "y"))}
    assert said["twin"] == "Redundant with a(t-6)"
    assert said["b"] == "No information beyond chance"


def test_a_search_past_the_limit_is_refused_before_any_track_is_made(monkeypatch):
    monkeypatch.setattr("varsieve.engine.methods.lags.space.MAX_VALUES", 11_999)
    monkeypatch.setattr("varsieve.engine.methods.lags.space.Track", None)
    with pytest.raises(InputError, match="12,000 values, which is past the limit of 11,999"):
        select(process(), "y")
