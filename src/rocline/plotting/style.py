"""The look that all figures share."""

from __future__ import annotations

import textwrap
import warnings
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from rocline.errors import InputError, option
from rocline.phrasing import ci_title, fixed, telling_decimals
from rocline.plotting.fonts import cover_letters
from rocline.plotting.palette import COLOURS as COLOURS
from rocline.plotting.palette import DASHES

INK, MUTED, GRID = "#222222", "#8A8A8A", "#E8E8E8"
SQUARE = (4.8, 4.8)  # inches
SMALL_TEXT = 8.5

# Figures for a file stay unknown to pyplot, so they need no display and are safe on a server.
FOR_FILE = ContextVar("FOR_FILE", default=False)


class Look(NamedTuple):
    """A user's wishes for a figure of any kind."""

    title: str | None = None
    size: tuple[float, float] | None = None  # inches
    names: Mapping[str, str] = {}  # to show in place of those of scores or classes
    markers: bool = True  # of operating points
    used: set[str] | None = None  # collects the keys of `names` that the figure shows

    def drawn(self, draw: Callable[[], Axes]) -> Axes:
        """Call `draw`, with these wishes in force."""
        before = LOOK.set(self)
        try:
            ax = draw()
        finally:
            LOOK.reset(before)
        if self.title is not None:
            ax.figure.suptitle(
                textwrap.fill(as_text(self.title, 300), int(11 * (self.size or SQUARE)[0])),
                fontsize=11,
            )
        cover_letters(ax.figure)
        if self.size is not None and (figure := ax.get_figure(root=True)):
            _resize(figure, self.size)
        return ax


_PLAIN = Look()
LOOK = ContextVar("LOOK", default=_PLAIN)

SIZED_FIGURE = "rocline-sized"
_OWN_FIGURE = "rocline"
_LONGEST_LABEL = 90
_LONGEST_LEGEND_LINE = 70
_LETTERS_AN_INCH = 17
_LEAST_FOR_FULL_TEXT = 4.5  # inches
_MOST_ENTRIES_INSIDE = 7
_LEGEND: Any = {
    "fontsize": SMALL_TEXT,
    "edgecolor": "none",
    "framealpha": 0.85,
    "handlelength": 2.4,
}


def axes_or_new(ax: Axes | None, size: tuple[float, float] = SQUARE) -> Axes:
    """The caller's axes, or new ones that a notebook or `pyplot.show` displays."""
    if ax is not None:
        return ax
    size = LOOK.get().size or size
    if FOR_FILE.get():
        figure = Figure(figsize=size, layout="compressed")
    else:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=size, layout="compressed")
    figure.set_gid(_OWN_FIGURE)
    return figure.add_subplot()


def line_style(place: int) -> dict[str, Any]:
    """The colour and dash of the curve at `place` in an overlay."""
    colour, dashes = COLOURS[place % len(COLOURS)], DASHES[place % len(DASHES)]
    return {"color": colour, "linestyle": (0, dashes) if dashes else "-", "linewidth": 1.7}


def renamed(name: object) -> str:
    """The name that the user wishes to see for a score or class."""
    look, text = LOOK.get(), str(name)
    if look.used is not None and text in look.names:
        look.used.add(text)
    return look.names.get(text, text)


def as_text(label: object, longest: int = _LONGEST_LABEL) -> str:
    """A user's label on one short line, safe from being read as a formula or hidden."""
    text = " ".join("".join(c if c.isprintable() else " " for c in renamed(label)).split())
    if len(text) > longest:
        # Long column names often differ only at the end.
        text = f"{text[: longest // 2]}\N{HORIZONTAL ELLIPSIS}{text[-longest // 2 :]}"
    text = text.replace("$", r"\$")
    # Legends skip labels that start with an underscore.
    return f"\N{ZERO WIDTH SPACE}{text}" if text.startswith("_") else text


def interval_text(value: float, low: float, high: float, level: float) -> str:
    """'0.731, 95% CI 0.630-0.833', with more decimals if the two ends would read alike."""
    decimals = telling_decimals(low, high, 3)
    middle, *ends = (fixed(each, decimals) for each in (value, low, high))
    return f"{middle}, {ci_title(level)} " + "\N{EN DASH}".join(ends)


