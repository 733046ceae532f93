"""Draw differences between curves, with their intervals."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.axes import Axes

from rocline.inference.contrasts import Pair
from rocline.phrasing import ci_title
from rocline.plotting.style import COLOURS, INK, MUTED, SMALL_TEXT, as_text, axes_or_new, frame

MOST_PAIRS = 60


def draw_differences(
    ax: Axes | None, pairs: Sequence[Pair], measure: str, kinds: Sequence[str] = ()
) -> Axes:
    """A row per pair, with a line at zero and another at any margin."""
    shown = pairs[:MOST_PAIRS]
    ax = axes_or_new(ax, (7.4, max(1.1 + 0.3 * len(shown), 2.2)))
    frame(ax, f"Difference in {measure}, with {ci_title(pairs[0].level)}", "")
    words = []
    for row, pair in enumerate(shown):
        words.append(f"{pair.difference:.3f}")
        if pair.low is not None and pair.high is not None:
            ax.hlines(row, pair.low, pair.high, color=COLOURS[0], linewidth=1.4)
            words[-1] += f" ({pair.low:.3f} to {pair.high:.3f})"
        ax.plot(pair.difference, row, "s", color=COLOURS[0], markersize=4.5)
    ax.axvline(0, color=MUTED, linewidth=0.9, linestyle=(0, (4, 3)))
    if null := pairs[0].null:
        ax.axvline(null, color=INK, linewidth=0.9, label=f"Margin {null:g}")
        ax.legend(fontsize=SMALL_TEXT, frameon=False, loc="lower right", bbox_to_anchor=(1, 1))
    if len(pairs) > len(shown):
        ax.set_title(f"The first {len(shown)} of {len(pairs):,} pairs", fontsize=10, loc="left")
    names = [f"{as_text(str(pair.first))} vs {as_text(str(pair.second))}" for pair in shown]
    names = [f"{name}, {kind}" for name, kind in zip(names, kinds, strict=False)] or names
    ax.set_yticks(range(len(shown)), names)
    ax.set_ylim(len(shown) - 0.4, -0.6)
    numbers = ax.secondary_yaxis("right")
    numbers.set_yticks(range(len(shown)), words)
    numbers.spines["right"].set_visible(False)
    for side in (ax, numbers):
        side.tick_params(axis="y", length=0, labelsize=SMALL_TEXT)
    return ax
