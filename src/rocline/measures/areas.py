"""Areas under a curve and under parts of it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.numbers import to_rate
from rocline.inputs.sample import Sample
from rocline.ranking.counts import ROUNDING, Counts
from rocline.ranking.grid import quickest_pairs
from rocline.ranking.pairs import Pairs
from rocline.ranking.repeats import merge_repeats
from rocline.ranking.tally import class_totals, tally
from rocline.ranking.threads import map_blocks
from rocline.results import Result

Axis = Literal["fpr", "tpr"]


@dataclass(frozen=True, repr=False)
class PartialAuc(Result):
    """The area over part of one axis. McClish's `standardized` is 0.5 at chance and 1 at best."""

    axis: Axis
    low: float
    high: float
    raw: float
    standardized: float
    notes: tuple[str, ...] = ()


def sample_auc(sample: Sample) -> float:
    """The AUC by the quickest way, which builds no curve if it can."""
    sample = merge_repeats(sample) or sample
    if sample.weight is None and sample.frequency is None:
        return quickest_pairs(sample.scores, sample.positive).auc
    return auc(Counts(*class_totals(sample)))


def auc_up_to(sample: Sample, max_fpr: float = 1.0) -> float:
    """The AUC, or the standardized partial AUC if `max_fpr` is under 1; NaN for one class."""
    if not 0 < np.count_nonzero(sample.positive) < len(sample.positive):
        return math.nan
    if max_fpr == 1:
        return sample_auc(sample)
    return partial_auc(tally(sample), "fpr", 0.0, max_fpr).standardized


def to_max_fpr(max_fpr: Any) -> float:
    """Check the end of a partial area that starts at 0. None means the whole area."""
    limit = 1.0 if max_fpr is None else to_rate(max_fpr, "max_fpr")
    if not limit:
        raise InputError(f"{option('max_fpr', '0')} leaves no area. Give a rate above 0.")
    return limit


def auc(counts: Counts) -> float:
    """The trapezoid area, which is P(a positive outranks a negative) with ties counting half."""
    if counts.exact:
        return table_pairs(counts.tp, counts.fp).auc
    tp, fp = counts.tp, counts.fp

    def below_and_above(steps: slice) -> tuple[float, float]:
        widths, heights = _trapezoids(tp, fp, steps)
        heights /= tp[-1]
        below = float((widths * heights).sum())
        widths *= np.subtract(2, heights, out=heights)
        return below, float(widths.sum())

    below, above = np.sum(map_blocks(below_and_above, len(tp) - 1), axis=0)
    # As a share of both areas, rounding cannot push a perfect curve off 1.
    return float(below / (below + above))


def table_pairs(tp: NDArray[np.int64], fp: NDArray[np.int64]) -> Pairs:
    """Exact pair counts from running totals, also where they pass 64 bits."""
    total = tp.item(-1) * fp.item(-1)

    def half_wins(steps: slice) -> int:
        widths, heights = _trapezoids(tp, fp, steps)
        wrapped = int(widths.view(np.uint64).dot(heights.view(np.uint64)))
        if total < 2**63:
            return wrapped
        # The integer sum gives the low 64 bits, and a float sum tells how often they wrapped.
        rough = int((widths.astype(np.float64) * heights).sum())
        return wrapped + ((rough - wrapped + 2**63) >> 64 << 64)

    return Pairs(sum(map_blocks(half_wins, len(tp) - 1)), total)


def _trapezoids(
    y: NDArray[Any], x: NDArray[Any], steps: slice
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The widths and doubled mean heights of some steps of a curve."""
    return x[1:][steps] - x[:-1][steps], y[1:][steps] + y[:-1][steps]


def partial_range(fpr: Any, tpr: Any) -> tuple[Axis, float, float]:
    """Check that exactly one of the two is a range within 0 to 1."""
    if (fpr is None) == (tpr is None):
        raise InputError(
            f"A partial AUC takes one range: {option('fpr', '(0, 0.1)')} or "
            f"{option('tpr', '(0.9, 1)')}."
        )
    axis: Axis = "fpr" if tpr is None else "tpr"
    bounds = fpr if tpr is None else tpr
    if np.shape(bounds) != (2,):
        raise InputError(f"Give the range as two numbers, as in {option(axis, '(0, 0.1)')}.")
    low, high = (to_rate(bound, axis) for bound in bounds)
    if low >= high:
        raise InputError(f"The range from {low:g} to {high:g} is empty. Give the lower end first.")
    return axis, low, high


def partial_auc(
    counts: Counts, axis: Axis, low: float, high: float, hidden: float = 0.0
) -> PartialAuc:
    """Under the curve for an FPR range; to the right of it for a TPR range, as in pROC.

    `hidden` is the area that a thinned table has lost within the range.
    """
    width = high - low
    if axis == "fpr":
        raw = _area_between(counts.fpr, counts.tpr, low, high)
    else:
        raw = width - _area_between(counts.tpr, counts.fpr, low, high)
    raw = min(max(raw + hidden, 0.0), width)
    standardized = float(mcclish(raw, axis, low, high))
    below = "The curve is below chance in this range, so the standardized area is under 0.5."
    notes = (below,) if standardized < 0.5 - ROUNDING else ()
    return PartialAuc(axis, low, high, raw, standardized, notes)


def mcclish(raw: Any, axis: Axis, low: float, high: float) -> Any:
    """Rescale partial areas so that chance gives 0.5 and a perfect curve 1."""
    twice_above_chance = (1 - low) + (1 - high) if axis == "fpr" else low + high
    return 1 - (1 - raw / (high - low)) / twice_above_chance


def _area_between(x: NDArray[np.float64], y: NDArray[np.float64], low: float, high: float) -> float:
    start, stop = x.searchsorted(low, "right"), x.searchsorted(high, "left")
    xs = np.r_[low, x[start:stop], high]
    ys = np.r_[height_range(x, y, low)[1], y[start:stop], height_range(x, y, high)[0]]
    return float(np.trapezoid(ys, xs))


def height_range(x: NDArray[Any], y: NDArray[Any], at: float) -> tuple[float, float]:
    """The lowest and highest y of a rising curve at x = `at`; they differ on a vertical step."""
    first, after = x.searchsorted(at, "left"), x.searchsorted(at, "right")
    if first < after:
        return float(y[first]), float(y[after - 1])
    around = slice(first - 1, first + 1)
    height = float(np.interp(at, x[around], y[around]))
    return height, height
