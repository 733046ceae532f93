"""Draw the AUCs of groups, or their differences between scores, as a forest plot or a trend."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.groups import Key
from rocline.phrasing import fixed, level_text, span
from rocline.plotting.style import (
    INK,
    LOOK,
    MUTED,
    SMALL_TEXT,
    as_text,
    axes_or_new,
    frame,
    line_style,
)

Floats = NDArray[np.float64]

_MOST_ROWS = 60
_MOST_SERIES = 12
_MOST_BANDS = 4
_MOST_IN_A_COLUMN = 4
_MOST_DRAWN = 1500
_MOST_TICKS = 8
_BANDS_IN_VIEW = 0.95  # so that one tiny group's interval does not flatten a trend
_WIDE = (7.4, 4.4)
_MARKERS = "soD^vP"
_NULL: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": (0, (4, 3))}
_RULE: dict[str, Any] = {"color": INK, "linewidth": 0.9, "zorder": 1.9}


class Line(NamedTuple):
    """One score, or one pair of scores, in each of its groups."""

    name: str
    place: int  # which gives its colour
    keys: Sequence[Key]
    value: Floats
    low: Floats
    high: Floats
    versus: str | None = None  # the second score of a pair

    @property
    def label(self) -> str:
        return " \N{MINUS SIGN} ".join(as_text(n, 40) for n in (self.name, self.versus) if n)

    def groups(self, without: int | None = None) -> list[tuple[str, ...]]:
        """Each group's values in all keys, or in all but one."""
        keys = [key for at, key in enumerate(self.keys) if at != without]
        return list(zip(*(map(str, key.column) for key in keys), strict=True)) or [()] * len(
            self.value
        )


def draw_groups(
    ax: Axes | None,
    lines: Sequence[Line],
    level: float,
    kind: str | None = None,
    rule: tuple[str, float] | None = None,
) -> Axes:
    """A trend if a key holds dates and the others make few series; otherwise a forest plot.

    `rule` names and places a line across the figure, such as the mean.
    """
    if kind not in (None, "forest", "trend"):
        raise InputError(f"{option('kind', repr(kind))} is neither 'forest' nor 'trend'.")
    keys = lines[0].keys
    dated = [at for at, key in enumerate(keys) if key.moments is not None]
    time = max(dated, key=lambda at: len(keys[at].values)) if dated else len(keys) - 1
    is_trend = kind == "trend" or bool(kind is None and dated and len(keys[time].values) > 1)
    series = _union([line.groups(time) for line in lines]) if is_trend else {}
    if kind == "trend" and len(series) > _MOST_SERIES:
        raise InputError(f"A trend shows up to {_MOST_SERIES} series. Group by fewer columns.")
    across = "axhline"
    if is_trend and len(series) <= _MOST_SERIES:
        panels = _draw_trend(ax, lines, time, list(series), level)
    elif max(len(line.value) for line in lines) > _MOST_ROWS:
        panels = [_draw_ranked(ax, lines, level)]
    else:
        panels, across = [_draw_forest(ax, lines, level)], "axvline"
    for panel in panels:
        if rule is not None:
            getattr(panel, across)(rule[1], label=rule[0], **_RULE)
    _legend(panels)
    return panels[0]


def draw_forest(
    ax: Axes | None,
    names: Sequence[Any],
    auc: Floats,
    limits: tuple[Floats, Floats],
    level: float,
    title: str,
) -> Axes:
    """A row per name, from the top, with its numbers on the right."""
    key = Key(title, np.fromiter(names, object, len(names)), None, np.arange(len(names)))
    return _draw_forest(ax, [Line("", 0, [key], auc, *limits)], level)


def _draw_forest(ax: Axes | None, lines: Sequence[Line], level: float) -> Axes:
    row_of, count = _union([line.groups() for line in lines]), len(lines)
    ax = axes_or_new(ax, (_WIDE[0], max(1.1 + (0.06 + 0.15 * count) * len(row_of), 2.4)))
    frame(ax, _axis_label(lines, level), as_text(", ".join(key.name for key in lines[0].keys)))
    ticks: list[float] = []
    words: list[str] = []
    for at, line in enumerate(lines):
        rows = np.array([row_of[group] for group in line.groups()]) + (at - (count - 1) / 2) * (
            0.8 / count
        )
        colour, marker = line_style(line.place)["color"], _MARKERS[line.place % len(_MARKERS)]
        ax.hlines(rows, line.low, line.high, color=colour, linewidth=1.4)
        ax.plot(line.value, rows, marker, color=colour, markersize=4.5, label=_label(line, lines))
        ticks += rows.tolist()
        words += map(_in_words, line.value, line.low, line.high)
    ax.axvline(_null(lines), **_NULL)
    ax.set_yticks(range(len(row_of)), [_name(group) for group in row_of])
    ax.set(ylim=(len(row_of) - 0.4, -0.6), xlim=_span(lines, with_null=True))
    numbers = ax.secondary_yaxis("right")
    numbers.set_yticks(ticks, words)
    numbers.spines["right"].set_visible(False)
    # Axes that the caller made may be too low for every name at full size.
    inches = ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi
    for side, entries in ((ax, row_of), (numbers, ticks)):
        side.tick_params(axis="y", length=0, labelsize=min(SMALL_TEXT, 70 * inches / len(entries)))
    return ax


