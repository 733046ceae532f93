"""How the scores of each class are spread, read off the counts table."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.app.web.blocks import Block
from rocline.phrasing import percent
from rocline.ranking.counts import Counts

_BARS = 36
# This share of each class may lie beyond either end, so that outliers do not squash the rest.
_TAIL = 0.005
_MOST_DIGITS = 12


@dataclass(frozen=True, eq=False)
class Histograms:
    """Bars from the lowest score to the highest, the same for both classes."""

    counts: Counts
    starts: NDArray[np.intp]  # each bar's first place among the rising scores, then their number
    names: list[str]
    edges: NDArray[np.float64] | None = None  # of bars that are equally wide on the score's scale

    def block(self) -> Block:
        """Each bar's share of its class."""
        size = len(self.counts.tp) - 1
        points = size - self.starts if self.counts.direction == "higher" else self.starts
        positives, negatives = (
            np.abs(np.diff(totals[points])) / totals[-1]
            for totals in (self.counts.tp, self.counts.fp)
        )
        return {
            "names": self.names,
            "range": None if self.edges is None else [self.edges[0], self.edges[-1]],
            "positives": positives.tolist(),
            "negatives": negatives.tolist(),
            "tips": [
                f"{percent(own)} of positives, {percent(other)} of negatives"
                for own, other in zip(positives, negatives, strict=True)
            ],
        }

    def called_positive(self, point: int) -> tuple[float, float]:
        """The stretch of the axis, in shares of its length, that a point calls positive."""
        size, higher = len(self.counts.tp) - 1, self.counts.direction == "higher"
        if self.edges is None:
            lower_scores = size - point if higher else point
            at = np.interp(lower_scores, self.starts, np.linspace(0, 1, len(self.starts)))
        else:
            at = np.interp(float(self.counts.threshold(point)), self.edges[[0, -1]], [0, 1])
        return (float(at), 1.0) if higher else (0.0, float(at))


def histograms(counts: Counts) -> Histograms:
    """Equal bins for numbers; for ratings and few distinct scores, bars of whole values."""
    assert counts.scores is not None
    rising = counts.scores[::-1] if counts.direction == "higher" else counts.scores
    edges = _edges(counts) if counts.levels is None and len(rising) > _BARS else None
    if edges is None:
        starts = np.linspace(0, len(rising), min(len(rising), _BARS) + 1).round().astype(np.intp)
        names = [
            " to ".join(
                dict.fromkeys(_spelled(counts, rising[place]) for place in (first, end - 1))
            )
            for first, end in itertools.pairwise(starts)
        ]
        return Histograms(counts, starts, names)
    inner = edges[1:-1].astype(rising.dtype) if rising.dtype.kind == "f" else edges[1:-1]
    names = [f"{low:.12g} to {high:.12g}" for low, high in itertools.pairwise(edges)]
    if rising[0] < edges[0]:
        names[0] = f"below {edges[1]:.12g}"
    if rising[-1] > edges[-1]:
        names[-1] = f"{edges[-2]:.12g} and above"
    return Histograms(counts, np.r_[0, rising.searchsorted(inner), len(rising)], names, edges)


def _edges(counts: Counts) -> NDArray[np.float64] | None:
    """Round numbers around the bulk of both classes, unless floats cannot space them."""
    assert counts.scores is not None
    bulk = [
        float(counts.threshold(max(int(rates.searchsorted(share)), 1)))
        for rates in (counts.tpr, counts.fpr)
        for share in (_TAIL, 1 - _TAIL)
    ]
    low, high = min(bulk), max(bulk)
    rough = (high - low) / _BARS
    if not max(abs(low), abs(high), 1e-280) * 10.0**-_MOST_DIGITS * 100 < rough < 1e300:
        return None
    if counts.scores.dtype.kind != "f":
        rough = max(rough, 1)
    decimals = -math.floor(math.log10(rough))
    width = min((step * 10.0**-decimals for step in (1, 2, 5, 10)), key=lambda w: abs(w - rough))
    steps = range(math.floor(low / width), math.ceil(high / width) + 1)
    return np.array([round(step * width, decimals) for step in steps])


def _spelled(counts: Counts, score: Any) -> str:
    return str(score).removesuffix(".0") if counts.levels is None else str(counts.levels[score])
