"""Which points of a curve a scan keeps, so that what was asked for is exact on those alone."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.calibration import to_groups
from rocline.analyses.decision import to_thresholds
from rocline.errors import InputError, option
from rocline.inference.areas import PartialArea
from rocline.inputs.numbers import to_whole
from rocline.inputs.scores import Direction
from rocline.measures.areas import Axis, partial_range
from rocline.measures.criteria import Criterion, Limited, Youden, to_criterion, to_prevalence
from rocline.measures.thinning import visible_points
from rocline.ranking.counts import ROUNDING, Counts
from rocline.streaming.stored_types import as_integer
from rocline.streaming.values import Scale

# Every point is kept within this many standard errors of a limit on a rate, for its interval and
# its guarantee. Unequal weights widen the error.
_ERRORS_KEPT, _ERRORS_KEPT_WEIGHTED = 5, 20
_PERCENTILES, _MOST_QUANTILES = 100, 100_000
_MOST_SHORT_RANGES = 8
_NEIGHBOURS = np.arange(-2, 3)


class Questions(NamedTuple):
    """What will be asked of a curve, which a scan must know before it forgets the rows."""

    criteria: tuple[Criterion, ...] = (Youden(),)
    thresholds: tuple[Any, ...] = ()
    partial_areas: tuple[PartialArea, ...] = ()
    gains: int | None = None  # the number of quantiles
    prevalence: float | None = None  # for gains and the average precision
    precision_interval: bool = False
    calibration: bool = False
    calibration_groups: int | None = None
    risk_thresholds: tuple[float, ...] = ()  # of a decision curve
    shape: bool = True  # whether enough points are kept to draw the curve
    every_point: bool = False
    case_marks: NDArray[np.float64] | None = None  # running totals of cases, to keep points around


def to_questions(
    direction: Direction,
    *,
    cutoffs: Sequence[Mapping[str, Any]] = (),
    thresholds: Any = (),
    partial_areas: Sequence[Mapping[str, Any]] = (),
    gains: int | None = None,
    prevalence: float | None = None,
    precision_interval: bool = False,
    calibration: bool | int = False,
    decision_curve: Any = False,
) -> Questions:
    """Check those options of `scan`, before any row is read."""
    try:
        criteria = [to_criterion(**keywords) for keywords in cutoffs]
    except TypeError:
        example = option("cutoffs", "[{'min_specificity': 0.9}, {'rule': 'f1'}]")
        raise InputError(
            f"Give each cutoff as the keywords of cutoff(), as in {example}."
        ) from None
    if not all(isinstance(own, Mapping) and own.keys() <= {"fpr", "tpr"} for own in partial_areas):
        example = option("partial_areas", "[{'fpr': (0, 0.1)}]")
        raise InputError(f"Give each partial area as the keywords of partial_auc(): {example}.")
    has_decisions = decision_curve is not False and decision_curve is not None
    if (calibration or has_decisions) and direction == "lower":
        raise InputError(
            "Calibration and decision curves take predicted risks, of which higher ones mean "
            f"positive. Leave out {option('direction', repr('lower'))}."
        )
    risks = (
        to_thresholds(None if decision_curve is True else decision_curve) if has_decisions else ()
    )
    return Questions(
        tuple(dict.fromkeys([Youden(), *criteria])),
        tuple(thresholds) if np.ndim(thresholds) else (thresholds,),
        tuple(PartialArea(*partial_range(own.get("fpr"), own.get("tpr"))) for own in partial_areas),
        None if gains is None else to_whole(gains, "gains", 1, _MOST_QUANTILES),
        to_prevalence(prevalence),
        bool(precision_interval),
        bool(calibration),
        None if isinstance(calibration, bool) else to_groups(calibration),
        tuple(map(float, risks)),
    )


class Whole(NamedTuple):
    """What every range of scores must know of the whole curve."""

    total_pos: Any  # cases, or weight in multiples of `unit`
    total_neg: Any
    n_pos: int
    n_neg: int
    unit: float
    direction: Direction
    scale: Scale
    questions: Questions


def points_needed(own: Counts, curve: Counts, whole: Whole) -> Iterator[NDArray[np.intp]]:
    """Points of `curve`, which is a range's `own` table with a step before it and one after."""
    asked = whole.questions
    for threshold in asked.thresholds:
        with contextlib.suppress(InputError):  # no score: asking for its point will say so
            yield _around(own.point_at(as_integer(threshold, whole.scale.arrow_type)) + 1)
    if whole.scale.ratings or asked.every_point:
        yield np.arange(len(curve.tp))
    if asked.case_marks is not None:
        after = (curve.tp + curve.fp).searchsorted(asked.case_marks)
        yield np.r_[after - 1, after]
    if not asked.shape:
        return
    # However many short ranges there are, only so many curves' worth of points are kept whole.
    cases = (own.n_pos or 0) + (own.n_neg or 0)
    part = min(_MOST_SHORT_RANGES * cases / (whole.n_pos + whole.n_neg), 1.0)
    yield visible_points(curve.tp, curve.fp, part=part)
    yield _around(_crossings(curve, 0.5, np.array([0.5])))  # the equal error rate
    shares = [np.arange(1, count) / count for count in {_PERCENTILES, asked.gains or 1}]
    observed = whole.total_pos / (whole.total_pos + whole.total_neg)
    for prevalence in {observed, asked.prevalence or observed}:
        yield _around(_crossings(curve, prevalence, np.concatenate(shares)))
    for area in asked.partial_areas:
        ends = np.add.outer([area.low, area.high], [-ROUNDING, ROUNDING]).ravel()
        yield _around(_crossings(curve, float(area.axis == "tpr"), ends))
    errors = _ERRORS_KEPT if own.exact else _ERRORS_KEPT_WEIGHTED
    for axis, rate in _limits(asked.criteria):
        cases = whole.n_pos if axis == "tpr" else whole.n_neg
        reach = errors * (math.sqrt(rate * (1 - rate) / cases) + errors / cases)
        first, last = _crossings(curve, float(axis == "tpr"), rate + np.array([-reach, reach]))
        yield np.arange(first - 1, last + 1)


def _limits(criteria: tuple[Criterion, ...]) -> Iterator[tuple[Axis, float]]:
    for criterion in criteria:
        if isinstance(criterion, Limited) and criterion.min_specificity is not None:
            yield "fpr", 1 - criterion.min_specificity
        if isinstance(criterion, Limited) and criterion.min_sensitivity is not None:
            yield "tpr", criterion.min_sensitivity


def _around(points: Any) -> NDArray[np.intp]:
    return np.ravel(np.add.outer(points, _NEIGHBOURS))


def _crossings(curve: Counts, share: float, targets: NDArray[np.float64]) -> NDArray[np.intp]:
    """The first points at which share x TPR + (1 - share) x FPR reaches each target."""
    per_pos, per_neg = share / curve.total_pos, (1 - share) / curve.total_neg
    low, high = np.zeros(len(targets), np.intp), np.full(len(targets), len(curve.tp) - 1)
    for _ in range(len(curve.tp).bit_length()):
        middle = (low + high) // 2
        reached = curve.tp[middle] * per_pos + curve.fp[middle] * per_neg >= targets
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return high
