"""The best subset of regression terms under a price list, searched on one swept Gram matrix.

The matrix holds the terms and then the responses. A term names up to three variables, and each
variable is paid for once, however many terms use it.
"""

from typing import NamedTuple

import numpy as np

from varsieve.engine.core.arrays import Flags, Floats, Ints
from varsieve.engine.kernels.compiler import kernel

_COLLINEAR = 1e-7


class SubsetProblem(NamedTuple):
    term_prices: Floats
    term_variables: Ints
    """Shape (terms, 3), padded with -1."""
    variable_prices: Floats
    counted: Flags
    """The variables that count toward `most_variables`."""
    most_variables: int
    fixed: Flags
    """Terms that are never dropped."""
    rows: int
    floor: float
    """Added to the residual sum of squares."""


@kernel
def _sweep(matrix: Floats, inside: Flags, term: int) -> None:
    """Move one term into the regression, or out of it."""
    pivot = matrix[term, term]
    column = matrix[term].copy()
    for i in range(len(matrix)):
        factor, row = column[i] / pivot, matrix[i]
        for j in range(len(row)):
            row[j] -= factor * column[j]
    for i in range(len(matrix)):
        matrix[term, i] = matrix[i, term] = column[i] / abs(pivot)
    matrix[term, term] = -1 / pivot
    inside[term] = not inside[term]


@kernel
def _residual(matrix: Floats, terms: int) -> float:
    total = 0.0
    for response in range(terms, len(matrix)):
        total += max(matrix[response, response], 0.0)
    return total


@kernel
def misfit(residual: float, rows: int, size: int, responses: int) -> float:
    """The deviance of `size` terms, with the small-sample correction of AICc."""
    crowding = size * (size + 1) / max(rows - size - 2, 1e-3)
    return float(responses * (rows * np.log(residual) + crowding))


@kernel
def _misfit(residual: float, size: int, responses: int, problem: SubsetProblem) -> float:
    return misfit(max(residual, 0.0) + problem.floor, problem.rows, size, responses)


@kernel
def _uses(inside: Flags, problem: SubsetProblem) -> Ints:
    uses = np.zeros(len(problem.variable_prices), np.int64)
    for term in range(len(inside)):
        for variable in problem.term_variables[term]:
            if inside[term] and variable >= 0:
                uses[variable] += 1
    return uses


@kernel
def _cost(matrix: Floats, inside: Flags, problem: SubsetProblem) -> float:
    uses, total, size = _uses(inside, problem), 0.0, 0
    for variable in range(len(uses)):
        total += problem.variable_prices[variable] * (uses[variable] > 0)
    for term in range(len(inside)):
        total += problem.term_prices[term] * inside[term]
        size += inside[term]
    return total + _misfit(_residual(matrix, len(inside)), size, len(matrix) - len(inside), problem)


@kernel
def _best_move(
    matrix: Floats, inside: Flags, problem: SubsetProblem, open_to: Flags
) -> tuple[int, float]:
    """The cheapest single addition or removal among the open terms, and its change in cost."""
    terms, responses = len(inside), len(matrix) - len(inside)
    uses, residual, size, room = (
        _uses(inside, problem),
        _residual(matrix, terms),
        0,
        problem.most_variables,
    )
    for variable in range(len(uses)):
        room -= problem.counted[variable] and uses[variable] > 0
    for term in range(terms):
        size += inside[term]
    now = _misfit(residual, size, responses, problem)
    best, lowest = -1, np.inf
    for term in range(terms):
        pivot = matrix[term, term]
        if not open_to[term] or (problem.fixed[term] if inside[term] else pivot < _COLLINEAR):
            continue
        price, new = problem.term_prices[term], 0
        for variable in problem.term_variables[term]:
            if variable >= 0 and uses[variable] == inside[term]:
                price += problem.variable_prices[variable]
                new += problem.counted[variable]
        if not inside[term] and new > room:
            continue
        explained = 0.0
        for response in range(terms, len(matrix)):
            explained += matrix[response, term] ** 2 / pivot
        sign = -1 if inside[term] else 1
        change = _misfit(residual - explained, size + sign, responses, problem) - now + sign * price
        if change < lowest:
            best, lowest = term, change
    return best, lowest


