"""The areas that get intervals: each one's influence values and its value in resampled tables."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inference.design import Design
from rocline.inference.influence import StepValues, auc_influence
from rocline.inference.variance import above_rounding, placement_sums, printed_variance
from rocline.measures import areas, precision
from rocline.ranking import threads
from rocline.ranking.counts import ROUNDING, Counts

T = TypeVar("T")
Measure = Literal["auc", "partial_auc", "average_precision"]


@dataclass(frozen=True)
class Area:
    """A metric from 0 to 1. Users see it multiplied by `scale`."""

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def informative(self) -> tuple[float, float]:
        """The part of the positives, and of the negatives, that bears on the metric."""
        return 1.0, 1.0

    def flattery(self, value: float, size_pos: float) -> float:
        """How far a sample's metric tends to lie above the truth."""
        return 0.0

    def value(self, counts: Counts) -> float:
        raise NotImplementedError

    def influence(self, counts: Counts, value: float) -> StepValues:
        """How the metric changes with one more unit of weight at each score."""
        raise NotImplementedError

    def of_replicates(self, pos: NDArray[Any], neg: NDArray[Any]) -> NDArray[np.float64]:
        """The metric of each row of tables that hold the classes' amounts at each step."""
        raise NotImplementedError

    def variances(self, design: Design, value: float) -> tuple[float, float]:
        """The metric's variance, and what that would be if clusters were ignored."""
        influence = self.influence(design.counts, value)
        variance = design.variance(influence)
        if design.clustered_rows is None:
            return variance, variance
        return variance, design.variance(influence, independent=True)

    def corners(self, counts: Counts) -> NDArray[np.intp]:
        """The points that the metric depends on. A run of one class needs only its ends."""
        has_pos, has_neg = np.diff(counts.tp) > 0, np.diff(counts.fp) > 0
        turns = (has_pos[:-1] | has_pos[1:]) & (has_neg[:-1] | has_neg[1:])
        return np.flatnonzero(np.r_[True, turns, True])


@dataclass(frozen=True)
class Auc(Area):
    @property
    def name(self) -> str:
        return "AUC"

    def value(self, counts: Counts) -> float:
        return areas.auc(counts)

    def influence(self, counts: Counts, value: float) -> StepValues:
        return auc_influence(counts, value, slice(None))

    def of_replicates(self, pos: NDArray[Any], neg: NDArray[Any]) -> NDArray[np.float64]:
        found = pos.cumsum(axis=1)
        half_wins = 2 * np.einsum("rs,rs->r", neg, found) - np.einsum("rs,rs->r", neg, pos)
        return half_wins / (2.0 * found[:, -1] * neg.sum(axis=1))  # type: ignore[no-any-return]

    def variances(self, design: Design, value: float) -> tuple[float, float]:
        if design.clustered_rows is not None:
            return super().variances(design, value)
        counts = design.counts
        sums = placement_sums(counts.tp, counts.fp, counts.squares)
        variance = sums.spread(value, counts.total_pos, counts.total_neg, *design.n_cases).variance
        if counts.rate_step:
            # Moving a point changes the area by half the span of its neighbours in the other rate.
            for other, n_cases in zip((counts.fpr, counts.tpr), design.n_cases, strict=True):
                slopes = (other[2:] - other[:-2]) / 2
                variance += printed_variance(counts.rate_step, n_cases) * float(slopes @ slopes)
        return variance, variance


@dataclass(frozen=True)
class PartialArea(Area):
    """The partial AUC as a share of its greatest value."""

    axis: areas.Axis
    low: float
    high: float

    @property
    def name(self) -> str:
        return f"partial AUC at {self.axis.upper()} {self.low:g} to {self.high:g}"

    @property
    def scale(self) -> float:
        return self.high - self.low

    @property
    def informative(self) -> tuple[float, float]:
        part = min(self.high, 1 - self.low)
        return (1.0, part) if self.axis == "fpr" else (part, 1.0)

    def value(self, counts: Counts) -> float:
        return areas.partial_auc(counts, self.axis, self.low, self.high).raw / self.scale

    def influence(self, counts: Counts, value: float) -> StepValues:
        across_fpr = self.axis == "fpr"
        x, y = (counts.fpr, counts.tpr) if across_fpr else (counts.tpr, counts.fpr)
        floor, ceiling = (
            # An end that weights round off a vertical step is still on it.
            areas.height_range(x, y, max(self.low - ROUNDING, 0))[0],
            areas.height_range(x, y, min(self.high + ROUNDING, 1))[1],
        )
        # A case of the class that makes y lifts the curve to its right. One of the class that
        # makes x pushes the curve sideways, which trades one height for another.
        lifts = -_clipped_means(x, self.low, self.high)
        pushes = _clipped_means(y, floor, ceiling)
        lifts -= (lifts * np.diff(y)).sum()
        pushes -= (pushes * np.diff(x)).sum()
        pos, neg = (lifts, pushes) if across_fpr else (-pushes, -lifts)
        return pos / (self.scale * counts.total_pos), neg / (self.scale * counts.total_neg)

    def of_replicates(self, pos: NDArray[Any], neg: NDArray[Any]) -> NDArray[np.float64]:
        along, up = (neg, pos) if self.axis == "fpr" else (pos, neg)
        x = np.zeros((len(along), along.shape[1] + 1))
        np.cumsum(along, axis=1, out=x[:, 1:])
        x /= x[:, -1:].copy()
        starts = np.einsum("rs,rs->r", up, _clipped_means(x, self.low, self.high)) / up.sum(axis=1)
        under = np.clip((self.high - starts) / self.scale, 0.0, 1.0)
        return under if self.axis == "fpr" else 1 - under  # type: ignore[no-any-return]


