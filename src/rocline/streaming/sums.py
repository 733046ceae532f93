"""What each range of scores adds to the metrics that the kept points alone cannot give."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference.areas import AveragePrecision, PartialArea
from rocline.inference.design import Design
from rocline.inference.variance import (
    Moments,
    PlacementSums,
    above_rounding,
    placement_sums,
    tied_cubes,
)
from rocline.inputs.risks import require_risks
from rocline.measures.benefit import cells_at
from rocline.measures.outcomes import Outcomes, condense
from rocline.measures.precision import precisions
from rocline.ranking.counts import ROUNDING, Counts
from rocline.ranking.threads import map_blocks
from rocline.streaming.keeping import Whole
from rocline.streaming.values import unranked


class Inside(NamedTuple):
    """Sums over the steps that lie well inside the range of a partial area."""

    area: float = 0.0  # under the curve
    placements: PlacementSums = PlacementSums()


class PrecisionTerms(NamedTuple):
    """The influence of each class's cases on the average precision, if the range were the last."""

    moments: tuple[Moments, ...]
    earlier: NDArray[np.float64]  # what the range adds to that of each case before it


class Risks(NamedTuple):
    """What calibration and decision curves need."""

    outcomes: Outcomes | None
    cells: NDArray[np.float64] | None


class RangeSums(NamedTuple):
    """One range's part of each metric that was asked for."""

    tied_pairs: float  # of a positive and a negative
    tied_cubes: float  # of each distinct score's share of all cases
    precision: dict[float | None, tuple[float, float]]  # by prevalence: the area, and its width
    precision_terms: PrecisionTerms | None
    inside: dict[PartialArea, Inside]
    risks: Risks | InputError | None  # an error waits until somebody asks


def range_sums(own: Counts, curve: Counts, whole: Whole) -> RangeSums:
    """`curve` is the range's `own` table within the whole, with a step on either side."""
    asked, n_steps, tied_pairs = whole.questions, len(own.tp) - 1, 0.0
    part = dataclasses.replace(own, tp=curve.tp[1:-1], fp=curve.fp[1:-1])
    if n_steps < (own.n_pos or 0) + (own.n_neg or 0):
        tied_pairs = float((np.diff(own.tp).astype(np.float64) * np.diff(own.fp)).sum())
    cases = own.tp, own.fp
    if not own.exact:  # each class's weights are scaled to add up to its cases
        cases = own.tp * (whole.n_pos / whole.total_pos), own.fp * (whole.n_neg / whole.total_neg)
    share = float(cases[0][-1] + cases[1][-1]) / (whole.n_pos + whole.n_neg)

    def precision_area(prevalence: float | None) -> tuple[float, float]:
        def of_block(steps: slice) -> tuple[float, float]:
            gained = part.tp[1:][steps] - part.tp[steps]
            heights = precisions(curve, slice(steps.start + 1, steps.stop + 1), prevalence)
            return float((gained * heights).sum()), float(gained.sum())

        return tuple(np.sum(map_blocks(of_block, n_steps), axis=0))

    return RangeSums(
        tied_pairs,
        tied_cubes(*cases) * share**3,
        {each: precision_area(each) for each in {None, asked.prevalence} if asked.shape},
        _precision_terms(part) if asked.precision_interval else None,
        {
            area: _inside(part, area, whole.total_pos, whole.total_neg)[0]
            for area in asked.partial_areas
        },
        _risks(part, whole) if asked.calibration or asked.risk_thresholds else None,
    )


def average_precision(ranges: Sequence[RangeSums], prevalence: float | None) -> float:
    """That of the whole curve."""
    area, width = map(math.fsum, zip(*(each.precision[prevalence] for each in ranges), strict=True))
    return area / width


def precision_variance(ranges: Sequence[RangeSums], design: Design, value: float) -> float:
    """The variance of the whole curve's average precision."""
    later, squares = np.array([-value, 0.0]), np.zeros(2)
    for each in reversed(ranges):
        assert each.precision_terms is not None
        for side, moments in enumerate(each.precision_terms.moments):
            squares[side] += moments.variance_about(-later[side], design.counts.total_pos, 1.0)
        later += each.precision_terms.earlier
    return _corrected(squares, design)


