"""The statistics that several methods share, against known answers."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from tables import plain

from varsieve.engine import select
from varsieve.engine.stats.box_cox import BoxCoxFamily
from varsieve.engine.stats.one_se import Score, one_standard_error
from varsieve.engine.stats.quiet import without_convergence_warnings
from varsieve.engine.stats.regression import least_squares


@pytest.mark.parametrize("side", [1, -1])
def test_box_cox_transforms_are_standardised_invertible_and_know_their_slopes(side):
    y = 50 + side * np.random.default_rng(0).lognormal(size=300)
    for transform in BoxCoxFamily(y).transforms:
        z = transform.apply(y)
        assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=1e-9)
        np.testing.assert_allclose(transform.invert(z), y)
        slopes = (transform.apply(y + side * 1e-7) - z) / (side * 1e-7) * y.std()
        assert transform.log_slope == pytest.approx(np.log(slopes).sum(), abs=0.01)
        assert np.isfinite(transform.apply(np.array([-1e6, 1e6]))).all()


def test_box_cox_takes_a_logarithm_only_where_errors_multiply():
    x, e = np.random.default_rng(0).normal(size=(2, 500))
    design = np.array([np.ones(500), x])

    def power(y):
        return BoxCoxFamily(y).best(lambda z: z - least_squares(design, z), margin=5).power

    assert (power(np.exp(x + 0.2 * e)), power(x + 0.2 * e)) == (0, 1)


def test_the_one_standard_error_rule():
    scores = [Score(1.0, 0.1), Score(0.54, 0.2), Score(0.5, 0.05), Score(0.52, 0.05)]
    assert one_standard_error(scores, [0, 1, 2, 3]) == 1
    assert one_standard_error(scores, [3, 2, 1, 0]) == 3


def test_threads_silence_warnings_at_the_same_time_and_leave_the_filters_as_they_were():
    together, before = Barrier(2), list(warnings.filters)

    def is_silenced(_):
        with without_convergence_warnings():
            together.wait(30)
            return warnings.filters[0][:3] == ("ignore", None, ConvergenceWarning)

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(is_silenced, range(2)))
    assert warnings.filters == before


@pytest.mark.parametrize("seed", [0, 1, 14, 26])
def test_rounding_among_tied_inputs_does_not_move_a_pmis_score(seed):
    table = plain(seed=seed).assign(a=lambda t: (t.a * 100).round())
    first, moved = (
        [step.score for step in select(table.assign(a=a), "y", method="pmis").steps]
        for a in (table.a, table.a + 1e10)
    )
    assert moved == pytest.approx(first, rel=1e-5)
