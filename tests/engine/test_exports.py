"""Each export must give the engine's numbers."""

import re
import runpy
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from tables import noise, plain

from varsieve.engine import (
    InputError,
    Recipe,
    Table,
    Variable,
    edit,
    equation_text,
    fit,
    save_model,
    save_predictions,
    select,
)
from varsieve.engine.model.export import workbook

ODD = "=1+1 \"a' {0}\n#"
WIND = "Wind direction (deg)"


def timed(rows, names, step):
    return noise(rows, names).set_axis(pd.date_range("2020-01-31", periods=rows, freq=step))


def modelled(table, inputs, signal=None, **settings):
    """The equation for a target that is made of these inputs, so that it needs all of them."""

    def chosen(frame):
        return edit(select(frame, "y", method="rank-correlation", **settings), inputs)

    x = chosen(table).inputs_for(table)[: len(table)]
    x = x.apply(lambda c: c.cat.codes % 2 if c.dtype == "category" else c).astype(float)
    total = ((x - x.mean()) / x.std()).sum(axis=1).to_numpy() + 0.1 * table.y.to_numpy()
    table = table.assign(y=signal(total) if signal else total)
    return fit(chosen(table), "equation"), table


def stores():
    table = timed(300, [ODD, "b", "y"], "h")
    table["state"] = np.where(noise(300, "a", 1).a > 0, '=on"', "off")
    table["total"] = table.b.abs().groupby(table.index.date).cumsum()
    table.iloc[[50, 51, *range(100, 112)], :2] = np.nan
    inputs = [
        Recipe(variable=ODD, lag=3, time_constant=4.5),
        Recipe(variable="b", time_constant=9, curve="below", knot=-0.2),
        Recipe(variable="b", lag=2, curve="square", knot=0.5),
        Recipe(variable="state", level='=on"', lag=1, time_constant=2),
        Recipe(variable="total", form="diff", window=1, time_constant=3),
        Recipe(variable="Time of day", form="cos"),
    ]
    return modelled(table.drop(table.index[200:202]), inputs, lambda y: np.exp(y / 3), horizon=2)


def windows():
    table = timed(240, "abcy", "D").assign(site=np.repeat(["N", "S"], 120))
    table.iloc[[30, 150, 151, 152], :2] = np.nan
    inputs = ["a mean3(t)", "b sum4(t)", "b diff2(t)", "a(t-1)", "c(t+1)", "Season (sin)"]
    settings = {"means": [3], "sums": [4], "differences": [2], "season": True, "weekday": True}
    ahead = {"c": Variable(known_ahead=True, differences=[])}
    return modelled(
        table,
        [*inputs, "Day of the week"],
        lags=[0, 1],
        horizon=1,
        carry=1,
        site="site",
        variables=ahead,
        **settings,
    )


def directions():
    table = timed(200, "ay", "B").assign(**{WIND: lambda t: (60 * t.a) % 360})
    table["to (deg)"] = (table[WIND].shift(1) + 3 * table.y + 20) % 360
    table = replace(Table.from_frame(table), directions=(WIND, "to (deg)"))
    result = select(table, "to (deg)", horizon=1, method="rank-correlation", candidates=[WIND])
    inputs = [f"{WIND}(t)", Recipe(variable=WIND, time_constant=2)]
    return fit(edit(result, inputs), "equation"), table.frame


def months():
    return modelled(timed(100, "ay", "ME"), ["a(t-1)"], lags=[0, 1], horizon=1)


def classes():
    table = plain().assign(y=lambda t: pd.cut(t.a + t.c, 3, labels=["low", "=mid", "high"]))
    return fit(select(table, "y"), "equation"), table


CASES = {case.__name__: cache(case) for case in (stores, windows, directions, months, classes)}


