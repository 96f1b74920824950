import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import daily, labels, noise, plain

from varsieve.engine import InputError, Table, Variable, read_table, select
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question

nan = np.nan


def prepared(table, target="y", **settings):
    table = table if isinstance(table, Table) else Table.from_frame(table)
    return prepare(table, Question(target=target, **settings))


def built(table, **settings):
    data = prepared(table, **settings).data
    data = data.complete_in(range(len(data.candidates)))
    return pd.DataFrame(data.x, data.index, [c.label for c in data.candidates]).assign(y=data.y)


def counting(index):
    values = np.arange(len(index)) * 2.0
    return pd.DataFrame({"x": values, "y": values + 100}, pd.DatetimeIndex(index))


def test_horizon_and_lags():
    rows = built(
        counting(pd.date_range("2020-01-01", periods=9)), horizon=2, lags=[0, 1], target_lags=[0]
    )
    assert rows.iloc[0].to_dict() == {"x(t)": 2, "x(t-1)": 0, "y(t)": 102, "y": 106}
    assert rows.index[0] == pd.Timestamp("2020-01-04")


def test_a_lag_never_crosses_a_gap():
    table = counting(["2020-01-01", "2020-01-02", "2020-01-04", "2020-01-05"])
    assert list(built(table, lags=[1]).index.day) == [2, 5]
    pd.testing.assert_frame_equal(built(table[::-1], lags=[1]), built(table, lags=[1]))
    assert (
        len(built(table, lags=[1], step="row"))
        == len(built(table.reset_index(drop=True), lags=[1]))
        == 3
    )


@pytest.mark.parametrize(
    ("index", "step"),
    [
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "1 month"),
        (pd.date_range("2020-01-01", periods=30, freq="QE"), "3 months"),
        (pd.date_range("1990-01-01", periods=30, freq="YS"), "12 months"),
        (pd.bdate_range("2020-01-01", periods=30), "1 working day"),
        (pd.date_range("2021-03-20", periods=30, tz="Europe/Berlin"), "1 day"),
        (pd.date_range("2021-10-30 12:00", periods=30, freq="h", tz="Europe/Berlin"), "1 hour"),
        (
            pd.date_range("2020", periods=30, freq="min") + pd.to_timedelta(noise(30).a * 2, "s"),
            "1 minute",
        ),
    ],
)
def test_lags_follow_any_clock(index, step):
    rows = built(counting(index), horizon=1, lags=[0, 2])
    assert prepared(counting(index)).step == step
    assert len(rows) == 27
    assert (rows.y - rows["x(t-2)"] == 106).all()


@pytest.mark.parametrize("timed", [True, False])
def test_lags_stay_within_a_site(timed):
    table = counting(pd.date_range("2020", periods=6).repeat(2)).assign(site=["A", "B"] * 6)
    rows = built(table if timed else table.reset_index(drop=True), lags=[1], site="site")
    assert len(rows) == 10
    assert (rows.y - rows["x(t-1)"] == 104).all()


def test_each_variable_can_differ():
    own = {"a": Variable(lags=[5]), "b": Variable(delay=2), "c": Variable(known_ahead=True)}
    rows = built(noise(30, "abcy"), horizon=2, lags=[0, 1], variables=own)
    assert list(rows) == ["a(t-5)", "b(t-2)", "b(t-3)", "c(t+2)", "c(t+1)", "c(t)", "c(t-1)", "y"]
    assert list(rows["c(t+2)"]) == list(noise(30, "abcy").c[7:])


def test_derived_candidates():
    table = daily(x=noise(40).a.to_numpy(), y=noise(40).b.to_numpy())
    rows = built(table, horizon=1, sums=[3], means=[7], differences=[2], season=True, weekday=True)
    earlier = table.x.shift()
    twins = {
        "x sum3(t)": earlier.rolling(3).sum(),
        "x mean7(t)": earlier.rolling(7).mean(),
        "x diff2(t)": earlier.diff(2),
    }
    for name, twin in twins.items():
        np.testing.assert_allclose(rows[name], twin[7:])
    assert list(rows["Day of the week"]) == list(rows.index.day_of_week)
    np.testing.assert_allclose(np.hypot(rows["Season (sin)"], rows["Season (cos)"]), 1)


def test_a_join_looks_only_backwards():
    tags = counting(pd.date_range("2020-01-01", periods=180, freq="min"))[["x"]]
    lab = pd.DataFrame(
        {"y": [5.0, 7, 6]}, pd.date_range("2020-01-01 00:50:40", periods=3, freq="h")
    )
    joined = Table.from_frame(tags).join(lab)
    assert built(joined, lags=[0, 5]).to_numpy().tolist() == [
        [100, 90, 5],
        [220, 210, 7],
        [340, 330, 6],
    ]
    held = prepared(joined, "x", lags=[0]).data
    assert held.index[0] == pd.Timestamp("2020-01-01 00:51")
    assert list(held.x[[0, 59, 60], 0]) == [5, 5, 7]


def test_nothing_is_filled_silently():
    data = prepared(
        pd.DataFrame({"x": [24, 32, 33, 25, 20, 45], "y": [78, 89, 93, 75, 98, nan]})
    ).data
    assert data.rows == 5
    assert np.corrcoef(data.x[:, 0], data.y)[0, 1] == pytest.approx(0.090, abs=5e-4)


def test_carrying_is_a_choice_with_a_limit():
    table = daily(x=[1, nan, nan, nan, 5, 6], y=[1, 2, 3, 4, 5, 6])
    assert list(built(table, lags=[0]).x) == [1, 5, 6]
    assert list(built(table, lags=[0], carry=2).x) == [1, 1, 1, 5, 6]
    assert prepared(table).costs == {"x": 3}


