import numpy as np
import pandas as pd
import pytest
from tables import noise, plain

from varsieve.engine import InputError, Model, Recipe, edit, example, fit, score, select, validate
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.table import Table
from varsieve.engine.kernels import trees
from varsieve.engine.model.effects import Effects
from varsieve.engine.reports import model_sections
from varsieve.engine.reports.effect_sections import effect_sections
from varsieve.engine.reports.predictions import Predictions
from varsieve.engine.stats.folds import ValidationOptions, folds_of

forms = pytest.mark.parametrize("form", ["best", "equation"])


def with_inputs(table, inputs, target="y", **settings):
    return edit(select(table, target, method="rank-correlation", **settings), inputs)


def plant(rows, seed=0):
    """One more of steam lowers y by 0.8, after 2 hours and with a time constant of 3."""
    table = noise(rows, ["steam", "feed", "y"], seed)
    table.index = pd.date_range("2021", periods=rows, freq="h")
    store = table.steam.ewm(alpha=1 - np.exp(-1 / 3)).mean().shift(2)
    return table.assign(y=50 - 0.8 * store + 0.3 * table.feed**2 + 0.05 * table.y)


@pytest.fixture(scope="module")
def process():
    inputs = [Recipe(variable="steam", lag=2, time_constant=3), "feed(t)"]
    return fit(with_inputs(plant(1500), inputs))


def test_trees_hold_the_means_of_their_leaves_and_boosting_shrinks_the_errors():
    x = np.random.default_rng(0).normal(size=(3, 400)).astype(np.float32)
    targets = np.array([x[0] * x[1], np.abs(x[2])])

    def predicted(nodes, roots, weight):
        trees.add_trees(x, nodes, roots, weight, total := np.zeros_like(targets))
        return total

    nodes, roots = trees.grow_trees(x, targets, 1, 400, 6, 5, 2, 0.0, 0)
    (features, cuts, children, _), leaves = nodes, np.zeros(400, int)
    for i in range(400):
        while children[leaves[i]] != leaves[i]:
            leaves[i] = children[leaves[i]] + (x[features[leaves[i]], i] > cuts[leaves[i]])
    twin = pd.DataFrame(targets.T).groupby(leaves).transform("mean").T
    np.testing.assert_allclose(predicted(nodes, roots, 1.0), twin, atol=1e-5)
    assert np.unique(leaves, return_counts=True)[1].min() >= 5
    boosted = predicted(*trees.grow_trees(x, targets, 60, 200, 5, 5, 3, 0.2, 0), 0.2)
    assert np.mean((boosted - targets) ** 2) < 0.1 * targets.var(axis=1).mean()


@forms
@pytest.mark.parametrize(
    "signal",
    [
        lambda t: 1e9 + 1e6 * (t.a - t.b),
        lambda t: t.a * t.b + t.c.abs(),
        lambda t: t.a * t.b * t.c,
        lambda t: np.exp(0.4 * (t.a + t.b + t.c)),
    ],
)
def test_known_shapes_are_learned(signal, form):
    table, later = noise(1000, "abcy"), noise(500, "abc", 1).clip(-2, 2)
    table["y"] = signal(table) + 0.05 * signal(table).std() * table.y
    said = fit(with_inputs(table, "abc"), form).predict(later)
    assert (said.prediction - signal(later)).std() < 0.08 * signal(later).std()


@forms
def test_intervals_cover_nine_in_ten_and_widen_with_the_noise(form):
    table = noise(6000, "aby").assign(y=lambda t: t.a + np.exp(t.b / 2) * t.y)
    later = table[2000:]
    said = fit(with_inputs(table[:2000], "ab"), form).predict(later)
    inside = later.y.between(said.low, said.high)
    assert inside.groupby(later.b > 0).mean().to_numpy() == pytest.approx(0.9, abs=0.035)
    width = (said.high - said.low).groupby(later.b > 0).mean()
    assert width[True] > 1.7 * width[False]


def test_validation_scores_the_model_that_fit_gives():
    result = with_inputs(plain(), "ac")
    (fold,) = folds_of(result.data, ValidationOptions(folds=1), 0)
    said = fit(with_inputs(plain().iloc[fold.train], "ac")).predict(plain().iloc[fold.test])
    np.testing.assert_allclose(validate(result, folds=1).selected.predicted, said.prediction)


