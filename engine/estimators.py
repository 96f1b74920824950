"""The engine as steps of a scikit-learn Pipeline."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.dataset import MOST_CLASS_CODES
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table, distinct_names
from varsieve.engine.methods.runner import select

_SPARSEST = 2
_SCATTERED = (
    "Most rows lack the rows that their lags need, as after a shuffled split: split the rows "
    "into unbroken stretches, for instance with TimeSeriesSplit or shuffle=False."
)


class _Selecting(BaseEstimator):  # type: ignore[misc]
    method: str
    max_inputs: int | None
    seed: int
    options: Mapping[str, Any] | None

    def _select(self, X: Any, y: Any, **settings: Any) -> Self:
        is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        values, y = validate_data(self, X, y, ensure_all_finite="allow-nan", ensure_min_samples=2)
        target = pd.Series(y).infer_objects()
        if is_categorical or (target.dtype.kind in "iu" and target.nunique() <= MOST_CLASS_CODES):
            target = target.astype("category")
        frame, name = self._frame(X, values, target.array)
        self.result_ = select(
            frame,
            name,
            method=self.method,
            max_inputs=self.max_inputs,
            seed=self.seed,
            **settings,
            **(self.options or {}),
        )
        return self

    def _names(self) -> list[str]:
        plain = [f"x{j}" for j in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", plain))

    def _frame(self, X: Any, values: Floats, target: Any) -> tuple[pd.DataFrame, str]:
        """The columns of `X` under its times, with the target under a name of its own."""
        index = getattr(X, "index", None)
        times = index if isinstance(index, pd.DatetimeIndex) else None
        *names, name = distinct_names([*self._names(), "y"])
        return pd.DataFrame(values, times, names).assign(**{name: target}), name

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        return tags


class InputSelector(SelectorMixin, _Selecting):  # type: ignore[misc]
    """Keeps the columns that a method selects.

    Parameters
    ----------
    method, max_inputs, seed
        As for `select`.
    options
        The method's own options.

    Attributes
    ----------
    result_
        The `Result`. Text, booleans, categories and at most 20 different integers in `y` are
        taken as classes.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        max_inputs: int | None = None,
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.method, self.max_inputs, self.seed, self.options = method, max_inputs, seed, options

    def fit(self, X: Any, y: Any) -> Self:
        return self._select(X, y, lags=[0])

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.isin(self._names(), [chosen.column for chosen in self.result_.selected])


class LagSelector(TransformerMixin, _Selecting):  # type: ignore[misc]
    """Selects among the lags of the columns, and builds the selected ones.

    Lags follow a DatetimeIndex, or else the rows' order. A value from before the first row, or from
    an absent time, is NaN. Shuffled rows of a DataFrame are put back in the order of its index.
    The other parameters and `result_` are those of `InputSelector`.

    Parameters
    ----------
    lags
        How many steps before `y` each column is offered, or "auto" to find the lags.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        lags: Iterable[int] | str = (0,),
        max_inputs: int | None = None,
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.method, self.max_inputs, self.seed, self.options = method, max_inputs, seed, options
        self.lags = lags

    def fit(self, X: Any, y: Any) -> Self:
        return self._select(X, y, lags=self.lags)

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        values = validate_data(self, X, ensure_all_finite="allow-nan", reset=False)
        frame, place = self._frame(X, values, np.arange(len(values)))
        table = Table.from_frame(frame)
        given = table.frame[place].dropna().argsort().to_numpy()
        rows = np.flatnonzero(table.frame[place].notna())[given]
        if self._is_scattered(table.frame.index[rows]):
            raise InputError(_SCATTERED)
        inputs = self.result_.inputs_for(table)
        for label in inputs.select_dtypes("category"):
            inputs[label] = inputs[label].cat.codes
        return np.asarray(inputs.to_numpy(float)[rows])

    def _is_scattered(self, index: pd.Index) -> bool:
        """Whether most rows come long after the row before them, though the inputs look back."""
        clock = self.result_.prepared.evaluator.home.own_clock
        if not (clock.days and isinstance(index, pd.DatetimeIndex)) or len(index) < 20:
            return False
        apart = np.diff(np.sort(clock.ticks(index, np.zeros(len(index), np.intp))))
        looks_back = any(c.depth or c.time_constant for c in self.result_.selected)
        return looks_back and bool(np.mean(apart > clock.size * 3 // 2) > 0.5)

    def _frame(self, X: Any, values: Floats, target: Any) -> tuple[pd.DataFrame, str]:
        """Row numbers that are out of order, as after shuffling, say where the rows belong."""
        frame, name = super()._frame(X, values, target)
        numbers = getattr(X, "index", None)
        if not isinstance(numbers, pd.Index) or numbers.dtype.kind not in "iu":
            return frame, name
        if numbers.is_monotonic_increasing or not numbers.is_unique or not any(self.lags):
            return frame, name
        if np.ptp(numbers) > _SPARSEST * len(numbers):
            raise InputError(_SCATTERED)
        whole = range(numbers.min(), numbers.max() + 1)
        return frame.set_axis(numbers).reindex(whole), name

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        given = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        names = dict(zip(self._names(), given, strict=True))
        labels = (
            c.label if c.is_calendar else c.label.replace(c.variable, names[c.variable], 1)
            for c in self.result_.selected
        )
        return np.array([*labels], object)
