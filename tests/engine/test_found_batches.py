"""Batches that nobody named are found, and coarse columns are not taken for them."""

import numpy as np
import pytest
from batches import BATCHED, UNBATCHED

from varsieve.engine import select, validate
from varsieve.engine.cli.commands import main
from varsieve.engine.project.archive import load_project


def made(name):
    return (BATCHED | UNBATCHED)[name](np.random.default_rng(0))


@pytest.mark.parametrize("name", [*BATCHED, *UNBATCHED])
def test_only_the_true_inputs_are_selected(name):
    table, truth = made(name)
    result = select(table, "y")
    assert {chosen.variable for chosen in result.selected} == truth
    assert any("batches" in note for note in result.prepared.notes) == (name in BATCHED)


def test_the_order_of_the_columns_does_not_matter():
    table, _ = made("subjects")
    first, second = (select(t, "y").data.groups for t in (table, table.iloc[:, ::-1]))
    assert np.array_equal(first, second)


def test_found_batches_are_held_out_whole():
    result = select(made("number-shuffled")[0], "y")
    assert validate(result).split == "grouped"


def test_the_label_can_be_kept_and_the_batches_overruled():
    table, _ = made("text")
    assert select(table, "y").prepared.set_aside == {"Batch": "it only names the batches"}
    assert not select(table, "y", keep=["Batch"]).prepared.set_aside
    assert select(table, "y", real_samples="all").data.dependence.batches is None


def test_a_saved_project_keeps_the_batches(tmp_path):
    made("no-label-shuffled")[0].to_csv(file := tmp_path / "t.csv", index=False)
    saved = tmp_path / "t.varsieve"
    assert main(["select", str(file), "--target", "y", "--save-project", str(saved)], None) == 0
    assert load_project(saved).results[0].data.dependence.batches.max() == 29


@pytest.mark.parametrize("seed", [101, 103])
def test_a_driver_of_half_the_variance_between_30_batches_is_found(seed):
    table, truth = BATCHED["driver"](np.random.default_rng(seed))
    assert {c.variable for c in select(table, "y").selected} == truth
