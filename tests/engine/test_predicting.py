from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import plain

from varsieve.engine import example, fit, load_project, read_table
from varsieve.engine.cli.commands import main
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.project.archive import save_project

QUESTION = "--target Flow --candidates Rain --lags 0-2 --target-lags 0"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(line, status=0):
        assert main(line.split(), None) == status
        return "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture
def river(run):
    frame = example("river").frame
    frame[:400].to_csv("old.csv", date_format="%d/%m/%Y")
    frame[400:460].to_csv("new.csv", date_format="%d/%m/%Y")
    run(f"select old.csv {QUESTION} --horizon 1,2 --save-project a.varsieve")
    return frame


def test_predictions_are_the_models_and_run_past_the_end(run, river):
    said = run("predict a.varsieve --data new.csv --out p.csv")
    saved = pd.read_csv("p.csv", index_col="Time of Flow", parse_dates=True)
    for result in load_project("a.varsieve").results:
        ahead, expected = (
            result.prepared.question.horizon,
            fit(result).predict(read_table("new.csv")),
        )
        own = saved[saved.horizon == ahead]
        assert own.index[-1] == river.index[459 + ahead]
        np.testing.assert_allclose(own[["prediction", "low"]], expected[["prediction", "low"]])
        assert f"Flow on {own.index[-1]:%Y-%m-%d} is predicted" in said


def test_a_few_new_rows_take_the_projects_date_order(run, river):
    early = river[400:][lambda frame: frame.index >= frame.index[frame.index.day == 2][0]][:6]
    early[["Rain", "Flow"]].to_csv("few.csv", date_format="%d/%m/%Y")
    assert f"{early.index[-1] + pd.Timedelta(days=1):%Y-%m-%d}" in run(
        "predict a.varsieve --data few.csv"
    )


def test_what_cannot_be_predicted_gets_a_sentence(run, river):
    river[400:460].drop(columns="Rain").to_csv("dry.csv")
    river[400:460].assign(Rain=lambda t: t.Rain.where(np.arange(60) % 3 == 0)).to_csv("gaps.csv")
    assert "need 'Rain'" in run("predict a.varsieve --data dry.csv", 2)
    assert "No row has all of" in run("predict a.varsieve --data gaps.csv", 2)
    assert "no run 3" in run("predict a.varsieve --run 3", 2)
    assert "holds the data" in run("predict a.varsieve --data new.csv --out old.csv", 2)


def test_each_site_gets_its_own_forecast(run):
    frame = example("river").frame[:200]
    pd.concat([frame.assign(Site="A"), frame.assign(Site="B", Flow=3 * frame.Flow)]).to_csv("s.csv")
    run(f"select s.csv {QUESTION} --horizon 1 --site Site --save-project a.varsieve")
    said = run("predict a.varsieve --out p.xlsx")
    last = read_table("p.xlsx").frame.groupby("Site").prediction.last()
    assert last["B"] / last["A"] == pytest.approx(3, rel=0.3)
    assert "for A is" in said and "for B is" in said


def test_classes_without_times(run):
    plain().assign(y=lambda t: np.where(t.a > 0, "up", "down")).to_csv("c.csv", index=False)
    plain(20, seed=1).drop(columns="y").to_csv("new.csv", index=False)
    run("select c.csv --target y --save-project a.varsieve")
    assert "y in row 20 is predicted" in run("predict a.varsieve --data new.csv --out p.csv")
    saved = pd.read_csv("p.csv")
    assert ((saved.prediction == "up") == (plain(20, seed=1).a > 0)).mean() >= 0.9


@pytest.mark.parametrize("form", ["best", "equation"])
def test_a_saved_model_predicts_the_same(river, form):
    project = load_project("a.varsieve")
    assert [model.result for model in project.models] == project.results
    project = project.with_models(project.results[:1], form, Monitor())
    save_project(project, Path("b.varsieve"))
    again = load_project("b.varsieve")
    pd.testing.assert_frame_equal(
        *(p.model_of(p.results[0], form).predict(river) for p in (project, again))
    )
