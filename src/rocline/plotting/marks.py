"""Mark operating points on a curve."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes

from rocline.phrasing import with_signs
from rocline.plotting.palette import MOST_DOTS
from rocline.plotting.style import INK, LOOK, SMALL_TEXT, as_text
from rocline.ranking.counts import Counts

_ADDED = "Added corner"
_SHAPES = "osD^vP"
_RULE_ID, _CAPTION_ID = "rule-", "threshold-"


class Marked(Protocol):
    """What a figure needs of an operating point."""

    @property
    def rule(self) -> str: ...
    @property
    def threshold(self) -> Any: ...
    def condition_on(self, score: str) -> str: ...
    @property
    def fpr(self) -> float: ...
    @property
    def tpr(self) -> float: ...


def mark(ax: Axes, point: Marked, x: Sequence[float], y: Sequence[float], colour: Any) -> None:
    """Draw a marker whose shape the legend explains, once for each rule."""
    if not LOOK.get().markers:
        return
    name = textwrap.fill(point.rule[0].upper() + point.rule[1:], 30)
    rules = [line.get_label() for line in ax.lines if (line.get_gid() or "").startswith(_RULE_ID)]
    place = rules.index(name) if name in rules else len(rules)
    look: dict[str, Any] = {
        "marker": _SHAPES[place % len(_SHAPES)],
        "linestyle": "None",
        "markerfacecolor": "white",
        "markeredgewidth": 1.5,
        "markersize": 6.5,
    }
    if name not in rules:
        ax.plot([], [], color=INK, label=name, gid=f"{_RULE_ID}{place}", **look)
    # Earlier rules stay on top, and later ones grow, so that two at one point both show.
    shared = sum(line.get_xydata().tolist() == [[x[0], y[0]]] for line in ax.lines)  # type: ignore[union-attr]
    look["markersize"] += 5 * shared
    ax.plot(x, y, color=colour, zorder=4 - place / 100, **look)


def given_points(ax: Axes, counts: Counts, colour: Any) -> None:
    """Dot the points of a published curve, and cross the corners that were added to them."""
    added = list(counts.added)
    if len(counts.fpr) <= MOST_DOTS:
        x, y = np.delete(counts.fpr, added), np.delete(counts.tpr, added)
        ax.plot(x, y, "o", color=colour, markersize=3.5)
    if added:
        label = None if _ADDED in ax.get_legend_handles_labels()[1] else _ADDED
        ax.plot(counts.fpr[added], counts.tpr[added], "x", color=INK, markersize=5.5, label=label)


def caption(ax: Axes, point: Marked, x: float, y: float, *, below: bool) -> None:
    """Write a point's threshold beside it, on the side that the curve leaves free."""
    if point.threshold is None or not LOOK.get().markers:
        return
    text = as_text(with_signs(point.condition_on("").strip()))
    if any(old.get_text() == text for old in ax.texts):
        return
    ax.annotate(
        text,
        (x, y),
        xytext=(7, -7 if below else 7),
        textcoords="offset points",
        verticalalignment="top" if below else "bottom",
        fontsize=SMALL_TEXT,
        color=INK,
        gid=f"{_CAPTION_ID}{len(ax.texts)}",
    )


def remove_captions(ax: Axes) -> None:
    """In an overlay, thresholds would collide and could belong to any curve."""
    for text in list(ax.texts):
        if (text.get_gid() or "").startswith(_CAPTION_ID):
            text.remove()
