"""Exports whose names, times or values do not stand where a plain table has them."""

from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from varsieve.engine import InputError, read_table
from varsieve.engine.reading.reader import read_bytes

seeds = st.integers(0, 10_000)
few = settings(max_examples=25)


def read(lines, end="\n", **options):
    return read_bytes(end.join(lines).encode(), "test.csv", **options)


def record(seed=0, rows=60, step="h", names="ab", start="2021-03-14"):
    times = pd.date_range(start, periods=rows, freq=step, unit="us")
    values = np.random.default_rng(seed).normal(20, 5, (rows, len(names))).round(2)
    return pd.DataFrame(values, times, list(names))


def lines_of(frame, stamp=str, separator=","):
    rows = frame.iterrows()
    return [separator.join([stamp(time), *map(str, values)]) for time, values in rows]


def same(table, frame):
    pd.testing.assert_frame_equal(table.frame, frame, check_freq=False, check_names=False)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (["When,Feed,,Drain,", ",pH,Zinc,pH,Zinc"], "Feed pH,Feed Zinc,Drain pH,Drain Zinc"),
        (["Report,,,,", ",Feed,,Drain,", "When,a,b,c,d"], "Feed a,Feed b,Drain c,Drain d"),
        ([",A,A,B,B", ",x,y,x,y", "When,,,,"], "A x,A y,B x,B y"),
        ([",Hi,Low,,Wind", "When,Temp,Temp,Bar,Run"], "Hi Temp,Low Temp,Bar,Wind Run"),
        (
            ["When,Air,Wind,Soil,Sun", ",heat,speed,water,light"],
            "Air heat,Wind speed,Soil water,Sun light",
        ),
        (["When,u,u,v,v", "Height,10,50,10,50"], "u 10,u 50,v 10,v 50"),
        (["When,F1,F2,T1,T2", ",Feed flow,Purge flow,Top,Base"], "F1,F2,T1,T2"),
        ([",mm,°C,hPa,m/s", "When,Rain,Heat,Air,Wind"], "Rain,Heat,Air,Wind"),
        (["Since,1990-01-01,1991-01-01,1992-01-01,1993-01-01", ",a,b,c,d"], "a,b,c,d"),
        (["Site,North,Owner,Town,", "When,a,b,c,d"], "a,b,c,d"),
    ],
)
def test_a_name_is_made_of_its_header_rows(header, names):
    frame = record(names=names.split(","))
    same(read([*header, *lines_of(frame)]), frame)


def test_numbers_under_the_headings_of_a_table_without_times():
    rows = lines_of(record(names="abcd"), lambda time: f"P{time.day}")
    table = read(["Plot,Heat,,Damp,", ",10,20,10,20", *rows])
    assert table.columns == ["Plot", "Heat 10", "Heat 20", "Damp 10", "Damp 20"]
    assert len(table.frame) == len(rows)


def test_a_header_row_that_is_given_stands_alone():
    lines = [",Feed,,Drain,", "When,a,b,c,d", *lines_of(record(names="abcd"))]
    assert read(lines, header_row=2).columns == list("abcd")


def test_details_of_the_channels_are_not_data():
    frame = record(names=["Heat", "Damp"])
    rows = (f"{i},{line}" for i, line in enumerate(lines_of(frame)))
    table = read([",Time,1,2", "Probe,,771,771", "Measures,,Heat,Damp", *rows])
    assert table.frame[["Heat", "Damp"]].equals(frame)