def hidden_area(ranges: Sequence[RangeSums], kept: Counts, area: PartialArea) -> float:
    """How much more of a partial area lies under the whole curve than under its kept points."""
    under_kept = _inside(kept, area, kept.total_pos, kept.total_neg)[0].area
    return math.fsum(each.inside[area].area for each in ranges) - under_kept


def partial_variance(ranges: Sequence[RangeSums], design: Design, area: PartialArea) -> float:
    """The variance of a partial area of the whole curve.

    Outside the area's range the kept points give each case's influence. Inside, the influence is
    the case's placement less a constant, so the placements' moments give its sum of squares.
    """
    kept = design.counts
    totals, hidden = (kept.tp, kept.fp), hidden_area(ranges, kept, area)
    steps = _inside(kept, area, kept.total_pos, kept.total_neg)[1]
    placements = sum((each.inside[area].placements for each in ranges), PlacementSums())
    moments, squares = (placements.positives, placements.negatives), np.zeros(2)
    for side, (influence, sign) in enumerate(zip(area.influence(kept, 0.0), (1, -1), strict=True)):
        own, other = totals[side], totals[1 - side]
        values = influence * (own[-1] * area.scale) - hidden
        terms = values**2 * (np.diff(own) if kept.squares is None else kept.squares[side])
        terms[steps] = 0
        squares[side] = terms.sum() / (own[-1] * area.scale) ** 2
        if (first := steps.start) < steps.stop:
            centre = other[first : first + 2].mean() / other[-1] + sign * values[first]
            squares[side] += moments[side].variance_about(centre, own[-1] * area.scale, other[-1])
    return _corrected(squares, design)


def _corrected(squares: NDArray[np.float64], design: Design) -> float:
    cases = np.array(design.n_cases)
    return above_rounding(float(squares @ (cases / (cases - 1))))


def _inside(part: Counts, area: PartialArea, pos: Any, neg: Any) -> tuple[Inside, slice]:
    """The sums of the steps inside an area's range, and which steps they are."""
    along, total = (part.fp, neg) if area.axis == "fpr" else (part.tp, pos)
    rates = along / total
    first = int(rates.searchsorted(area.low + ROUNDING, "right"))
    last = int(rates.searchsorted(area.high - ROUNDING)) - 1
    if first >= last:
        return Inside(), slice(0, 0)
    steps, tp, fp = slice(first, last), part.tp[first : last + 1], part.fp[first : last + 1]
    squares = part.squares and (part.squares[0][steps], part.squares[1][steps])
    under = float((np.diff(fp) / neg * (tp[1:] + tp[:-1])).sum() / (2 * pos))
    return Inside(under, placement_sums(tp, fp, squares)), steps


def _precision_terms(part: Counts) -> PrecisionTerms:
    values = list(np.zeros((2, len(part.tp) - 1)))  # with no positive so far, every term is 0
    if part.total_pos:
        values = [each * part.total_pos for each in AveragePrecision().influence(part, 0.0)]
    first_precision = part.tp[1] / (part.tp[1] + part.fp[1])
    earlier = np.array([values[0][0] - first_precision, values[1][0]])
    masses = part.squares or (np.diff(part.tp), np.diff(part.fp))
    return PrecisionTerms(tuple(map(Moments.of, values, masses)), earlier)


def _risks(part: Counts, whole: Whole) -> Risks | InputError:
    assert part.scores is not None
    asked, risks, kind = whole.questions, unranked(part.scores, part.levels), whole.scale.arrow_type
    if kind is not None or risks.dtype == object:
        risks = risks.astype(np.float64) / 10 ** getattr(kind, "scale", 0)
    part, outcomes, cells = dataclasses.replace(part, scores=risks, levels=None), None, None
    try:
        require_risks(risks.item(-1), risks.item(0))
        if asked.calibration:
            outcomes = condense(part, whole.total_pos + whole.total_neg, asked.calibration_groups)
        if asked.risk_thresholds:
            cells = cells_at(part, np.array(asked.risk_thresholds))
    except InputError as error:
        return error
    return Risks(outcomes, cells)