def _draw_trend(
    ax: Axes | None, lines: Sequence[Line], time: int, series: list[tuple[str, ...]], level: float
) -> list[Axes]:
    """A panel for each series or, on the caller's axes, a colour for each."""
    shared = ax is not None and len(series) > 1
    columns = 1 if ax is not None or len(series) <= _MOST_IN_A_COLUMN else 2
    panels = [ax] if ax is not None else _panels(len(series), columns)
    banded = len(lines) * (len(series) if shared else 1) <= _MOST_BANDS
    keys = [line.keys[time] for line in lines]
    names = _union([list(map(str, key.values)) for key in keys])
    x: NDArray[Any] = np.arange(len(names))
    if all(key.moments is not None for key in keys):
        dates = {str(v): m for key in keys for v, m in zip(key.values, key.moments, strict=True)}  # type: ignore[arg-type]
        x = np.array([dates[name] for name in names])
    place_of = {group: place for place, group in enumerate(series)}
    for number, (line, key) in enumerate(zip(lines, keys, strict=True)):
        at = x[[names[str(value)] for value in key.values]][key.places]
        places = np.array([place_of[group] for group in line.groups(time)])
        for place, group in enumerate(series):
            rows = np.flatnonzero(places == place)
            rows, panel = rows[at[rows].argsort(kind="stable")], panels[0 if shared else place]
            look = line_style(place * len(lines) + number if shared else line.place)
            label = ", ".join(filter(None, [_name(group) * shared, _label(line, lines)]))
            size = 3.5 if len(names) <= _MOST_ROWS else 1
            panel.plot(at[rows], line.value[rows], marker="o", markersize=size, label=label, **look)
            if banded:
                limits = line.low[rows], line.high[rows]
                panel.fill_between(at[rows], *limits, color=look["color"], alpha=0.12)
    ticks, texts = _spaced(x, _MOST_TICKS // columns), list(map(as_text, names))
    y_label = _axis_label(lines, level if banded else None)
    for place, panel in enumerate(panels):
        lowest = place >= len(panels) - columns
        frame(panel, as_text(keys[0].name) * lowest, y_label * (len(panels) == 1))
        panel.set_xticks(x[ticks], [texts[tick] for tick in ticks])
        panel.tick_params(labelbottom=lowest, labelleft=not place % columns)
        for text in panel.get_xticklabels() if max(map(len, texts)) > 10 else ():
            text.set(rotation=25, horizontalalignment="right", rotation_mode="anchor")
        panel.axhline(_null(lines), **_NULL)
        panel.set_ylim(_span(lines, _BANDS_IN_VIEW * banded))
        if series[place] and not shared:
            panel.set_title(_name(series[place]), fontsize=9.5, loc="left")
        if place % columns == columns - 1:
            _gini_axis(panel, lines)
    if len(panels) > 1:
        panels[0].figure.supylabel(y_label, fontsize=10)
    return panels


def _panels(count: int, columns: int) -> list[Axes]:
    rows = math.ceil(count / columns)
    first = axes_or_new(None, (_WIDE[0], max(_WIDE[1], min(0.9 + 1.75 * rows, 9.5))))
    grid = first.figure.add_gridspec(rows, columns)
    first.set_subplotspec(grid[0])
    return [first, *(first.figure.add_subplot(grid[at], sharex=first) for at in range(1, count))]


def _draw_ranked(ax: Axes | None, lines: Sequence[Line], level: float) -> Axes:
    """Too many groups to name: each line's values in rising order."""
    ax, most = axes_or_new(ax, _WIDE), 0
    for line in lines:
        rising = line.value.argsort(kind="stable")[: np.count_nonzero(~np.isnan(line.value))]
        ranks = np.arange(0, len(rising), math.ceil(len(rising) / _MOST_DRAWN) or 1)
        ranks, most = np.union1d(ranks, np.arange(len(rising))[-1:]), max(most, len(rising))
        shown, colour = rising[ranks], line_style(line.place)["color"]
        width = float(np.clip(300 / max(len(shown), 1), 0.3, 1.4))
        ax.vlines(ranks + 1, line.low[shown], line.high[shown], colour, alpha=0.3, linewidth=width)
        look: Any = {"color": colour, "markersize": 2, "label": _label(line, lines)}
        ax.plot(ranks + 1, line.value[shown], "o", **look)
    some = " (evenly spaced ones drawn)" * (most > _MOST_DRAWN)
    frame(ax, f"{most:,} groups, from the lowest value{some}", _axis_label(lines, level))
    ax.axhline(_null(lines), **_NULL)
    ax.set_ylim(_span(lines))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    _gini_axis(ax, lines)
    return ax


def _gini_axis(ax: Axes, lines: Sequence[Line]) -> None:
    null = _null(lines)
    gini = ax.secondary_yaxis("right", (lambda auc: 2 * (auc - null), lambda own: own / 2 + null))  # type: ignore[operator]
    low, high = ax.get_ylim()
    ticks = np.array([tick for tick in ax.get_yticks() if low <= tick <= high])
    # One grid then serves both scales.
    ax.set_yticks(ticks)
    gini.set_yticks(2 * (ticks - null))
    gini.set_ylabel("Gini" if null else "Difference in Gini")
    gini.tick_params(labelsize=9)


def _legend(panels: Sequence[Axes]) -> None:
    """Outside the axes, where it covers nothing."""
    handles, labels = panels[0].get_legend_handles_labels()
    if not labels:
        return
    room = 13 * (LOOK.get().size or _WIDE)[0] // (max(map(len, labels)) + 8)
    look: Any = {
        "fontsize": SMALL_TEXT,
        "frameon": False,
        "ncols": max(min(len(labels), int(room)), 1),
    }
    if len(panels) > 1:
        panels[0].figure.legend(handles, labels, loc="outside lower center", **look)
    else:
        panels[0].legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0.1, **look)


