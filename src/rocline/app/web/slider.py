"""The points of a curve at which the threshold slider stops."""

from __future__ import annotations

import numpy as np

from rocline.ranking.counts import Counts

_MOST_STEPS = 1000


class Slider:
    """Positions run from the lowest threshold to the highest, like the histograms' axis."""

    def __init__(self, counts: Counts) -> None:
        points = np.arange(min(len(counts.tp), _MOST_STEPS + 1))
        if len(counts.tp) > len(points):
            # Even steps along the curve, so that a rare class gets half of them.
            along = counts.fpr + counts.tpr
            points = np.unique(along.searchsorted(np.linspace(0, 2, _MOST_STEPS + 1)))
        self._points = points[::-1] if counts.direction == "higher" else points
        self.last = len(points) - 1

    def point(self, position: int) -> int:
        return int(self._points[min(max(position, 0), self.last)])

    def position(self, point: int) -> int:
        """The stop nearest to a point of the curve."""
        return int(np.abs(self._points - point).argmin())
