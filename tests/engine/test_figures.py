"""Each number that a method shows means what its name says."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from tables import labels, noise, plain

from varsieve.engine import select, verdict
from varsieve.engine.methods.catalog import METHODS


@pytest.mark.parametrize("method", ["mi-rank", "pmis"])
@pytest.mark.parametrize("correlation", [0.6, 0.9, 0.999])
def test_information_is_that_of_normal_variables(method, correlation):
    left = 1 - correlation**2
    table = noise(2500, "ay").assign(y=lambda t: -correlation * t.a + np.sqrt(left) * t.y)
    (chosen,) = select(table, "y", method=method).selected
    assert chosen.information == pytest.approx(-0.5 * np.log(left), rel=0.1, abs=0.03)


@pytest.mark.parametrize("method", ["mi-rank", "pmis", "partial-correlation"])
@pytest.mark.parametrize(("classes", "kind"), [(2, str), (2, float), (3, str)])
def test_a_sure_sign_of_the_class_holds_its_entropy(method, classes, kind):
    codes = np.random.default_rng(1).integers(classes, size=900)
    table = noise(900, "ab").assign(a=lambda t: codes + 0.02 * t.a, y=codes.astype(kind))
    selected = select(table, "y", method=method).selected
    assert 0.93 < sum(c.information for c in selected) / np.log(classes) <= 1


def test_overlapping_classes_hold_less():
    """Two normal classes whose means are two deviations apart share 0.337 nats with the value."""
    high = np.arange(4000) % 2 > 0
    table = (
        noise(4000, "a").assign(a=lambda t: t.a + 2 * high, y=high).sample(frac=1, random_state=0)
    )
    (chosen,) = select(table, "y", method="partial-correlation").selected
    assert chosen.information == pytest.approx(0.337, abs=0.02)


@pytest.mark.parametrize("method", ["rank-correlation", "mrmr", "lasso", "forward"])
def test_other_scores_are_not_called_information(method):
    assert [c.information for c in select(plain(), "y", method=method).selected] == [None, None]


def test_pmis_keeps_the_shares_of_the_information():
    result = select(plain(), "y", method="pmis")
    nats = np.array([c.information for c in result.selected])
    shares = result.tables["Relative information"]["Share of the information (%)"]
    np.testing.assert_allclose(shares, 100 * nats / nats.sum())


@pytest.mark.parametrize("method", ["rank-correlation", "partial-correlation", "lasso"])
@pytest.mark.parametrize("as_classes", [False, True])
def test_correlations_and_coefficients_keep_their_sign(method, as_classes):
    table = plain(600).assign(b=lambda t: np.where(t.b > 0, "on", "off"))
    table["y"] -= 3 * (table.b == "on")
    table = table.assign(y=table.y > -1.5) if as_classes else table
    signs = {c.label: np.sign(c.score) for c in select(table, "y", method=method).selected}
    assert signs == {"a": 1, "b": -1, "c": -1}


@pytest.mark.parametrize("settings", [{}, {"force": ["c"]}, {"force": ["c"], "refit": False}])
def test_the_lassos_coefficients_are_the_effects_in_standard_deviations(settings):
    table = plain()
    found = {c.label: c.score for c in select(table, "y", method="lasso", **settings).selected}
    effects = table[["a", "c"]].std() * [2, -1.5] / table.y.std()
    assert found == pytest.approx(dict(effects), abs=0.06)


def test_only_a_linear_method_that_finds_nothing_speaks_of_straight_lines():
    said = {
        method: "straight lines" in verdict(select(noise(200, "aby"), "y", method=method)).headline
        for method in ("partial-correlation", "lasso", "pmis")
    }
    assert said == {"partial-correlation": True, "lasso": True, "pmis": False}


@pytest.mark.parametrize(
    "method",
    [m for m in METHODS if m.traits.family in ("Filters", "Wrappers")],
    ids=lambda m: m.name,
)
def test_steps_lie_on_the_right_side_of_their_bounds(method):
    steps = select(plain(150), "y", method=method.name).steps
    assert steps
    for step in (step for step in steps if step.bound is not None):
        size = abs(step.score) if method.is_signed else step.score
        assert (size > step.bound) == (step.action == "added")


UNRELATED = {
    "skewed": lambda shocks: np.exp(1.5 * shocks),
    "mostly dry": lambda shocks: np.maximum(shocks - 1.4, 0),
    "slow": lambda shocks: lfilter([1], [1, -0.97], shocks, axis=0),
    "walks": lambda shocks: shocks.cumsum(axis=0),
}


@pytest.mark.parametrize(
    ("method", "kind"),
    [*(("partial-correlation", kind) for kind in UNRELATED), ("mi-rank", "walks")],
)
def test_the_stated_significance_holds(method, kind):
    """Two of 100 are expected. A fair test gives more than six once in 250 times."""
    tables = (
        noise(250, "abcdefgy", seed).apply(lambda c: UNRELATED[kind](c.to_numpy()))
        for seed in range(100)
    )
    assert sum(bool(select(t, "y", method=method, threads=1).selected) for t in tables) <= 6


@pytest.mark.parametrize("method", ["rank-correlation", "partial-correlation", "box-jenkins"])
def test_real_links_between_slow_or_spiky_columns_are_still_found(method):
    walks = noise(400, "abcy", 3).cumsum().assign(y=lambda t: t.a + 0.7 * t.y)
    spikes = pd.DataFrame(UNRELATED["mostly dry"](noise(400, "abcy"))).assign(y=lambda t: t.a + t.y)
    for table in (walks, spikes):
        assert labels(select(table, "y", method=method)) == {"a"}
