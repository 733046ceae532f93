"""Draw the folds of a cross-validation with their mean."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from rocline.measures.areas import auc
from rocline.measures.thinning import visible_points
from rocline.plotting.classes import draw_background
from rocline.plotting.curves import draw_curve
from rocline.plotting.style import COLOURS, legend
from rocline.ranking.counts import Counts


def draw_folds(
    ax: Axes | None,
    folds: Sequence[Counts],
    mean: Counts,
    tpr_sd: NDArray[np.float64],
    auc_sd: float,
    pooled: Counts,
) -> Axes:
    """The folds in grey, the mean within a standard deviation, and the pooled curve."""
    numbers = f"AUC {auc(mean):.3f}, SD {auc_sd:.3f}"
    look = {"color": COLOURS[0], "linestyle": "-", "linewidth": 2.2, "zorder": 3}
    ax = draw_curve(ax, mean, label="Mean", numbers=numbers, style=look)
    draw_curve(ax, pooled, label="Pooled", style={"color": COLOURS[1], "linewidth": 1.3})
    draw_background(ax, folds, f"{len(folds):,} folds")
    kept = visible_points(mean.tp, mean.fp)
    low, high = (np.clip(mean.tp[kept] + sign * tpr_sd[kept], 0, 1) for sign in (-1, 1))
    band = "Mean \N{PLUS-MINUS SIGN} 1 SD"
    ax.fill_between(mean.fp[kept], low, high, color=COLOURS[0], alpha=0.14, linewidth=0, label=band)
    legend(ax)
    return ax
