import json
from datetime import datetime, time

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from varsieve.engine import InputError, read_table
from varsieve.engine.core.errors import AmbiguityError
from varsieve.engine.reading import reader, settings

nan = np.nan


def read(text, **options):
    return reader.read_bytes(text.replace(" / ", "\n").encode(), "test.csv", **options)


def holds(table, **columns):
    assert table.columns == list(columns)
    for name, values in columns.items():
        np.testing.assert_allclose(table.frame[name], values)


def times(table):
    return [str(stamp).removesuffix(" 00:00:00") for stamp in table.frame.index]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "a,b / 1.5,2 / 3,4000",
        "\ufeffa,b / 1.5,2 / 3,4000",
        "a;b / 1,5;2 / 3;4.000",
        "a\tb / 1.5\t2 / 3\t4,000",
        "a|b / 1.5|2 / 3|4 000",
        "  a    b /   1.5  2 /   3    4000",
        'a,b / "1,5",2 / 3,4000',
        "a,b,, / 1.5,2,, / 3,4000,,",
        ",a,,b / ,1.5,,2 / ,,, / ,3,,4000",
        "sep=; / a;b / 1.5;2 / 3;4000",
        "Plant report /  / # exported today / a,b / 1.5,2 /  / 3,4000",
        "Station,North / Height,212 / a,b / 1.5,2 / 3,4000",
        "# a b / 1.5 2 / 3 4000",
        "a,b / ---,--- / 1.5,2 / # paused / 3,4000",
        "a,b / 1.5,2 / a,b / 3,4000",
        "a,b / 1.5,2 / 3,4000 / End of report",
        "a,b / 1.5,2 / 3,4000 / Total,4002",
        "a,b / 1.5,2 /     / \t / 3,4000",
        "a,b\r1.5,2\r3,4e3\r",
    ],
)
def test_the_same_table_however_it_is_saved(text):
    holds(read(text), a=[1.5, 3], b=[2, 4000])


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a;b / 0,250;1,75 / 1,125;4", {"a": [0.25, 1.125], "b": [1.75, 4]}),
        ("flow / 1 / 2", {"flow": [1, 2]}),
        ("flow / 1,5 / 2,25", {"flow": [1.5, 2.25]}),
        (
            "a,b / 1, / 2,7 / 3, / 4, / 5,8 / 6,",
            {"a": range(1, 7), "b": [nan, 7, nan, nan, 8, nan]},
        ),
        ("v / 5.1 / Pt Created / 5.3", {"v": [5.1, nan, 5.3]}),
        ("v / 0.12 / <0.05 / 0.30", {"v": [0.12, 0.025, 0.3]}),
        ("v,w / 45%,(3) / 7.5 %,−2", {"v": [45, 7.5], "w": [-3, -2]}),
        ("1.5,2 / 3,4", {"Column 1": [1.5, 3], "Column 2": [2, 4]}),
        ("a,b / 1,? / 2,5 / 3,6", {"a": [1, 2, 3], "b": [nan, 5, 6]}),
    ],
)
def test_cells(text, columns):
    holds(read(text), **columns)


def test_converted_cells_are_counted_and_the_rules_can_be_changed():
    text = "v / 0.12 / <0.05 / Pt Created / 0.30 / <0.05"
    notes = " ".join(read(text).notes)
    assert "1 cell of text read as gaps ('Pt Created')" in notes
    assert "2 cells beyond a detection limit" in notes
    holds(read(text, censored="limit"), v=[0.12, 0.05, nan, 0.3, 0.05])
    holds(read(text, censored="missing"), v=[0.12, nan, nan, 0.3, nan])


def test_categories():
    table = read(
        "region,doors,v / NA,2,1 / EU,4,2 / na ,more,3 / NA,2,4 / ?,more,5", categories=["doors"]
    )
    assert list(table.frame.region[:4]) == ["NA", "EU", "NA", "NA"]
    assert pd.isna(table.frame.region[4])
    assert list(table.frame.doors) == ["2", "4", "more", "2", "more"]


