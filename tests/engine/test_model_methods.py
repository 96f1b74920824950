"""Wrappers, embedded and incremental methods against known answers."""

import numpy as np
import pytest
from benchmarks.incremental_paper import load
from tables import labels, noise, plain

from varsieve.engine import InputError, read_table, select, validate_by_network
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.learners.subset_models import LEARNERS
from varsieve.engine.methods.wrappers.scorer import CRITERIA, Scorer


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_and_criterion_leads_with_the_true_inputs(learner, criterion):
    result = select(plain(), "y", method="forward", learner=learner, criterion=criterion)
    assert [c.label for c in result.selected[:2]] == ["a", "c"]


@pytest.mark.parametrize("seed", range(3))
def test_the_race_keeps_the_choice_of_a_full_search(seed, monkeypatch):
    table = noise(1200, "abcdefgy").sample(frac=1, random_state=seed, ignore_index=True)
    table["c"] = table.index % 100 == 7
    table["y"] = table.a + 0.5 * table.b**2 + 8 * table.c + 0.3 * table.y
    raced = select(table, "y", method="forward", seed=seed)
    monkeypatch.setattr(Scorer, "contenders", lambda self, subset, among: among)
    full = select(table, "y", method="forward", seed=seed)
    assert [c.label for c in raced.selected] == [c.label for c in full.selected]
    assert labels(raced) == {"a", "b", "c"}


def test_criteria_follow_their_formulas():
    data = select(plain(), "y", method="mse-1").data
    design = np.c_[np.ones(300), data.x[:, [0, 2]]]
    error = np.linalg.lstsq(design, data.y / data.y.std())[1][0] / 300
    for criterion, penalty in (("aic", 2), ("bic", np.log(300))):
        found = Scorer(data, Monitor(), LEARNERS["linear"](0), criterion).score(frozenset([0, 2]))
        assert found.value == pytest.approx(300 * np.log(error) + 3 * penalty, abs=0.01)


@pytest.mark.parametrize(
    "method", ["backward", "exhaustive", "genetic", "ant-colony", "rfe", "pruning", "eann"]
)
def test_searches_of_whole_sets_find_a_product(method):
    table = noise(500, "abcdey").assign(y=lambda t: np.tanh(t.b * t.e) + 0.1 * t.y)
    assert labels(select(table, "y", method=method)) == {"b", "e"}


@pytest.mark.parametrize("method", ["genetic", "ant-colony"])
def test_no_subset_is_scored_twice(method, monkeypatch):
    scored, score = [], Scorer.score_inputs
    monkeypatch.setattr(
        Scorer,
        "score_inputs",
        lambda self, inputs: scored.append(inputs.tobytes()) or score(self, inputs),
    )
    result = select(plain(), "y", method=method)
    assert len(scored) == len(set(scored)) > 10
    best, mean = result.charts[0].series
    assert (np.diff(best.y) <= 0).all()
    assert (mean.y >= best.y).all()


def test_an_exhaustive_search_that_cannot_finish_is_refused():
    table = noise(100, [*map(str, range(76)), "y"])
    with pytest.raises(InputError, match=r"about 10\^23 subsets.*use forward selection"):
        select(table, "y", method="exhaustive")
    assert not select(table, "y", method="exhaustive", max_inputs=1).selected


def test_the_lasso_path_ends_near_least_squares():
    table = plain()
    slopes = np.linalg.lstsq(
        ((table - table.mean()) / table.std()).iloc[:, :-1], table.y / table.y.std()
    )[0]
    ends = {
        series.name: series.y[-1] for series in select(table, "y", method="lasso").charts[0].series
    }
    assert [ends["a"], ends["c"]] == pytest.approx(slopes[[0, 2]], abs=0.01)


def test_the_snapshots_follow_the_rule_of_each_method():
    for method in ("mse-3", "mse-4"):
        table = select(plain(), "y", method=method, runs=2).tables["Snapshots"]
        assert list(table.Status[:2]) == ["default", "selected"]
        reference = table["Validation error (%)"].iloc[0]
        for _, row in table[1:].iterrows():
            error = row["Validation error (%)"]
            assert row["Reduction rate (%)"] == pytest.approx(
                100 * (1 - error / reference), abs=1e-3
            )
            assert (row.Status == "selected") == (error < reference)
            reference = error if method == "mse-3" or row.Status == "selected" else reference


def test_ordering_by_single_networks_sees_a_curve():
    table = noise(400, "abcy").assign(y=lambda t: t.b**2 + 0.3 * t.y)
    assert labels(select(table, "y", method="mse-4", ordering="single")) == {"b"}


def test_test_rows_decide_nothing():
    table = plain().assign(role=["training", "training", "validation", "test"] * 75)
    spoiled = table.assign(y=table.y.where(table.role != "test", 9 * table.f))
    first, second = (
        select(t, "y", method="mse-3", roles="role").tables["Snapshots"] for t in (table, spoiled)
    )
    assert list(first["Validation error (%)"]) == list(second["Validation error (%)"])
    assert (second["Test error (%)"] > first["Test error (%)"]).all()


def test_validation_by_the_constructive_network():
    table = validate_by_network(select(plain(), "y"), network_runs=3)
    for name, inputs in (("All candidates", 6), ("Selected", 2)):
        assert table.Parameters[name] == pytest.approx(
            inputs + 1 + (inputs + 2) * table["Hidden units"][name]
        )
    assert table["Test error (%)"]["Selected"] < 0.3


def test_proben_files_open_with_their_split(tmp_path):
    counts = "bool_in=0\nreal_in=2\nbool_out=2\nreal_out=0\n"
    counts += "training_examples=2\nvalidation_examples=1\ntest_examples=1\n"
    (tmp_path / "a.dt").write_text(counts + "0.1 0.2 1 0\n0.3 0.4 0 1\n0.5 0.6 0 1\n0.7 0.8 1 0\n")
    frame = read_table(tmp_path / "a.dt").frame
    assert (list(frame.Class), list(frame.Role)) == (
        list("1221"),
        ["training", "training", "validation", "test"],
    )
    (tmp_path / "a.dt").write_text(counts + "0.1 0.2 1 0\n")
    with pytest.raises(InputError, match="do not match its counts"):
        read_table(tmp_path / "a.dt")


@pytest.mark.parametrize(
    ("name", "weights", "within", "kept"),
    [
        (
            "Diabetes",
            [0.0479, 0.5463, 0.0321, 0.0001, 0.009, 0.3087, 0.0463, 0.0096],
            0.002,
            {2, 6},
        ),
        (
            "Cancer",
            [0.2251, 0.1069, 0.0554, 0.0083, 0.013, 0.4379, 0.0895, 0.0623, 0.0017],
            5e-5,
            {1, 2, 3, 6, 7, 8},
        ),
        (
            "Vowel",
            [0.2078, 0.2206, 0.0888, 0.0394, 0.1192, 0.093, 0.0562, 0.1202, 0.0223, 0.0326],
            5e-5,
            {1, 2, 3, 5, 6, 7, 8},
        ),
    ],
)
def test_the_published_weights_and_sets(public_data, name, weights, within, kept):
    frame = load(public_data)[name].drop(columns="Speaker", errors="ignore")
    result = select(frame, "Class", method="mse-1", roles="Role", real_samples="all")
    found = dict(zip(result.charts[0].names, result.charts[0].values, strict=True))
    assert [found[f"Attribute {j + 1}"] for j in range(len(weights))] == pytest.approx(
        weights, abs=within
    )
    assert labels(result) == {f"Attribute {j}" for j in kept}
