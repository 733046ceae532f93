"""Turn a table of points, pasted or in a file, into the two lists of the points view."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable

from rocline.app.web.blocks import Block
from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.notation import is_number
from rocline.inputs.typed import typed_items
from rocline.io.layout.choice import choose_layout
from rocline.io.layout.parts import Layout
from rocline.io.reader import Source, open_source

MOST_POINTS = 10_000
_ONE_DECIMAL_COMMA = re.compile(r"\d+,\d+%?")


def point_lists(text: str) -> Block | None:
    """The lists in pasted columns (or two rows); None if the text is no such table."""
    rows = [_cells(line) for line in text.splitlines() if line.strip()]
    if len(rows) < 2 or len({len(row) for row in rows}) > 1:
        return None
    # Without tabs, two long lines are more likely one list that wraps.
    if len(rows) == 2 < len(rows[0]) and is_number(rows[0][-1]) and "\t" in text:
        rows = [list(column) for column in zip(*rows, strict=True)]
    if not any(map(is_number, rows[0])):
        with contextlib.suppress(InputError):
            source = open_source("\n".join(map("\t".join, rows)).encode())
            if (layout := choose_layout(source)).shape == "points":
                return lists_in(source, layout)
        rows = rows[1:]
    if len(rows[0]) != 2:
        return None
    fpr, tpr = ([cell.replace(",", ".") for cell in column] for column in zip(*rows, strict=True))
    return {"fpr": _joined(fpr), "tpr": _joined(tpr)}


def lists_in(source: Source, layout: Layout) -> Block:
    """The lists in a table whose headers name its rates."""
    across = layout.fpr or layout.specificity
    assert across is not None
    assert layout.tpr is not None
    if source.estimated_rows > MOST_POINTS:
        raise InputError(
            f"The calculator takes up to {MOST_POINTS:,} points. Use “rocline analyze” for more."
        )
    cells = source.read(numbers=[across, layout.tpr])
    return {
        "fpr": _joined(_written(cells[across])),
        "tpr": _joined(_written(cells[layout.tpr])),
        "specificity": layout.fpr is None,
        "percent": layout.percent,
    }


def _cells(line: str) -> list[str]:
    for separator in "\t;":
        if separator in line:
            return [cell.strip() for cell in line.split(separator)]
    return [line] if _ONE_DECIMAL_COMMA.fullmatch(line.strip()) else typed_items(line, "The table")


def _written(column: Column) -> Iterable[str]:
    absent = column.missing()
    for place, value in enumerate(column.values.tolist()):
        yield "" if absent is not None and absent[place] else str(value).removesuffix(".0")


def _joined(cells: Iterable[str]) -> str:
    """An empty cell stays in sight, so that the points after it do not shift."""
    return ", ".join(cell or "?" for cell in cells)
