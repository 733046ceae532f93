"""Turn a figure into the bytes of a file."""

from __future__ import annotations

import contextvars
import io
import threading
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from PIL import Image

from rocline.plotting.fonts import cover_letters
from rocline.plotting.style import FOR_FILE, SIZED_FIGURE

# Text stays text, so that journals can edit it and readers can search it.
_SETTINGS: Any = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "rocline",
    "text.usetex": False,
}
_DPI = 300
_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None, "Creator": None, "Format": None, "Type": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
# matplotlib's settings and font cache are shared by all threads.
_DRAWING = threading.Lock()


def figure_bytes(draw: Callable[[], Axes], file_format: str) -> bytes:
    """Call `draw` and save its figure. As PNG, SVG or PDF, equal figures give equal bytes."""
    buffer = io.BytesIO()
    with _DRAWING, matplotlib.rc_context(_SETTINGS):
        context = contextvars.copy_context()
        context.run(FOR_FILE.set, True)
        figure = context.run(draw).get_figure(root=True)
        assert figure is not None
        if cover_letters(figure):  # many system fonts can be embedded only as outlines
            matplotlib.rcParams.update({"pdf.fonttype": 3, "ps.fonttype": 3})
        if file_format == "eps":
            _make_opaque(figure)
        options = _OPTIONS.get(file_format, {})
        if figure.get_gid() != SIZED_FIGURE:
            options = options | {"bbox_inches": "tight", "pad_inches": 0.08}
        figure.savefig(buffer, format=file_format, dpi=_DPI, **options)
    if file_format in ("tif", "tiff"):  # journals refuse the alpha channel that matplotlib adds
        picture, buffer = Image.open(buffer).convert("RGB"), io.BytesIO()
        picture.save(buffer, "tiff", compression="tiff_lzw", dpi=(_DPI, _DPI))
    return buffer.getvalue()


def _make_opaque(figure: Figure) -> None:
    """EPS has no transparency, so each faint colour becomes what it looks like on white."""
    for ax in figure.axes:
        bands = [each for each in ax.collections if isinstance(each, PolyCollection)]
        for band in bands if len(bands) > 1 else ():  # filled, they would hide each other
            colour = to_rgba_array(getp(band, "facecolor"))[0, :3]
            band.set(alpha=0.6, facecolor="none", edgecolor=colour, linewidth=0.5)
    for artist in figure.findobj(lambda artist: isinstance(artist, Line2D | Patch | Collection)):
        parts = ("color",) if isinstance(artist, Line2D) else ("facecolor", "edgecolor")
        colours = {part: to_rgba_array(getp(artist, part)).copy() for part in parts}
        if isinstance(artist, Line2D):
            colours["color"][:, 3] *= artist.get_alpha() or 1
        artist.set_alpha(None)
        for part, rgba in colours.items():
            rgba = rgba[rgba[:, 3] > 0]
            shown = 1 - rgba[:, 3:] * (1 - rgba[:, :3])
            artist.set(**{part: shown if len(shown) > 1 else next(map(tuple, shown), "none")})
