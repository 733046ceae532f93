"""Limits for the difference and the ratio of two proportions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rocline.inference.bounds import Share
from rocline.inference.p_values import critical_z

_BISECTIONS = 50
_MOST_LOG_RATIO = 50.0


def difference_limit(first: Share, second: Share, z: Any, correlation: Any = 0.0) -> Any:
    """The limit `z` deviates above first - second, from the distance to each one's own limit.

    This is Newcombe's hybrid, which Zou and Donner call MOVER.
    """
    up, down = first.limit(z) - first.value, second.value - second.limit(-z)
    reach = np.sqrt(np.maximum(up * up + down * down - 2 * correlation * up * down, 0.0))
    return first.value - second.value + np.copysign(reach, z)


def difference_bounds(first: Share, second: Share, level: float) -> tuple[float, float]:
    """The interval of first - second, which are independent."""
    z = critical_z(level)
    return float(difference_limit(first, second, -z)), float(difference_limit(first, second, z))


def ratio_bounds(top: Share, bottom: Share, level: float) -> tuple[float, float]:
    """Koopman's interval of top / bottom, which are independent."""
    z = critical_z(level)

    def least(a: Share, b: Share) -> float:
        if not a.value:
            return 0.0
        start = math.log(a.value / b.value) if b.value else _MOST_LOG_RATIO
        return math.exp(
            furthest(
                lambda log: _ratio_score(a, b, math.exp(log)) <= z * z, start, -_MOST_LOG_RATIO
            )
        )

    inverse = least(bottom, top)
    return least(top, bottom), 1 / inverse if inverse else math.inf


def furthest(holds: Callable[[Any], Any], start: Any, end: Any, steps: int = _BISECTIONS) -> Any:
    """How far from `start` towards `end` a condition keeps holding, by bisection. Takes arrays."""
    step = end - start
    for _ in range(steps):
        step = step / 2
        start = start + step * holds(start + step)
    return start


def _ratio_score(top: Share, bottom: Share, ratio: float) -> float:
    """The squared score statistic, at the likeliest proportions that have this ratio."""
    x, m, y, n = top.value * top.size, top.size, bottom.value * bottom.size, bottom.size
    half = (ratio * (m + y) + x + n) / 2
    lower = (x + y) / (half + math.sqrt(max(half * half - ratio * (m + n) * (x + y), 0.0)))
    upper = ratio * lower
    variance = upper * (1 - upper) / m + ratio * ratio * lower * (1 - lower) / n
    gap = top.value - ratio * bottom.value
    return gap * gap / variance if variance > 0 else 0.0
