import numpy as np
import pandas as pd
import pytest

from varsieve.engine import read_table


def read(tmp_path, stamps):
    values = np.random.default_rng(0).normal(size=(len(stamps), 2))
    pd.DataFrame(values, stamps, ["a", "b"]).to_csv(tmp_path / "log.csv", index_label="Sample")
    return read_table(tmp_path / "log.csv")


@pytest.mark.parametrize("start", ["2019-03-31", "2019-04-29", "2019-02-27", "2020-02-27"])
@pytest.mark.parametrize("mark", ["-", " ", "/"])
def test_a_day_and_an_hour_run_on_through_months_of_any_length(tmp_path, start, mark):
    times = pd.date_range(start, periods=300, freq="6h").delete([7, 8, 9])
    frame = read(tmp_path, [f"{t.day}{mark}{t:%H:%M}" for t in times]).frame
    assert list(frame) == ["a", "b"]
    assert (frame.index - frame.index[0]).equals(times - times[0])
    assert frame.index.day.equals(times.day)


def test_days_and_hours_in_no_order_are_not_the_time(tmp_path):
    drawn = np.random.default_rng(1).integers(1, 24, (100, 2))
    assert not read(tmp_path, [f"{day}-{hour:02}:00" for day, hour in drawn]).has_times
