"""The one evaluator: each kind of input against a plain twin, and nothing from the future."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsieve.engine import InputError, Table, Variable, select
from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.candidates.phrases import phrase
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.recipe import Recipe
from varsieve.engine.core.sampling import spread_rows


def noise(rows, step="D", names="xy", seed=0, **more):
    times = pd.date_range("2021-03-01", periods=rows, freq=step, **more)
    values = np.random.default_rng(seed).normal(size=(rows, len(names)))
    return pd.DataFrame(values, times, list(names))


def built(frame, question=None, **recipe):
    table = frame if isinstance(frame, Table) else Table.from_frame(frame)
    evaluator = Evaluator(table, Question(target="y", **(question or {})))
    return evaluator.values(Recipe(variable="x", **recipe))


@pytest.mark.parametrize("window", [2, 7, 64, 1440])
def test_windows_match_pandas_and_never_cross_a_gap(window):
    frame = noise(5000, "min")
    frame.iloc[100, 0] = np.nan
    whole = frame.x.drop(frame.index[3000]).reindex(frame.index)
    frame = frame.drop(frame.index[3000])
    twins = {
        "sum": whole.rolling(window).sum(),
        "mean": whole.rolling(window).mean(),
        "diff": whole.diff(window),
    }
    for form, twin in twins.items():
        found = built(frame, lag=3, form=form, window=window)
        np.testing.assert_allclose(found, twin.shift(3)[frame.index], atol=1e-9)


def test_a_store_follows_its_difference_equation():
    frame, keep, level, levels = noise(400), np.exp(-1 / 6), 0.0, []
    for value in frame.x:
        levels.append(level := keep * level + (1 - keep) * value)
    found = built(frame, lag=4, time_constant=6)
    np.testing.assert_allclose(found[204:], levels[200:-4], atol=1e-12)
    assert np.isnan(found[:8]).all() and np.isfinite(found[8:]).all()


@pytest.mark.parametrize("absent", [False, True])
def test_a_store_bridges_short_gaps_only(absent):
    frame = noise(400)
    gaps = frame.index[np.r_[100:105, 200:240]]
    frame = frame.drop(gaps) if absent else frame.assign(x=frame.x.drop(gaps))
    found = pd.Series(built(frame, lag=50, time_constant=10), frame.index)
    days = noise(400).index
    assert (found[days[149:155]] == found[days[149]]).all()
    assert found[days[260:290]].isna().all() and found[days[300:]].notna().all()


def test_curves_levels_directions_and_totals():
    frame = noise(200)
    smooth = {"time_constant": 3}
    warm = frame.assign(x=np.maximum(frame.x - 0.5, 0))
    np.testing.assert_allclose(
        built(frame, curve="above", knot=0.5, **smooth), built(warm, **smooth)
    )
    switch = frame.assign(x=np.where(frame.x > 0, "on", "off"))
    np.testing.assert_allclose(
        built(switch, level="on", **smooth), built(frame.assign(x=1.0 * (frame.x > 0)), **smooth)
    )
    north = Table(frame=frame.assign(x=[350.0, 10.0] * 100), directions=("x",))
    assert (built(north, form="mean", window=2)[1:] == 0).all()
    assert set(built(north, form="diff", window=1)[1:]) == {-20, 20}
    meter = Table(frame=frame.assign(x=np.arange(200.0) % 50 * 2 + 2), totals=("x",))
    np.testing.assert_allclose(built(meter, form="diff", window=1, **smooth)[10:], 2)


recipes = st.builds(
    lambda variable, lag, kind: Recipe(variable=variable, lag=lag, **kind),
    st.sampled_from(["x", "z", "y"]),
    st.integers(0, 4),
    st.sampled_from(
        [
            {},
            {"time_constant": 0.6},
            {"time_constant": 5.0, "curve": "square"},
            *({"form": form, "window": 3} for form in ("sum", "mean", "diff")),
        ]
    ),
)


@given(
    recipe=recipes,
    steps=st.sampled_from(
        [("h", "h"), ("h", "D"), ("D", "5h"), ("D", "MS"), ("D", "ME"), ("B", "D")]
    ),
    horizon=st.integers(1, 3),
    carry=st.integers(0, 2),
    has_sites=st.booleans(),
    seed=st.integers(0, 99),
)
def test_a_row_never_changes_an_input_dated_before_it(
    recipe, steps, horizon, carry, has_sites, seed
):
    """The times cross a clock change, some rows and cells are absent, and `z` is joined on."""
    rng = np.random.default_rng(seed)

    def part(step, names):
        frame = noise(90, step, names, seed, tz="Europe/Berlin")
        frame = frame.shift(26 * 24, "h") if step.endswith("h") else frame
        if has_sites:
            frame = pd.concat([frame.assign(site="a"), (frame + 1).assign(site="b")])
        frame[names[0]] = frame[names[0]].mask(rng.random(len(frame)) < 0.1)
        table = Table.from_frame(frame[rng.random(len(frame)) > 0.05])
        return replace(table, site="site" if has_sites else None)

    table = part(steps[0], "xy").join(part(steps[1], "z"))
    question = Question(target="y", horizon=horizon, carry=carry, site=table.site)
    first = Evaluator.on_targets(table, question)
    times = table.frame.index
    moment = times[rng.choice(first.rows)]
    later = times >= moment
    if has_sites:
        later |= (table.frame.site == "b").to_numpy()
    changed = table.frame.copy()
    changed.loc[later, ["x", "y", "z"]] += 100
    second = Evaluator.on_targets(replace(table, frame=changed), question)
    is_before = first.clock.shifted(times[first.rows], -horizon) < moment
    is_before &= first.row_sites == 0
    np.testing.assert_array_equal(second.values(recipe)[is_before], first.values(recipe)[is_before])


@given(st.lists(st.text("ab ()", min_size=1, max_size=3), min_size=1, max_size=3, unique=True))
def test_no_two_inputs_share_a_name(stems):
    kinds = [{}, {"form": "sum", "window": 2}, {"time_constant": 2.0}, {"curve": "above"}]
    kinds.append(kinds[2] | kinds[3])
    made = [Recipe(variable=stem, **kind).name(()) for stem in stems for kind in kinds]
    columns = list(dict.fromkeys([*made, "Season (cos)", "Day of the week"]))
    names = [Recipe(variable=column, **kind).name(columns) for column in columns for kind in kinds]
    names.append(Recipe(variable="Season", form="cos").name(columns))
    names.append(Recipe(variable="Day of the week", form="weekday").name(columns))
    assert len(set(names)) == len(names)


def test_a_coarser_value_waits_for_the_end_of_its_period():
    days = noise(400, names="y")
    for stamps in ("MS", "ME"):
        months = pd.DataFrame(
            {"x": np.arange(3.0, 13)}, pd.date_range("2021-03", periods=10, freq=stamps)
        )
        table = Table.from_frame(days).join(months)
        found = pd.Series(built(table), table.frame.index)
        assert found["2021-06-01":"2021-06-30"].eq(5).all()
        assert found[:"2021-03-31"].isna().all()
    plan = pd.DataFrame({"x": np.arange(10.0)}, days.index[:10])
    table = Table.from_frame(noise(240, "h", "y")).join(plan)
    assert built(table)[60] == 1
    assert built(table, {"variables": {"x": Variable(known_ahead=True)}})[60] == 2


@pytest.mark.parametrize("rest", [[6], [4, 5, 6], [4, 5]])
def test_any_regular_week_is_a_clock(rest):
    frame = noise(300)
    frame = frame[~frame.index.day_of_week.isin(rest)]
    np.testing.assert_array_equal(built(frame, lag=1), frame.x.shift(1))


def forecast():
    frame = noise(300, names="xyz")
    frame["kind"] = np.where(frame.z > 0, "wet", "dry")
    settings = {"lags": [0, 1], "target_lags": [0], "sums": [3], "weekday": True}
    forced = ["x(t-1)", "x sum3(t)", "kind(t)", "Day of the week"]
    table = Table(frame=frame, units={"x": "mm"})
    return frame, select(table, "y", horizon=2, force=forced, max_inputs=4, **settings)


def test_inputs_for_gives_the_same_values_and_runs_past_the_end():
    frame, result = forecast()
    inputs, used = result.inputs_for(frame.drop(columns=["y", "z"])), result.lagged_table()
    pd.testing.assert_frame_equal(inputs.loc[used.index], used.iloc[:, :-1], check_freq=False)
    assert inputs.index[-1] == frame.index[-1] + pd.Timedelta(days=2)
    assert inputs["x(t-1)"].iloc[-1] == frame.x.iloc[-2]
    newer = result.inputs_for(frame[-6:].rename(columns=str.upper))
    pd.testing.assert_frame_equal(newer[-3:], inputs[-3:], check_freq=False)


def test_inputs_for_numbers_rows_where_there_are_no_times():
    frame = noise(100).reset_index(drop=True)
    inputs = select(frame, "y", horizon=1, lags=[2], force=["x"]).inputs_for(frame)
    assert list(inputs.index) == list(range(101))
    np.testing.assert_array_equal(inputs["x(t-2)"][3:], frame.x[:98])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame.drop(columns="x"), "need 'x'"),
        (lambda frame: frame[::7], "a step of 7 days"),
        (lambda frame: frame.reset_index(drop=True), "no times"),
        (lambda frame: frame.assign(x="text"), "holds text"),
        (lambda frame: Table(frame=frame, units={"x": "in"}), "is in in here, and was in mm"),
    ],
)
def test_inputs_for_names_what_is_wrong_with_a_table(spoil, cause):
    frame, result = forecast()
    with pytest.raises(InputError, match=cause):
        result.inputs_for(spoil(frame))


def test_lags_may_be_lengths_of_time():
    table = Table.from_frame(noise(300, "15min"))
    question = Question.of(table, target="y", horizon="1h", lags="0 to 30 min, 1.5h, 9", sums="1d")
    assert (question.horizon, question.lags, question.sums) == (4, (0, 1, 2, 6, 9), (96,))
    assert Question.of(table, target="y", lags="1-2h/30min").lags == (4, 6, 8)
    with pytest.raises(InputError, match="not a whole number of steps of 15 minutes"):
        Question.of(table, target="y", lags="20min")


def test_an_input_is_told_in_real_units():
    frame = noise(600, "min")
    result = select(frame, "y", lags=[14], means=[180], force=["x"])
    plain, mean = sorted(result.inputs, key=lambda candidate: candidate.window)
    evaluator = result.prepared.evaluator
    assert phrase(mean, evaluator) == "x, 14 min earlier, averaged over 3 h"
    assert phrase(replace(plain, time_constant=35), evaluator) == (
        "x, 14 min earlier, smoothed over 35 min"
    )


@pytest.mark.parametrize("rows", [24_000, 74_000, 168_000])
def test_a_subset_of_rows_sees_every_hour(rows):
    hours = np.bincount(spread_rows(rows, 1000) % 24)
    assert hours.sum() == 1000 and hours.min() > 25
