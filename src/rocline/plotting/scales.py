"""Logarithmic and probit axes, which spread out small error rates."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator
from numpy.typing import NDArray

from rocline.phrasing import percent

_SMALLEST = 1e-10
_PROBIT_END = 0.9
_QUANTILE = np.vectorize(NormalDist().inv_cdf, otypes=[float])
_CHANCE_BELOW = np.vectorize(NormalDist().cdf, otypes=[float])


def log_axis(ax: Axes, name: Literal["x", "y"], rates: NDArray[np.float64]) -> float:
    """Make an axis logarithmic and long enough for the `rates`. Returns its smallest rate."""
    low = _decade_below(rates)
    scale, limits = (
        (ax.get_xscale(), ax.get_xlim()) if name == "x" else (ax.get_yscale(), ax.get_ylim())
    )
    if scale == "log":
        low = min(low, limits[0] * 1.1)
    ax.set_aspect("auto")
    ax.set_box_aspect(1)
    ax.set(**{f"{name}lim": (low / 1.1, 1.1), f"{name}scale": "log"})
    return low


def probit_axes(ax: Axes, rates: NDArray[np.float64]) -> float:
    """Give both axes the scale on which binormal curves are straight. Returns its smallest rate."""
    low = _decade_below(rates)
    if ax.get_xscale() == "function":
        low = min(low, ax.get_xlim()[0] * 1.1)
    ticks = [10.0**-power for power in range(2, 11)] + [0.05, 0.2, 0.5, 0.8]
    if low < 1e-4:
        ticks = [1e-10, 1e-7, 1e-5, 1e-3, 0.02, 0.2, 0.5, 0.8]
    ax.set_xscale("function", functions=(_probit, _CHANCE_BELOW))
    ax.set_yscale("function", functions=(_probit, _CHANCE_BELOW))
    ax.set(xlim=(low / 1.1, _PROBIT_END), ylim=(low / 1.1, _PROBIT_END))
    ax.set_box_aspect(1)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(FixedLocator(ticks))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(lambda rate, _: percent(rate)))
    return low


def bendable(
    fpr: NDArray[np.float64], tpr: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The same curve with more points, since a straight segment bends on these axes."""
    tail = np.geomspace(_SMALLEST, 0.5, 500)
    extra = np.setdiff1d(np.r_[tail, 1 - tail], fpr)
    places = fpr.searchsorted(extra)
    return np.insert(fpr, places, extra), np.insert(tpr, places, np.interp(extra, fpr, tpr))


def _decade_below(rates: NDArray[np.float64]) -> float:
    smallest = max(rates[rates > 0].min(), _SMALLEST)
    return float(min(10.0 ** math.floor(math.log10(smallest)), 0.01))


def _probit(rates: Any) -> Any:
    return _QUANTILE(np.clip(np.nan_to_num(rates, nan=0.5), 1e-14, 1 - 1e-14))
