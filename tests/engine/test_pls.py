"""Partial least squares against scikit-learn and known answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from tables import factors, labels, noise

from varsieve.engine import select
from varsieve.engine.learners.pls import PlsModel


@pytest.mark.parametrize("targets", [1, 3])
def test_predictions_equal_scikit_learns(targets):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 7)).cumsum(axis=1)
    y = x @ rng.normal(size=(7, targets)) + rng.normal(size=(80, targets))
    found = PlsModel.fit(x.T, y.T, 4).predictions(x.T)
    for components in (1, 4):
        reference = PLSRegression(components, scale=False, tol=1e-16, max_iter=5000).fit(x, y)
        np.testing.assert_allclose(found[components].T, reference.predict(x), atol=1e-5)


def test_vip_scores_and_coefficients_follow_their_formulas():
    table = factors(0)
    reference = PLSRegression(3).fit(table.drop(columns="y"), table.y)
    explained = reference.y_loadings_[0] ** 2 * (reference.x_scores_**2).sum(axis=0)
    vip = np.sqrt(12 * reference.x_weights_**2 @ explained / explained.sum())
    result = select(table, "y", method="pls", components=3, extend=False)
    found = result.tables["VIP scores"]
    np.testing.assert_allclose(found.VIP, vip, atol=1e-5)
    slopes = reference.coef_[0] * table.std().iloc[:-1] / table.y.std()
    np.testing.assert_allclose(found["Standardised coefficient"], slopes, atol=1e-5)
    assert labels(result) == set(found.index[vip > 1])


def test_the_band_of_a_spectrum_is_found_among_more_channels_than_rows():
    rng = np.random.default_rng(0)
    bands = np.exp(-0.5 * ((np.arange(150) - np.array([[30], [75], [120]])) / 5) ** 2)
    amounts = rng.random((90, 3))
    table = pd.DataFrame(amounts @ bands + 0.05 * rng.normal(size=(90, 150))).add_prefix("c")
    result = select(table.assign(y=amounts[:, 1] + 0.03 * rng.normal(size=90)), "y", method="pls")
    channels = {int(label[1:]) for label in labels(result)}
    assert set(range(70, 81)) <= channels <= set(range(60, 91))


def test_an_input_below_the_usual_limit_is_kept_where_the_model_needs_it():
    table = noise(600, "abcdy").assign(y=lambda t: 10 * t.a + 3 * t.b + t.y)
    assert labels(select(table, "y", method="pls")) == {"a", "b"}
    assert labels(select(table, "y", method="pls", extend=False)) == {"a"}


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_nothing(seed):
    assert not select(noise(200, "abcdefghijy", seed), "y", method="pls").selected