def test_later_rows_change_nothing_and_strange_rows_are_marked(process):
    later = plant(300, seed=1).drop(columns="y")
    later.iloc[100, 1], later.iloc[200, 1] = 9, np.nan
    said = process.predict(later)
    pd.testing.assert_frame_equal(process.predict(later[:150]), said[:150])
    assert said.out_of_range.iloc[100] and said.out_of_range[10:].sum() < 5
    assert list(np.flatnonzero(said.prediction[10:].isna())) == [190]
    assert process.predict(later[:2]).prediction.isna().all()


def test_rows_whose_smoothing_lacks_history_are_marked(process):
    later = plant(100, seed=1).clip(-1, 1)
    later.iloc[50, 0] = np.nan
    marked = np.flatnonzero(process.predict(later).out_of_range)
    # After the lag of 2: 3 time constants from the start, and until the gap weighs under 5%.
    assert list(marked) == [*range(4, 10), *range(52, 58)]
    (caution,) = Predictions.of(process, Table.from_frame(later)).cautions
    assert "In 12 rows" in caution and "the 11 h before it" in caution
    assert not process.predict(plant(1500)).out_of_range.any()


def test_the_interval_holds_where_smoothing_lacks_history():
    heater, target = example("heater").frame, "Outlet temperature"
    model, gappy = fit(select(heater[:3000], target)), heater[3000:].copy()
    gappy.loc[np.arange(len(gappy)) % 40 < 9, "Steam"] = np.nan
    for tables in ([gappy], [heater[start : start + 45] for start in range(3100, 4200, 100)]):
        said = pd.concat(map(model.predict, tables)).dropna()
        assert heater[target][said.index].between(said.low, said.high).mean() > 0.85
        assert (said.high - said.low).mean() < 2 * heater[target].std()


@forms
def test_classes_get_probabilities_that_come_true(form):
    table = noise(4000, "aby").assign(y=lambda t: np.where(2 * t.a + t.y > 1, "on", "off"))
    later = table[1500:]
    said = fit(with_inputs(table[:1500], "ab"), form).predict(later)
    chance = said["probability of on"]
    np.testing.assert_allclose(chance + said["probability of off"], 1)
    assert ((said.prediction == "on") == (chance > 0.5)).all()
    misses = (chance - (later.y == "on")).groupby(pd.cut(chance, 3), observed=True).mean()
    assert misses.abs().max() < 0.07


@forms
def test_directions_wrap_around(form):
    name, table = "Wind direction (deg)", noise(600, "ay")
    table = table.assign(**{name: (20 * table.a + 3 * table.y) % 360})
    model = fit(with_inputs(table, "a", name), form)
    assert (
        model.measures["RMSE"] < 4 and 85 < score(model, table)["In the interval (%)"].item() < 96
    )
    assert model.predict(table).prediction.between(0, 360).all()
    assert fit(with_inputs(table, [name], "a"), form).measures["R² (NSE)"] > 0.95


def test_an_unseen_category_is_named_and_marked():
    table = plain().assign(b=lambda t: np.where(t.a > 0, "up", "down"))
    model = fit(with_inputs(table, "bc"))
    with pytest.warns(UserWarning, match="not seen the category 'sideways' of 'b'"):
        said = model.predict(pd.DataFrame({"b": ["up", "sideways"], "c": 0.0}))
    assert list(said.out_of_range) == [False, True]


@forms
def test_no_inputs_and_few_rows(form):
    said = fit(with_inputs(plain(), []), form).predict(plain(5))
    np.testing.assert_allclose(said.prediction, plain().y.mean())
    assert np.isfinite(fit(with_inputs(plain(6), "a"), form).predict(plain()).low).all()


def test_plain_parts_give_the_same_model_and_broken_trees_are_refused():
    table = noise(500, "aby").assign(y=lambda t: np.sign(t.a * t.b) + 0.1 * t.y)
    model = fit(with_inputs(table, "ab"), threads=1)
    again = Model.from_plain(parts := fit(model.result).to_plain(), model.result)
    pd.testing.assert_frame_equal(again.predict(table), model.predict(table), check_exact=True)
    parts["predictor"]["core"]["forests"][0]["nodes"][2][0] = 10**6
    with pytest.raises(ValueError, match="not trees"):
        Model.from_plain(parts, model.result)


