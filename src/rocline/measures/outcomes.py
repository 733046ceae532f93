"""Predicted risks with their outcomes, and a few thousand rows that stand in for millions.

Calibration needs only sums of smooth functions of the risk. Over a narrow run of risks, two rows
with the run's first four moments give any such sum to about ten digits (Gauss's quadrature). So
each piece of a counts table is condensed alone, and the pieces are joined.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.risks import require_risks
from rocline.inputs.sample import Sample
from rocline.ranking.counts import ROUNDING, Counts
from rocline.ranking.threads import map_blocks

Floats = NDArray[np.float64]

PERCENTILES = np.arange(101) / 100
_MOST_KEPT_WHOLE, _ALWAYS_KEPT_WHOLE = 4096, 64  # distinct risks of a table, and of any piece
# A run spans at most this much in the log odds, and this share of the cases.
_RUN_WIDTH = 1 / 64
_RUN_SHARE = 1 / 2048


class Outcomes(NamedTuple):
    """Rows of one class at one risk each, in any order."""

    risk: Floats
    positive: NDArray[np.bool_]
    amount: Floats  # the total weight of the row's cases
    square: Floats  # the total of their squared weights
    cluster: NDArray[Any] | None = None

    @staticmethod
    def of_sample(sample: Sample) -> Outcomes:
        risk, amount = sample.scores.values.astype(np.float64), sample.amounts(slice(None))
        amount = np.ones(len(risk)) if amount is None else amount.astype(np.float64)
        square = amount if sample.weight is None else amount * sample.weight
        return Outcomes(risk, sample.positive, amount, square, sample.cluster)

    @staticmethod
    def joined(parts: Sequence[Outcomes]) -> Outcomes:
        """The rows of several unclustered pieces."""
        return Outcomes(*(np.concatenate([part[field] for part in parts]) for field in range(4)))

    def where(self, kept: NDArray[np.bool_]) -> Outcomes:
        return Outcomes._make(None if column is None else column[kept] for column in self)

    def quantiles(self, shares: Floats) -> Floats:
        """For each share, the lowest risk at or below which that share of the cases lies."""
        held = np.flatnonzero(self.amount)
        rising = held[self.risk[held].argsort()]
        totals = self.amount[rising].cumsum()
        places = rising[totals.searchsorted((shares - ROUNDING) * totals[-1])]
        return np.asarray(self.risk[places])


def log_odds(risk: Any) -> Any:
    """The log odds of risks above 0 and below 1."""
    return np.log(risk / (1 - risk))


def risk_of(values: Any) -> Floats:
    """The inverse of `log_odds`."""
    return np.asarray(np.exp(-np.logaddexp(0, -values)))


def condense(piece: Counts, total: float, groups: int | None = None) -> Outcomes:
    """Stand-ins for a piece of a table, whose running totals are those of the whole.

    `total` is the whole's amount. Its percentiles, and its quantiles for `groups`, stay exact.
    """
    assert piece.scores is not None
    risk = piece.scores.astype(np.float64, copy=False)
    require_risks(risk[-1], risk[0])
    starts = _run_starts(piece, risk, total, groups)

    def of_block(rows: slice) -> Outcomes:
        own = np.r_[0, starts[(starts > rows.start) & (starts < rows.stop)] - rows.start]
        parts = []
        for place, totals in enumerate((piece.tp, piece.fp)):
            amounts = np.diff(totals[rows.start : rows.stop + 1]).astype(np.float64)
            if piece.squares is not None:  # a running total can lose a tiny weight
                amounts = np.maximum(amounts, np.sqrt(piece.squares[place][rows]))
            at, amount = _two_points(risk[rows], amounts, own)
            square = amount
            if piece.squares is not None:
                more, square = _two_points(risk[rows], piece.squares[place][rows], own)
                amount, square = np.r_[amount, 0 * more], np.r_[0 * at, square]
                at = np.r_[at, more]
            parts.append(Outcomes(at, np.full(len(at), place == 0), amount, square))
        return Outcomes.joined(parts)

    return Outcomes.joined(map_blocks(of_block, len(risk)))


def _run_starts(piece: Counts, risk: Floats, total: float, groups: int | None) -> NDArray[np.intp]:
    size, called = len(risk), piece.tp + piece.fp
    if size <= max(_MOST_KEPT_WHOLE * (called[-1] - called[0]) / total + 0.5, _ALWAYS_KEPT_WHOLE):
        return np.arange(size)
    shares = np.r_[PERCENTILES, np.arange(groups or 0) / (groups or 1)]
    quantiles = called.searchsorted((1 - shares) * total)
    # Each quantile is a run of its own, with its neighbours. So are the ends, which may be 0 or 1.
    alone = np.r_[0, size, quantiles][:, None] + np.arange(-3, 4)
    edges = risk_of(np.arange(log_odds(risk[-2]), log_odds(risk[1]), _RUN_WIDTH))
    narrow = size - risk[::-1].searchsorted(edges)
    short = called.searchsorted((np.arange(0, 1, _RUN_SHARE) * total).astype(called.dtype))
    return np.unique(np.r_[alone.ravel(), narrow, short].clip(0, size - 1))


def _two_points(risk: Floats, mass: Floats, starts: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """For each run, up to two risks and masses with the run's first four moments."""
    lengths = np.diff(starts, append=len(risk))
    top, bottom = risk[starts], risk[starts + lengths - 1]
    width = np.where(top > bottom, top - bottom, 1.0)
    depth = (np.repeat(top, lengths) - risk) / np.repeat(width, lengths)
    total = np.add.reduceat(mass, starts)
    moments = []
    for _ in range(3):
        mass = mass * depth
        moments.append(np.add.reduceat(mass, starts) / np.where(total > 0, total, 1))
    mean, second, third = moments
    spread = second - mean**2 > ROUNDING
    variance = np.where(spread, second - mean**2, 1.0)
    lean = (third - 3 * mean * variance - mean**3) / (2 * variance)
    reach = np.sqrt(variance + lean**2)
    depths = mean + spread * np.array([lean - reach, lean + reach])
    first = total * np.where(spread, (reach + lean) / (2 * reach), 1.0)
    masses = np.array([first, total - first])
    return (top - width * depths).clip(bottom, top)[masses > 0], masses[masses > 0]
