"""Shrinking one trained model: by whole inputs (RFE), or weight by weight (pruning)."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Annotated

import numpy as np

from varsieve.engine.core.arrays import Floats
from varsieve.engine.core.chart import Series, XYChart
from varsieve.engine.core.dataset import Dataset
from varsieve.engine.core.method import Method, Traits
from varsieve.engine.core.monitor import Monitor
from varsieve.engine.core.options import Option
from varsieve.engine.learners.samples import Samples, too_few_rows
from varsieve.engine.learners.subset_models import Perceptron
from varsieve.engine.methods.ranking import tell_all
from varsieve.engine.stats.folds import Fold, ValidationOptions, folds_of
from varsieve.engine.stats.one_se import Score, simplest
from varsieve.engine.stats.quiet import without_convergence_warnings

MAX_CANDIDATES = 1000
HIDDEN = Option("Hidden units", "The size of the perceptron's hidden layer.", 1, 50)
Stage = tuple[dict[int, float], Floats]
"""The inputs that are left, each with its weight; and the held-out rows' predictions."""


def why_no_network(data: Dataset) -> str | None:
    if len(data.candidates) > MAX_CANDIDATES:
        return f"One network takes at most {MAX_CANDIDATES:,} candidates: offer fewer."
    return too_few_rows(data)


def sizes_by_input(owners: list[int], sizes: Floats) -> dict[int, float]:
    totals = np.sqrt(np.bincount(owners, sizes**2))
    return {j: float(totals[j]) for j in dict.fromkeys(owners)}


@dataclass(frozen=True, kw_only=True)
class _Elimination(Method):
    traits = Traits(
        family="Embedded",
        criterion="Weight size",
        search="Backward",
        non_linear=True,
        redundancy=True,
    )
    score_name, score_unit, chained = "Size of the weights", "", False

    hidden: Annotated[int, HIDDEN] = 6

    @abstractmethod
    def stages(self, samples: Samples, fold: Fold, monitor: Monitor) -> Iterator[Stage]:
        """From all candidates down to the forced ones, or to one."""

    def effort(self, data: Dataset) -> float:
        return self.hidden

    def why_unsuitable(self, data: Dataset) -> str | None:
        return why_no_network(data) or super().why_unsuitable(data)

    def run(self, data: Dataset, monitor: Monitor) -> dict[int, float]:
        samples = Samples(data, monitor)
        (fold,) = folds_of(samples.data, ValidationOptions(folds=1), monitor.seed)
        unseen = samples.targets[:, fold.test]
        scores: dict[frozenset[int], Score] = {}
        weights: dict[frozenset[int], dict[int, float]] = {}
        mean = samples.targets[:, fold.train].mean(axis=1, keepdims=True)
        nothing: list[Stage] = [] if data.forced else [({}, mean)]
        for left, predictions in chain(self.stages(samples, fold, monitor), nothing):
            subset = frozenset(left)
            score = Score.of_losses(((predictions - unseen) ** 2).sum(axis=0))
            if subset not in scores or score.value < scores[subset].value:
                scores[subset], weights[subset] = score, left
            monitor.hold(subset)
            monitor.show(_error_chart(scores))
            monitor.progress(f"{len(subset):,} inputs left", 1 - len(subset) / len(data.candidates))
        kept = weights[simplest(scores, self.room(data))]
        return tell_all(data, dict(sorted(kept.items(), key=lambda pair: -pair[1])), monitor)


def _error_chart(scores: dict[frozenset[int], Score]) -> XYChart:
    sizes, errors = np.array([(len(subset), score.value) for subset, score in scores.items()]).T
    return XYChart(
        title="Hold-out error as inputs go",
        x_title="Inputs left",
        y_title="Share of the variance",
        series=(Series("Error", sizes, errors, "marked"),),
        x_kind="count",
    )


def _reach(net: Perceptron) -> Floats:
    """Each weight into the hidden layer, times how strongly its unit reaches the outputs."""
    return np.asarray(
        np.abs(net.incoming(net.weights)) * np.linalg.norm(net.outgoing, axis=0)[:, None]
    )


