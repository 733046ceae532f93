"""Find every best point of a curve under a criterion."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.measures.criteria import Criterion, Limited, prevalence_needed
from rocline.ranking.counts import ROUNDING, Counts
from rocline.ranking.threads import map_blocks


def best_points(counts: Counts, criterion: Criterion) -> tuple[NDArray[np.intp], float]:
    """The equally good points, strictest first, and the criterion's metric there."""
    limits_precision = isinstance(criterion, Limited) and criterion.min_precision is not None
    lacks_prevalence = counts.prevalence is None and criterion.prevalence is None
    if lacks_prevalence and (criterion.needs_prevalence or limits_precision):
        raise prevalence_needed(f"the {criterion.name}")
    tp, fp, pos, neg = counts.tp, counts.fp, counts.total_pos, counts.total_neg
    slack = 0.0 if counts.exact else ROUNDING

    def near_best(rows: slice) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        merit = criterion.merit(tp[rows], fp[rows], pos, neg, slack)
        near = np.flatnonzero(merit > merit.max() - ROUNDING)
        return near + rows.start, merit[near]

    points, merits = map(np.concatenate, zip(*map_blocks(near_best, len(tp)), strict=True))
    if isinstance(criterion, Limited):
        if not len(points):
            raise InputError(f"No threshold has {criterion.limits}. Ask for less.")
        # Of points that share the sought rate, only the best in the other rate is worth having.
        points = points[merits == merits.max()]
        points = points[:1] if criterion.seeks_sensitivity else points[-1:]
    else:
        points = points[merits > merits.max() - ROUNDING]
        if counts.exact and len(points) > 1:
            points = _exactly_best(counts, criterion, points)
    return points, criterion.objective(float(merits.max()))


def _exactly_best(
    counts: Counts, criterion: Criterion, points: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Settle near-ties in integers, which cannot round."""
    tp, fp, pos, neg = counts.tp[points], counts.fp[points], counts.total_pos, counts.total_neg
    least, most = (
        criterion.ratio(found, alarms, pos, neg, _as_written)[1]
        for found, alarms in ((0, 0), (pos, neg))
    )
    # No numerator is over twice the largest denominator; unequal denominators are cross-multiplied.
    if (most if least == most else most * most) >= 2**61:
        tp, fp = tp.astype(object), fp.astype(object)
    top, bottom = criterion.ratio(tp, fp, pos, neg, _as_written)
    if least == most:
        return points[top == top.max()]  # type: ignore[no-any-return]
    while True:
        lead = top * bottom[0] - top[0] * bottom
        better = lead > 0
        if not better.any():
            return np.sort(points[lead == 0])
        ahead = np.flatnonzero(better)[np.argsort(-lead[better], kind="stable")]
        # Whatever ties with the best is among those that beat the first.
        points, top, bottom = points[ahead], top[ahead], bottom[ahead]


def _as_written(number: float) -> Fraction:
    """The simple fraction that a float stands for: 0.1 is 1/10, and 1/3 is a third."""
    simple = Fraction(number).limit_denominator(10**9)
    return simple if float(simple) == number else Fraction(repr(number))
