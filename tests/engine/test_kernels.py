"""Each kernel against a plain twin."""

from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, signal, special, stats

from varsieve.engine.kernels import (
    cholesky,
    columns,
    elementary,
    information,
    network,
    products,
    ranks,
    subsets,
    terms,
    weights,
)

rng = np.random.default_rng(0)


def test_exp_and_log():
    for x in np.linspace(0, 59, 200, dtype=np.float32):
        assert elementary.decay(x) == pytest.approx(np.exp(-float(x)), rel=2e-5)
    for x in np.geomspace(1e-20, 1e20, 200, dtype=np.float32):
        assert elementary.logarithm(x) == pytest.approx(np.log(float(x)), abs=1e-5)


def test_weighted_sums_leave_each_points_group_out():
    points, values = (rng.normal(size=shape).astype(np.float32) for shape in ((37, 3), (5, 20)))
    groups = np.arange(37) // 2
    twin = np.exp(-0.5 * ((points[:, None] - points[:20]) ** 2).sum(axis=2))
    twin *= groups[:, None] != groups[:20]
    found = weights.weighted_sums(points, groups, points[:20].T.copy(), groups[:20], values)
    np.testing.assert_allclose(found, values @ twin.T, atol=1e-4)


def resubstitution(near_a, near_b):
    ratio = len(near_a) * (near_a * near_b).sum(1) / (near_a.sum(1) * near_b.sum(1))
    return np.log(ratio).mean()


