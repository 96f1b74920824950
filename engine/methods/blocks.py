"""A block of complete rows, for the methods that cannot work around gaps."""

import numpy as np
import scipy

from varsieve.engine.core.dataset import Dataset, indicators
from varsieve.engine.core.wording import count, listing
from varsieve.engine.stats.regression import orthonormal
from varsieve.engine.stats.scaling import ranks

_USUAL_SHARE = 0.5
"""Of the rows. No candidate may leave fewer, unless it shows a relation to the target."""
_LEAST_SHARE, _LEAST_ROWS = 0.1, 50
"""One that does may leave this much."""
_SIGNIFICANCE = 0.01
_BINS = 4


def complete_block(data: Dataset, sees_target: bool) -> tuple[list[int], Dataset]:
    """The positions of the candidates to offer, and those on the rows where all are known.

    Candidates join while they leave enough rows: first the forced ones, then those that are
    related to the target where they are known, and then those with the fewest gaps.
    """
    everyone = list(range(len(data.candidates)))
    if data.known(everyone).mean() >= _USUAL_SHARE:
        return everyone, data.complete_in(everyone)
    scores = {j: _association(data, j) if sees_target else 0.0 for j in data.gaps}
    bound = scipy.special.ndtri(1 - _SIGNIFICANCE / len(everyone))
    related = sorted((j for j in scores if scores[j] > bound), key=lambda j: -scores[j])
    others = sorted({*scores} - {*related}, key=lambda j: (data.gaps[j].sum(), j))
    kept = {*data.forced, *(j for j in everyone if j not in data.gaps)}
    rows = data.known(kept)

    def admit(candidates: list[int], floor: float) -> None:
        for j in candidates:
            if np.count_nonzero(left := rows & ~data.gaps[j]) >= floor or not kept:
                kept.add(j)
                rows[:] = left

    admit(related, max(_LEAST_SHARE * data.rows, min(_LEAST_ROWS, _USUAL_SHARE * data.rows)))
    admit(others, _USUAL_SHARE * rows.sum())
    positions = sorted(kept)
    return positions, data.with_candidates(positions).take(np.flatnonzero(rows))


def block_cost(data: Dataset, positions: list[int], block: Dataset) -> str:
    text = (
        f"This method needs complete rows, so it used {block.rows:,} of {count(data.rows, 'row')}"
    )
    absent = sorted({*range(len(data.candidates))} - {*positions})
    if not absent:
        return f"{text}."
    return (
        f"{text} and did not judge {count(len(absent), 'candidate')} whose gaps would have cost "
        f"more: {listing(data.candidates[j].label for j in absent)}. The automatic method judges "
        "every candidate where it is known."
    )


def _association(data: Dataset, position: int) -> float:
    """How far the target's mean differs between bins of the candidate, as a normal deviate."""
    known = ~data.gaps[position]
    x, y = data.x[known, position], data.y[known]
    if len(y) < 2 * _BINS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return 0.0
    codes = x if data.candidates[position].levels else np.floor(ranks(x) * _BINS)
    bins = indicators(codes)
    responses = orthonormal(
        np.vstack([np.ones(len(y)), indicators(y).T if data.is_classes else ranks(y)])
    )
    freedom = (bins.shape[1] - 1) * (len(responses) - 1)
    if not freedom:
        return 0.0
    # The constant accounts for 1 of the sum. Fisher's approximation makes chi-square normal.
    explained = ((responses @ bins) ** 2 / bins.sum(axis=0)).sum() - 1
    return float(np.sqrt(2 * len(y) * max(explained, 0)) - np.sqrt(2 * freedom - 1))
