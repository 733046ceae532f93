"""Draw a reader study: its curves, or every reader's AUC."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from rocline.inference.estimate import Estimate
from rocline.measures.thinning import visible_points
from rocline.phrasing import level_text
from rocline.plotting.curves import draw_curve
from rocline.plotting.style import MUTED, as_text, axes_or_new, frame, legend, line_style, renamed
from rocline.ranking.counts import Counts

_SHAPES = "os^v"


def draw_reader_curves(
    ax: Axes | None,
    named: Sequence[tuple[Any, Estimate]],
    curves: Sequence[Counts],
    readers: Sequence[Sequence[Counts]],
) -> Axes:
    """The modalities' means and the models, with each modality's `readers` faint in its colour."""
    for (name, estimate), counts in zip(named, curves, strict=True):
        look = {"linewidth": 2.2, "zorder": 3}
        ax = draw_curve(ax, counts, label=str(name), interval=estimate, style=look)
    assert ax is not None
    for place, own in enumerate(readers):
        for counts in own:
            kept = visible_points(counts.tp, counts.fp)
            faint: Any = line_style(place) | {"linewidth": 0.7, "alpha": 0.35, "zorder": 1.8}
            ax.plot(counts.fpr[kept], counts.tpr[kept], **faint)
    ax.plot([], [], color=MUTED, linewidth=0.7, label="Single readers")
    legend(ax)
    return ax


def draw_reader_aucs(
    ax: Axes | None,
    readers: Sequence[Any],
    auc: NDArray[np.float64],
    means: Mapping[Any, Estimate],
    models: Mapping[str, Estimate],
) -> Axes:
    """A row per reader, with a dot for each modality; then the means and models, with intervals."""
    summaries = [
        *((f"Mean, {renamed(name)}", each) for name, each in means.items()),
        *models.items(),
    ]
    names = [*readers, *(name for name, _ in summaries)]
    ax = axes_or_new(ax, (6.4, max(1.4 + 0.24 * len(names), 2.6)))
    frame(ax, f"AUC, with {level_text(summaries[0][1].level)} intervals", "Reader")
    rows = np.arange(len(readers))
    ax.hlines(rows, auc.min(axis=0), auc.max(axis=0), color=MUTED, linewidth=0.9)
    for place, (_, estimate) in enumerate(summaries):
        colour, row = line_style(place)["color"], len(readers) + place
        shape = _SHAPES[place % len(_SHAPES)]
        ax.hlines(row, estimate.low, estimate.high, color=colour, linewidth=1.6)
        ax.plot(estimate.value, row, shape, color=colour, markersize=6.5)
        if place < len(auc):
            ax.plot(auc[place], rows, shape, color=colour, markersize=5)
    ax.axhline(len(readers) - 0.5, color=MUTED, linewidth=0.6)
    ax.set_yticks(range(len(names)), [as_text(name) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax
