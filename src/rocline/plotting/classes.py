"""Draw a curve per class, with their averages."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from rocline.measures.thinning import visible_points
from rocline.plotting.curves import draw_curve
from rocline.plotting.style import COLOURS, INK, MUTED, SMALL_TEXT, axes_or_new, line_style
from rocline.ranking.counts import Counts

_MOST_NAMED = 10
_WEAKEST, _STRONGEST = 3, 1
# The last colour is that of the averages.
_CLASS_COLOURS = len(COLOURS) - 1
_BACKGROUND_RESOLUTION = 300
_MOST_ENTRIES_INSIDE = 5


def draw_classes(
    ax: Axes | None,
    labels: Sequence[Any],
    aucs: NDArray[np.float64],
    counts_of: Callable[[int], Counts],
    *,
    macro: Counts,
    micro: Counts,
    noun: str,
) -> Axes:
    """Each class in colour or, of many, the weakest and the strongest before the rest in grey."""
    named, others = list(range(len(labels))), []
    if len(labels) > _MOST_NAMED:
        falling = np.argsort(-aucs, kind="stable").tolist()
        named, others = falling[:_STRONGEST] + falling[-_WEAKEST:], falling[_STRONGEST:-_WEAKEST]
    beside = len(named) + 2 > _MOST_ENTRIES_INSIDE
    ax = axes_or_new(ax, (7.4, 4.8) if beside else (4.8, 4.8))
    for counts, name, dash in (
        (macro, "Macro average", "-"),
        (micro, "Micro average", (0, (1, 1))),
    ):
        look = {"color": INK, "linestyle": dash, "linewidth": 2.2, "zorder": 3}
        draw_curve(ax, counts, label=name, style=look)
    for order, place in enumerate(named):
        look = line_style(order + order // _CLASS_COLOURS) | {"linewidth": 1.3}
        draw_curve(ax, counts_of(place), label=str(labels[place]), style=look)
    if others:
        span = f"AUC {aucs[others].min():.3f} to {aucs[others].max():.3f}"
        draw_background(ax, map(counts_of, others), f"{len(others):,} other {noun} ({span})")
    if beside:
        ax.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), fontsize=SMALL_TEXT, frameon=False)
    return ax


def draw_background(ax: Axes, curves: Iterable[Counts], label: str) -> None:
    """Thin grey curves under one entry of the legend; the more there are, the fainter."""
    lines = []
    for counts in curves:
        kept = visible_points(counts.tp, counts.fp, resolution=_BACKGROUND_RESOLUTION)
        rates = counts.fp[kept] / counts.total_neg, counts.tp[kept] / counts.total_pos
        lines.append(np.column_stack(rates))
    look: dict[str, Any] = {"color": MUTED, "linewidth": 0.7}
    alpha = float(np.clip(2.2 / len(lines) ** 0.5, 0.04, 0.7))
    ax.add_collection(LineCollection(lines, alpha=alpha, zorder=1.8, **look), autolim=False)
    ax.plot([], [], label=label, **look)
