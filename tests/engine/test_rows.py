"""Rows that repeat each other are not new evidence, and a gap costs only its own candidate."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.dependent import DEPENDENT
from benchmarks.families import slow
from scipy.signal import lfilter
from tables import labels, noise, plain

from varsieve.engine import Table, read_table, select, validate
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.dependence import Dependence
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.methods.auto.gls import Gls
from varsieve.engine.methods.auto.held_out import no_worse_than_naive
from varsieve.engine.methods.auto.search import Search
from varsieve.engine.stats.autocorrelation import fit_autoregression, variance_inflation
from varsieve.engine.stats.folds import ValidationOptions, folds_of


def prepared(table, **settings):
    table = table if isinstance(table, Table) else Table.from_frame(table)
    return prepare(table, Question(target="y", **{"lags": [0], **settings}))


def hourly(table):
    return table.set_axis(pd.date_range("2020", periods=len(table), freq="h"))


def sampled(every):
    table = noise(1200, "xy")
    return table.assign(y=table.y.where(table.index % every == 3))


@pytest.mark.parametrize("name", [name for name in DEPENDENT if not name.endswith("-dated")])
def test_auto_finds_the_true_inputs_of_dependent_rows(name):
    def exact(kind, seed):
        problem = DEPENDENT.get(kind, DEPENDENT[name])(np.random.default_rng(seed))
        found = select(problem.table, "y", **problem.settings).selected
        return {(c.column, c.lag) for c in found} == problem.truth

    assert exact(name, 0) + exact(f"{name}-dated", 1) + exact(name, 3) >= 2


@pytest.mark.parametrize("every", [4, 24])
@pytest.mark.parametrize(("fill", "word"), [("ffill", "held"), ("interpolate", "interpolated")])
def test_the_real_samples_of_a_filled_target_are_found(every, fill, word):
    real = sampled(every)
    filled = hourly(getattr(real, fill)())
    found = prepared(filled)
    assert set(found.data.table_rows) <= set(np.flatnonzero(real.y.notna()))
    assert found.data.rows >= real.y.count() - 2  # The two at the ends may not show.
    assert f"y is {word} between samples" in found.row_notes[0]
    assert found.row_notes[0] in found.notes
    assert prepared(filled, real_samples="all").data.rows == 1197


@pytest.mark.parametrize("method", ["cubicspline", "pchip", "akima"])
def test_the_real_samples_of_a_spline_are_found(method):
    real = sampled(24)
    rows = prepared(hourly(real.interpolate(method, limit_area="inside"))).data.table_rows
    assert 45 <= len(rows) <= 50
    assert np.isin(rows, np.flatnonzero(real.y.notna())).mean() > 0.9


def test_an_interpolated_target_does_not_give_its_next_sample_away():
    data = prepared(sampled(10).interpolate(), horizon=1, target_lags=[0]).data
    np.testing.assert_array_equal(data.values(data.latest_own)[1:], data.y[:-1])


def test_the_user_can_say_that_a_target_is_held():
    table = noise(120, "x").assign(y=np.repeat([*"abcabacbcabc"], 10))
    assert prepared(table).data.rows == 120
    assert prepared(table, real_samples="changes").data.rows == 12


_RNG = np.random.default_rng(0)
_SMOOTH = lfilter([1], [1, -1.96, 0.9604], _RNG.normal(size=2000))
TRUE_REPEATS = {
    "dry days": _RNG.gamma(0.7, 8, 2000).round(1) * (slow(_RNG, 2000, 1, 0.8)[:, 0] > 0.8),
    "coarse rounding": (3 * slow(_RNG, 2000, 1, 0.998)[:, 0]).round(),
    "three digits": [float(f"{v:.3g}") for v in np.exp(2 + _SMOOTH / 2000)],
    "a smooth curve": _SMOOTH.round(),
    "a tide": np.sin(np.arange(2000) / 16) + np.sin(np.arange(2000) / 17),
    "rounded noise": _RNG.normal(size=2000).round(),
    "a valve at its limits": np.clip(3 * slow(_RNG, 2000, 1, 0.98)[:, 0], -1, 1),
    "spells of a class": np.repeat(_RNG.choice([*"abc"], 80), 25),
    "spells of a code": np.repeat(_RNG.integers(0, 6, 200), _RNG.integers(10, 40, 200))[:2000],
    "a countdown": np.concatenate([np.arange(n, 0, -1) for n in _RNG.integers(80, 120, 25)])[:2000],
    "a day counter": np.arange(2000) // 24,
}


@pytest.mark.parametrize("name", TRUE_REPEATS)
def test_true_repeats_are_not_taken_for_filling(name):
    found = prepared(hourly(noise(2000, "x").assign(y=TRUE_REPEATS[name])))
    assert (found.data.rows, found.row_notes) == (2000, ())


def test_copies_with_noise_added_count_once():
    rng = np.random.default_rng(0)
    first = noise(60, "abcdefgy").assign(y=lambda t: t.a + 0.7 * t.y)
    table = first.iloc[rng.permutation(480) % 60] + rng.normal(0, 0.02, (480, 8))
    result = select(table.assign(number=range(480)), "y")
    assert (result.data.rows, labels(result)) == (60, {"a"})
    assert "420 of 480 are near copies" in result.prepared.row_notes[0]
    assert prepared(table.assign(y=table.y + rng.normal(size=480))).data.rows == 480


def test_copies_count_once_whatever_their_ids_and_times():
    twice = pd.concat([plain(100)] * 2, ignore_index=True)
    for table in (twice, hourly(twice), twice.assign(row=range(200))):
        assert list(prepared(table).data.table_rows) == list(range(100))
    assert prepared(pd.concat([hourly(plain(100))] * 2), lags=[1]).data.rows == 99
    assert "100 of 200 are copies" in prepared(twice).row_notes[0]
    assert prepared(twice, real_samples="all").data.rows == 200


def test_a_few_lone_twins_at_other_times_are_real():
    table = plain(1000)
    table.iloc[[400, 700]] = table.iloc[[10, 20]].to_numpy()
    assert not prepared(hourly(table)).row_notes
    table.iloc[800:803] = table.iloc[30:33].to_numpy()
    assert prepared(hourly(table)).data.rows == 997


@pytest.mark.parametrize("columns", [3, 9])
def test_coarse_columns_make_twins_by_chance(columns):
    rng = np.random.default_rng(0)
    scores = (rng.exponential(size=(700, 1)) + 0.3 * rng.normal(size=(700, columns))).round()
    table = pd.DataFrame(scores.clip(0)).add_prefix("x").assign(y=scores.sum(axis=1) > columns)
    assert table.duplicated().sum() > 100
    assert prepared(table).data.rows == 700


def test_blank_labels_are_no_class_beside_two_others(tmp_path):
    noise(90, "x").assign(y=["good", "bad", ""] * 30).to_csv(tmp_path / "a.csv", index=False)
    data = prepared(read_table(tmp_path / "a.csv")).data
    assert (data.rows, data.target.levels) == (60, ("bad", "good"))


def test_a_rising_target_is_sorted_only_if_its_inputs_do_not_drift():
    cases, record = plain().sort_values("y"), noise(300).cumsum().assign(y=np.arange(300.0) ** 2)
    assert not prepared(cases).data.serial
    assert "sorted by y" in prepared(cases).row_notes[0]
    assert prepared(record).data.serial
    assert prepared(cases, row_order="time").data.serial
    assert not prepared(record, row_order="none").data.serial


def test_the_gap_between_folds_is_measured_in_time():
    tags = pd.DataFrame(
        {"x": noise(6000).a.to_numpy()}, pd.date_range("2020", periods=6000, freq="10min")
    )
    lab = Table.from_frame(hourly(noise(1000, "y")))
    data = prepared(lab.join(tags), lags=[0, 60]).data
    fold = folds_of(data, ValidationOptions(), 0)[0]
    assert data.index[fold.train[0]] - data.index[fold.test[-1]] == pd.Timedelta(hours=12)


@pytest.mark.parametrize("dated", [hourly, lambda table: table])
def test_folds_keep_batches_whole(dated):
    table = dated(noise(690, "xy").assign(batch=np.arange(690) // 30))
    data = prepared(table, site="batch", lags=[0, 1]).data
    for fold in folds_of(data, ValidationOptions(), 0):
        assert not set(data.sites[fold.train]) & set(data.sites[fold.test])


def test_overlapping_sums_are_tested_in_blocks():
    assert validate(select(noise(400, "xy"), "y", sums=[7])).split == "time"


def test_a_column_that_matches_the_target_at_one_hour_is_no_leak():
    table = hourly(noise(4800, "ab"))
    assert not prepared(table.assign(y=table.a + table.b**2 * (table.index.hour > 0))).leaks


def test_a_leak_with_gaps_is_still_named():
    table = plain().assign(y=lambda t: t.b + t.e).assign(b=lambda t: t.b.mask(t.a > 1))
    assert [leak.label for leak in prepared(table).leaks] in (["b", "e"], ["e", "b"])


def test_inflation_counts_the_rows_that_act_as_one():
    rng, batches = np.random.default_rng(0), np.arange(4000) // 20
    a, b = rng.normal(size=(2, 1, 200))[..., batches]
    grouped = Dependence(steps=np.arange(4000.0), serial=False, batches=batches)
    assert variance_inflation(a, b, grouped) == pytest.approx(20)
    a, b = slow(rng, 40_000, 2, 0.8).T[:, None]
    series = Dependence(steps=np.arange(40_000.0))
    assert variance_inflation(a, b, series) == pytest.approx(1.64 / 0.36, rel=0.1)


@pytest.fixture
def broken_record():
    """An autoregression at three sites, with a fifth of its rows absent."""
    rng = np.random.default_rng(0)
    kept = np.flatnonzero(rng.random(9000) > 0.2)
    errors = slow(rng, 9000, 1, 0.9)[kept, 0] + np.array([0, 50, -20])[kept // 3000]
    return errors[None], Dependence(steps=kept % 3000 * 1.0, batches=kept // 3000)


def test_whitening_runs_across_neither_gaps_nor_sites(broken_record):
    errors, dependence = broken_record
    process = fit_autoregression(errors, dependence)
    assert process.coefficients == pytest.approx([0.9], abs=0.02)
    gls = Gls.filtering(process, dependence)
    white = gls.with_batches(gls(errors), dependence.batches, 1)(errors)[0]
    assert white[~dependence.follows].std() == pytest.approx(np.sqrt(0.19), rel=0.1)
    assert np.abs(white).max() < 2.5


def test_whitening_in_blocks_and_backwards_agrees_with_the_whole(broken_record):
    errors, dependence = broken_record
    gls = Gls.filtering(fit_autoregression(errors, dependence), dependence)
    column, other = noise(errors.size, "ab").to_numpy().T[:, None]
    for each in (gls, gls.with_batches(gls(errors), dependence.batches, 1)):
        whole = each(column)
        for block in each.blocks:
            start, part = each.within(block)
            found = part(column[:, start : block.stop])[:, block.start - start :]
            np.testing.assert_allclose(found, whole[:, block], atol=1e-5)
        assert np.vdot(column, each.transposed(other)) == pytest.approx(
            np.vdot(whole, other), abs=1e-2
        )


def test_a_set_that_loses_to_persistence_gives_way_to_it():
    data = prepared(noise(1000, "aby").cumsum(), horizon=5, target_lags=[0]).data
    search = Search(data, Monitor(), 3, range(3))
    junk = search.fitted([(), *search.plain([0, 1])])
    assert data.latest_own in no_worse_than_naive(search, junk).variables


def gappy():
    table = noise(1000, [*"abcdefghijklmnopqrstuvwx", "y"])
    table["y"] += table.w - table.x
    return table.mask((noise(1000, table.columns, 1) > 1.3) & (table.columns != "y"))


@pytest.mark.parametrize("method", ["auto", "partial-correlation"])
def test_the_result_keeps_every_row_that_has_the_selected_inputs(method):
    result = select(gappy(), "y", method=method)
    assert labels(result) == {"w", "x"}
    assert result.prepared.data.rows == 1000
    assert list(result.data.table_rows) == list(gappy()[["w", "x"]].dropna().index)
    assert any("needs complete rows" in text for text in result.cautions) == (method != "auto")


def test_inputs_that_are_never_known_together_are_not_both_selected():
    table = noise(600, "aby").assign(y=lambda t: 2 * t.a + t.b + 0.3 * t.y)
    table = table.assign(a=table.a[:300], b=table.b[300:])
    result = select(table, "y")
    assert (labels(result), result.data.rows) == ({"a"}, 300)


def test_with_found_lags_gaps_cost_no_row_and_no_variable():
    table = hourly(noise(400, "aby")).assign(y=lambda t: t.y[::2], a=lambda t: t.a[1::2])
    data = prepared(table, lags=None).data
    assert data.rows == 200
    assert {"a", "b"} <= {c.variable for c in data.candidates}


def test_advice_on_a_trend_fits_the_table():
    table = noise(600, "aby").assign(y=lambda t: t.y + t.a + 3 * np.sin(t.index * np.pi / 12))
    (undated,) = select(table, "y", lags=[0, 1]).cautions
    assert "cycle of 24 steps" in undated
    assert "season" not in undated
    assert "left out" not in undated
    shared = hourly(table.assign(b=table.b + 3 * np.sin(table.index * np.pi / 12)))
    (dated,) = select(shared, "y", lags=[0]).cautions
    assert "time of day" in dated
    assert "left out" in dated


def test_two_classes_hold_at_most_ln_2():
    table = noise(1000, "ab").assign(y=lambda t: t.a > 0)
    result = select(table.assign(a=table.y + 0.01 * table.b), "y")
    assert 0.6 < result.selected[0].score <= np.log(2)
    assert max(step.score for step in result.steps) <= np.log(2)