def test_names_stay_whole_and_distinct():
    table = read("Temp,Temp,Q (m³/s),FIC-101.PV / °C,K,m³/s,- / 1,2,3,4")
    assert table.columns == ["Temp", "Temp (2)", "Q (m³/s)", "FIC-101.PV"]
    assert table.units == {"Temp": "°C", "Temp (2)": "K", "Q (m³/s)": "m³/s"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert reader.read_bytes("Höhe;T °C\n1;2\n3;4\n".encode(encoding), "t").columns == [
        "Höhe",
        "T °C",
    ]


@pytest.mark.parametrize(
    ("values", "missing"),
    [
        ([3, -999, 5, 4, -9999], 2),
        ([12.5, 14, 9999, 13, 9999], 2),
        ([2, 5, 900, 40, 7, 300, -200], 1),
        ([1005, 999, 1013, 990, 1020], 0),
        ([-350, -200, 120, -40, 260], 0),
        ([0, 0, 12, 45, 99, 3], 0),
        ([-1200, -999, -800, -1100], 0),
    ],
)
def test_codes_count_only_where_they_stand_apart(values, missing):
    text = " / ".join(map(str, ["v", *values]))
    assert read(text).frame.v.isna().sum() == missing
    assert read(text, missing="none").frame.v.notna().all()
    assert read(text, missing=[values[0]]).frame.v.isna().sum() == values.count(values[0])


def test_a_workbook_opens_on_its_data(tmp_path):
    rows = [
        ["Day", "Time", "tank #2"],
        *([datetime(2020, 1, 1), time(h), v] for h, v in enumerate([4, -999, 6])),
    ]
    path = workbook(
        tmp_path / "a.xlsx",
        About=[["Read me"], ["first"]],
        Empty=[],
        Log=rows,
        Other=[["x"], [1], [2]],
    )
    table = read_table(path)
    holds(table, **{"tank #2": [4, nan, 6]})
    assert times(table) == ["2020-01-01", "2020-01-01 01:00:00", "2020-01-01 02:00:00"]
    assert "-999" in table.notes[0]
    holds(read_table(path, sheet="other"), x=[1, 2])


@pytest.mark.parametrize(
    "text",
    [
        "t,v / 2021-03-14 15:00,1 / 2021-03-15 00:00,2",
        "t,v / 2021-03-14T15:00:00Z,1 / 2021-03-15T00:00:00Z,2",
        "t,v / 14.03.2021 15:00,1 / 15.03.2021,2",
        "t,v / 3/14/21 3:00 PM,1 / 3/15/21 12:00 AM,2",
        "Date,Time,v / 3/14/21,3:00 p,1 / 3/15/21,12:00 a,2",
        "t,v / 14-Mar-21 15:00:00,1 / 14-MAR-21 24:00:00,2",
        't,v / "March 14, 2021 3 pm",1 / "March 15, 2021 12 am",2',
        "t,v / 14MAR2021:15:00:00,1 / 15MAR2021:00:00:00,2",
        "Date;Time;v / 14/03/2021;15.00.00;1 / 15/03/2021;00.00.00;2",
        "Year,Month,Day,Hour,v / 2021,3,14,15,1 / 2021,3,15,0,2",
        "YEAR,DOY,HHMM,v / 2021,73,1500,1 / 2021,73,2400,2",
        "date,v / 2021031415,1 / 2021031500,2",
        "date,v / 44269.625,1 / 44270,2",
        "timestamp,v / 1615734000,1 / 1615766400,2",
        "v,YYYYMMDDHH / 1,2021031415 / 2,2021031424",
        "t,v / 14.03.2021 15:00 - 14.03.2021 16:00,1 / 15.03.2021 00:00 - 15.03.2021 01:00,2",
        "t,v / 2021-03-15 00:00,2 / 2021-03-14 15:00,1",
        "v,t / 1,2021/03/14 15:00 / 2,2021/03/15 00:00 / 3,",
    ],
)
def test_spellings_of_time(text):
    table = read(text)
    assert list(table.frame.index.tz_localize(None)) == [
        pd.Timestamp("2021-03-14 15:00"),
        pd.Timestamp("2021-03-15"),
    ]
    holds(table, v=[1, 2])


def test_day_or_month_first_is_settled_from_evidence():
    assert times(read("d,v / 01/03/2011,1 / 02/03/2011,2 / 03/03/2011,3"))[1] == "2011-03-02"
    assert times(read("d,v / 03/01/2011,1 / 03/02/2011,2 / 03/03/2011,3"))[1] == "2011-03-02"
    assert times(read("d,v / 01/03/2011,1 / 25/07/2011,2"))[0] == "2011-03-01"
    months = " / ".join(f"{day:%m/%d/%Y},1" for day in pd.date_range("2000", periods=30, freq="MS"))
    assert times(read(f"d,v / {months}"))[1] == "2000-02-01"


def test_hours_through_the_day_mean_that_days_follow_each_other():
    hours = " / ".join(f"{t:%m/%d/%Y %H:%M},1" for t in pd.date_range("2020", periods=60, freq="h"))
    assert times(read(f"d,v / {hours}"))[-1] == "2020-01-03 11:00:00"


def test_aligned_columns_keep_their_names_and_units():
    table = read(
        "Year  Water level  Air temp /            m       degC / 2001     1.5      7 / "
        "2002     2.5      8"
    )
    assert table.units == {"Water level": "m", "Air temp": "degC"}


def test_without_evidence_the_user_is_asked():
    text = "d,v / 01/02/2011,1 / 05/07/2011,2 / 09/11/2012,3"
    with pytest.raises(AmbiguityError, match="--date-order dmy or --date-order mdy"):
        read(text)
    assert times(read(text, date_order="mdy"))[0] == "2011-01-02"
    with pytest.raises(AmbiguityError, match="--decimal"):
        read("a\tb / 1,234\t5 / 2,345\t6")


def test_two_digit_years_run_on():
    assert times(read("d,v / 13.01.55,1 / 13.01.99,2 / 13.01.02,3")) == [
        "1955-01-13",
        "1999-01-13",
        "2002-01-13",
    ]


def test_clock_changes():
    hours = pd.date_range("2021-10-31", periods=6, freq="h", tz="Europe/Berlin")
    local = "t,v / " + " / ".join(f"{hour:%Y-%m-%d %H:%M},{i}" for i, hour in enumerate(hours))
    zoned = "t,v / " + " / ".join(f"{hour.isoformat()},{i}" for i, hour in enumerate(hours))
    assert (
        list(read(zoned).frame.index)
        == list(read(local, zone="Europe/Berlin").frame.index)
        == list(hours)
    )
    assert len(read(local).frame) == 6
    assert "name the time zone" in read(local).notes[0]


def test_repeated_times():
    days = " / ".join(f"2020-01-{day},{day}" for day in range(10, 20))
    text = f"d,v / {days} / 2020-01-12,12 / 2020-01-13,15"
    assert len(read(text).frame) == 11
    assert [
        read(text, repeats=rule).frame.v["2020-01-13"] for rule in ("first", "last", "mean")
    ] == [13, 15, 14]


def test_long_tables_are_pivoted():
    rows = (
        f"{tag},2020-01-01 00:0{m}:0{s},{10 * s + m},good,{unit}"
        for m in range(3)
        for s, (tag, unit) in enumerate([("T1", "K"), ("P", "bar")])
    )
    table = read("Tag,Time,Value,Quality,Unit / " + " / ".join(rows))
    holds(table, T1=[0, 1, 2], P=[10, 11, 12])
    assert table.units == {"T1": "K", "P": "bar"}


def test_many_sites_stay_in_one_table():
    rows = (f"2020-01-0{day},{site},{day},{day * 2}" for site in "AB" for day in (1, 2, 3))
    table = read("date,site,rain,flow / " + " / ".join(rows))
    assert (table.site, len(table.frame)) == ("site", 6)


def test_months_across_and_tables_side_by_side():
    head = "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Annual"
    table = read(f"{head} / 2000,{'1.5,' * 12}18 / 2001,{'2.5,' * 12}30")
    holds(table, Value=[1.5] * 12 + [2.5] * 12)
    table = read("Date,a,,Date,b / 2020-01-01,1,,2020-01-02,7 / 2020-01-02,2,,2020-01-03,8")
    holds(table, a=[1, 2, nan], b=[nan, 7, 8])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "is empty"),
        ("a,b", "no rows of data"),
        ("\0\1\2 binary", "nor readable text.*Encoding field.*such as cp1250"),
        ("PK\3\4 cut short", "damaged"),
        ('a,b / 1,2 / 3,"4 / 5,6', "quotation mark"),
        ("a,b / 1,2 / 3,4,5 / 6,7 / 8,9", "Row 3 has more cells"),
        ("d,v / 2020-02-27,1 / 2020-02-28,2 / 2020-02-31,3", "row 4, '2020-02-31'"),
        ("a,b / 1,2 / 3,4 / 2,2 / 1,7 /  / c,d / 5,6 / 7,8 / 9,1", "second table begins at row 7"),
    ],
)
def test_what_cannot_be_read_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="20,001 columns"):
        read("1," * settings.MAX_COLUMNS + "1 / " + "2," * settings.MAX_COLUMNS + "2")
    monkeypatch.setattr(reader, "MAX_TEXT_BYTES", 5)
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(tmp_path / "a.csv")


