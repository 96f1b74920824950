import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from tables import noise, plain

from varsieve.engine import InputSelector, LagSelector


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore:Skipping check")
@pytest.mark.parametrize("kind", [InputSelector, LagSelector])
def test_scikit_learns_own_checks(kind):
    assert "passed" in {check["status"] for check in check_estimator(kind())}


def test_the_selector_in_a_search():
    x, y = plain().drop(columns="y"), plain().y
    pipeline = make_pipeline(InputSelector(), LinearRegression())
    search = GridSearchCV(pipeline, {"inputselector__max_inputs": [1, None]}, cv=2).fit(x, y)
    assert list(search.best_estimator_[0].get_feature_names_out()) == ["a", "c"]


def test_whole_numbers_are_classes():
    x, y = plain().drop(columns="y").to_numpy(), (plain().y > 0).astype(int)
    assert InputSelector().fit(x, y).result_.data.is_classes
    assert cross_val_score(make_pipeline(InputSelector(), LogisticRegression()), x, y).mean() > 0.9


def test_lags_follow_the_clock_in_any_row_order():
    x = noise(400).set_axis(pd.date_range("2020-01-01", periods=400))
    y = (x.a.shift(2) + 0.2 * noise(400, "y", 1).y.to_numpy()).fillna(0)
    pipeline = make_pipeline(LagSelector(lags=range(5)), SimpleImputer(), LinearRegression())
    assert pipeline.fit(x[:300], y[:300]).score(x[300:], y[300:]) > 0.9
    assert list(pipeline[0].get_feature_names_out()) == ["a(t-2)"]
    built = pipeline[0].transform(x.iloc[[4, 0, 2, 3]])
    np.testing.assert_array_equal(built[:, 0], [x.a.iloc[2], np.nan, x.a.iloc[0], np.nan])


def delayed_pair():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"])
    return x, x.a.shift(2).fillna(0) + 0.1 * x.b.sample(frac=1, random_state=0).to_numpy()


def test_shuffled_rows_go_back_in_order_or_are_refused():
    x, y = delayed_pair()
    order = np.random.default_rng(1).permutation(400)
    selector = LagSelector(lags=range(4)).fit(x.iloc[order], y.iloc[order])
    assert list(selector.get_feature_names_out()) == ["a(t-2)"]
    np.testing.assert_array_equal(selector.transform(x.iloc[order])[:, 0], x.a.shift(2).iloc[order])
    with pytest.raises(ValueError, match="shuffled split"):
        selector.transform(x.iloc[order[:100]])
    timed = x.set_axis(pd.date_range("2020", periods=400))
    with pytest.raises(ValueError, match="shuffled split"):
        LagSelector(lags=range(4)).fit(timed, y.to_numpy()).transform(timed.iloc[order[:160]])


def test_names_out_follow_the_names_given():
    x, y = delayed_pair()
    selector = LagSelector(lags="auto").fit(x.to_numpy(), y.to_numpy())
    assert list(selector.get_feature_names_out(["Rain", "Wind"])) == ["Rain(t-2)"]
    with pytest.raises(ValueError, match="input_features"):
        selector.get_feature_names_out(["Rain"])
