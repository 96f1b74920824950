"""What every method in the catalogue promises."""

import numpy as np
import pytest
from tables import factors, labels, noise, plain

from varsieve.engine import InputError, Table, select
from varsieve.engine.candidates.preparation import prepare
from varsieve.engine.candidates.question import Question
from varsieve.engine.core.monitor import Monitor, Step
from varsieve.engine.core.options import options_of
from varsieve.engine.methods.catalog import METHODS
from varsieve.engine.methods.runner import run


def each(methods):
    return pytest.mark.parametrize("method", list(methods), ids=lambda method: method.name)


every = each(METHODS)
selectors = each(m for m in METHODS if m.traits.sees_target)
reductions = each(m for m in METHODS if not m.traits.sees_target)


def outcome(result):
    return [(c.label, round(c.score, 3)) for c in result.selected]


@selectors
def test_finds_plain_inputs(method):
    assert labels(select(plain(), "y", method=method.name)) == {"a", "c"}


@selectors
def test_finds_the_inputs_of_classes_or_says_why_not(method):
    table = plain(500).assign(y=lambda t: t.y > 0)
    if method.name == "box-jenkins":
        with pytest.raises(InputError, match="needs a numeric target"):
            select(table, "y", method=method.name)
    else:
        assert labels(select(table, "y", method=method.name)) == {"a", "c"}


@selectors
def test_keeps_a_category_whole(method):
    table = noise(400, "abcy").assign(kind=np.random.default_rng(1).choice(list("pqrs"), 400))
    table["y"] += table.kind.map({"p": 0, "q": 3, "r": -2, "s": 1})
    assert labels(select(table, "y", method=method.name)) == {"kind"}


@every
def test_ignores_threads_column_order_and_units(method):
    table = plain()
    first = outcome(select(table, "y", method=method.name, threads=1))
    assert outcome(select(table.iloc[:, ::-1], "y", method=method.name, threads=2)) == first
    rescaled = table.assign(a=table.a * 1000 + 5, y=table.y / 50)
    assert outcome(select(rescaled, "y", method=method.name)) == first


@every
def test_honours_forced_inputs_and_the_cap(method):
    forced = select(plain(), "y", method=method.name, force=["f"])
    assert {c.label for c in forced.selected if c.forced} == {"f"}
    assert len(select(plain(), "y", method=method.name, max_inputs=1).selected) == 1
    assert labels(select(plain(), "y", method=method.name, force=["f"], max_inputs=1)) == {"f"}


@every
def test_stops_when_cancelled_and_keeps_its_steps(method):
    monitor = Monitor(listen=lambda event: isinstance(event, Step) and monitor.cancelled.set())
    result = run(prepare(Table.from_frame(plain()), Question(target="y")), method(), monitor)
    assert result.cancelled
    (step,) = result.steps
    assert (step.candidate.label in labels(result)) == (step.action == "added")


@every
def test_refuses_too_few_rows(method):
    with pytest.raises(InputError, match="Only 4 rows are complete"):
        select(plain(4), "y", method=method.name)


@every
@pytest.mark.parametrize("shape", [(10, 60), (24, 30), (5, 1), (200, 1)])
def test_extreme_shapes_get_an_answer_or_a_reason(method, shape):
    table = noise(shape[0], [*map(str, range(shape[1])), "y"])
    prepared = prepare(Table.from_frame(table), Question(target="y"))
    if reason := method().why_unsuitable(prepared.data):
        assert any(cause in reason for cause in ("rows", "subsets"))
    else:
        result = run(prepared, method(), Monitor())
        assert np.isfinite([c.score for c in result.selected]).all()
        assert len(result.selected) < shape[0] or not method.traits.sees_target


@selectors
def test_keeps_to_its_traits(method):
    curved = noise(500, "abcdy").assign(y=lambda t: t.b**2 + 0.3 * t.y)
    if method.traits.non_linear:
        assert labels(select(curved, "y", method=method.name)) == {"b"}
    twinned = plain(500).assign(b=lambda t: t.a + 0.05 * t.b)
    twins = labels(select(twinned, "y", method=method.name)) & {"a", "b"}
    assert len(twins) == (1 if method.traits.redundancy else 2)


@reductions
@pytest.mark.parametrize("seed", range(5))
def test_a_reduction_keeps_one_of_each_factor_and_never_sees_the_target(method, seed):
    table = factors(seed)
    found = select(table, "y", method=method.name, seed=seed)
    assert sorted(label[0] for label in labels(found)) == ["p", "q", "r"]
    assert outcome(select(table.assign(y=table.q1), "y", method=method.name, seed=seed)) == outcome(
        found
    )


@selectors
@pytest.mark.parametrize("stage", ["som", "pca", "ica"])
def test_any_reduction_can_come_first(method, stage):
    result = select(factors(0), "y", method=method.name, first_stage=stage)
    assert sorted(label[0] for label in labels(result)) == ["p", "r"]
    assert "kept 3 of the 12" in result.findings[0]


CHANGES = {
    "significance": 0.45,
    "draws": 21,
    "beta": 2,
    "threshold": 0.6,
    "theta": 0.3,
    "eigenvalue": 0.01,
    "variance": 0.2,
    "components": 1,
    "likeness": 0.05,
    "side": 2,
    "population": 9,
    "generations": 2,
    "patience": 1,
    "evaporation": 0.9,
    "hidden": 2,
    "penalty": 30,
    "runs": 1,
    "strip": 20,
    "good_enough": 50,
    "most_units": 0,
    "margin": 10,
    "guided": False,
    "recheck": False,
    "refit": False,
    "extend": False,
}


@every
def test_every_option_changes_the_run(method):
    table = factors(0, 120)[["p0", "p1", "q0", "r0", "y"]].assign(mirror=lambda t: -t.q0)
    table["decoy"] = table.p0 - table.r0 + 0.5 * noise(120, seed=9).a
    table["y"] += 2 * (table.p0 - table.r0)

    def trace(**options):
        result = select(table, "y", method=method.name, **options)
        return result.steps, result.findings, repr(result.charts)

    usual = trace()
    for option in (o for o in options_of(method) if o.name != "max_inputs"):  # It has its own test.
        values = set(option.choices) - {option.default} or {CHANGES[option.name]}
        for value in values - {"pca", "ica"}:
            assert trace(**{option.name: value}) != usual, (option.name, value)
