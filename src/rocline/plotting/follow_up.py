"""Draw time-dependent curves: one per horizon, or their AUC against time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from rocline.inference.estimate import Estimate
from rocline.phrasing import as_typed, level_text
from rocline.plotting.curves import draw_curve
from rocline.plotting.style import (
    as_text,
    axes_or_new,
    frame,
    legend,
    line_style,
    reference_line,
    renamed,
)
from rocline.ranking.counts import Counts
from rocline.results import Table

_TREND_ID = "auc-over-time"
_SIZE = (6.4, 4.2)


def draw_horizons(
    ax: Axes | None,
    curves: Mapping[float, Counts],
    estimates: Sequence[Estimate],
    label: str | None,
) -> Axes:
    """A curve per horizon, with its AUC and interval in the legend."""
    for (horizon, counts), estimate in zip(curves.items(), estimates, strict=True):
        name = f"{renamed(label)} at" if label else "At"
        ax = draw_curve(ax, counts, label=f"{name} {as_typed(horizon)}", interval=estimate)
    assert ax is not None
    return ax


def draw_over_time(
    ax: Axes | None, table: Table, marked: NDArray[np.float64], level: float, label: str | None
) -> Axes:
    """Add a line in its band, with a dot at each `marked` horizon."""
    ax = axes_or_new(ax, _SIZE)
    place = sum(line.get_gid() == _TREND_ID for line in ax.lines)
    look, times = line_style(place), table["horizon"]
    dots = {"marker": "o", "markersize": 4.5, "markevery": np.isin(times, marked).tolist()}
    ax.plot(times, table["auc"], label=as_text(label or "AUC"), gid=_TREND_ID, **dots, **look)
    ax.fill_between(times, table["low"], table["high"], color=look["color"], alpha=0.14, lw=0)
    floor = min(table["low"].min() - 0.03, ax.get_ylim()[0] if place else 0.45)
    if not place:
        frame(ax, "Horizon", f"AUC with pointwise {level_text(level)} band")
        reference_line(ax, [0, times[-1]], [0.5, 0.5])
    ax.set(xlim=(0, max(ax.get_xlim()[1] * bool(place), times[-1] * 1.02)), ylim=(floor, 1.01))
    if label or place:
        legend(ax, "lower right")
    return ax