def test_effects_are_told_in_the_users_units(process):
    _, feed, steam = effect_sections(process, Monitor())  # The wider effect comes first.
    assert steam.paragraphs[0].startswith("A lasting +1 of steam lowers y by 0.")
    assert steam.paragraphs[0].endswith(", starting after 2 h and settled in 10 h.")
    assert steam.charts[1].series[0].y[-1] == pytest.approx(-0.8, abs=0.04)
    assert "goes both ways: y is lowest near" in feed.paragraphs[0]


def test_a_step_response_follows_the_targets_own_past():
    table = plant(1500).assign(y=lambda t: 2 * t.steam.ewm(alpha=0.2).mean().shift(1))
    result = with_inputs(table, ["steam(t)", "y(t)"], horizon=1, lags=[0], target_lags=[0])
    steam, own = Effects(fit(result)).of_each_variable(Monitor())
    assert (steam.slope, own.slope) == pytest.approx((0.4, 0.8), abs=0.01)
    assert (steam.step.start, steam.step.final) == pytest.approx((1, 2), abs=0.05)


def test_drift_shows_by_month(process):
    later = plant(1416, seed=2).assign(y=lambda t: t.y + (t.index.month == 2))
    skill = score(process, later, by="month")
    assert skill.Bias[["2021-01", "2021-02"]].to_numpy() == pytest.approx([0, -1], abs=0.03)
    assert skill["In the interval (%)"]["2021-01"] > 80 > skill["In the interval (%)"]["2021-02"]
    with pytest.raises(InputError, match="needs its target"):
        score(process, later.drop(columns="y"))


def test_the_record_is_charted_with_each_part_held_out(process):
    section = model_sections.record_section(process, Monitor())
    assert section.paragraphs[0].startswith("Each of 4 parts of the record is predicted")
    chart, errors = section.charts
    band, observed, predicted = chart.series
    assert len(chart.spans) == 4 and (band.y < band.high).all()
    np.testing.assert_allclose(observed.y, process.data.y)
    np.testing.assert_allclose(errors.series[0].y, observed.y - predicted.y)
    loss = model_sections.equation_section(process, fit(process.result, "equation"))
    assert list(loss.table.Form) == ["Best", "Equation"]
    assert loss.table.RMSE[0] == pytest.approx(np.sqrt(np.mean(errors.series[0].y ** 2)))


@forms
def test_spikes_are_left_out_and_rare_events_are_not(form):
    table = plain(600).assign(b=lambda t: (t.index % 150 == 9) * 1.0, y=lambda t: t.y + 500 * t.b)
    spoiled = table.copy()
    spoiled.loc[7, "a"], spoiled.loc[8, "y"] = 9999, -9999
    model = fit(with_inputs(spoiled, "abc"), form)
    assert model.data.rows == 598 and (model.predict(table).prediction - table.y).std() < 0.7
    spike = model.predict(spoiled).iloc[7]
    assert spike.out_of_range and (form == "equation" or abs(spike.prediction) < 20)


def test_importance_is_what_dropping_costs_and_is_found_only_when_asked_for():
    table = noise(1500, "abcy").assign(y=lambda t: 3 * t.a + t.b * t.c + 0.1 * t.y, d=lambda t: t.a)
    result = with_inputs(table, "abcd")
    assert not result.known_importances
    shares = [chosen.importance for chosen in result.selected]
    costs = np.array([(3 * table.a).var(), *[(table.b * table.c).var()] * 2, 0])
    assert shares == pytest.approx(costs / costs.sum(), abs=0.02)


def test_a_period_that_was_left_out_can_be_scored():
    table, february = plant(1416), "2021-02-01..2021-02-28"
    table.loc["2021-02", "y"] += 1
    model = fit(
        with_inputs(table, [Recipe(variable="steam", lag=2, time_constant=3)], skip=[february])
    )
    skill = score(model, periods=[february]).loc["All"]
    assert (skill.Rows, skill.Bias) == pytest.approx((28 * 24, -1), abs=0.1)


def test_an_input_that_acts_only_in_a_product_is_not_called_slight():
    table = noise(600, "abcy").assign(y=lambda t: t.a * t.b + 0.3 * t.y)
    _, a, _, c = effect_sections(fit(with_inputs(table, "abc")), Monitor())
    assert "depends on the other inputs" in a.paragraphs[0] and "too slight" in c.paragraphs[0]
