"""Known answers for the default method and for PMIS."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.families import FAMILIES, slow
from scipy.signal import lfilter
from tables import labels, noise, plain

from varsieve.engine import example, select
from varsieve.engine.examples.tables import EXAMPLES
from varsieve.engine.stats.information import ESTIMATORS

both = pytest.mark.parametrize("method", ["auto", "pmis"])


@pytest.mark.parametrize("name", FAMILIES)
def test_auto_finds_the_true_inputs(name):
    def exact(seed):
        problem = FAMILIES[name](np.random.default_rng(seed))
        found = select(problem.table, "y", **problem.settings).selected
        return {(c.column, c.lag) for c in found} == problem.truth

    assert sum(map(exact, range(3))) >= 2


def test_auto_finds_a_step_that_few_rows_reach():
    table = noise(9000, "abcdefgy").assign(y=lambda t: t.y + t.a + 3 * (t.b > 2.5))
    assert labels(select(table, "y")) == {"a", "b"}


@both
@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_give_their_known_answers(name, method):
    result = select(example(name), method=method, **vars(EXAMPLES[name].question))
    assert labels(result) == set(EXAMPLES[name].truth)


@both
def test_origin_unit_and_type_of_an_input_do_not_matter(method):
    table = plain().assign(a=lambda t: (t.a * 100).round())
    first = select(table, "y", method=method)
    for changed in (table.a + 1e10, table.a * 1000, table.a.astype(int)):
        again = select(table.assign(a=changed), "y", method=method)
        assert [c.label for c in again.selected] == [c.label for c in first.selected]
        assert [c.information for c in again.selected] == pytest.approx(
            [c.information for c in first.selected], rel=1e-3
        )


@both
def test_dry_days_and_a_rounded_target(method):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.gamma(1, 8, (500, 4)) * (rng.random((500, 4)) < 0.3), columns=list("abcd")
    )
    table["y"] = (0.3 * table.b + rng.normal(size=500)).round()
    for seed in range(4):
        result = select(table, "y", method=method, seed=seed)
        assert labels(result) == {"b"}
        assert np.isfinite([(step.score, step.bound) for step in result.steps]).all()


@both
def test_slow_independent_series_give_nothing(method):
    def empty(seed):
        table = pd.DataFrame(slow(np.random.default_rng(seed), 600, 5, 0.95), columns=list("abcdy"))
        return not select(table, "y", lags=range(3), method=method).selected

    assert sum(map(empty, range(40))) >= 37


@both
def test_one_of_three_copies_is_kept(method):
    table = noise(300, "xzuv").assign(
        copy=lambda t: t.x, scaled=lambda t: 1.8 * t.x + 32, y=lambda t: t.x + t.z
    )
    found = labels(select(table, "y", method=method))
    assert len(found) == 2
    assert found - {"x", "copy", "scaled"} == {"z"}


@both
def test_a_tiny_table_of_noise_gives_the_nearest_miss(method):
    result = select(noise(25, "abcdy"), "y", method=method)
    assert not result.selected
    assert result.nearest_miss.score <= result.nearest_miss.bound


@both
def test_rows_sorted_by_the_target_are_not_a_trend(method):
    table = plain()
    assert labels(select(table.sort_values("y"), "y", method=method)) == {"a", "c"}
    assert labels(select(table.assign(y=table.y > 0).sort_values("y"), "y", method=method)) == {
        "a",
        "c",
    }


def test_a_target_on_a_timetable_is_explained_by_its_inputs():
    table = noise(960, "abc").set_axis(pd.date_range("2020", periods=960, freq="h"))
    table["y"] = np.sin(table.index.hour * np.pi / 12)
    assert labels(select(table.assign(a=table.y + 0.3 * table.a), "y", lags=[0])) == {"a"}


@both
def test_importance_and_joint_information(method):
    first, second = select(plain(2000, seed=1), "y", method=method).selected
    assert (first.label, first.importance + second.importance) == ("a", pytest.approx(1))
    assert second.joint_information == pytest.approx(first.information + second.information)
    assert second.joint_information == pytest.approx(0.5 * np.log(6.5 / 0.25), rel=0.3)


def test_few_rows_are_a_finding_of_kernel_methods_alone():
    table = noise(60).assign(y=lambda t: t.a + t.b + t.c + 0.1 * t.f).drop(columns="f")
    kernel, auto = (select(table, "y", method=name, force=[*"abc"]) for name in ("pmis", "auto"))
    assert "60 rows are few for 3 inputs" in kernel.findings[-1]
    assert not (kernel.cautions or auto.cautions or auto.findings)


def test_auto_on_a_long_record_hears_a_rare_event_and_a_pair():
    table = noise(40_000, "abcdefgy")
    table["g"] = (np.arange(40_000) - 1000) % 4356 < 30
    table["y"] += table.a + np.sign(table.c * table.e) + 8 * table.g
    assert labels(select(table, "y")) == {"a", "c", "e", "g"}


@pytest.mark.parametrize("estimator", ESTIMATORS.values())
@pytest.mark.parametrize("rho", [0, 0.5, 0.8])
def test_estimators_against_the_normal_closed_form(estimator, rho):
    a, b = noise(4000, "ab").to_numpy().T
    estimate = estimator(4000)
    found = estimate.between(
        estimate.encode(a)[None], estimate.encode(rho * a + np.sqrt(1 - rho**2) * b)[None]
    )
    assert found[0, 0] == pytest.approx(-0.5 * np.log(1 - rho**2), abs=0.025, rel=0.12)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("stop", ["best-of-many", "bootstrap", "critical", "aic", "hampel"])
def test_every_estimator_and_rule_leads_with_the_true_inputs(estimator, stop):
    table = plain(250).join(noise(250, "ghijkl", 1))
    result = select(table, "y", method="pmis", estimator=estimator, stop=stop, draws=40)
    assert [c.label for c in result.selected[:2]] == ["a", "c"]
    assert len(result.selected) <= 4


def test_the_published_rule_is_fooled_by_noise_and_the_default_is_not():
    tables = [noise(300, [*"abcdefghijklmnopqrstuvwx", "y"], seed) for seed in range(10)]
    fooled = {
        stop: sum(bool(select(t, "y", method="pmis", stop=stop).selected) for t in tables)
        for stop in ("bootstrap", "best-of-many")
    }
    assert fooled["bootstrap"] >= 5
    assert fooled["best-of-many"] <= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_weak_slow_input_of_a_store_is_kept(seed):
    rng = np.random.default_rng(seed)
    rain, heat = rng.gamma(0.5, 2, 3000), slow(rng, 3000, 1, 0.97)[:, 0]
    flow = lfilter([0.1], [1, -0.9], rain - 0.06 * heat) + 0.1 * slow(rng, 3000, 1, 0.9)[:, 0]
    result = select(pd.DataFrame({"rain": rain, "heat": heat, "y": flow}), "y", lags=range(8))
    assert {c.column for c in result.selected} == {"rain", "heat"}


def test_many_slight_effects_widen_the_selection():
    table = noise(600, [f"x{j}" for j in range(40)] + ["y"])
    table["y"] += table.iloc[:, :4].sum(axis=1) + 0.1 * table.iloc[:, 4:40].sum(axis=1)
    result = select(table, "y")
    assert len(result.selected) >= 15
    assert "of slight help" in result.findings[0]
