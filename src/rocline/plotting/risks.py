"""Draw calibration plots and decision curves."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from rocline.measures.outcomes import Outcomes
from rocline.phrasing import level_text
from rocline.plotting.style import (
    INK,
    MUTED,
    as_text,
    axes_or_new,
    frame,
    legend,
    line_style,
    reference_line,
)
from rocline.results import Table

_CALIBRATION = "calibration"
_BARS = 50
_STRIP = 0.14  # the share of the height that the risks' distribution takes
_PERCENT = FuncFormatter(lambda value, _: f"{100 * value:.6g}%")


def draw_calibration(
    ax: Axes | None,
    curve: Table | None,
    groups: Table,
    rows: Outcomes,
    label: str | None,
    numbers: str,
    log: bool,
) -> Axes:
    """The smooth curve and the groups against the diagonal, above a histogram for each class."""
    ax = axes_or_new(ax, (4.8, 5.2))
    place = sum(line.get_gid() == _CALIBRATION for line in ax.lines)
    look, name = line_style(place), as_text(label or "Smooth curve")
    colour, shown = look["color"], [groups["predicted"], groups["observed"]]
    name += f" ({numbers})" * bool(numbers)
    if curve is not None:
        ax.plot(curve["predicted"], curve["observed"], label=name, **look)
        band = (curve["predicted"], curve["low"], curve["high"])
        ax.fill_between(*band, color=colour, alpha=0.14, linewidth=0)
        shown += [curve["predicted"], curve["observed"]]
    ax.vlines(groups["predicted"], groups["low"], groups["high"], color=colour, lw=0.8, alpha=0.6)
    marks = name if curve is None and label else None if place else "Groups, with their intervals"
    ax.plot(*shown[:2], "o", color=colour, markersize=4, gid=_CALIBRATION, label=marks)

    values = np.concatenate([*shown, ax.get_xlim() if place else []])
    top = min(1.15 * values.max(), 1.0)
    bottom = values[values > 0].min() / (1.0 if place else 1.5) if log else 0.0
    frame(ax, "Predicted risk", "Observed risk")
    scale = "log" if log else "linear"
    ax.set(xscale=scale, yscale=scale, xlim=(bottom, top), ylim=(bottom, top))
    ax.set_box_aspect(1)
    ax.yaxis.set_major_formatter(_PERCENT)
    ax.xaxis.set_major_formatter(_PERCENT)
    ax.tick_params(which="minor", labelbottom=False, labelleft=False)
    if not place:
        reference_line(ax, [bottom, 1], [bottom, 1])
        _draw_distribution(ax, rows, (np.geomspace if log else np.linspace)(bottom, top, _BARS + 1))
    legend(ax, "upper left")
    return ax


def _draw_distribution(ax: Axes, rows: Outcomes, edges: Any) -> None:
    """Below the axes, positives upwards and negatives downwards, each on its own scale."""
    strip = ax.inset_axes((0, -_STRIP - 0.01, 1, _STRIP), sharex=ax)
    for own, sign, colour in ((rows.positive, 1, INK), (~rows.positive, -1, MUTED)):
        risks = rows.risk[own].clip(edges[0], edges[-1])
        heights = np.histogram(risks, edges, weights=rows.amount[own])[0]
        strip.stairs(sign * heights / heights.max(), edges, fill=True, color=colour, alpha=0.7)
    strip.set_yticks([0.5, -0.5], ["Events", "Others"], fontsize=8)
    strip.set(xlabel=ax.get_xlabel(), ylim=(-1.05, 1.05))
    strip.tick_params(axis="y", length=0)
    strip.tick_params(axis="x", labelsize=9)
    strip.tick_params(which="minor", labelbottom=False)
    strip.spines[["top", "right", "left"]].set_visible(False)
    ax.set_xlabel("")
    ax.tick_params(which="both", bottom=False, labelbottom=False)


def draw_decision(
    ax: Axes | None, models: Mapping[Any, Table], level: float | None, *, trim: bool
) -> Axes:
    """Each model against treating all and none. `trim` ends the axis where all benefit has."""
    ax, first = axes_or_new(ax, (6.0, 4.4)), next(iter(models.values()))
    rising = first["threshold"].argsort()
    at, treat_all = first["threshold"][rising], first["treat_all"][rising]
    marker = "o" if len(at) < 10 else None
    for place, (name, own) in enumerate(models.items()):
        look = line_style(place)
        ax.plot(at, own["net_benefit"][rising], label=as_text(name), marker=marker, **look)
        band = (own["low"][rising], own["high"][rising])
        if level and marker:
            ax.vlines(at, *band, color=look["color"], linewidth=1)
        elif level:
            ax.fill_between(at, *band, color=look["color"], alpha=0.12, linewidth=0)
    ax.plot(at, treat_all, color=MUTED, linewidth=1.3, marker=marker, label="Treat all")
    ax.axhline(0, color=INK, linewidth=1, label="Treat none")
    best = np.max([treat_all, *(own["net_benefit"][rising] for own in models.values())], axis=0)
    top = max(best.max(), first["high"].max() / 2)
    highest = max(own["high"].max() for own in models.values()) if level else 0
    ax.set_ylim(-0.2 * top, max(1.2 * top, 1.03 * highest))
    if trim:
        ax.set_xlim(0, min(1.25 * at[best > 0.03 * top].max(initial=0.08), 1))
    shaded = f", with {level_text(level)} pointwise intervals" if level else ""
    frame(ax, "Risk threshold", f"Net benefit{shaded}")
    ax.xaxis.set_major_formatter(_PERCENT)
    legend(ax, "upper right")
    return ax