def _union(lists: Sequence[Sequence[Any]]) -> dict[Any, int]:
    """A place for each item, in the order of the longest list. A score with gaps may lack some."""
    items = dict.fromkeys(item for each in sorted(lists, key=len, reverse=True) for item in each)
    return {item: place for place, item in enumerate(items)}


def _spaced(x: NDArray[Any], most: int) -> NDArray[np.intp]:
    """Places far enough apart along the axis that their labels do not touch."""
    order = x.argsort(kind="stable")
    along = (x[order] - x[order[0]]).astype(np.float64)
    room, picked = along[-1] / (most - 0.5), [0]
    while room and (following := int(along.searchsorted(along[picked[-1]] + room))) < len(along):
        picked.append(following)
    return order[picked]


def _span(
    lines: Sequence[Line], share: float = 1.0, with_null: bool = False
) -> tuple[float, float]:
    """Room for every value, and for the narrowest `share` of the intervals."""
    null = _null(lines)
    value, low, high = np.hstack([[line.value, line.low, line.high] for line in lines])
    widths = high - low
    kept = widths.argsort()[: math.ceil(share * np.count_nonzero(~np.isnan(widths)))]
    known = np.concatenate([value, low[kept], high[kept], [null] * (with_null or not null)])
    known = known[~np.isnan(known)]
    least, most = (known.min(), known.max()) if len(known) else (0.0, 1.0)
    margin = max(0.06 * (most - least), 0.015)
    return max(least - margin, 2 * null - 1.015), min(most + margin, 1.015)


def _null(lines: Sequence[Line]) -> float:
    """Chance, or no difference."""
    return 0.5 if lines[0].versus is None else 0.0


def _label(line: Line, lines: Sequence[Line]) -> str:
    return line.label if len(lines) > 1 or line.versus is not None else ""


def _name(group: tuple[str, ...]) -> str:
    return as_text(", ".join(group))


def _axis_label(lines: Sequence[Line], level: float | None) -> str:
    name = "AUC" if _null(lines) else "Difference in AUC"
    return name if level is None else f"{name} with {level_text(level)} interval"


def _in_words(value: float, low: float, high: float) -> str:
    if math.isnan(value):
        return "only one class"
    ends = span(low, high, lambda end: fixed(end, 3)) or "no interval"
    return f"{fixed(value, 3)} ({ends})"
