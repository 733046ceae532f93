"""The look that all figures share."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rocline.plotting.palette import COLOURS as COLOURS
from rocline.plotting.palette import DASHES

INK, MUTED, GRID = "#222222", "#8A8A8A", "#E8E8E8"
SQUARE = (4.8, 4.8)  # inches
SMALL_TEXT = 8.5

# Figures for a file stay unknown to pyplot, so they need no display and are safe on a server.
FOR_FILE = ContextVar("FOR_FILE", default=False)

_OWN_FIGURE = "rocline"
_LONGEST_LABEL = 48
_LONGEST_IN_TWO_COLUMNS = 30
_MOST_ENTRIES_INSIDE = 7


def axes_or_new(ax: Axes | None, size: tuple[float, float] = SQUARE) -> Axes:
    """The caller's axes, or new ones that a notebook or `pyplot.show` displays."""
    if ax is not None:
        return ax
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


def as_text(label: object) -> str:
    """A user's label on one short line, safe from being read as a formula or hidden."""
    text = " ".join("".join(c if c.isprintable() else " " for c in str(label)).split())
    if len(text) > _LONGEST_LABEL:
        # Long column names often differ only at the end.
        half = _LONGEST_LABEL // 2
        text = f"{text[:half]}\N{HORIZONTAL ELLIPSIS}{text[-half:]}"
    text = text.replace("$", r"\$")
    # Legends skip labels that start with an underscore.
    return f"\N{ZERO WIDTH SPACE}{text}" if text.startswith("_") else text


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
    """In `corner` or "below" the axes; beside them once it would cover the curves."""
    handles, labels = ax.get_legend_handles_labels()
    # Curves come before the markers that are drawn on them.
    entries = sorted(zip(handles, labels, strict=True), key=lambda pair: _is_marker(pair[0]))
    place: dict[str, Any] = {"loc": corner}
    if len(entries) > _MOST_ENTRIES_INSIDE:
        place = {"loc": "center left", "bbox_to_anchor": (1.02, 0.5)}
        figure = ax.get_figure(root=True)
        if figure is not None and figure.get_gid() == _OWN_FIGURE:
            letters = max(len(line) for label in labels for line in label.splitlines())
            figure.set_figwidth(SQUARE[0] + 0.6 + 0.65 * letters * SMALL_TEXT / 72)
    elif corner == "below":
        columns = 2 if max(map(len, labels)) <= _LONGEST_IN_TWO_COLUMNS else 1
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.13), "ncols": columns}
    ax.legend(
        [handle for handle, _ in entries],
        [label for _, label in entries],
        fontsize=SMALL_TEXT,
        edgecolor="none",
        framealpha=0.85,
        **place,
    )


def _is_marker(handle: Any) -> bool:
    return hasattr(handle, "get_xdata") and handle.get_linestyle() == "None"