def assert_same(found, model, table):
    """`found` has a row for each of the table's, and the engine's are by the target's time."""
    horizon = model.result.prepared.question.horizon
    expected = model.predict(table)
    if horizon:
        expected = expected[expected.prediction.notna()]
        assert len(expected) > 0.6 * len(table)
        found = found.set_axis(pd.DatetimeIndex(found.pop("time")).round("s"))
        # A forecast made at an absent time has no row to stand in.
        made = expected.index.isin(found.index)
        assert made.sum() >= len(made) - 2
        found, expected = found.loc[expected.index[made]], expected[made]
    for name, column in expected.drop(columns="out_of_range").items():
        if column.dtype == "category":
            assert list(found[name]) == list(column)
        else:
            np.testing.assert_allclose(found[name].astype(float), column, rtol=1e-7, atol=1e-7)
    assert found.out_of_range.astype(bool).sum() <= expected.out_of_range.sum()


@pytest.mark.parametrize("case", CASES)
def test_the_python_file(case, tmp_path):
    model, table = CASES[case]()
    save_model(model, file := tmp_path / "model.py")
    assert re.findall(r"^(?:import|from) .*", file.read_text("utf-8"), re.M) == [
        "import numpy as np"
    ]
    predict = runpy.run_path(file)["predict"]
    parts = [own for _, own in table.groupby("site")] if "site" in table else [table]
    found = [predict(own, *[own.index] * (case != "classes")) for own in parts]
    assert_same(pd.concat(map(pd.DataFrame, found)), model, table)


def test_the_python_file_refuses_another_step(tmp_path):
    model, table = CASES["stores"]()
    save_model(model, tmp_path / "model.py")
    with pytest.raises(ValueError, match="steps of 1 hour"):
        runpy.run_path(tmp_path / "model.py")["predict"](table[::2], table.index[::2])


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed.")
def test_the_workbooks_as_libreoffice_works_them_out(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SPARE_ROWS", 3)
    for name, case in CASES.items():
        save_model(case()[0], tmp_path / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    files = [f"{name}.xlsx" for name in CASES]
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", *files]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for name, case in CASES.items():
        model, table = case()
        worked_out = tmp_path / "out" / f"{name}.xlsx"
        with CalamineWorkbook.from_path(worked_out) as book:
            headings, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
        found = pd.DataFrame(rows, columns=headings).replace("", np.nan)
        assert name != "stores" or ODD in found
        assert found.prediction[len(table) :].isna().all()
        assert_same(found[: len(table)].rename(columns={"Time predicted": "time"}), model, table)


def test_the_text_can_be_typed_in():
    table = timed(400, "ay", "min")
    model, table = modelled(table, [Recipe(variable="a", lag=2, time_constant=5)])
    text = equation_text(model)
    keep, gain = re.search(r"f_x1\(t\) = (\S+) \* f_x1\(t-1\) \+ (\S+) \* a\(t\)", text).groups()
    assert "x1 = f_x1(t-2)" in text and "time constant of 5 min" in text
    state = 0.0
    for value in table.a[:-2]:
        state = float(keep) * state + float(gain) * value
    formula = re.search(r"prediction = (.*?)\n\n", text, re.S)[1]
    typed = eval(f"({formula})", {"x1": state})
    assert typed == pytest.approx(model.predict(table).prediction.iloc[-1], abs=1e-4)


def test_inputs_on_another_step_are_taken_ready_made(tmp_path):
    model, table = modelled(timed(300, "ay", "h"), ["a(t-1)"], lags=[0, 1], step="2h")
    save_model(model, tmp_path / "model.py")
    made = runpy.run_path(tmp_path / "model.py")
    assert "ready-made" in made["ABOUT"][1]
    found = made["predict"](model.result.inputs_for(table))
    np.testing.assert_allclose(found["prediction"], model.predict(table).prediction)


def test_a_best_model_is_saved_as_its_equation_and_predictions_say_whose_time(tmp_path):
    equation, table = CASES["months"]()
    best = fit(equation.result)
    save_model(best, tmp_path / "model.txt")
    assert (tmp_path / "model.txt").read_text("utf-8") == equation_text(equation)
    save_predictions(best, table, tmp_path / "p.csv")
    saved = pd.read_csv(tmp_path / "p.csv", index_col="Time of y", parse_dates=True)
    np.testing.assert_allclose(saved.prediction, best.predict(table).prediction)
    with pytest.raises(InputError, match="must end in"):
        save_model(best, tmp_path / "model.pkl")
