"""The Mann-Whitney test, which holds if the two classes' scores have one distribution.

The usual normal approximation serves where it is good. With a small class or sparse scores, the
p-value is exact, ties included, or where that would take long, a saddlepoint approximation.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inference import literature
from rocline.inference.p_values import Alternative, sided_p
from rocline.inference.saddlepoint import upper_tails
from rocline.methods import Method
from rocline.ranking.counts import Counts

Floats = NDArray[np.float64]

_TEST = "the test of Mann and Whitney (1947)"
NORMAL = Method(
    "Mann-Whitney",
    f"{_TEST}, by the normal approximation with corrections for ties and continuity",
    literature.MANN_WHITNEY,
)
EXACT = Method(
    "exact Mann-Whitney",
    f"{_TEST}, on its exact distribution given the ties, doubling the smaller tail if two-sided",
    literature.MANN_WHITNEY,
)
SADDLEPOINT = Method(
    "Mann-Whitney, saddlepoint",
    f"{_TEST}, by Skovgaard's (1987) saddlepoint approximation to its distribution given the ties, "
    "corrected for continuity by half the widest gap between mid-ranks, doubling the smaller tail "
    "if two-sided",
    literature.MANN_WHITNEY,
    literature.SKOVGAARD,
)

_LEAST_CASES = 20  # in the smaller class
_LEAST_OTHERS = 5  # that it can expect away from the commonest score
_MOST_SKEW = 0.05  # at which a p-value of 1e-5 is still within a third of the truth
_MOST_WORK, _WORK_PER_CALL = 2e7, 3000  # array elements, for an exact p-value
_MOST_STEPS = 20_000  # longer tables are merged for the saddlepoint


def deviate(auc: Any, variance: Any, pairs: Any, alternative: Alternative) -> Any:
    """The z statistic, corrected for continuity. `variance` is the AUC's under the null."""
    lead, half_step = auc - 0.5, 0.5 / pairs
    if alternative == "two-sided":
        lead = np.copysign(np.maximum(np.abs(lead) - half_step, 0), lead)
    else:
        lead = lead + (half_step if alternative == "less" else -half_step)
    return lead / np.sqrt(variance)


def is_rough(n_pos: Any, n_neg: Any, tied: Any) -> Any:
    """Where the normal approximation fails. `tied` sums the cubes of the scores' shares."""
    others = 1 - np.cbrt(tied)  # at most the share away from the commonest score
    imbalance = np.abs(n_pos - n_neg) / np.sqrt(n_pos * n_neg * (n_pos + n_neg))
    skewed = (1 - others) * imbalance > _MOST_SKEW * np.sqrt(others)
    fewest = np.minimum(n_pos, n_neg)
    return (fewest < _LEAST_CASES) | (fewest * others < _LEAST_OTHERS) | skewed


def has_ties(tied: float, size: int) -> bool:
    """Whether two of so many cases share a score. `tied` sums the cubes of the scores' shares."""
    return tied * size * size > 1 + 3 / size