@pytest.mark.parametrize("spelling", ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M"])
@pytest.mark.parametrize(
    "ending", ["", "\n\nEnd of export\n", "A closing remark that is far longer than any stamp\n"]
)
def test_a_long_file_with_a_late_surprise(tmp_path, spelling, ending):
    index = pd.date_range("2020", periods=70_000, freq="5min", name="When")
    frame = pd.DataFrame(
        {"v": np.arange(70_000) / 4, "w": [*[1.5] * 69_000, "Bad Data", *[2.5] * 999]}, index
    )
    (tmp_path / "long.csv").write_text(frame.to_csv(date_format=spelling) + ending)
    expected = frame.assign(w=pd.to_numeric(frame.w, errors="coerce"))
    pd.testing.assert_frame_equal(
        read_table(tmp_path / "long.csv").frame, expected, check_freq=False
    )


@given(
    seed=st.integers(0, 10_000),
    rows=st.integers(40, 90),
    marks=st.sampled_from(
        [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")]
    ),
    spelling=st.sampled_from(
        ["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d-%b-%y %H:%M"]
    ),
    step=st.sampled_from(["D", "12h", "7D"]),
    title=st.sampled_from(["", "Export\n\n", "# one\n# two, three\n"]),
    gap=st.sampled_from(["", "NaN", "n/a", "-999"]),
    shuffled=st.booleans(),
)
def test_what_is_written_is_read_back(seed, rows, marks, spelling, step, title, gap, shuffled):
    rng = np.random.default_rng(seed)
    index = pd.date_range("1995-01-01", periods=rows, freq=step, name="When") + pd.Timedelta(
        days=seed
    )
    frame = pd.DataFrame(rng.normal(20, 8, (rows, 3)).round(2), index, ["Flow", "Level", "pH in"])
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    saved = frame.sample(frac=1, random_state=seed) if shuffled else frame
    text = title + saved.to_csv(sep=marks[0], decimal=marks[1], date_format=spelling, na_rep=gap)
    pd.testing.assert_frame_equal(read(text).frame, frame, check_freq=False)


@given(
    st.lists(
        st.sampled_from(
            [
                *'\n\n\n,,;\t" #<-.:',
                "1",
                "25",
                "3.5",
                "a",
                "date",
                "year",
                "2020-01-02",
                "1/2/03",
                "9:30",
                "NA",
            ]
        ),
        max_size=40,
    )
)
def test_any_text_is_read_or_refused_in_words(pieces):
    try:
        assert len(read("".join(pieces)).frame) > 0
    except InputError as error:
        assert "\n" not in str(error)


def test_real_exports(public_data):
    folder = public_data / "exports"
    for name, right in json.loads((folder / "expected.json").read_bytes()).items():
        frame = read_table(folder / name).frame
        if right["one_row_per_time"]:
            column = frame[right["column"] or "Column 2"]
            assert (len(frame), column.count()) == (right["rows"], right["count"]), name
            assert column.sum() == pytest.approx(right["sum"]), name
        if right["times"]:
            assert frame.index[0] == pd.Timestamp(right["times"][0]), name


def test_real_records(public_data):
    shapes = {
        "fulda_climate.csv": (3653, 5),
        "LeafCatch.txt": (14610, 3),
        "gas-furnace.csv": (296, 2),
        "debutanizer_data.txt": (2394, 8),
        "kamyr-digester.csv": (301, 22),
        "Concrete_Data.xls": (1030, 9),
        "water-treatment.data": (527, 38),
        "bike_hour.csv": (17379, 16),
        "vowel-context.data": (990, 14),
        "AirQualityUCI.csv": (9357, 13),
        "AirQualityUCI.xlsx": (9357, 13),
    }
    frames = {name: read_table(public_data / "records" / name).frame for name in shapes}
    assert {name: frame.shape for name, frame in frames.items()} == shapes
    assert frames["vowel-context.data"].iloc[0, 3] == -3.639
    # The CSV holds the workbook's values rounded.
    pd.testing.assert_frame_equal(
        frames["AirQualityUCI.csv"], frames["AirQualityUCI.xlsx"], atol=0.51
    )