def frame(ax: Axes, x_label: str, y_label: str) -> None:
    """Name the axes, and draw a quiet grid behind the data."""
    ax.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    ax.grid(color=GRID, linewidth=0.6)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)


def unit_square(ax: Axes, x_label: str, y_label: str) -> None:
    """Equal axes from 0 to 1, with room for a line along the edge."""
    frame(ax, x_label, y_label)
    ax.set(xlim=(-0.015, 1.015), ylim=(-0.015, 1.015), aspect="equal")


def reference_line(ax: Axes, x: Any, y: Any) -> None:
    """The line of chance."""
    ax.plot(x, y, color=MUTED, linewidth=0.9, linestyle=(0, (4, 3)), zorder=1.6)


def legend(ax: Axes, corner: str = "lower right") -> None:
    """In `corner`; below the axes if it is "below" or would cover a curve; beside them if long."""
    handles, labels = ax.get_legend_handles_labels()
    # Curves come before the markers that are drawn on them.
    entries = sorted(zip(handles, labels, strict=True), key=lambda pair: _is_marker(pair[0]))
    handles = [handle for handle, _ in entries]
    size = LOOK.get().size
    room = _LONGEST_LEGEND_LINE if size is None else int(_LETTERS_AN_INCH * (size[0] - 1.2))
    labels = ["\n".join(_wrapped(t, room) for t in label.splitlines()) for _, label in entries]
    letters = max((len(line) for label in labels for line in label.splitlines()), default=0)
    figure = ax.get_figure(root=True)
    can_grow = figure is not None and figure.get_gid() == _OWN_FIGURE and not size

    def placed(**place: Any) -> Legend:
        made = ax.legend(handles, labels, **_LEGEND | place)
        cover_letters(made)
        return made

    if len(entries) > _MOST_ENTRIES_INSIDE and not size:
        placed(loc="center left", bbox_to_anchor=(1.02, 0.5))
        if figure and can_grow:
            wide = SQUARE[0] + 0.7 + 0.65 * letters * SMALL_TEXT / 72
            figure.set_size_inches(max(wide, figure.get_figwidth()), SQUARE[1])
    elif corner == "below" or _is_in_the_way(ax, placed(loc=corner)):
        # A fixed drop clears the axis label at any size.
        under = offset_copy(ax.transAxes, figure, y=-34, units="points")
        columns = 2 if 2 * letters + 10 <= room else 1
        made = placed(
            loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=under, ncols=columns
        )
        if figure and can_grow:
            tall = SQUARE[1] + made.get_window_extent().height / figure.dpi
            figure.set_figheight(max(tall, figure.get_figheight()))


def _wrapped(line: str, room: int) -> str:
    """Broken before a closing bracketed part if at all, which keeps an AUC with its interval."""
    name, bracket, numbers = line.rpartition(" (")
    parts = (name, f"({numbers}") if bracket and len(line) > room else (line,)
    return "\n".join(textwrap.fill(part, room) for part in parts)


def _resize(figure: Figure, size: tuple[float, float]) -> None:
    figure.set_size_inches(size)
    figure.set_gid(SIZED_FIGURE)
    for text in figure.findobj(Text) if size[0] < _LEAST_FOR_FULL_TEXT else ():
        text.set_fontsize(0.82 * float(text.get_fontsize()))
    with warnings.catch_warnings(action="ignore"):  # a layout that fails is refused below
        figure.draw_without_rendering()
    spare = np.subtract(size, figure.get_tightbbox().size).min()
    if spare < -0.05 or min(figure.axes[0].bbox.size) < figure.dpi / 2:
        raise InputError(
            f"The figure does not fit in {size[0]:g} by {size[1]:g} inches. Give a larger "
            f"{option('size')}, or shorter names with {option('legend')}."
        )


def _is_in_the_way(ax: Axes, made: Legend) -> bool:
    ax.apply_aspect()
    box = made.get_window_extent()
    named = (line for line in ax.lines if not str(line.get_label()).startswith("_"))
    paths = (line.get_transform().transform_path(line.get_path()) for line in named)
    return box.width > ax.bbox.width or any(
        len(path) > 1 and path.intersects_bbox(box, filled=False) for path in paths
    )


def _is_marker(handle: Any) -> bool:
    return hasattr(handle, "get_xdata") and handle.get_linestyle() == "None"
