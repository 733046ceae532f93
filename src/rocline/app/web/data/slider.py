"""The points of a curve at which the threshold slider stops."""

from __future__ import annotations

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc

_MOST_STEPS = 1000


class Slider:
    """Positions run from the lowest threshold to the highest, like the histograms' axis."""

    def __init__(self, curve: Roc) -> None:
        self._along = curve.fpr + curve.tpr
        points = np.arange(min(len(self._along), _MOST_STEPS + 1))
        if len(self._along) > len(points):
            # Even steps along the curve, so that a rare class gets half of them.
            points = np.unique(self._along.searchsorted(np.linspace(0, 2, _MOST_STEPS + 1)))
        self._points = points[::-1] if curve.direction == "higher" else points
        self.last = len(points) - 1

    def place_at(self, position: int) -> int:
        """The place on the curve of a stop."""
        return int(self._points[min(max(position, 0), self.last)])

    def place_of(self, point: OperatingPoint) -> int:
        """The place on the curve of an operating point."""
        return int(self._along.searchsorted(point.fpr + point.tpr))

    def position(self, place: int) -> int:
        """The stop nearest to a place on the curve."""
        return int(np.abs(self._points - place).argmin())