def test_useless_columns_are_set_aside_and_cost_no_rows():
    table = plain(100)[["a", "y"]].assign(
        blank=nan,
        flat=3,
        row=range(100),
        name=[f"s{i}" for i in range(100)],
        sparse=noise(100).a.where(lambda a: a.index % 10 == 0),
    )
    found = prepared(table)
    assert (found.data.rows, [c.label for c in found.data.candidates]) == (100, ["a"])
    assert set(found.set_aside) == {"blank", "flat", "row", "name", "sparse"}
    assert "Set aside flat: it is constant." in select(table, "y").notes
    assert len(built(table, keep=["sparse"])) == 10
    assert prepared(table, exclude=["sparse"], keep=["sparse"]).data.rows == 100


def test_alternating_gaps_do_not_wipe_out_the_rows():
    table = plain(100).assign(b=lambda t: t.b.where(t.index % 2 == 0))
    found = prepared(table, lags=[0, 1])
    assert (found.data.rows, found.set_aside, found.costs) == (100, {}, {"b": 99})


@pytest.mark.parametrize("method", ["auto", "pmis"])
def test_a_category_is_chosen_whole_and_an_id_is_not(method):
    table = (
        noise(300, "aby")
        .assign(kind=list("pqrs") * 75, id=[f"n{i}" for i in range(300)])
        .sample(frac=1, random_state=0)
    )
    table["y"] += table.kind.map({"p": 0, "q": 3, "r": -2, "s": 1})
    assert labels(select(table, "y", method=method)) == {"kind"}


def test_leaving_out_periods_and_rules():
    table = counting(pd.date_range("2020-01-01", periods=10)).assign(state=["on"] * 9 + ["off"])
    rows = built(table, lags=[1], skip=["2020-01-03..2020-01-04", "state = off", "x<1"])
    assert list(rows.index.day) == [6, 7, 8, 9]
    assert len(built(plain(30), skip=["rows 1..10"])) == 20


def test_leaks_are_named():
    table = plain().assign(y=lambda t: t.b + t.e)
    assert "b and e together give y away" in prepared(table).cautions[0]
    assert not prepared(table, horizon=1).leaks
    assert not prepared(plain()).leaks


@pytest.mark.parametrize(
    ("leak", "names"),
    [
        (lambda t: np.log(t.y), {"leak"}),
        (lambda t: (1.8 * t.y + 32).round(), {"leak"}),
        (lambda t: t.y * t.b, {"leak", "b"}),
        (lambda t: (t.y - t.b).round(1), {"leak", "b"}),
        (lambda t: t.y + 0.1 * t.c, {"leak", "c"}),
        (lambda t: t.y + np.random.default_rng(5).normal(0, 0.3, len(t)), set()),
    ],
)
def test_leaks_on_other_scales(leak, names):
    table = 5 * np.exp(0.5 * noise(500, "abcy"))
    table = table.assign(leak=leak).assign(y=table.y.round(1))
    assert {c.column for c in prepared(table).leaks} == names


def test_the_leak_in_the_bike_record(public_data):
    found = prepared(read_table(public_data / "records" / "bike_hour.csv"), "cnt")
    assert {leak.column for leak in found.leaks} == {"casual", "registered"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"target": "z"}, "no column 'z'"),
        ({"target": "flat"}, "'flat' is constant"),
        ({"lags": [400]}, "record is only 300 steps"),
        ({"lags": [-1]}, "at least 0"),
        ({"lags": "0-99999999999"}, "at most 100,000"),
        ({"lags": range(5000)}, "past the limit"),
        ({"lags": [0.5]}, "whole numbers"),
        ({"target_lags": [0]}, "horizon of 1 or more"),
        ({"force": ["flat"]}, "cannot be forced in: it is constant"),
        ({"candidates": ["flat"]}, "no usable candidates"),
        ({"skip": ["tomorrow"]}, "neither a period"),
        ({"step": "1h"}, "needs times"),
        ({"lagz": [1]}, "did you mean 'lags'"),
        ({"method": "best"}, "no method 'best'"),
    ],
)
def test_bad_questions_name_their_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        select(plain().assign(flat=1), **{"target": "y", **settings})


@given(
    seed=st.integers(0, 10_000),
    horizon=st.integers(0, 3),
    lags=st.sets(st.integers(0, 3), min_size=1),
    carry=st.integers(0, 3),
    delay=st.integers(0, 2),
    joined=st.booleans(),
)
def test_no_candidate_depends_on_later_data(seed, horizon, lags, carry, delay, joined):
    """Every value is its own time, so a candidate shows when it was measured."""
    rng, hours = np.random.default_rng(seed), np.arange(200.0)

    def clocked(hours, *names):
        kept = hours[rng.random(len(hours)) > 0.04]
        frame = pd.DataFrame(
            dict.fromkeys(names, kept), pd.Timestamp("2020") + pd.to_timedelta(kept, "h")
        )
        return Table.from_frame(frame.mask(rng.random(frame.shape) < 0.04))

    table = (
        clocked(hours, "y").join(clocked(np.arange(0.125, 200, 0.25), "x"))
        if joined
        else clocked(hours, "x", "y")
    )
    data = prepared(
        table,
        horizon=horizon,
        lags=lags,
        target_lags=[1],
        carry=carry,
        means=[2],
        variables={"x": Variable(delay=delay)},
    ).data
    for j, candidate in enumerate(data.candidates):
        step = 0.25 if joined and candidate.variable == "x" else 1
        age = (data.y - horizon - candidate.lag * step - data.x[:, j])[data.known([j])]
        assert candidate.lag >= (delay if candidate.variable == "x" else 1)
        assert 0 <= age.min() <= age.max() < (carry + 1 + ("mean" in candidate.column)) * step
