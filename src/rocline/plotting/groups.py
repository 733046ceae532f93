"""Draw the AUCs of groups as a forest plot or as a trend."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.groups import Key
from rocline.phrasing import level_text
from rocline.plotting.style import (
    COLOURS,
    INK,
    MUTED,
    SMALL_TEXT,
    as_text,
    axes_or_new,
    frame,
    line_style,
)

Floats = NDArray[np.float64]
Limits = tuple[Floats, Floats]

_MOST_ROWS = 60
_MOST_SERIES = 12
_MOST_BANDS = 4
_MOST_DRAWN = 1500
_MOST_TICKS = 8
_WIDE = (7.4, 4.4)
_CHANCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": (0, (4, 3))}
_MEAN: dict[str, Any] = {"color": INK, "linewidth": 0.9, "zorder": 1.9}


def draw_groups(
    ax: Axes | None,
    keys: Sequence[Key],
    auc: Floats,
    limits: Limits,
    mean: float | None,
    level: float,
    kind: str | None,
) -> Axes:
    """A trend if a key holds dates and the others make few lines; otherwise a forest plot."""
    if kind not in (None, "forest", "trend"):
        raise InputError(f"{option('kind', repr(kind))} is neither 'forest' nor 'trend'.")
    dated = [key for key in keys if key.moments is not None]
    time = max(dated, key=lambda key: len(key.values)) if dated else keys[-1]
    others = [key for key in keys if key is not time]
    series = np.zeros(len(auc), np.intp)
    for key in others:
        series = np.unique(series * len(key.values) + key.places, return_inverse=True)[1]
    few_lines = series.max() < _MOST_SERIES
    if kind == "trend" and not few_lines:
        raise InputError(f"A trend shows up to {_MOST_SERIES} lines. Group by fewer columns.")
    title = as_text(", ".join(key.name for key in keys))
    rule: Callable[..., object]
    if kind == "trend" or (kind is None and dated and few_lines and len(time.values) > 1):
        ax = _draw_trend(ax, time, others, series, auc, limits, level)
        rule = ax.axhline
    elif len(auc) > _MOST_ROWS:
        ax = _draw_ranked(ax, auc, limits, level)
        rule = ax.axhline
    else:
        names = [_name(keys, place) for place in range(len(auc))]
        ax = draw_forest(ax, names, auc, limits, level, title)
        rule = ax.axvline
    if mean is not None:
        rule(mean, label=f"Weighted mean {mean:.3f}", **_MEAN)
        columns = min(len(ax.get_legend_handles_labels()[0]), 4)
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": columns}
        ax.legend(fontsize=SMALL_TEXT, frameon=False, borderaxespad=0.1, **place)
    return ax


def draw_forest(
    ax: Axes | None, names: Sequence[Any], auc: Floats, limits: Limits, level: float, title: str
) -> Axes:
    """A row per name, from the top, with the figures in words on the right."""
    ax = axes_or_new(ax, (_WIDE[0], max(1.1 + 0.21 * len(names), 2.4)))
    frame(ax, _axis_label(level), title)
    rows = np.arange(len(names))
    ax.hlines(rows, *limits, color=COLOURS[0], linewidth=1.4)
    ax.plot(auc, rows, "s", color=COLOURS[0], markersize=4.5)
    ax.axvline(0.5, **_CHANCE)
    ax.set_yticks(rows, [as_text(name) for name in names])
    ax.set(ylim=(len(names) - 0.4, -0.6), xlim=_span(auc, *limits, np.array([0.5])))
    figures = ax.secondary_yaxis("right")
    figures.set_yticks(rows, list(map(_in_words, auc, *limits)))
    figures.spines["right"].set_visible(False)
    # Axes that the caller made may be too low for every name at full size.
    inches = ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi
    for side in (ax, figures):
        side.tick_params(axis="y", length=0, labelsize=min(SMALL_TEXT, 70 * inches / len(names)))
    return ax


def _draw_trend(
    ax: Axes | None,
    time: Key,
    others: Sequence[Key],
    series: NDArray[np.intp],
    auc: Floats,
    limits: Limits,
    level: float,
) -> Axes:
    ax = axes_or_new(ax, _WIDE)
    count = int(series.max()) + 1
    banded = count <= _MOST_BANDS
    frame(ax, as_text(time.name), _axis_label(level) if banded else "AUC")
    x: NDArray[Any] = np.arange(len(time.values)) if time.moments is None else time.moments
    for line in range(count):
        members = np.flatnonzero(series == line)
        members = members[x[time.places[members]].argsort(kind="stable")]
        at, look = x[time.places[members]], line_style(line)
        label = as_text(_name(others, members[0])) if others else None
        sparse = len(time.values) <= _MOST_ROWS
        ax.plot(at, auc[members], marker="o", markersize=3.5 if sparse else 1, label=label, **look)
        if banded:
            low, high = (limit[members] for limit in limits)
            ax.fill_between(at, low, high, color=look["color"], alpha=0.12, linewidth=0)
    ticks = _spaced(x)
    ax.set_xticks(x[ticks], [as_text(value) for value in time.values[ticks]])
    if max(len(str(value)) for value in time.values[ticks]) > 10:
        for text in ax.get_xticklabels():
            text.set(rotation=25, horizontalalignment="right", rotation_mode="anchor")
    ax.axhline(0.5, **_CHANCE)
    ax.set_ylim(_span(auc, *(limits if banded else ())))
    return ax


def _draw_ranked(ax: Axes | None, auc: Floats, limits: Limits, level: float) -> Axes:
    """Too many groups to name: their AUCs in rising order."""
    ax = axes_or_new(ax, _WIDE)
    rising = auc.argsort(kind="stable")[: np.count_nonzero(~np.isnan(auc))]
    ranks = np.arange(0, len(rising), math.ceil(len(rising) / _MOST_DRAWN) or 1)
    ranks = np.union1d(ranks, np.arange(len(rising))[-1:])
    shown = rising[ranks]
    some = f" ({len(shown):,} evenly spaced ones drawn)" if len(shown) < len(rising) else ""
    frame(ax, f"{len(rising):,} groups, from the lowest AUC{some}", _axis_label(level))
    low, high = (limit[shown] for limit in limits)
    width = float(np.clip(300 / max(len(shown), 1), 0.3, 1.4))
    ax.vlines(ranks + 1, low, high, color=COLOURS[5], alpha=0.55, linewidth=width)
    ax.plot(ranks + 1, auc[shown], "o", color=COLOURS[0], markersize=2)
    ax.axhline(0.5, **_CHANCE)
    ax.set_ylim(_span(auc, low, high))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return ax


def _spaced(x: NDArray[Any]) -> NDArray[np.intp]:
    """Places far enough apart along the axis that their labels do not touch."""
    order = x.argsort(kind="stable")
    along = (x[order] - x[order[0]]).astype(np.float64)
    room, picked = along[-1] / (_MOST_TICKS - 0.5), [0]
    while room and (following := int(along.searchsorted(along[picked[-1]] + room))) < len(along):
        picked.append(following)
    return order[picked]


def _span(*values: Floats) -> tuple[float, float]:
    known = np.concatenate(values)
    known = known[~np.isnan(known)]
    low, high = (known.min(), known.max()) if len(known) else (0.0, 1.0)
    margin = max(0.06 * (high - low), 0.015)
    return max(low - margin, -0.015), min(high + margin, 1.015)


def _name(keys: Sequence[Key], group: int) -> str:
    return ", ".join(str(key.values[key.places[group]]) for key in keys)


def _axis_label(level: float) -> str:
    return f"AUC with {level_text(level)} interval"


def _in_words(auc: float, low: float, high: float) -> str:
    if math.isnan(auc):
        return "only one class"
    return f"{auc:.3f} " + ("(no interval)" if math.isnan(low) else f"({low:.3f} to {high:.3f})")
