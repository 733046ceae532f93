"""How the scores of each class are spread, read off the curve."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.roc import Roc
from rocline.app.web.blocks import Block
from rocline.phrasing import percent

_BARS = 36
# This share of each class may lie beyond either end, so that outliers do not squash the rest.
_TAIL = 0.005
_MOST_DIGITS = 12


class Histograms:
    """Bars from the lowest score to the highest: equally wide for numbers, or of whole ratings."""

    def __init__(self, curve: Roc) -> None:
        assert curve.thresholds is not None
        self._curve, self._higher = curve, curve.direction == "higher"
        rising = curve.thresholds[:0:-1] if self._higher else curve.thresholds[1:]
        is_whole = rising.dtype.kind == "f" and bool((rising == np.floor(rising)).all())
        edges = _edges(curve, is_whole) if rising.dtype.kind == "f" else None
        self._range: list[float] | None = None
        # Each bar's first place among the rising scores, and then their number.
        if edges is None:
            bars = min(len(rising), _BARS)
            self._starts = np.linspace(0, len(rising), bars + 1).round().astype(np.intp)
            spans = itertools.pairwise(self._starts)
            self._names = [_span(rising[first], rising[end - 1]) for first, end in spans]
            return
        inner = rising.searchsorted(edges[1:-1].astype(rising.dtype))
        self._starts = np.r_[0, inner, len(rising)]
        self._names = [_span(low, high - is_whole) for low, high in itertools.pairwise(edges)]
        if rising[0] < edges[0]:
            self._names[0] = f"below {edges[1]:.12g}"
        if rising[-1] > edges[-1] - is_whole:
            self._names[-1] = f"{edges[-2]:.12g} and above"
        # A whole number stands in the middle of its bar.
        self._range = (edges[[0, -1]] - is_whole / 2).tolist()

    def block(self) -> Block:
        """Each bar's share of its class."""
        places = self._starts[-1] - self._starts if self._higher else self._starts
        positives, negatives = (
            np.abs(np.diff(rates[places])) for rates in (self._curve.tpr, self._curve.fpr)
        )
        return {
            "names": self._names,
            "range": self._range,
            "positives": positives.tolist(),
            "negatives": negatives.tolist(),
            "tips": [
                f"{percent(own)} of positives, {percent(other)} of negatives"
                for own, other in zip(positives, negatives, strict=True)
            ],
        }

    def called_positive(self, place: int) -> tuple[float, float]:
        """The stretch of the axis, in shares of its length, that a place on the curve calls.

        It goes by the scores in each bar, so that it holds just the cases of the matrix.
        """
        starts, along = self._starts, np.linspace(0, 1, len(self._starts))
        if self._higher:
            return float(np.interp(starts[-1] - place, starts, along)), 1.0
        # Among empty bars, the line stays beside the last score that is called.
        return 0.0, float(np.interp(-place, -starts[::-1], along[::-1]))


def _edges(curve: Roc, is_whole: bool) -> NDArray[np.float64] | None:
    """Round numbers around the bulk of both classes, unless floats cannot space them."""
    assert curve.thresholds is not None
    bulk = [
        float(curve.thresholds[max(int(rates.searchsorted(share)), 1)])
        for rates in (curve.tpr, curve.fpr)
        for share in (_TAIL, 1 - _TAIL)
    ]
    low, high = min(bulk), max(bulk)
    rough = (high - low) / _BARS
    if not max(abs(low), abs(high), 1e-280) * 10.0**-_MOST_DIGITS * 100 < rough < 1e300:
        return None
    rough = max(rough, is_whole)
    decimals = -math.floor(math.log10(rough))
    width = min((step * 10.0**-decimals for step in (1, 2, 5, 10)), key=lambda w: abs(w - rough))
    steps = range(math.floor(low / width), math.floor(round(high / width, 6)) + 2)
    return np.array([round(step * width, decimals) for step in steps])


def _span(first: Any, last: Any) -> str:
    ends = (f"{end:.12g}" if isinstance(end, float) else str(end) for end in (first, last))
    return " to ".join(dict.fromkeys(ends))