def test_binned_information():
    cells = rng.integers(0, 32, (3, 200)).astype(np.uint8)
    targets = (cells[:2] // 2 + rng.integers(0, 16, (2, 200))).astype(np.uint8)
    smoother = np.exp(-np.abs(np.subtract.outer(range(32), range(32))) / 2).astype(np.float32)
    twin = [
        [resubstitution(smoother[np.ix_(a, a)], smoother[np.ix_(b, b)]) for b in targets]
        for a in cells
    ]
    np.testing.assert_allclose(
        information.binned_information(cells, targets, smoother), twin, atol=1e-5
    )


def test_kernel_information():
    a, b = np.cumsum(rng.normal(size=(2, 150)) * 3, axis=0).astype(np.float32)
    twin = resubstitution(*(np.exp(-0.5 * np.subtract.outer(v, v) ** 2) for v in (a, b)))
    assert information.kernel_information(a, b) == pytest.approx(twin, abs=1e-4)


def test_neighbour_information():
    a = np.arange(120)
    b = np.argsort(np.argsort(a + 30 * rng.normal(size=120)))
    terms = []
    for i in a:
        apart = np.abs(a - a[i]), np.abs(b - b[i])
        near = np.lexsort((a, apart[0], np.maximum(*apart)))[1:5]
        terms.append(sum(special.digamma((d <= d[near].max()).sum() - 1) for d in apart))
    twin = special.digamma(4) - 1 / 4 + special.digamma(120) - np.mean(terms)
    assert information.neighbour_information(b, 4) == pytest.approx(twin)


def test_ranks_share_ties():
    values = rng.integers(0, 9, 128).astype(float)
    twin = (stats.rankdata(values) - 0.5) / 128
    np.testing.assert_allclose(ranks.mid_ranks(values, np.argsort(values)), twin, rtol=1e-6)
    assert (
        np.abs(ranks.rank_cells(values[None], np.sort(values)[None]) + 0.5 - 32 * twin).max() <= 1
    )
    untied = rng.normal(size=128)
    np.testing.assert_array_equal(
        ranks.rank_cells(untied[None], np.sort(untied)[None])[0], (stats.rankdata(untied) - 1) // 4
    )


def whitening_and_its_twin(rows):
    scale, ar = rng.random(rows).astype(np.float32), np.float32([0.7, -0.2])
    breaks, carried = np.array([0, 1, 20]), np.float32([0, 0.6, 0.1])
    loadings = (0.1 * rng.random(rows)).astype(np.float32)

    def twin(values):
        white = signal.lfilter([1, *-ar], 1, values)
        white[:, breaks] = values[:, breaks] - carried * values[:, breaks - 1]
        white *= scale
        for batch in (slice(0, 20), slice(20, rows)):
            white[:, batch] -= np.outer(white[:, batch] @ loadings[batch], loadings[batch])
        return white

    return (scale, ar, breaks, carried, np.array([0, 20]), loadings), twin


def test_terms_are_shaped_multiplied_whitened_and_sketched():
    x, rank, fading = rng.normal(size=50), rng.random(50), rng.random(50)
    level = rng.integers(0, 3, 50)
    sources = np.float32([np.ones(50), x, 3.5 * (rank - 0.5), level, fading])
    features = {
        (0, terms.PLAIN, 0, 0, 0): np.ones(50),
        (1, terms.PLAIN, 0, 0, 0): x,
        (1, terms.SQUARE, 0, 4, 2): 2 + fading * (x**2 - 2),
        (2, terms.WAVE, 11, 0, 0): np.cos(11 * np.pi * rank),
        (1, terms.ABOVE, 0.3, 0, 0): np.maximum(x - 0.3, 0),
        (1, terms.BELOW, 0.3, 0, 0): np.maximum(0.3 - x, 0),
        (1, terms.ON, 0.3, 0, 0): x > 0.3,
        (1, terms.OFF, 0.3, 0, 0): x <= 0.3,
        (1, terms.SIGN, 0.3, 0, 0): np.sign(x - 0.3),
        (3, terms.IS, 2, 0, 0): level == 2,
    }
    factors = np.array([*([k, 0, 0] for k in range(10)), [3, 4, 0], [9, 2, 8]])
    described = sources, np.float32([*features]), factors
    whitening, twin = whitening_and_its_twin(50)
    raw = np.array([*features.values()])[factors].prod(axis=1)
    found = terms.fill_terms(np.empty((12, 50), np.float32), described, 0, whitening)
    np.testing.assert_allclose(found, twin(raw), atol=1e-4)
    np.testing.assert_allclose(terms.whiten(np.float32(raw), whitening), twin(raw), atol=1e-4)

    residual, signs = np.float32(rng.normal(size=(2, 50))), np.float32(rng.choice([-1, 1], 50))
    wrapped = np.pad(twin(raw) * signs, [(0, 0), (0, 14)]).reshape(12, 4, 16).sum(axis=1)
    for sketches in (
        terms.sketch_terms(described, whitening, residual, signs, 16),
        terms.sketch_columns(found, residual, signs, 16),
    ):
        np.testing.assert_allclose(sketches, np.c_[wrapped, twin(raw) @ residual.T], atol=1e-3)


@pytest.mark.parametrize(("height", "width"), [(1, 1), (4, 8), (7, 10)])
def test_products_of_long_rows(height, width):
    these, those = (np.float32(rng.normal(size=(count, 2500))) for count in (height, width))
    a, b = these[:, 3:2400].astype(float), those[:, 3:2400].astype(float)
    total, gram = np.ones((height, width)), np.zeros((width, width))
    products.add_cross(total, these, those, 3, 2400, False)
    products.add_cross(gram, those, those, 3, 2400, True)
    np.testing.assert_allclose(total, 1 + a @ b.T, atol=1e-9)
    np.testing.assert_allclose(gram, b @ b.T, atol=1e-9)
    mixed = np.zeros((height, 2500))
    products.add_product(mixed, total, those, 3, 2400)
    np.testing.assert_allclose(mixed, np.pad(total @ b, [(0, 0), (3, 100)]), atol=1e-9)


def test_ridge_solutions():
    both, penalty = rng.normal(size=(2, 9, 40)), rng.random(5)
    sums = both @ both.transpose(0, 2, 1)
    twin = np.linalg.solve(sums[:, :5, :5] + np.diag(penalty), sums[:, :5, 7:])
    np.testing.assert_allclose(cholesky.ridge_solutions(sums, penalty, 2), twin.transpose(0, 2, 1))


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1, 1e10), (1e200, 0), (1e-200, 0)])
def test_standardisers_and_centred_products(unit, origin):
    plain, vectors = rng.normal(size=(3, 50)), rng.normal(size=(2, 50))
    centres, scales = columns.standardisers(plain * unit + origin)
    found = columns.centred_products(plain * unit + origin, centres, vectors) * scales[:, None]
    np.testing.assert_allclose(found, stats.zscore(plain, axis=1) @ vectors.T, atol=1e-3)


def test_rank_waves():
    steps = rng.integers(0, columns.RANK_STEPS + 1, (3, 200), np.uint16)
    rank = steps[[2, 0], :150] / columns.RANK_STEPS
    twin = [3.5 * (rank - 0.5), *(np.cos(k * np.pi * rank) for k in range(2, 6))]
    np.testing.assert_allclose(columns.rank_waves(steps, np.array([2, 0]), 5, 150), twin, atol=2e-5)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("most", [2, 9])