@few
@given(seeds, st.lists(st.integers(2, 4), min_size=1, max_size=3), st.booleans(), st.integers(0, 3))
def test_merged_headings(tmp_path_factory, seed, widths, titled, margin):
    groups = dict(zip(["Feed", "Drain", "Vent"], widths, strict=False))
    parts = ["Zinc", "Iron", "Lead", "Salt"]
    frame = record(
        seed, 30, names=[f"{g} {p}" for g in groups for p in parts[: groups[g]]] + ["Load"]
    )
    path, top, right = (
        tmp_path_factory.mktemp("book") / "a.xlsx",
        int(titled),
        margin + sum(widths) + 1,
    )
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet, left = book.add_worksheet(), margin + 1
        if titled:
            sheet.merge_range(0, margin, 0, right, "Monthly report")
        sheet.merge_range(top, margin, top + 1, margin, "When")
        sheet.merge_range(top, right, top + 1, right, "Load")
        for group, width in groups.items():
            sheet.merge_range(top, left, top, left + width - 1, group)
            sheet.write_row(top + 1, left, parts[:width])
            left += width
        for row, cells in enumerate(frame.itertuples(), top + 2):
            sheet.write_row(row, margin, cells)
    same(read_table(path), frame)


def test_labels_merged_down_and_durations(tmp_path):
    hours = np.random.default_rng(0).integers(4, 160, 30) / 4
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Recipe", "Soak", "Yield"])
        for block, recipe in enumerate("XYX"):
            sheet.merge_range(1 + 10 * block, 0, 10 + 10 * block, 0, recipe)
        sheet.write_column(1, 1, hours / 24, book.add_format({"num_format": "[h]:mm"}))
        sheet.write_column(1, 2, hours % 7)
    table = read_table(tmp_path / "a.xlsx")
    assert "".join(table.frame.Recipe) == "X" * 10 + "Y" * 10 + "X" * 10
    np.testing.assert_allclose(table.frame.Soak, hours)
    assert table.units == {"Soak": "h"}


