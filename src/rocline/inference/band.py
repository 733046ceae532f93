"""Limits for the height of the curve: at one place, or everywhere at once.

Both classes blur the height. The negatives decide which threshold has a given FPR, and the
positives what TPR that threshold has. A limit is the most extreme height that the two errors can
reach while their squared deviates add up to no more than the critical value.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference import literature
from rocline.inference.bounds import Share, widened
from rocline.inference.confusion import Confusion
from rocline.inference.design import Design
from rocline.inference.estimate import Estimate
from rocline.inference.p_values import critical_z
from rocline.inference.two_shares import furthest
from rocline.measures.areas import Axis
from rocline.methods import Method
from rocline.phrasing import level_text, percent
from rocline.ranking.counts import ROUNDING
from rocline.results import OneLine, read_only

_SPLITS = np.linspace(0, np.pi / 2, 9)  # of the critical value between the two classes
_BISECTIONS = 30
_STEP_ALLOWANCE = 1.1
_FEWEST_FITTED = 50  # with fewer cases, the allowance grows no further
_BAND = Method(
    "equal-precision likelihood ratio",
    "keeping, at each false positive rate, every height at which the two classes' binomial "
    "likelihood-ratio statistics add up to at most c squared, where c is Miller and Siegmund's "
    "(1982) bound for a standardised Brownian bridge over a span of log(mn), less "
    "1.1 max(m, n, 50)^(-1/6), and m and n are the classes' effective sizes",
    literature.MILLER,
    published=False,
)
_CAMPBELL = Method(
    "Campbell's rectangles",
    "Campbell's (1994) rectangles, whose half-sides are each class's Kolmogorov limit "
    "sqrt(ln(2 / (1 - sqrt(level))) / 2n)",
    literature.CAMPBELL,
)
_AT_RATE = Method(
    "joint Wilson score",
    "the extremes of Wilson's (1927) limits at z sin(t) as the threshold moves by z cos(t) "
    "binomial standard errors of the fixed rate, for nine angles t from 0 to 90 degrees",
    literature.WILSON,
    published=False,
)


@dataclass(frozen=True, repr=False, eq=False)
class Band(OneLine):
    """With confidence `level`, the true curve lies between `low` and `high` at every `fpr`."""

    fpr: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    level: float
    method: Method = _BAND
    notes: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        area = np.trapezoid(self.high - self.low, self.fpr)
        return (
            f"{level_text(self.level)} simultaneous band ({self.method}), "
            f"{area:.4f} high on average"
        )


def band(design: Design, level: float) -> Band:
    """The band on a grid that is finer near both ends."""
    counts = design.counts
    pos, neg = _least_precise(design)
    tail = np.geomspace(min(0.1 / neg.size, 1e-3), 0.05, 40, endpoint=False)
    fpr = np.r_[0, tail, np.linspace(0.05, 0.95, 181), 1 - tail[::-1], 1]
    reach = _simultaneous_z(level, pos.size, neg.size)
    z_neg, z_pos = (
        widened(reach * np.cos(_SPLITS), neg.df),
        widened(reach * np.sin(_SPLITS), pos.df),
    )
    at = fpr[:, None]

    def heights(end: float) -> Any:
        seen_fpr = _furthest(lambda seen: 2 * neg.size * _divergence(seen, at) <= z_neg**2, at, end)
        seen = _height(counts.fpr, counts.tpr, seen_fpr, "right" if end else "left")
        return _furthest(lambda true: 2 * pos.size * _divergence(seen, true) <= z_pos**2, seen, end)

    low, high = heights(0.0).min(axis=1), heights(1.0).max(axis=1)
    low[-1] = 1.0  # every curve ends there
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return Band(read_only(fpr), read_only(low), read_only(high), level)


def campbell_band(design: Design, level: float) -> Band:
    """Campbell's band: a Kolmogorov rectangle around every point, at the root of the level."""
    if not design.simple:
        raise InputError(
            "Campbell's band needs independent cases of equal weight. Only the default band, "
            "which is rocline's own, allows for weights and clusters."
        )
    counts, fpr = design.counts, np.linspace(0, 1, 1001)
    up, across = (math.sqrt(math.log(2 / (1 - level**0.5)) / (2 * n)) for n in design.n_cases)
    low = np.where(fpr > across, _height(counts.fpr, counts.tpr, fpr - across, "left") - up, 0)
    high = _height(counts.fpr, counts.tpr, fpr + across, "right") + up
    low[-1] = 1.0
    return Band(
        read_only(fpr), read_only(low.clip(0, 1)), read_only(high.clip(0, 1)), level, _CAMPBELL
    )


