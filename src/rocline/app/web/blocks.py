"""The pieces that the page knows how to show. Every number in them is final."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.roc import Roc
from rocline.app.web.forms import in_page_words
from rocline.measures.thinning import visible_points
from rocline.sections import ROWS_ON_SCREEN, Section

Block = dict[str, Any]

# About one point for each pixel of a chart.
CHART_RESOLUTION = 500


def table(head: Sequence[str], rows: Iterable[Sequence[str]], **extras: Any) -> Block:
    """Text in rows; the first cell of each names it."""
    return {"head": list(head), "rows": [list(row) for row in rows], **extras}


def section_table(section: Section, most_rows: int = ROWS_ON_SCREEN) -> Block:
    """A result's section, as a table with its title and its sentences."""
    title, head, rows, sentences, names = section.shown(most_rows)
    return table(head, rows, title=title, note=in_page_words(" ".join(sentences)), words=names)


def line(name: str, x: NDArray[Any], y: NDArray[Any], **style: Any) -> Block:
    """A line of a chart. `colour` is a place in the page's palette."""
    return {"name": name, "x": np.round(x, 6).tolist(), "y": np.round(y, 6).tolist(), **style}


def drawn_points(curve: Roc) -> NDArray[np.intp]:
    """The points of a curve that a chart can tell apart."""
    return visible_points(curve.tpr, curve.fpr, resolution=CHART_RESOLUTION)


def roc_line(name: str, curve: Roc, **style: Any) -> Block:
    """A curve, thinned for drawing."""
    kept = drawn_points(curve)
    return line(name, curve.fpr[kept], curve.tpr[kept], **style)
