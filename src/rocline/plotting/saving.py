"""Turn a figure into the bytes of a file."""

from __future__ import annotations

import contextvars
import io
import threading
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes

from rocline.plotting.style import FOR_FILE

# Text stays text, so that journals can edit it and readers can search it.
_SETTINGS: Any = {
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "rocline",
    "text.usetex": False,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}
# matplotlib's settings and font cache are shared by all threads.
_DRAWING = threading.Lock()


def figure_bytes(draw: Callable[[], Axes], file_format: str) -> bytes:
    """Call `draw` and save its figure as "png", "svg" or "pdf". Equal figures give equal bytes."""
    buffer = io.BytesIO()
    with _DRAWING, matplotlib.rc_context(_SETTINGS):
        context = contextvars.copy_context()
        context.run(FOR_FILE.set, True)
        figure = context.run(draw).get_figure(root=True)
        assert figure is not None
        figure.savefig(
            buffer,
            format=file_format,
            dpi=300,
            bbox_inches="tight",
            pad_inches=0.08,
            metadata=_UNDATED.get(file_format),
        )
    return buffer.getvalue()