def test_best_subset_equals_an_exhaustive_search(seed, most):
    rng, rows = np.random.default_rng(seed), 80
    x = rng.normal(size=(rows, 9)) + rng.normal(size=(rows, 1))
    y = x[:, 0] - x[:, 1] + 0.6 * x[:, 6] + rng.normal(size=rows)
    x /= np.linalg.norm(x, axis=0)
    owners = np.array([0, 1, 2, 3, 4, 5, 0, 1, 2])

    def cost(used):
        left, size = y - x[:, used] @ np.linalg.lstsq(x[:, used], y)[0], len(used)
        crowding = size * (size + 1) / (rows - size - 2)
        return rows * np.log(left @ left) + crowding + 2 * size + 5 * len(set(owners[used]))

    every = [
        list(c)
        for k in range(10)
        for c in combinations(range(9), k)
        if len(set(owners[list(c)])) <= most
    ]
    variables = np.column_stack([owners, np.full((9, 2), -1)])
    problem = subsets.SubsetProblem(
        np.full(9, 2.0),
        variables,
        np.full(6, 5.0),
        np.ones(6, bool),
        most,
        np.zeros(9, bool),
        rows,
        0.0,
    )
    inside, found = subsets.best_subset(np.c_[x, y].T @ np.c_[x, y], np.zeros(9, bool), problem)
    assert list(np.flatnonzero(inside)) == min(every, key=cost)
    assert found == pytest.approx(cost(list(np.flatnonzero(inside))))


def test_kernel_regression():
    points, anchors, values = (
        rng.normal(size=s).astype(np.float32) for s in ((2, 9), (2, 40), (3, 40))
    )
    predictions, shares = weights.kernel_regression(points, anchors, values, 4)
    for width in range(4):
        near = np.exp(-0.5 * 2**width * ((points[:, :, None] - anchors[:, None]) ** 2).sum(axis=0))
        np.testing.assert_allclose(
            predictions[width], values @ near.T / near.sum(axis=1), atol=1e-3
        )
        np.testing.assert_allclose(shares[width], near.max(axis=1) / near.sum(axis=1), rtol=1e-3)


@pytest.mark.parametrize(
    "shape", [(0, 4, True), (1, 1, True), (2, 4, False), (5, 1, False), (5, 0, True)]
)
def test_network_gradients_numerically(shape):
    hidden, direct, squashed = shape
    batch = network.Patterns(*(rng.normal(size=(k, 30)).astype(np.float32) for k in (4, 2, 2)))
    start = rng.normal(size=hidden * 6 + 2 * direct).astype(np.float32)

    def error(w):
        into, out_of, straight = np.split(w, [hidden * 4, hidden * 6])
        sums = out_of.reshape(2, hidden) @ special.expit(into.reshape(hidden, 4) @ batch.inputs)
        sums += straight.reshape(2, direct) @ batch.inputs[:direct] + batch.offset
        return np.mean(((special.expit(sums) if squashed else sums) - batch.targets) ** 2)

    gradient = np.empty_like(start)
    assert network.error_and_gradient(
        start, network.Shape(*shape), batch, gradient
    ) == pytest.approx(error(start), rel=1e-4)
    np.testing.assert_allclose(
        gradient, optimize.approx_fprime(start.astype(float), error), atol=1e-4
    )


def test_a_wide_network_has_the_gradient_of_the_chain_rule():
    x, y = (rng.normal(size=(k, 40)).astype(np.float32) for k in (12, 9))
    start = rng.normal(size=10 * (12 + 9)).astype(np.float32)
    into, out_of = start[:120].reshape(10, 12), start[120:].reshape(9, 10)
    hidden = special.expit(into @ x)
    misses = 2 * (out_of @ hidden - y) / y.size
    blame = out_of.T @ misses * hidden * (1 - hidden)
    gradient, batch = np.empty_like(start), network.Patterns(x, y, 0 * y)
    network.error_and_gradient(start, network.Shape(10, 0, False), batch, gradient)
    np.testing.assert_allclose(
        gradient, np.r_[(blame @ x.T).ravel(), (misses @ hidden.T).ravel()], atol=1e-4
    )


@pytest.mark.parametrize(("count", "rank"), [(0, 0), (1, 1), (12, 12), (12, 5)])
def test_the_inverse_factor_gives_an_orthonormal_basis(count, rank):
    x = rng.normal(size=(count, rank)) @ rng.normal(size=(rank, 50))
    x = np.vstack([np.zeros(50), x * np.geomspace(1e-8, 1e8, count)[:, None]])
    basis = cholesky.inverse_factor(x @ x.T, 1e-10) @ x
    np.testing.assert_allclose(basis @ basis.T, np.eye(rank), atol=1e-6)
    assert (np.abs(x - x @ basis.T @ basis) <= 1e-6 * np.abs(x).max(axis=1)[:, None]).all()


def test_rprop_reaches_least_squares_and_leaves_cut_weights_alone():
    inputs, targets = (rng.normal(size=(k, 60)).astype(np.float32) for k in (4, 1))
    batch, alive = network.Patterns(inputs, targets, 0 * targets), np.float32([1, 1, 1, 0])
    schedule = network.Schedule(500, 5, 5.0, 0.001, 0.0)
    found, epochs, _ = network.rprop(
        np.ones(4, np.float32), alive, network.Shape(0, 4, False), batch, batch, schedule
    )
    np.testing.assert_allclose(found, [*np.linalg.lstsq(inputs[:3].T, targets[0])[0], 0], atol=2e-3)
    assert 25 <= epochs < 500
