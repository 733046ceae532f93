"""Reduce each range of scores alone, and combine the summaries into exact metrics."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.point import MOST_TIES_LISTED
from rocline.errors import InputError
from rocline.inference import mann_whitney
from rocline.inference.variance import PlacementSums, placement_sums
from rocline.measures.areas import auc, table_pairs
from rocline.measures.criteria import Criterion
from rocline.measures.optimum import best_points
from rocline.measures.shape import ks
from rocline.ranking.counts import Counts
from rocline.ranking.pairs import Pairs
from rocline.streaming.keeping import Whole, points_needed
from rocline.streaming.sums import RangeSums, range_sums
from rocline.streaming.values import joined, rankable, unranked


class RangeSummary(NamedTuple):
    """All that is kept of a range."""

    pos: Any  # the range's own totals
    neg: Any
    area: Any  # half-wins against the range's negatives; with weights, the range's own AUC
    ks: float
    placements: PlacementSums
    sums: RangeSums
    tp: NDArray[Any]  # the kept points, as totals of the whole curve
    fp: NDArray[Any]
    scores: NDArray[Any]
    spans: NDArray[np.intp]  # how many distinct scores each step up to a kept point holds
    squares: NDArray[np.float64] | None  # both classes' squared weights in each of those steps
    crowded: dict[Criterion, tuple[int, int]]  # a kept best point, and how many ties were not kept


class CurveSummary(NamedTuple):
    """The exact metrics of all rows, and the kept points of their curve."""

    whole: Whole
    counts: Counts  # with the scores as they are stored
    auc: float
    ks: float
    placements: PlacementSums
    sums: Sequence[RangeSums]  # of each range, strictest first
    crowded: dict[Criterion, dict[int, int]]  # as in a range's summary, by point of `counts`

    @property
    def tied(self) -> float:
        """The sum of the cubes of each distinct score's share of the cases."""
        return math.fsum(each.tied_cubes for each in self.sums)

    def finer(self) -> Whole | None:
        """What to rank again for, if few cases or sparse scores need more points for a p-value."""
        whole, size = self.whole, self.whole.n_pos + self.whole.n_neg
        if (
            whole.questions.shape
            and self.counts.exact
            and self.counts.thinned
            and mann_whitney.has_ties(self.tied, size)
            and mann_whitney.is_rough(float(whole.n_pos), float(whole.n_neg), self.tied)
        ):
            marks = mann_whitney.marks(self.counts, size)
            asked = whole.questions._replace(every_point=marks is None, case_marks=marks)
            return whole._replace(questions=asked)
        return None


def among_others(own: Counts, before: Sequence[Any], whole: Whole) -> Counts:
    """The whole curve, with everything before a range as one step, and all after as another."""

    def running(totals: NDArray[Any], start: Any, total: Any) -> NDArray[Any]:
        padded = np.empty(len(totals) + 2, totals.dtype)
        np.add(totals, start, out=padded[1:-1])
        padded[0], padded[-1] = 0, total
        padded[padded[:-1].searchsorted(total) :] = total  # sums of weights can round past it
        return padded

    tp, fp = (
        running(own.tp, before[0], whole.total_pos),
        running(own.fp, before[1], whole.total_neg),
    )
    return Counts(tp, fp, own.scores)


def summarise(own: Counts, before: Sequence[Any], whole: Whole) -> RangeSummary:
    """Reduce the table of a range, given both classes' totals at all stricter scores."""
    assert own.scores is not None
    curve = among_others(own, before, whole)
    part = Counts(curve.tp[1:-1], curve.fp[1:-1])
    if own.exact:
        area: float = table_pairs(part.tp, part.fp).half_wins
    else:
        area = auc(own) if own.total_pos and own.total_neg else 0.0

    def inside(points: NDArray[np.intp]) -> NDArray[np.intp]:
        return points[(points > 1) & (points < len(curve.tp) - 1)] - 1

    wanted = [*map(inside, points_needed(own, curve, whole)), np.array([1, len(own.scores)])]
    unkept = {}
    for criterion in whole.questions.criteria:
        with contextlib.suppress(InputError):  # no point of this range meets a limit
            best = inside(best_points(curve, criterion)[0])
            # Labels that alternate make every other point a best one.
            listed = best[:MOST_TIES_LISTED]
            # The next score tells how few digits of a threshold will do.
            wanted += [listed, np.minimum(listed + 1, len(own.scores))]
            if len(best) > MOST_TIES_LISTED:
                unkept[criterion] = best
    kept = np.unique(np.concatenate(wanted))
    starts = np.r_[0, kept[:-1]]
    return RangeSummary(
        own.total_pos,
        own.total_neg,
        area,
        ks(curve),
        placement_sums(part.tp, part.fp, own.squares),
        range_sums(own, curve, whole),
        part.tp[kept],
        part.fp[kept],
        unranked(own.scores[kept - 1], own.levels),
        kept - starts,
        None
        if own.squares is None
        else np.array([np.add.reduceat(s, starts) for s in own.squares]),
        {
            criterion: (int(kept.searchsorted(best[0])), int(np.sum(~np.isin(best, kept))))
            for criterion, best in unkept.items()
        },
    )


def combine(summaries: Sequence[RangeSummary], whole: Whole) -> CurveSummary:
    """Join the summaries of all ranges, strictest first."""
    scores = rankable(joined([summary.scores for summary in summaries]), whole.direction)
    spans = np.concatenate([summary.spans for summary in summaries])
    squares = [summary.squares for summary in summaries if summary.squares is not None]
    counts = Counts(
        _joined_totals([summary.tp for summary in summaries], whole.total_pos),
        _joined_totals([summary.fp for summary in summaries], whole.total_neg),
        *scores,
        whole.n_pos,
        whole.n_neg,
        whole.unit,
        tuple(np.concatenate(squares, axis=1)) if squares else None,
        spans=spans,
    )
    if counts.exact:
        area = Pairs(sum(s.area for s in summaries), whole.total_pos * whole.total_neg).auc
    else:
        area = auc(_staircase(summaries))
    crowded: dict[Criterion, dict[int, int]] = {each: {} for each in whole.questions.criteria}
    first_point = 1
    for summary in summaries:
        for criterion, (place, n_unkept) in summary.crowded.items():
            crowded[criterion][first_point + place] = n_unkept
        first_point += len(summary.scores)
    return CurveSummary(
        whole,
        counts,
        area,
        max(summary.ks for summary in summaries),
        sum((summary.placements for summary in summaries), PlacementSums()),
        [summary.sums for summary in summaries],
        crowded,
    )


def _joined_totals(parts: Sequence[NDArray[Any]], total: Any) -> NDArray[Any]:
    # Weights summed in different orders round differently, which must not bend the curve back.
    totals: NDArray[Any] = np.maximum.accumulate(np.concatenate([[0], *parts]))
    totals[totals == totals[-1]] = total
    return totals


def _staircase(summaries: Sequence[RangeSummary]) -> Counts:
    """A curve with the same area as the whole: up, across and up again for each range."""
    rises = [rise for s in summaries for rise in (s.pos * s.area, 0.0, s.pos * (1 - s.area))]
    widths = [width for s in summaries for width in (0.0, s.neg, 0.0)]
    return Counts(np.cumsum([0.0, *rises]), np.cumsum([0.0, *widths]))
