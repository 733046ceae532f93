"""Pick the few thousand points that draw like the whole curve."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

RESOLUTION = 4000


def visible_points(
    *totals: NDArray[Any], resolution: int = RESOLUTION, part: float = 1.0
) -> NDArray[np.intp]:
    """The points on either side of each grid line that one of the rising `totals` crosses.

    Between two kept points that are not neighbours, no total moves by more than 1/`resolution` of
    its range. The grid is finer near both ends, for logarithmic and probit axes. A short curve
    keeps every point; `part` scales what is short, for a piece of a curve.
    """
    size = len(totals[0])
    if size <= 2 * resolution * part:
        return np.arange(size)
    tail = np.geomspace(1e-10, 0.5, resolution // 2)
    grid = np.concatenate((np.linspace(0, 1, resolution + 1), tail, 1 - tail))
    crossings = [np.array([1, size - 1])]
    for total in totals:
        lines = total[0] + grid * (total[-1] - total[0])
        # Searching integers for floats would convert the whole array.
        lines = lines.astype(total.dtype)
        crossings += [total.searchsorted(lines, "right"), total.searchsorted(total[-1:], "left")]
    after = np.concatenate(crossings)
    return np.unique(np.clip(np.concatenate((after - 1, after)), 0, size - 1))


def with_extremes(points: NDArray[np.intp], heights: NDArray[np.float64]) -> NDArray[np.intp]:
    """`points` plus the peak and dip of `heights` in each gap, for a curve that zigzags."""
    extra = [
        start + int(find(heights[start:stop]))
        for start, stop in zip(points[:-1].tolist(), points[1:].tolist(), strict=True)
        if stop - start > 1
        for find in (np.ndarray.argmin, np.ndarray.argmax)
    ]
    return np.union1d(points, np.array(extra, np.intp))