@kernel
def _descend(matrix: Floats, inside: Flags, problem: SubsetProblem, open_to: Flags) -> None:
    for _ in range(4 * len(inside)):
        term, change = _best_move(matrix, inside, problem, open_to)
        if change > -1e-3:
            return
        _sweep(matrix, inside, term)


@kernel
def _best_pair(matrix: Floats, inside: Flags, problem: SubsetProblem) -> tuple[int, int]:
    """The two terms that explain most together for their own prices, though each may be useless."""
    terms, best, first, second = len(inside), 0.0, -1, -1
    scale = problem.rows / (_residual(matrix, terms) + problem.floor)
    for a in range(terms):
        for b in range(a if not inside[a] and matrix[a, a] > _COLLINEAR else 0):
            left = matrix[b, b] - matrix[a, b] ** 2 / matrix[a, a]
            if inside[b] or left < _COLLINEAR:
                continue
            explained = 0.0
            for r in range(terms, len(matrix)):
                along = matrix[r, a] / matrix[a, a]
                explained += (
                    along * matrix[r, a] + (matrix[r, b] - along * matrix[a, b]) ** 2 / left
                )
            worth = scale * explained - problem.term_prices[a] - problem.term_prices[b]
            if worth > best:
                best, first, second = worth, a, b
    return first, second


@kernel
def _kick(matrix: Floats, inside: Flags, problem: SubsetProblem, move: int) -> Flags:
    """Make a move that no single step would: flip a variable, drop a term, or add the best pair.

    Returns the terms that were flipped or barred, which the next descent must leave alone.
    """
    terms, variables = len(inside), len(problem.variable_prices)
    held = np.zeros(terms, np.bool_)
    if move < variables:
        for term in range(terms):
            for variable in problem.term_variables[term]:
                held[term] |= variable == move
        if _uses(inside, problem)[move]:
            for term in range(terms):
                if held[term] and inside[term] and not problem.fixed[term]:
                    _sweep(matrix, inside, term)
            return held
        first, second = _best_move(matrix, inside, problem, held)[0], -1
        held[:] = False
    elif move < variables + terms:
        first, second = move - variables, -1
    else:
        first, second = _best_pair(matrix, inside, problem)
    for term in (first, second):
        if term >= 0:
            _sweep(matrix, inside, term)
            held[term] = True
    return held


@kernel
def best_subset(gram: Floats, start: Flags, problem: SubsetProblem) -> tuple[Flags, float]:
    """The cheapest subset found from `start`, and its cost. The terms' columns have unit length."""
    terms, variables = len(start), len(problem.variable_prices)
    matrix, inside, everything = gram.copy(), np.zeros(terms, np.bool_), np.ones(terms, np.bool_)
    for fixed_first in (True, False):
        for term in range(terms):
            if (
                start[term]
                and problem.fixed[term] == fixed_first
                and matrix[term, term] > _COLLINEAR
            ):
                _sweep(matrix, inside, term)
    _descend(matrix, inside, problem, everything)
    cost, trial = _cost(matrix, inside, problem), np.empty_like(matrix)
    moves = variables + terms + 1
    move = fruitless = 0
    for _ in range(6 * moves):
        move, fruitless = (move - 1) % moves, fruitless + 1
        if fruitless > moves:
            break
        term = move - variables
        if 0 <= term < terms and (not inside[term] or problem.fixed[term]):
            continue
        _copy(matrix, trial)
        tried = inside.copy()
        held = _kick(trial, tried, problem, move)
        _descend(trial, tried, problem, ~held)
        if (
            _cost(trial, tried, problem) < cost + 10
        ):  # Further off, freeing the rest only leads back.
            _descend(trial, tried, problem, everything)
        uses, used = _uses(tried, problem), 0
        for variable in range(variables):
            used += problem.counted[variable] and uses[variable] > 0
        if _cost(trial, tried, problem) < cost - 1e-3 and used <= problem.most_variables:
            matrix, trial, inside, fruitless = trial, matrix, tried, 0
            cost = _cost(matrix, inside, problem)
    return inside, cost


@kernel
def _copy(source: Floats, target: Floats) -> None:
    """Several times faster than numba's slice assignment."""
    for i in range(len(source)):
        for j in range(len(source)):
            target[i, j] = source[i, j]
