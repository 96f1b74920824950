"""What every method in the catalogue promises."""

import pytest
from tables import labels, noise, plain

from varsieve.engine import InputError, Table, select
from varsieve.engine.catalog import METHODS
from varsieve.engine.data.candidates import prepare
from varsieve.engine.data.question import Question
from varsieve.engine.monitor import Monitor, Step
from varsieve.engine.runner import run


@pytest.fixture(params=METHODS, ids=lambda method: method.name)
def method(request):
    return request.param


def outcome(result):
    return [(c.label, round(c.information, 4)) for c in result.selected]


def test_finds_plain_inputs(method):
    assert labels(select(plain(), "y", method=method.name)) == {"a", "c"}


def test_finds_plain_inputs_of_classes(method):
    assert labels(select(plain(500).assign(y=lambda t: t.y > 0), "y", method=method.name)) == {
        "a",
        "c",
    }


def test_ignores_threads_column_order_and_units(method):
    table = plain()
    first = outcome(select(table, "y", method=method.name, threads=1))
    assert outcome(select(table.iloc[:, ::-1], "y", method=method.name, threads=2)) == first
    assert (
        outcome(select(table.assign(a=table.a * 1000 + 5, y=table.y / 50), "y", method=method.name))
        == first
    )


def test_honours_forced_inputs_and_the_cap(method):
    forced = select(plain(), "y", method=method.name, force=["f"])
    assert {c.label for c in forced.selected if c.forced} == {"f"}
    assert len(select(plain(), "y", method=method.name, max_inputs=1).selected) == 1
    assert labels(select(plain(), "y", method=method.name, force=["f"], max_inputs=1)) == {"f"}


def test_stops_when_cancelled_and_keeps_its_steps(method):
    monitor = Monitor(listen=lambda event: isinstance(event, Step) and monitor.cancelled.set())
    result = run(prepare(Table.from_frame(plain()), Question(target="y")), method(), monitor)
    assert result.cancelled
    assert labels(result) == {step.candidate.label for step in result.steps} != set()


def test_refuses_too_few_rows(method):
    with pytest.raises(InputError, match="at least 5"):
        select(plain(4), "y", method=method.name)


@pytest.mark.parametrize("classes", [False, True])
def test_survives_few_rows_and_many_columns(method, classes):
    table = noise(10, [*map(str, range(60)), "y"])
    result = select(table.assign(y=table.y > 0) if classes else table, "y", method=method.name)
    assert len(result.selected) < 10


def test_keeps_to_its_traits(method):
    curved = noise(500, "abcdy").assign(y=lambda t: t.b**2 + 0.3 * t.y)
    if method.traits.non_linear:
        assert labels(select(curved, "y", method=method.name)) == {"b"}
    twinned = plain(500).assign(b=lambda t: t.a + 0.05 * t.b)
    assert len(labels(select(twinned, "y", method=method.name)) & {"a", "b"}) == (
        1 if method.traits.redundancy else 2
    )