def marks(counts: Counts, size: int) -> Floats | None:
    """The running totals of cases around which a long curve is read. A short one is read whole."""
    n_steps = len(counts.tp) - 1 if counts.spans is None else counts.spans.sum()
    return np.linspace(0, size, _MOST_STEPS // 2)[1:] if n_steps >= _MOST_STEPS else None


def rough_p(
    auc: float, counts: Counts, n_cases: tuple[int, int], tied: float, alternative: Alternative
) -> tuple[float, Method]:
    """One curve's p-value. A thinned curve must have kept the points that `marks` tells."""
    (n_pos, n_neg), size = n_cases, sum(n_cases)
    totals = np.rint(counts.tpr * n_pos + counts.fpr * n_neg)
    if not has_ties(tied, size):
        exact = untied_p(np.array([auc]), n_pos, n_neg, alternative)
        if exact is not None:
            return exact.item(), EXACT
        totals = np.linspace(0, size, min(size, _MOST_STEPS) + 1)
    elif (cases := marks(counts, size)) is not None:
        after = totals.searchsorted(cases)
        totals = totals[np.unique(np.r_[0, after - 1, after])]
    elif (p_value := tied_p(auc, n_pos, n_neg, np.diff(totals), alternative)) is not None:
        return p_value, EXACT
    aucs, pos, neg = np.array([[auc], [n_pos], [n_neg]], np.float64)
    sizes, starts = np.diff(totals).astype(np.float64), np.zeros(1, np.intp)
    return saddlepoint_p(aucs, pos, neg, sizes, starts, alternative).item(), SADDLEPOINT


def untied_p(auc: Floats, n_pos: int, n_neg: int, alternative: Alternative) -> Floats | None:
    """The exact p-values of curves without ties; None if they would take long."""
    few, many = sorted((n_pos, n_neg))
    wins = np.rint(auc * few * many).astype(np.int64)
    nearer = np.minimum(wins, few * many - wins)
    if few * (length := int(nearer.max()) + 1) > _MOST_WORK:
        return None
    at_most = _untied_tail(few, many, length)
    tail, rest = at_most[nearer + 1], 1 - at_most[nearer]
    high = 2 * wins >= few * many
    return sided_p(np.where(high, tail, rest), np.where(high, rest, tail), alternative)


def tied_p(
    auc: float, n_pos: int, n_neg: int, sizes: NDArray[Any], alternative: Alternative
) -> float | None:
    """The exact p-value, from the cases at each score, strictest first; None if too slow."""
    sizes = np.rint(sizes[sizes > 0]).astype(np.int64)
    few, total, mode = min(n_pos, n_neg), n_pos + n_neg, int(sizes.argmax())
    # Twice the mid-ranks, about their mean. The sum of the smaller class's is then `observed`.
    ranks = total - 2 * sizes.cumsum() + sizes
    observed = round((2 * auc - 1) * n_pos * n_neg) * (1 if few == n_pos else -1)
    # The commonest score takes whichever cases the others leave, so only those are tabulated.
    other_sizes, other_ranks = np.delete(sizes, mode), np.delete(ranks, mode)
    unit = int(np.gcd.reduce(other_ranks - other_ranks[-1])) or 1
    steps, most = (other_ranks - other_ranks[-1]) // unit, min(few, int(other_sizes.sum()))
    taken = np.minimum(other_sizes, most)
    width = most * int(steps[0]) + 1
    if int(taken.sum()) * (most * width + _WORK_PER_CALL) > _MOST_WORK:
        return None
    chances = np.zeros((most + 1, width))  # by the number of cases, and the sum of their steps
    chances[0, 0] = 1.0
    # The smallest steps come first, so that only a corner of the table is in use until the end.
    n_taken = reach = 0
    for size, step, limit in np.column_stack([other_sizes, steps, taken])[::-1].tolist():
        ways = _binomial(size, 0, limit, few / total)
        before = chances[: n_taken + 1, : reach + 1].copy()
        chances[: n_taken + 1, : reach + 1] *= ways[0]
        for count in range(1, limit + 1):
            into = chances[count : count + n_taken + 1, count * step : count * step + reach + 1]
            into += ways[count] * before[: len(into), : into.shape[1]]
        n_taken = min(n_taken + limit, most)
        reach = min(reach + limit * step, most * step)
    counts = np.arange(most + 1)
    chances *= _binomial(int(sizes[mode]), few - most, few, few / total)[::-1, None]
    sums = (counts * other_ranks[-1] + (few - counts) * ranks[mode])[:, None] + unit * np.arange(
        width
    )
    tails = [chances[side].sum() / chances.sum() for side in (sums >= observed, sums <= observed)]
    above, below = tails if few == n_pos else tails[::-1]
    return sided_p(above, below, alternative).item()


def saddlepoint_p(
    auc: Floats,
    n_pos: Floats,
    n_neg: Floats,
    sizes: Floats,
    starts: NDArray[np.intp],
    alternative: Alternative,
) -> Floats:
    """The p-values of many curves, whose cases at each score lie end to end from `starts`."""
    lengths, total = np.diff(starts, append=len(sizes)), n_pos + n_neg
    side = {"greater": 1.0, "less": -1.0}.get(alternative, np.where(auc < 0.5, -1.0, 1.0))
    above = sizes.cumsum() - sizes / 2 - (total.cumsum() - total).repeat(lengths)
    ranks = (0.5 - above / total.repeat(lengths)) * (side * np.ones(len(auc))).repeat(lengths)
    gaps = np.r_[0, sizes[1:] + sizes[:-1]] / 2
    gaps[starts] = 0
    gap = np.maximum.reduceat(gaps, starts) / total
    observed = side * (auc - 0.5) * n_pos * n_neg / total
    tail = upper_tails(ranks, sizes, starts, n_pos, observed, gap)
    return sided_p(tail, tail, alternative)


@functools.lru_cache(maxsize=1)
def _untied_tail(few: int, many: int, length: int) -> Floats:
    """The chance of fewer than u wins, for u up to `length`, from the Gaussian binomial."""
    chances = np.zeros(length + few)
    chances[0] = 1.0
    for size in range(1, few + 1):
        chances[many + size :] = (
            chances[many + size :] - chances[: max(len(chances) - many - size, 0)]
        )
        rows = chances[: len(chances) // size * size].reshape(-1, size)
        rows[:] = rows.cumsum(axis=0) * (size / (many + size))
    return np.r_[0, chances[:length].cumsum()]  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=256)
def _binomial(size: int, first: int, last: int, chance: float) -> Floats:
    """The binomial chances of `first` to `last` successes, up to a common factor."""
    odds = math.log(chance / (1 - chance))
    logs = np.array(
        [
            k * odds - math.lgamma(k + 1) - math.lgamma(size - k + 1) if k <= size else -math.inf
            for k in range(first, last + 1)
        ]
    )
    return np.exp(logs - logs.max())  # type: ignore[no-any-return]
