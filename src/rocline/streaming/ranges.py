"""Reduce each range of scores alone, and combine the summaries into exact metrics."""

from __future__ import annotations

import contextlib
import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference.variance import PlacementSums, placement_sums
from rocline.inputs.scores import Direction
from rocline.measures.areas import auc, table_pairs
from rocline.measures.criteria import Criterion
from rocline.measures.optimum import best_points
from rocline.measures.precision import average_precision
from rocline.measures.shape import ks
from rocline.measures.thinning import visible_points
from rocline.ranking.counts import Counts
from rocline.ranking.pairs import Pairs
from rocline.streaming.values import joined, rankable, unranked

# Labels that alternate make every other point a best one, so the ties that are kept have a limit.
_MOST_TIES = 100_000
_FEWEST_TIES_PER_RANGE = 16


class RangePlan(NamedTuple):
    """What every range must know of the whole."""

    total_pos: Any  # cases, or weight in multiples of `unit`
    total_neg: Any
    unit: float
    direction: Direction
    criteria: tuple[Criterion, ...]
    n_ranges: int


class Summary(NamedTuple):
    """All that is kept of a range."""

    pos: Any  # the range's own totals
    neg: Any
    n_scores: int
    area: Any  # half-wins against the range's negatives; with weights, the range's own AUC
    precision_area: float
    ks: float
    placements: PlacementSums
    tp: NDArray[Any]  # the kept points, as totals of the whole curve
    fp: NDArray[Any]
    scores: NDArray[Any]
    crowded: dict[Criterion, tuple[int, int]]  # a kept best point, and how many ties were not kept


class ScanTotals(NamedTuple):
    """The exact metrics of all rows, and the kept points of their curve."""

    counts: Counts
    n_scores: int
    auc: float
    average_precision: float
    ks: float
    placements: PlacementSums
    crowded: dict[Criterion, dict[int, int]]  # as in a summary, by point of `counts`


def summarise(own: Counts, tp_before: Any, fp_before: Any, plan: RangePlan) -> Summary:
    """Reduce the table of a range, given the class totals of all stricter scores."""
    assert own.scores is not None
    # The whole curve, with everything before the range as one step and everything after as another.
    whole = Counts(
        _among_others(own.tp, tp_before, plan.total_pos),
        _among_others(own.fp, fp_before, plan.total_neg),
        own.scores,
    )
    part = Counts(whole.tp[1:-1], whole.fp[1:-1])
    if own.exact:
        area: float = table_pairs(part.tp, part.fp).half_wins
    else:
        area = auc(own) if own.total_pos and own.total_neg else 0.0

    def inside(points: NDArray[np.intp]) -> NDArray[np.intp]:
        return points[(points > 1) & (points < len(whole.tp) - 1)] - 1

    most_ties = max(_MOST_TIES // plan.n_ranges, _FEWEST_TIES_PER_RANGE)
    wanted = [inside(visible_points(whole.tp, whole.fp)), np.array([1, len(own.scores)])]
    unkept = {}
    for criterion in plan.criteria:
        with contextlib.suppress(InputError):  # no point of this range meets a limit
            best = inside(best_points(whole, criterion)[0])
            wanted.append(best[:most_ties])
            if len(best) > most_ties:
                unkept[criterion] = best
    kept = np.unique(np.concatenate(wanted))
    return Summary(
        own.total_pos,
        own.total_neg,
        len(own.scores),
        area,
        average_precision(part) * own.total_pos if part.tp[-1] > part.tp[0] else 0.0,
        ks(whole),
        placement_sums(part.tp, part.fp, own.squares),
        part.tp[kept],
        part.fp[kept],
        unranked(own.scores[kept - 1], own.levels),
        {
            criterion: (int(kept.searchsorted(best[0])), int(np.sum(~np.isin(best, kept))))
            for criterion, best in unkept.items()
        },
    )


def combine(summaries: Sequence[Summary], plan: RangePlan) -> ScanTotals:
    """Join the summaries of all ranges, strictest first."""
    scores = rankable(joined([summary.scores for summary in summaries]), plan.direction)
    tp = _joined_totals([summary.tp for summary in summaries], plan.total_pos)
    fp = _joined_totals([summary.fp for summary in summaries], plan.total_neg)
    counts = Counts(tp, fp, scores.values, scores.levels, plan.direction)
    if counts.exact:
        area = Pairs(sum(s.area for s in summaries), plan.total_pos * plan.total_neg).auc
    else:
        area = auc(_staircase(summaries))
    crowded: dict[Criterion, dict[int, int]] = {criterion: {} for criterion in plan.criteria}
    first_point = 1
    for summary in summaries:
        for criterion, (place, n_unkept) in summary.crowded.items():
            crowded[criterion][first_point + place] = n_unkept
        first_point += len(summary.scores)
    return ScanTotals(
        dataclasses.replace(counts, weight_unit=plan.unit),
        sum(summary.n_scores for summary in summaries),
        area,
        math.fsum(s.precision_area for s in summaries) / math.fsum(s.pos for s in summaries),
        max(summary.ks for summary in summaries),
        sum((summary.placements for summary in summaries), PlacementSums()),
        crowded,
    )


def _among_others(own: NDArray[Any], before: Any, total: Any) -> NDArray[Any]:
    totals = np.empty(len(own) + 2, own.dtype)
    np.add(own, before, out=totals[1:-1])
    totals[0], totals[-1] = 0, total
    totals[totals[:-1].searchsorted(total) :] = total  # sums of weights can round past it
    return totals


def _joined_totals(parts: Sequence[NDArray[Any]], total: Any) -> NDArray[Any]:
    # Weights summed in different orders round differently, which must not bend the curve back.
    totals: NDArray[Any] = np.maximum.accumulate(np.concatenate([[0], *parts]))
    totals[totals == totals[-1]] = total
    return totals


def _staircase(summaries: Sequence[Summary]) -> Counts:
    """A curve with the same area as the whole: up, across and up again for each range."""
    rises = [rise for s in summaries for rise in (s.pos * s.area, 0.0, s.pos * (1 - s.area))]
    widths = [width for s in summaries for width in (0.0, s.neg, 0.0)]
    return Counts(np.cumsum([0.0, *rises]), np.cumsum([0.0, *widths]))