def rate_interval(design: Design, fixed: Axis, at: float, level: float) -> Estimate:
    """The sensitivity where the FPR is `at`, or the specificity where the TPR is."""
    counts = design.counts
    fixes_fpr = fixed == "fpr"
    x, y = (counts.fpr, counts.tpr) if fixes_fpr else (counts.tpr, counts.fpr)
    after = int(x.searchsorted(at - ROUNDING))
    is_own = x[after] <= at + ROUNDING
    if is_own:
        at = x.item(after)
    confusion = Confusion(design, after)
    pos, neg = confusion.share("sensitivity"), confusion.share("specificity")
    along, up = (neg, pos) if fixes_fpr else (pos, neg)

    z = critical_z(level)
    shifts = widened(z * np.cos(_SPLITS), along.df) * math.sqrt(at * (1 - at) / along.size)
    lows = up._replace(value=_height(x, y, at - shifts, "left")).limit(-z * np.sin(_SPLITS))
    highs = up._replace(value=_height(x, y, at + shifts, "right")).limit(z * np.sin(_SPLITS))
    # A shift past the last case leaves no threshold to judge by.
    low = 0.0 if at <= shifts[0] else float(lows.min())
    high = 1.0 if at + shifts[0] >= 1 else float(highs.max())
    value = _height(x, y, at, "right" if fixes_fpr else "left").item()
    if not fixes_fpr:
        value, low, high = 1 - value, 1 - high, 1 - low
    notes: tuple[str, ...] = ()
    if not is_own and y[after] > y[after - 1]:
        named = f"specificity {percent(1 - at)}" if fixes_fpr else f"sensitivity {percent(at)}"
        notes = (f"No threshold has {named}: this lies on the line between two that tie nearby.",)
    return Estimate(value, low, high, None, level, _AT_RATE, notes)


def _least_precise(design: Design) -> tuple[Share, Share]:
    """The sensitivity and the specificity with the smallest effective sizes along the curve."""
    counts = design.counts
    quartiles = np.array([0.25, 0.5, 0.75])
    points = {p for rate in (counts.tpr, counts.fpr) for p in rate.searchsorted(quartiles).tolist()}
    confusions = [Confusion(design, point) for point in sorted(points)]

    def least(name: str) -> Share:
        shares = [confusion.share(name) for confusion in confusions]
        # A rate near 0 or 1 says little about how alike the cases of a cluster are.
        telling = [share for share in shares if 0.1 < share.value < 0.9]
        return min(telling or shares, key=lambda share: share.size)

    return least("sensitivity"), least("specificity")


def _simultaneous_z(level: float, size_pos: float, size_neg: float) -> float:
    """Miller and Siegmund's bound on a standardised Brownian bridge, less an allowance.

    A staircase of few cases strays less than a Brownian path. The allowance is fitted by
    simulation.
    """
    span = math.log(max(size_pos * size_neg, 4.0))

    def exceeds_too_often(z: Any) -> Any:
        density = np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        return density * ((z - 1 / z) * span + 4 / z) >= 1 - level

    bound = _furthest(exceeds_too_often, np.array(math.sqrt(2)), 10.0).item()
    allowance = _STEP_ALLOWANCE * math.pow(max(size_pos, size_neg, _FEWEST_FITTED), -1 / 6)
    return max(bound - allowance, critical_z(level))


def _furthest(holds: Callable[[Any], Any], start: Any, end: float) -> Any:
    """Just past the last value from `start` towards `end` at which a condition holds."""
    return furthest(lambda value: ~holds(value), end, start, _BISECTIONS)


def _divergence(seen: Any, true: Any) -> Any:
    """Half the binomial deviance of one case."""
    tiny = np.finfo(np.float64).tiny
    return sum(p * np.log(p / (q + tiny) + tiny) for p, q in ((seen, true), (1 - seen, 1 - true)))


def _height(x: NDArray[Any], y: NDArray[Any], at: Any, side: Literal["left", "right"]) -> Any:
    """Heights of a rising curve; on a vertical step, the one on the given side."""
    at = np.clip(at, 0.0, 1.0)
    after = np.clip(x.searchsorted(at, side), 1, len(x) - 1)
    x0, x1, y0, y1 = x[after - 1], x[after], y[after - 1], y[after]
    run = np.where(x1 > x0, x1 - x0, 1.0)
    return np.minimum(y0 + (y1 - y0) * np.where(x1 > x0, (at - x0) / run, side == "right"), y1)
