import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from tables import plain

from varsieve.engine import InputError, example, read_table, save_inputs, save_lagged_table, select
from varsieve.engine.cli import commands
from varsieve.engine.reports import sheets
from varsieve.gui.launch import render_report


@pytest.fixture(autouse=True)
def river(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example("river").frame[:700].to_csv("river.csv")


def main(arguments):
    return commands.main(arguments, render_report)


def selected(capsys, line):
    assert main(["select", *line.split(), "--json", "--test", "none"]) == 0
    out, err = capsys.readouterr()
    assert not err
    return json.loads(out)


@pytest.mark.parametrize("method", ["auto", "pmis"])
def test_json_holds_the_selection(capsys, method):
    found = selected(
        capsys,
        f"river.csv --target flow --horizon 1 --lags 0-3 --target-lags 0,1 --method {method}",
    )
    assert {(c["column"], c["lag"]) for c in found["selected"]} == {
        ("Flow", 0),
        ("Rain", 0),
        ("Rain", 2),
    }


def test_flags_reach_the_engine(capsys):
    found = selected(
        capsys,
        "river.csv --target Flow --candidates Rain,Wind --for Rain lags=0-2 delay=1 --force "
        "Wind --max-inputs 2 --lags 0",
    )
    assert (found["candidates"], len(found["selected"])) == (4, 2)
    assert [c["column"] for c in found["selected"] if c["forced"]] == ["Wind"]


def test_lags_and_horizons_may_be_lengths_of_time(capsys):
    found = selected(
        capsys, "river.csv --target Flow --candidates Rain --lags 0-1week --horizon 24h,2d"
    )
    assert [(run["horizon"], run["candidates"]) for run in found["runs"]] == [(1, 8), (2, 8)]


def test_evidence_and_a_set_by_hand(capsys):
    found = selected(capsys, "--example classes --inputs Speed --evidence --folds 2 --resamples 2")
    assert [c["label"] for c in found["selected"]] == ["Speed"]
    assert found["validation"]["folds"] == 2
    assert found.keys() >= {"stability", "stand_ins", "reasons"}


def test_text_output(capsys):
    for line, words in (
        ("select --example soft-sensor", "Impurity can be estimated from Reflux"),
        ("read river.csv", "700 rows"),
        ("methods", "--stop"),
    ):
        assert main(line.split()) == 0
        assert words in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.csv --target Q", "There is no file 'absent.csv'."),
        (". --target Q", "cannot be read"),
        ("river.csv", "--target"),
        ("river.csv --target Flwo", "did you mean 'Flow'?"),
        ("river.csv --target Flow --lags 0-900", "the record is only 700 steps long."),
        ("river.csv --target Flow --horizon soon", "Horizon must be whole numbers"),
        ("river.csv --target Flow --stop aic", "auto has no option --stop"),
        ("river.csv --target Flow --colour red", "--colour"),
        ("river.csv --target Flow --save-table river.csv", "holds the data itself"),
        ("river.csv --target Flow --save-table no/a.csv", "no folder"),
        pytest.param(
            f"river.csv --target Flow --save-table {'x' * 300}.csv", "not be written", id="long"
        ),
    ],
)
def test_bad_input_gets_one_sentence(capsys, line, cause):
    assert main(["select", *line.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def without_a_display(*arguments):
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {name: value for name, value in os.environ.items() if name not in displays}
    program = shutil.which("varsieve", path=sysconfig.get_path("scripts"))
    return subprocess.run([program, *arguments], env=bare, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_without_a_display_the_program_points_to_select():
    done = without_a_display()
    assert done.returncode == 2
    assert "varsieve select" in done.stderr


def test_reports_need_no_display_and_keep_names_as_text():
    plain().rename(columns={"a": "<b>x"}).to_csv("odd.csv", index=False, sep=";")
    for name in ("report.pdf", "report.html"):
        done = without_a_display("select", "odd.csv", "--target", "y", "--json", "--report", name)
        assert (done.returncode, len(json.loads(done.stdout)["selected"])) == (0, 2)
    assert Path("report.pdf").read_bytes().startswith(b"%PDF")
    page = Path("report.html").read_text("utf-8")
    assert "&lt;b&gt;x" in page
    assert "<b>x" not in page
    assert "Semicolon" in page
    assert page.count("<img") == page.count('src="data:image/svg+xml') >= 3


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_exports_read_back(ending):
    result = select(read_table("river.csv"), "Flow", horizon=1, lags=range(3), target_lags=[0])
    save_lagged_table(result, f"table.{ending}")
    save_inputs(result, f"inputs.{ending}")
    pd.testing.assert_frame_equal(read_table(f"table.{ending}").frame, result.lagged_table())
    sheet = {"sheet": "Inputs"} if ending == "xlsx" else {}
    assert list(read_table(f"inputs.{ending}", **sheet).frame.Input) == [
        c.label for c in result.selected
    ]


def test_names_stay_text_in_spreadsheets():
    result = select(plain().rename(columns={"a": "=1+1", "c": "{=2+2}"}), "y")
    save_lagged_table(result, "table.csv")
    save_lagged_table(result, "table.xlsx")
    assert Path("table.csv").read_text("utf-8").startswith("Row,'=1+1,")
    assert CalamineWorkbook.from_path("table.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    ).to_python()[0] == ["Row", "=1+1", "{=2+2}", "y"]


def test_a_workbook_keeps_the_time_zone_and_the_cells_after_an_overlong_one():
    times = pd.date_range("2021-10-31", periods=6, freq="h", tz="Europe/Berlin")
    frame = pd.DataFrame({"Time": times, "Remark": "x" * 40_000, "Flow": range(6)})
    sheets.save_sheets({"Table": frame}, "a.xlsx", ())
    back = read_table("a.xlsx").frame
    assert list(back.index) == list(times)
    assert list(back.Flow) == list(range(6))
    assert "cut here" in back.Remark.iloc[0]


def test_a_failed_export_leaves_the_old_file(monkeypatch):
    def full_disk(table, file, check):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    Path("old.csv").write_text("whole")
    monkeypatch.setattr(sheets, "_write_csv", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save_inputs(select(plain(), "y"), "old.csv")
    assert Path("old.csv").read_text() == "whole"
    assert sorted(path.name for path in Path().iterdir()) == ["old.csv", "river.csv"]


@pytest.mark.parametrize("method", ["pca", "ica"])
def test_the_components_of_each_row_are_not_printed(capsys, method):
    main(f"select --example river --lags 0-6 --method {method} --max-inputs 1 --test none".split())
    lines = capsys.readouterr().out.splitlines()
    assert "Loadings" in lines and len(lines) < 100
