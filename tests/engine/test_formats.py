"""Each format's samples open with the values that the version which saved them gave."""

import json
from dataclasses import fields, replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from varsieve.engine import InputError, edit, load_project, validate
from varsieve.engine.candidates.evaluator import Evaluator
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.project.archive import save_project
from varsieve.engine.project.project import Project
from varsieve.engine.project.schema import KINDS

SAMPLES = Path(__file__).parents[1] / "samples"
EXPECTED = {
    f"{file.parent.name}/{name}": runs
    for file in sorted(SAMPLES.glob("*/expected.json"))
    for name, runs in json.loads(file.read_bytes()).items()
}
MENDED_SINCE = {"format-1/held", "format-1/join"}


def sample(name):
    return load_project(SAMPLES / f"{name}.varsieve")


def digest(column):
    values = (column.cat.codes if column.dtype == "category" else column).to_numpy(float)
    return [values[0], values[-1], np.average(values, weights=np.arange(1, len(values) + 1))]


def assert_as_expected(project, name):
    for outcome, expected in zip(project.outcomes, EXPECTED[name], strict=True):
        result, test, table = (
            outcome.result,
            outcome.evidence.validation,
            outcome.result.lagged_table(),
        )
        assert result.method.name == expected["method"]
        assert [c.label for c in result.selected] == expected["inputs"]
        assert [f"{s.action} {s.candidate.label}" for s in result.steps][:6] == expected["steps"]
        assert [len(table), *map(str, table.index[[0, -1]])] == [
            expected["rows"],
            *expected["span"],
        ]
        assert list(table) == list(expected["values"])
        for label, values in expected["values"].items():
            assert digest(table[label]) == pytest.approx(values, abs=1e-8)
        assert {*outcome.evidence.pieces} == {*expected["evidence"]}
        if test:
            assert test.selected.error == pytest.approx(expected["error"], abs=1e-8)
        if test and not result.data.is_classes:
            errors = result.data.y[test.selected.rows] - test.selected.predicted
            assert np.sqrt(np.mean(errors**2)) == pytest.approx(expected["error"], abs=1e-8)
        for form, values in expected.get("predictions", {}).items():
            predicted = project.model_of(result, form).predict(result.prepared.table).prediction
            assert digest(predicted.dropna()) == pytest.approx(values, abs=1e-4)
        is_out_of_date = expected["out_of_date"] or name in MENDED_SINCE
        assert bool(project.plan.outdates(result)) == is_out_of_date
        assert project.report(outcome).sheets()


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_opens_whole_and_stays_so_when_saved_again(name, tmp_path):
    project = sample(name)
    assert_as_expected(project, name)
    save_project(project, tmp_path / "a.varsieve")
    assert_as_expected(load_project(tmp_path / "a.varsieve"), name)


def test_every_field_is_saved():
    unsaved = {
        (kind, field.name)
        for kind, (held, names) in KINDS.items()
        for field in fields(held)
        if field.name not in names.split()
    }
    assert unsaved == {("rows", "x"), ("rows", "gaps")}  # Built from the recipes.


def test_a_saved_result_shows_without_building_anything(tmp_path, monkeypatch):
    save_project(sample("format-1/evidence"), file := tmp_path / "a.varsieve")
    monkeypatch.delattr(Evaluator, "values")
    assert_as_expected(project := load_project(file), "format-1/evidence")
    save_project(project, file)
    with ZipFile(file) as archive:
        records = json.loads(archive.read("project.json"))["records"]
    assert {record["is"] for record in records} <= {*KINDS, "method"}


def test_an_opened_result_can_be_tested_edited_and_repeated(tmp_path):
    save_project(sample("format-1/windows"), tmp_path / "a.varsieve")
    project = load_project(tmp_path / "a.varsieve")
    old = project.results[0]
    new = Project.carry_out(project.plan, project.requests(), Monitor()).results[0]
    assert not new.prepared.question.find_lags
    assert new.prepared.data.candidates == old.data.candidates
    np.testing.assert_allclose(old.data.x, new.prepared.data.x)
    assert (
        validate(edit(old, ["Plan(t+1)"]), folds=2).selected.error
        > validate(old, folds=2).selected.error
    )


def test_rows_that_cannot_be_found_again_leave_the_measures(tmp_path):
    with (
        ZipFile(SAMPLES / "format-1/sites.varsieve") as old,
        ZipFile(tmp_path / "a.varsieve", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"144 of 150", b"147 of 150"))
    project = load_project(tmp_path / "a.varsieve")
    outcome, (expected,) = project.outcomes[0], EXPECTED["format-1/sites"]
    assert project.plan.outdates(outcome.result)
    assert outcome.evidence.validation.selected.error == pytest.approx(expected["error"])
    assert project.report(outcome).charts


def test_a_superseded_result_is_not_compared_with_new_ones():
    old = sample("format-1/join")
    plan = replace(old.plan, ticked=("pmis",))
    new = Project.carry_out(plan, Project(plan).requests(), Monitor())
    both = Project(plan, old.outcomes + new.outcomes)
    assert both.comparison_on(new.results[0].prepared) is None
    assert not plan.outdates(new.results[0])


def test_running_out_of_memory_is_not_called_damage(monkeypatch):
    def fail(*arguments, **options):
        raise MemoryError

    monkeypatch.setattr(np.lib.format, "read_array", fail)
    with pytest.raises(InputError, match="not enough memory"):
        sample("format-1/zone")