@dataclass(frozen=True, kw_only=True)
class Rfe(_Elimination):
    name = "rfe"
    title = "Recursive feature elimination"
    summary = "Trains a model, drops the inputs with the smallest weights, and trains again."

    model: Annotated[
        str,
        Option(
            "Model",
            "The support vector machine is linear.",
            choices={"mlp": "Multilayer perceptron", "svm": "Support vector machine"},
        ),
    ] = "mlp"

    def stages(self, samples: Samples, fold: Fold, monitor: Monitor) -> Iterator[Stage]:
        left, forced = list(range(len(samples.data.candidates))), samples.data.forced
        while left:
            inputs, targets = samples.inputs(left), samples.targets[:, fold.train]
            if self.model == "svm":
                sizes, predictions = _svm(inputs[:, fold.train], targets, inputs[:, fold.test])
            else:
                net = Perceptron.fresh(len(inputs), len(targets), self.hidden, monitor.random())
                net = net.trained(inputs[:, fold.train], targets, 250)
                sizes, predictions = _reach(net).sum(axis=0), net.predict(inputs[:, fold.test])
            yield (weights := sizes_by_input(samples.owners(left), sizes)), predictions
            free = sorted(set(left) - set(forced), key=lambda j: (weights[j], j))
            weakest = free[: 1 + len(left) // 15]
            left = [j for j in left if j not in weakest] if weakest else []


def _svm(inputs: Floats, targets: Floats, unseen: Floats) -> tuple[Floats, Floats]:
    """One machine for the target, or for each class against the rest."""
    from sklearn.svm import LinearSVR

    machine = partial(LinearSVR, epsilon=0.1, loss="squared_epsilon_insensitive", dual=False)
    with without_convergence_warnings():
        machines = [machine().fit(inputs.T, row) for row in targets]
    sizes = np.linalg.norm([m.coef_ for m in machines], axis=0)
    return sizes, np.array([m.predict(unseen.T) for m in machines])


@dataclass(frozen=True, kw_only=True)
class Pruning(_Elimination):
    name = "pruning"
    title = "Network pruning"
    summary = (
        "Cuts the least useful weights of one perceptron, and retrains it. An input goes with "
        "its last weight."
    )

    saliency: Annotated[
        str,
        Option(
            "Saliency",
            "Optimal brain damage estimates the rise in error from cutting each weight.",
            choices={"obd": "Optimal brain damage", "magnitude": "Weight magnitude"},
        ),
    ] = "obd"

    def stages(self, samples: Samples, fold: Fold, monitor: Monitor) -> Iterator[Stage]:
        everything = range(len(samples.data.candidates))
        inputs, owners = samples.inputs(everything), samples.owners(everything)
        known, targets = inputs[:, fold.train], samples.targets[:, fold.train]
        net = Perceptron.fresh(len(inputs), len(targets), self.hidden, monitor.random()).trained(
            known, targets, 300
        )
        judged: set[int] = set()
        while True:
            monitor.check()
            alive = net.incoming(net.alive) > 0
            left = {owners[i] for i in np.nonzero(alive)[1]}
            if left and left != judged:
                # The inputs are judged with their cut weights back, or a thin network would be
                # blamed on them.
                whole = replace(net, alive=np.ones_like(net.alive))
                whole.incoming(whole.alive)[:, ~np.isin(owners, list(judged := left))] = 0
                whole = whole.trained(known, targets, 150)
                weights = sizes_by_input(owners, _reach(whole).sum(axis=0))
                yield {j: weights[j] for j in sorted(left)}, whole.predict(inputs[:, fold.test])
            cuttable = alive & ~np.isin(owners, samples.data.forced)
            if not cuttable.any():
                return
            saliency = np.where(cuttable, self._saliency(net, known), np.inf)
            cut = np.argsort(saliency, axis=None, kind="stable")[: 1 + cuttable.sum() // 12]
            net = replace(net, alive=net.alive.copy())
            net.incoming(net.alive)[np.unravel_index(cut, saliency.shape)] = 0
            net = net.trained(known, targets, 100)

    def _saliency(self, net: Perceptron, inputs: Floats) -> Floats:
        weights = net.incoming(net.weights)
        if self.saliency == "magnitude":
            return np.abs(weights)
        hidden = net.run(inputs)[0]
        curvature = (net.outgoing**2).sum(axis=0)[:, None] * (
            (hidden * (1 - hidden)) ** 2 @ (inputs**2).T
        )
        return np.asarray(curvature * weights**2 / 2)
