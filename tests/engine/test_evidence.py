import numpy as np
import pandas as pd
import pytest
from tables import labels, noise, plain

from varsieve.engine import (
    InputError,
    Recipe,
    compare,
    edit,
    example,
    reasons,
    select,
    stability,
    stand_ins,
    validate,
)
from varsieve.engine.core.dataset import Candidate
from varsieve.engine.evidence import skill
from varsieve.engine.evidence.matching import matched
from varsieve.engine.stats import folds


@pytest.fixture(scope="module")
def river():
    return select(
        example("river").frame[:900], "Flow", horizon=1, lags=range(4), target_lags=range(3)
    )


def test_validation_sets_the_selection_beside_all_inputs_and_persistence(river):
    found = validate(river)
    assert (found.split, found.naive_name) == ("time", "persistence")
    assert found.selected.error < 1.05 * found.everything.error < 0.6 * found.naive.error
    assert found.naive.error == pytest.approx(
        np.sqrt(np.mean(np.diff(example("river").frame.Flow[2:900]) ** 2))
    )
    assert list(found.error_by_count.values()) == sorted(
        found.error_by_count.values(), reverse=True
    )


def test_measures():
    data = select(plain().assign(y=lambda t: t.y + 10), "y").data
    measures = skill.skill_of(data, (), np.arange(data.rows), data.y + 1).measures
    assert list(measures.values()) == pytest.approx(
        [1, 1 - 1 / data.y.var(), 1 - 1 / data.y.mean()]
    )


def test_blocks_of_time_keep_a_gap(river):
    made = folds.folds_of(river.data, folds.ValidationOptions(), 0)
    assert sorted(np.concatenate([fold.test for fold in made])) == list(range(river.data.rows))
    for fold in made:
        assert np.abs(np.subtract.outer(fold.train, fold.test)).min() > 4
    (single,) = folds.folds_of(river.data, folds.ValidationOptions(folds=1), 0)
    assert single.train.max() < single.test.min()


def test_groups_stay_whole_and_rare_classes_are_spread():
    table = plain().assign(batch=np.arange(300) // 15)
    data = select(table, "y", site="batch").data
    for fold in folds.folds_of(data, folds.ValidationOptions(), 0):
        assert not set(data.sites[fold.train]) & set(data.sites[fold.test])
    data = select(plain().assign(y=lambda t: t.y.rank() > 290), "y").data
    assert [
        data.y[fold.test].sum() for fold in folds.folds_of(data, folds.ValidationOptions(), 0)
    ] == [2] * 5
    with pytest.raises(InputError, match="name the site"):
        folds.folds_of(data, folds.ValidationOptions(split="grouped"), 0)


def test_selecting_inside_the_folds_finds_no_skill_in_noise():
    def accuracies(seed):
        table = noise(50, [f"x{j}" for j in range(1000)], seed).assign(
            y=np.random.default_rng(seed).permutation(50) < 25
        )
        result = select(table, "y", method="rank-correlation", stop="top", max_inputs=10)
        return [1 - validate(r).selected.error for r in (result, edit(result, result.selected))]

    honest, selected_first = np.mean([accuracies(seed) for seed in range(3)], axis=0)
    assert honest == pytest.approx(0.5, abs=0.12)
    assert selected_first > 0.75


def test_classes_get_a_confusion_matrix():
    found = validate(select(example("classes"), "State"), folds=3)
    assert found.confusion.sum() == 900
    assert found.selected.measures["Balanced accuracy"] == pytest.approx(
        np.mean(np.diag(found.confusion) / found.confusion.sum(axis=1))
    )
    assert found.naive.error == pytest.approx(2 / 3)


def test_stability(river):
    found = stability(river, resamples=4)
    assert {c.label for c, share in found.inputs.items() if share == 1} == labels(river)
    assert found.variables["Rain"] == 1


def test_copies_are_named_as_stand_ins():
    table = noise(300, "xzuv").assign(
        copy=lambda t: t.x, scaled=lambda t: 1.8 * t.x + 32, y=lambda t: t.x + t.z
    )
    found = {entry.input.label: entry for entry in stand_ins(select(table, "y"))}
    assert not found.pop("z").losses
    ((kept, entry),) = found.items()
    assert {kept, *(c.label for c in entry.losses)} == {"x", "copy", "scaled"}
    assert max(entry.losses.values()) < 0.01 < 0.5 < entry.loss_if_dropped


def test_each_candidate_left_out_has_its_reason():
    table = plain(600).assign(b=lambda t: t.a + 0.5 * t.b, f=lambda t: (t.index < 3) * 1.0)
    found = {reason.candidate.label: str(reason) for reason in reasons(select(table, "y"))}
    nothing = "No information beyond chance"
    assert found == {
        "b": "Redundant with a",
        "d": nothing,
        "e": nothing,
        "f": "Too little data to tell",
    }
    capped = {r.candidate.label: r.kind for r in reasons(select(plain(600), "y", max_inputs=1))}
    assert capped["c"] == "passed over"


def test_a_set_edited_by_hand_is_scored_again(river):
    edited = edit(river, ["flow(t)", ("Wind", 1)])
    assert [c.label for c in edited.selected] == ["Flow(t)", "Wind(t-1)"]
    assert isinstance(edited.lagged_table().index, pd.DatetimeIndex)
    assert validate(edited, folds=1).selected.error > 1.5 * validate(river, folds=1).selected.error
    with pytest.raises(InputError, match="no candidate"):
        edit(river, ["Snow(t)"])


def test_near_equal_found_lags_are_one_input():
    def rain(lag, time_constant=0.0):
        return Candidate(variable="Rain", lag=lag, time_constant=time_constant, column="", label="")

    first, second = [rain(2), rain(10, 30)], [rain(14, 24), rain(10, 33), rain(3), rain(10, 3)]
    assert matched([first, second], True)[1] == [rain(14, 24), rain(10, 30), rain(3), rain(10, 3)]
    assert matched([first, second[:1]], True)[1] == [rain(10, 30)]
    assert matched([first, second], False)[1] == second


def test_evidence_follows_found_lags():
    table = noise(700, "aby").set_axis(pd.date_range("2020", periods=700, freq="h"))
    table["y"] = 10 * table.a.ewm(alpha=0.1).mean().shift(6) + 0.3 * table.y
    result = select(table, "y")
    (found,) = result.inputs
    assert stability(result, resamples=3).inputs[found] == 1
    rival = edit(result, [found.label, Recipe(variable="b", lag=40, time_constant=5)])
    comparison = compare([result, rival], folds=2)
    assert [comparison.data.candidates[j] for j in comparison.consensus] == [found]
    assert rival.data.rows < result.data.rows and comparison.skills[1].error < 0.5
    with pytest.raises(InputError, match="not yet known"):
        edit(result, [("a", -1)])


def test_skill_does_not_depend_on_how_rows_line_up_with_the_day():
    table = noise(48_000, "xy").assign(hour=lambda t: t.index % 24)
    table["y"] = noise(24, "a", 1).a.to_numpy()[table.hour] + 0.3 * table.x + 0.1 * table.y
    result = edit(select(table, "y", method="rank-correlation"), ["x", "hour"])
    assert validate(result, folds=1).selected.measures["R² (NSE)"] > 0.95