def test_merged_cells_of_an_ods_file(tmp_path):
    def cell(text, down=1, across=1):
        kind = f'"float" office:value="{text}"' if isinstance(text, float) else '"string"'
        spans = f'table:number-rows-spanned="{down}" table:number-columns-spanned="{across}"'
        opening = f"table:table-cell office:value-type={kind} {spans}"
        return f"<{opening}><text:p>{text}</text:p></table:table-cell>"

    margin, covered = (
        '<table:table-cell table:number-columns-repeated="2"/>',
        "<table:covered-table-cell/>",
    )
    rows = [cell("Recipe", down=2) + cell("In", across=2) + covered + cell("Out", across=2)]
    rows.append(covered + 2 * (cell("pH") + cell("Zinc")))
    for i in range(9):
        values = "".join(cell(i + j / 4) for j in range(4))
        rows.append((covered if i % 3 else cell("XYZ"[i // 3], down=3)) + values)
    body = "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
    above = f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
    with ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml", f'<table:table table:name="A &amp; B">{above}{body}</table:table>'
        )
    frame = read_table(tmp_path / "a.ods").frame
    assert list(frame) == ["Recipe", "In pH", "In Zinc", "Out pH", "Out Zinc"]
    assert "".join(frame.Recipe) == "XXXYYYZZZ"


def test_a_gzipped_table(tmp_path, monkeypatch):
    frame, file = record(), tmp_path / "a.csv.gz"
    frame.to_csv(file)
    same(read_table(file), frame)
    with pytest.raises(InputError, match="damaged"):
        read_bytes(file.read_bytes()[:-20], "cut.gz")
    monkeypatch.setattr("varsieve.engine.reading.reader.MAX_TEXT_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(file)


def test_a_duration_beside_the_date_is_no_time_of_day():
    spelled = ["26:30:00", "1:15", "1 day 2:00:00", "3h 45min"] * 3
    table = read(["Day,Soak,y", *(f"2021-03-1{i // 4},{d},{i}" for i, d in enumerate(spelled))])
    assert list(table.frame.Soak) == [26.5, 1.25, 26, 3.75] * 3


@pytest.mark.parametrize("cell", ["H3", "B90", "Z500", "A1048576", "XFD2", "XFD1048576"])
@pytest.mark.parametrize("value", ["to check", 7, None])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_stray_cell_costs_nothing(tmp_path, cell, value, elsewhere):
    frame = record(rows=30).reset_index(drop=True)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        notes, sheet = book.add_worksheet(), book.add_worksheet()
        notes.write_row(0, 0, ["Version", 2])
        for row, cells in enumerate([frame.columns, *frame.to_numpy()]):
            sheet.write_row(row, 0, cells)
        (notes if elsewhere else sheet).write(cell, value, book.add_format({"bold": True}))
    same(read_table(tmp_path / "a.xlsx"), frame)


KEYWORDS = [
    *(f"Setting_{letter}\t{i}" for i, letter in enumerate("abcdefghijklmnop")),
    "Date\t2019/07/22\t2019/07/22",
    "Samples\t100\t100",
    "Delta\t1.0\t1.0",
    "***End***",
]


@few
@given(
    seeds, st.integers(4, 40), st.booleans(), st.booleans(), st.sampled_from(["\n", "\r", "\r\n"])
)
def test_keywords_are_never_data(seed, rows, named, blank_first, end):
    frame = record(seed, rows)
    lines = lines_of(frame, lambda time: "" if blank_first else f"{time.hour / 8}", "\t")
    read_back = read([*KEYWORDS, *["X\ta\tb"] * named, *lines], end).frame
    np.testing.assert_array_equal(read_back.iloc[:, -2:], frame)
    assert list(read_back)[-2:] == (["a", "b"] if named else ["Column 2", "Column 3"])


def test_each_part_of_a_file_brings_its_keywords():
    frame = record(rows=40)
    part = [*KEYWORDS, "X\ta\tb", *lines_of(frame, lambda time: str(time.hour / 8), "\t")]
    assert list(read(part * 3).frame.b) == list(frame.b) * 3


def test_a_first_sample_with_a_word_for_its_number_is_data():
    assert (
        len(read(["Sample,a,b", "Blank,0.1,0.2", *(f"{i},1.5,{i % 3}" for i in range(9))]).frame)
        == 10
    )


def test_a_typical_year_without_a_header_keeps_its_order():
    frame = record(rows=24 * 70, names="abcdefgh", start="1995")
    years = {1: 1995, 2: 1988, 3: 2003}
    lines = lines_of(frame, lambda t: f"{years[t.month]},{t.month},{t.day},{t.hour + 1}")
    seasons = "PERIODS,3," + ",".join(f"Week {i},Typical,7/{i}" for i in range(1, 4))
    table = read(["PLACE,Here,10.5,20.5", seasons, "REMARK,none", *lines])
    same(table, frame.shift(freq="h").set_axis([f"Column {j}" for j in range(5, 13)], axis=1))


def ending(time, spelling):
    """Midnight as the 24th hour of the day before."""
    before = time - pd.Timedelta(hours=1)
    return spelling.format(before, before.hour + 1)


@few
@given(
    seeds,
    st.sampled_from(
        [
            ("Quand", lambda t: ending(t, " {:%m/%d}  {:02}:00:00")),
            ("Quand", lambda t: f"{t:%b %d %H:%M}"),
            ("Quand", lambda t: f"{t:%d.%m. %H:%M}"),
            ("Quand", lambda t: f"{t.month}月{t.day}日 {t:%H:%M}"),
            ("Dia,Leitura", lambda t: f"{t:%Y-%m-%d,%H%M}"),
            ("Dia,Leitura", lambda t: f"{t:%Y/%m/%d,%H%M} UTC"),
            ("Dia,Leitura", lambda t: f"{t:%Y%m%d,%H%M%S}"),
            ("Dia,Leitura", lambda t: ending(t, "{:%Y-%m-%d},{:02}00")),
            ("Vuosi,Kk,Pv,Klo", lambda t: f"{t:%Y,%m,%d,%H}"),
            ("Dag,Maand,Jaar,Uur", lambda t: f"{t:%d,%m,%Y,%H:%M}"),
            ("Vuosi,Kk,Pv,Klo", lambda t: f'"{t.year:,}",{t:%m,%d,%H}'),
            ("Taken", lambda t: f"{t.to_julian_date() - 2415018.5:.6f}"),
            ("Rok,Den,Cas", lambda t: f"{t:%Y,%j,%H%M}"),
            ("Month,Day,Hour", lambda t: ending(t, "{:%m,%d},{}")),
        ]
    ),
)
def test_times_are_known_by_their_values(seed, layout):
    frame = record(seed, 80, start=pd.Timestamp("2001-01-02 01:00") + pd.Timedelta(days=seed % 360))
    same(read([f"{layout[0]},a,b", *lines_of(frame, layout[1])]), frame)


@pytest.mark.parametrize(
    ("header", "spelling", "step", "start"),
    [
        ("When", "%d-%b", "D", "2001-12-01"),
        ("When", "%b %d", "D", "2000-02-01"),
        ("When", "%b-%y", "MS", "2009-01-01"),
        ("When", "%H:%M:%S", "40min", "2001-01-01"),
    ],
)
def test_stamps_that_leave_something_out(header, spelling, step, start):
    frame = record(step=step, start=start)
    same(read([f"{header},a,b", *lines_of(frame, lambda time: f"{time:{spelling}}")]), frame)


def test_numbered_half_hours():
    frame = record(rows=100, step="30min")
    lines = lines_of(frame, lambda t: f"{t:%Y-%m-%d},{2 * t.hour + t.minute // 30 + 1}")
    same(read(["Day,Slot,a,b", *lines]), frame)


def test_plots_and_ratios_are_not_dates():
    plots = (
        f"{y},{b},{p},{b * p % 5}.5" for y in (2019, 2020) for b in (1, 2, 3) for p in range(1, 7)
    )
    assert not read(["Season,Block,Plot,Yield", *plots]).has_times
    assert not read(
        ["Mix,y", *(f"{mix},{i}" for i, mix in enumerate(["10/20", "05/15"] * 5))]
    ).has_times


def test_times_filled_down_lose_their_drift(tmp_path):
    frame = record(rows=9000, start="2010")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["When", "a"])
        serials = np.cumsum([40179, *[1 / 24] * 8999])
        sheet.write_column(1, 0, serials, book.add_format({"num_format": "yyyy-mm-dd hh:mm"}))
        sheet.write_column(1, 1, frame.a)
    same(read_table(tmp_path / "a.xlsx"), frame[["a"]])


def test_true_fractions_of_a_second_stay():
    frame = record(step="1100ms")
    same(read(["When,a,b", *lines_of(frame)]), frame)


@pytest.mark.parametrize(
    "copy",
    [
        lambda t: f"{t.to_julian_date() - 2415018.5:.5f}",
        lambda t: f"{t.timestamp() * 1000:.0f}",
        lambda t: f"{t:%Y%m%d%H%M}",
        lambda t: f"{t:%H:%M}",
    ],
)
def test_a_second_copy_of_the_time_is_left_out(copy):
    frame = record()
    lines = ["When,Again,a,b", *lines_of(frame, lambda time: f"{time},{copy(time)}")]
    same(read(lines), frame)
    assert "Again" in read(lines, numbers=["Again"]).columns


@few
@given(seeds, st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d-%b", "%m月%d日"]), st.integers(1, 4))
def test_times_across_the_top(seed, spelling, variables):
    frame = record(seed, 20, "D", ["Flow", "Heat", "Level", "Load"][:variables], "2001-05-20")
    turned = frame.set_axis(frame.index.strftime(spelling)).T
    turned.insert(0, "Unit", "kW")
    weekdays = ",".join(["", "", *frame.index.strftime("%a")])
    table = read([*[weekdays] * (seed % 2), *turned.to_csv(index_label="Tag").splitlines()])
    same(table, frame)
    assert table.units == dict.fromkeys(frame, "kW")


@few
@given(
    seeds,
    st.sampled_from(["Stage{:02}", "Stage_{}"]),
    st.sampled_from(["", "-9999"]),
    st.booleans(),
)
def test_a_row_per_month(seed, heading, filler, in_parts):
    frame = record(seed, 365, "D", ["Stage"], "2021")
    lines = [
        ",".join(
            ["Year,Month" if in_parts else "Month", "Highest", *map(heading.format, range(1, 32))]
        )
    ]
    for month, days in frame.Stage.resample("MS"):
        cells = [f"{month:%Y,%m}" if in_parts else f"{month:%Y-%m-%d}", days.max(), *days]
        lines.append(",".join(map(str, cells + [filler] * (31 - len(days)))))
    same(read(lines), frame)


@pytest.mark.parametrize("heading", ["H{}", "{:02}:00"])
def test_a_row_per_day(heading):
    frame = record(rows=120, names=["Value"], start="2021-03-14 01:00")
    days = pd.DataFrame(frame.to_numpy().reshape(5, 24), frame.index[::24].date)
    lines = days.to_csv(header=[heading.format(hour) for hour in range(1, 25)]).splitlines()
    same(read(lines), frame)
    assert read(lines, shape="wide").frame.shape == (5, 24)


@pytest.mark.parametrize(("step", "sensors"), [("D", 24), ("MS", 31)])
def test_numbered_sensors_stay_columns(step, sensors):
    frame = record(step=step, names=[f"T{j + 1}" for j in range(sensors)])
    same(read(frame.to_csv().splitlines()), frame)


@pytest.mark.parametrize("name", ["Humic acid", "Melt index", "Hold time", "Air quality", "Min"])
def test_a_measurement_is_kept_whatever_its_name(name):
    sites = {site: record(seed, names=[name, "y"]) for seed, site in enumerate("AB")}
    table = read(pd.concat(sites, names=["Plant", "When"]).to_csv().splitlines())
    assert (table.site, table.columns) == ("Plant", ["Plant", name, "y"])


def test_measurements_that_are_named_like_times():
    frame = record(step="D", names=["Hours", "Min"])
    same(
        read(["Year,Month,Day,Hours,Min", *lines_of(frame / 2, lambda t: f"{t:%Y,%m,%d}")]),
        frame / 2,
    )
    seconds = np.random.default_rng(0).integers(31_000, 50_000, 30)
    assert not read(["y,Hold time", *(f"{s % 7},{s}" for s in seconds)]).has_times


def test_labels_keep_their_spelling_all_through_a_large_file():
    lines = ["Line,a,b,c", *["01,1,2,3", "02,4,5,6"] * 150_000, *["B1,7,8,9"] * 80_000]
    assert set(read(lines).frame.Line) == {"01", "02", "B1"}
    assert set(read(lines[:9], categories=["Line"]).frame.Line) == {"01", "02"}


def test_a_blank_is_a_label_among_labels_but_not_among_remarks():
    alarms, remarks = (
        ["", "High", "", "High", "?", "High"] * 3,
        ["Leak", "", "New pump", *[""] * 15],
    )
    lines = [
        "y,Alarm,Remark",
        *(f"{i},{a},{r}" for i, (a, r) in enumerate(zip(alarms, remarks, strict=True))),
    ]
    frame = read(lines).frame
    assert frame.Alarm.value_counts().to_dict() == {"High": 9, "(blank)": 6}
    assert frame.Remark.count() == 2
    assert read(lines, missing=["(blank)"]).frame.Alarm.count() == 9


def test_text_as_other_systems_store_it():
    table = read(["De\u0301bit,Mode", *(f"{i}.5,E\u0301te\u0301" for i in range(20)), "inf,Été\0"])
    assert (table.columns, set(table.frame.Mode)) == (["Débit", "Mode"], {"Été"})