@dataclass(frozen=True)
class AveragePrecision(Area):
    @property
    def name(self) -> str:
        return "average precision"

    def value(self, counts: Counts) -> float:
        return precision.average_precision(counts)

    def flattery(self, value: float, size_pos: float) -> float:
        # The i-th positive counts itself, which lifts its precision p by about p (1 - p) / i.
        return value * (1 - value) * min(1.5 * (1 + math.log(size_pos)) / size_pos, 1.0)

    def influence(self, counts: Counts, value: float) -> StepValues:
        pos, neg = zip(*self._by_block(counts, value, lambda values, _: values), strict=True)
        return np.concatenate(pos), np.concatenate(neg)

    def variances(self, design: Design, value: float) -> tuple[float, float]:
        if design.clustered_rows is not None:
            return super().variances(design, value)
        variance = above_rounding(sum(self._by_block(design.counts, value, design.variance_from)))
        return variance, variance

    def _by_block(
        self, counts: Counts, value: float, use: Callable[[StepValues, slice], T]
    ) -> list[T]:
        """`use` of each block's influence values. Whole arrays would double a summary's memory."""

        def terms(steps: slice) -> tuple[NDArray[np.float64], ...]:
            found = counts.tp[1:][steps].astype(np.float64)
            called = _nonzero(found + counts.fp[1:][steps])
            precisions, reach = found / called, (found - counts.tp[steps]) / called
            return precisions, reach * (1 - precisions), reach * precisions

        n_steps = len(counts.tp) - 1
        sums = np.array(threads.map_blocks(lambda s: [t.sum() for t in terms(s)[1:]], n_steps))
        later = sums[::-1].cumsum(axis=0)[::-1] - sums

        def of_block(steps: slice) -> T:
            precisions, *changes = terms(steps)
            gain, loss = (
                own[::-1].cumsum()[::-1] + rest
                for own, rest in zip(changes, later[steps.start // threads.BLOCK_ROWS], strict=True)
            )
            # Not centred within each class, since the metric also moves with the prevalence.
            pos = precisions - value + gain
            return use((pos / counts.total_pos, -loss / counts.total_pos), steps)

        return threads.map_blocks(of_block, n_steps)

    def of_replicates(self, pos: NDArray[Any], neg: NDArray[Any]) -> NDArray[np.float64]:
        found = pos.cumsum(axis=1)
        precisions = found / _nonzero(found + neg.cumsum(axis=1))
        return np.minimum(np.einsum("rs,rs->r", pos, precisions) / found[:, -1], 1.0)  # type: ignore[no-any-return]

    def corners(self, counts: Counts) -> NDArray[np.intp]:
        return np.flatnonzero(np.r_[True, np.diff(counts.tp)[:-1] > 0, True])


def to_area(measure: str | None, fpr: Any, tpr: Any) -> Area:
    """The area that the options name. A range alone means the partial AUC."""
    has_range = fpr is not None or tpr is not None
    if measure == "partial_auc" or (measure is None and has_range):
        return PartialArea(*areas.partial_range(fpr, tpr))
    if measure not in (None, "auc", "average_precision"):
        raise InputError(
            f"The measure {measure!r} is unknown. Use 'auc', 'partial_auc' or 'average_precision'."
        )
    if has_range:
        raise InputError(f"A range goes only with {option('measure', repr('partial_auc'))}.")
    return AveragePrecision() if measure == "average_precision" else Auc()


def _clipped_means(edges: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    """The mean of clip(u, low, high) as u runs over each step between rising `edges`."""
    inside = np.clip(edges, low, high)
    start, stop = inside[..., :-1], inside[..., 1:]
    width = np.diff(edges)
    below, above = np.diff(np.minimum(edges, low)), np.diff(np.maximum(edges, high))
    tilt: NDArray[np.float64] = (above - below) / _nonzero(width)
    return (start + stop + tilt * (stop - start)) / 2


def _nonzero(divisor: NDArray[Any]) -> NDArray[np.float64]:
    """For quotients whose numerator is 0 wherever the divisor is."""
    return np.maximum(divisor, np.finfo(np.float64).tiny)  # type: ignore[no-any-return]
