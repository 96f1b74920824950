"""How well predictions match what was observed."""

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.learners.predictor.targets import Kind, errors_of


def measures_of(predicted: Floats, observed: Floats, kind: Kind) -> dict[str, float]:
    """The main measure comes first. Classes are given by their numbers."""
    if kind == "classes":
        hits = predicted == observed
        return {
            "Balanced accuracy": float(np.average(hits, weights=_balance(observed))),
            "Accuracy": float(hits.mean()),
        }
    errors, spread = errors_of(predicted, observed, kind), observed - observed.mean()
    if kind == "direction":
        spread = errors_of(mean_direction(observed), observed, kind)
    rmse = float(np.sqrt(np.mean(errors**2)))
    with np.errstate(all="ignore"):  # A measure that divides by zero is not a number.
        measures = {"RMSE": rmse, "R² (NSE)": float(1 - rmse**2 / np.mean(spread**2))}
        if kind == "number":
            product = np.mean((predicted - predicted.mean()) * spread)
            correlation = np.nan_to_num(
                product / predicted.std() / observed.std(), posinf=0, neginf=0
            )
            ratios = predicted.std() / observed.std(), predicted.mean() / observed.mean()
            measures["KGE"] = float(1 - np.linalg.norm(np.array([correlation, *ratios]) - 1))
    return measures


def error_of(measures: dict[str, float]) -> float:
    """RMSE, or one minus the balanced accuracy."""
    return measures["RMSE"] if "RMSE" in measures else 1 - measures["Balanced accuracy"]


def squared_error(predicted: Floats, observed: Floats, kind: Kind) -> float:
    """The mean. For classes it is that of their probabilities, which is Brier's score."""
    if kind != "classes":
        return float(np.mean(errors_of(predicted, observed, kind) ** 2))
    misses = predicted - np.equal.outer(np.arange(len(predicted)), observed)
    return float((misses**2).sum(axis=0).mean())


def mean_direction(degrees: Floats) -> Floats:
    return np.asarray(np.angle(np.exp(1j * np.radians(degrees)).sum(), deg=True) % 360)


def _balance(observed: Floats) -> Floats:
    """Weights under which each class counts the same."""
    codes = observed.astype(np.intp)
    return np.asarray(1 / np.bincount(codes)[codes])
