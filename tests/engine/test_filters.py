"""The filters and reductions against independent references and known answers."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.families import slow
from scipy import signal, stats
from statsmodels.tsa import stattools
from tables import factors, labels, noise, plain

from varsieve.engine import read_table, save_method_tables, select


def charts(result):
    return {chart.title: chart for chart in result.charts}


@pytest.mark.parametrize(
    ("measure", "reference"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]
)
def test_correlations_equal_scipys(measure, reference):
    table = np.exp(plain() / 2).round(1)
    result = select(
        table, "y", method="rank-correlation", measure=measure, stop="top", max_inputs=6
    )
    assert len(result.steps) == 6
    for step in result.steps:
        expected = reference(table[step.candidate.column], table.y)[0]
        assert step.score == pytest.approx(expected, abs=1e-6)


def test_partial_correlations_follow_the_formula():
    table = plain().assign(c=lambda t: t.c + t.a).assign(y=lambda t: t.y + 3 * t.a)
    r = table.corr()
    second = select(table, "y", method="partial-correlation").steps[1]
    assert second.candidate.label == "c"
    assert second.score == pytest.approx(
        (r.c.y - r.c.a * r.y.a) / np.sqrt((1 - r.c.a**2) * (1 - r.y.a**2))
    )


def test_stepwise_drops_the_decoy_that_forward_keeps():
    table = plain().assign(d=lambda t: 2 * t.a - 1.5 * t.c + 0.7 * t.d)
    assert labels(select(table, "y", method="partial-correlation")) == {"a", "c"}
    assert labels(select(table, "y", method="partial-correlation", search="forward")) == {
        "a",
        "c",
        "d",
    }


def test_slow_series_fool_the_rule_of_thumb_and_not_the_defaults():
    tables = [
        pd.DataFrame(slow(np.random.default_rng(seed), 800, 7, 0.95), columns=list("abcdefy"))
        for seed in range(20)
    ]

    def fooled(method, **options):
        return sum(
            bool(select(t, "y", lags=range(3), method=method, **options).selected) for t in tables
        )

    assert fooled("rank-correlation", stop="rule-of-thumb") >= 18
    for method in (
        "rank-correlation",
        "partial-correlation",
        "box-jenkins",
        "mi-rank",
        "mifs",
        "mrmr",
        "icaivs",
    ):
        assert fooled(method) <= 2, method


def test_acf_and_pacf_equal_statsmodels():
    y = signal.lfilter([1], [1, -0.6, 0.3], noise(600).a)
    result = select(noise(600, "xy", 1).assign(y=y), "y", method="box-jenkins")
    drawn = charts(result)
    np.testing.assert_allclose(
        drawn["Autocorrelation of y"].series[0].y, stattools.acf(y, nlags=20)[1:], atol=1e-9
    )
    np.testing.assert_allclose(
        drawn["Partial autocorrelation of y"].series[0].y,
        stattools.pacf(y, 20, "burg")[1:],
        atol=1e-9,
    )
    assert "p = 2" in result.findings[0]


@pytest.mark.parametrize("seed", range(3))
def test_gaps_and_sites_leave_the_autoregressive_order_as_it_is(seed):
    table = noise(2400, "xyu", seed).assign(y=lambda t: signal.lfilter([1], [1, -0.9], t.y))
    gappy = table.assign(y=table.y.mask(table.u > 0.7))
    pieces = table.assign(site=np.random.default_rng(0).permutation(60).repeat(40).astype(str))
    for broken, settings in (
        (gappy, {}),
        (pieces.sort_values("site", kind="stable"), {"site": "site"}),
    ):
        result = select(broken, "y", lags=[0], method="box-jenkins", significance=0.01, **settings)
        assert "p = 1," in result.findings[0]
        acf = charts(result)["Autocorrelation of y"].series[0].y
        assert acf[0] == pytest.approx(0.9, abs=0.05)


def test_box_jenkins_finds_the_order_of_a_moving_average():
    y = signal.lfilter([1, 0.6, 0.5], [1], noise(2000).a)
    assert (
        "q = 2." in select(noise(2000, "xy", 1).assign(y=y), "y", method="box-jenkins").findings[0]
    )


def test_box_jenkins_identifies_an_arx_model():
    x, other = slow(np.random.default_rng(0), 1000, 2, 0.8).T
    y = signal.lfilter([1], [1, -0.6], np.roll(x, 3) + 0.5 * noise(1000, seed=1).a)
    result = select(
        pd.DataFrame({"x": x, "other": other, "y": y}),
        "y",
        lags=range(8),
        target_lags=range(1, 6),
        method="box-jenkins",
    )
    assert labels(result) == {"y(t-1)", "x(t-3)"}
    assert "3 steps for x" in result.findings[1]
    prewhitened = charts(result)["Cross-correlation with x"].series[0].y
    assert np.abs(prewhitened[:3]).max() < 0.1 < 0.5 < prewhitened[3]


def test_mifs_without_redundancy_is_a_ranking_and_the_count_is_exact():
    table = plain().assign(b=lambda t: t.a + 0.1 * t.b)
    ranked = select(table, "y", method="mi-rank", stop="top", max_inputs=5)
    assert [c.label for c in select(table, "y", method="mifs", beta=0, max_inputs=5).selected] == [
        c.label for c in ranked.selected
    ]
    assert len(select(table, "y", method="mrmr", max_inputs=5).selected) == 5


@pytest.mark.parametrize("measure", ["mi", "moments"])
def test_icaivs_maps_a_source_back_to_the_variables_that_mix_it(measure):
    rng = np.random.default_rng(0)
    p, q, r, s = rng.uniform(-1, 1, (4, 1500))
    table = pd.DataFrame(
        {"sum": p + q, "difference": p - q, "r": r, "s": s, "y": p**2 + 0.1 * rng.normal(size=1500)}
    )
    assert labels(select(table, "y", method="icaivs", measure=measure)) == {"sum", "difference"}


@pytest.mark.parametrize("seed", range(4))
def test_icaivs_finds_no_sources_in_normal_noise(seed):
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(500, 26))).add_prefix("x")
    table = table.assign(y=table.x3 + table.x7 + 0.3 * table.pop("x25"))
    assert labels(select(table, "y", method="icaivs")) == {"x3", "x7"}


def test_the_moments_form_finds_a_product():
    table = noise(800, "abcdy").assign(y=lambda t: t.a * t.d + 0.3 * t.y)
    assert labels(select(table, "y", method="icaivs", measure="moments")) == {"a", "d"}


def test_pca_equals_numpy(tmp_path):
    table = factors(0)
    eigenvalues = np.linalg.eigvalsh(table.drop(columns="y").corr())[::-1]
    result = select(table, "y", method="pca")
    np.testing.assert_allclose(result.charts[0].series[0].y * 12 / 100, eigenvalues)
    assert "still need every sensor" in result.findings[0]
    save_method_tables(result, tmp_path / "pc.csv")
    np.testing.assert_allclose(
        read_table(tmp_path / "pc.csv").frame.drop(columns="Row").var(ddof=0), eigenvalues[:3]
    )
    for options, count in (({"components": 5}, 5), ({"variance": 0.6}, 2), ({"eigenvalue": 0}, 12)):
        assert len(select(table, "y", method="pca", **options).selected) == count


def test_ica_recovers_the_sources():
    sources = np.random.default_rng(0).uniform(size=(2000, 2))
    table = pd.DataFrame(sources @ [[1, 0.7, 0.2], [0.5, -1, 1]], columns=list("abc")).assign(
        y=noise(2000).a
    )
    found = select(table, "y", method="ica", components=2).tables["Components"]
    assert np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1).min() > 0.99


def test_each_distance_of_the_map_sees_its_own_likeness():
    table = noise(600, "aby").assign(mirror=lambda t: -t.a, curve=lambda t: t.a**2)
    kept = [
        len(select(table, "y", method="som", distance=d).selected)
        for d in ("euclidean", "correlation", "mi")
    ]
    assert kept == [4, 3, 2]
