"""Rules that leave rows out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsieve.engine import InputError, Table
from varsieve.engine.candidates.skipping import period_rule, skipped_rows

DAYS = pd.date_range("2021-01-01", periods=120)
AUTUMN = pd.date_range("2021-10-31", periods=12, freq="30min", tz="Europe/Berlin")
INDEXES = [
    DAYS.append(pd.date_range("2021-05-01", periods=60, freq="h")),
    AUTUMN,
    AUTUMN.tz_localize(None),
    pd.date_range("2021", periods=20, freq="250ms"),
    pd.RangeIndex(20),
]


def table_on(index):
    return Table.from_frame(pd.DataFrame({"Flow": 100.0 * np.arange(len(index))}, index))


@given(st.sampled_from(INDEXES), st.data())
def test_a_dragged_period_leaves_out_exactly_its_rows(index, data):
    first, last = sorted(data.draw(st.integers(0, len(index) - 1)) for _ in range(2))
    table = table_on(index)
    skipped = skipped_rows(table, period_rule(table, first, last))
    assert list(np.flatnonzero(skipped)) == list(range(first, last + 1))


def test_a_period_is_spelled_as_plainly_as_it_can_be():
    assert period_rule(table_on(DAYS), 1, 3) == "2021-01-02..2021-01-04"
    assert period_rule(table_on(AUTUMN), 5, 6) == (
        "2021-10-31 02:30:00+02:00..2021-10-31 02:00:00+01:00"
    )


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("2021-01-09..2021-01-01", 9),
        ("2021-03..2021-02", 59),
        ("2021-02", 28),
        ("..2021-01", 31),
        ("2021-04-29..", 2),
        ("rows 25..10", 16),
        ("Flow < 250,5", 3),
    ],
)
def test_a_rule_means_what_it_says(rule, rows):
    assert skipped_rows(table_on(DAYS), rule).sum() == rows


@pytest.mark.parametrize("rule", ["Flow < 1,000", "01/02/2021", "2021-13-45"])
def test_an_unclear_rule_is_refused(rule):
    with pytest.raises(InputError, match=rule):
        skipped_rows(table_on(DAYS), rule)
