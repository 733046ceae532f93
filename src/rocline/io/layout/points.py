"""Read the two columns of rates in a table of points."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.containers import to_column
from rocline.inputs.notation import written
from rocline.inputs.points import complements, rates_in_range
from rocline.inputs.typed import without_remarks
from rocline.io.grid import SAMPLE_ROWS
from rocline.io.layout.checks import present
from rocline.io.layout.headers import announces
from rocline.io.source import Source
from rocline.io.spelling import is_missing_number
from rocline.io.totals import says_total


class RateColumns(NamedTuple):
    """The two rates of each point, as fractions."""

    across: NDArray[np.float64]  # FPR or specificity
    tpr: NDArray[np.float64]
    n_rows: int
    n_skipped: int  # rows below the points


def read_rates(
    source: Source, across: str, up: str, *, percent: bool, is_miss_rate: bool
) -> RateColumns:
    """The rates above any sum or footnote. `up` holds the TPR or, if `is_miss_rate`, 1 - TPR."""
    if source.previews_all:
        rows, places = source.preview(SAMPLE_ROWS), [source.columns.index(n) for n in (across, up)]
        n_rows = n_points = len(rows)
        while n_points > 1 and _is_footer(rows[n_points - 1], places, 100 if percent else 1):
            n_points -= 1
        x, y = (
            to_column([None if is_missing_number(row[at]) else row[at] for row in rows], "")
            for at in places
        )
    else:
        cells = source.read(numbers=[across, up])
        x, y, n_rows = cells[across], cells[up], cells.n_rows
        n_points = n_rows - int((present(x) | present(y))[::-1].argmax())
    first, second = (
        rates_in_range(column.take(np.arange(n_points)), repr(name), percent=percent)
        for column, name in ((x, across), (y, up))
    )
    tpr = complements(second) if is_miss_rate else second
    _refuse_several_curves(first, tpr)
    return RateColumns(first, tpr, n_rows, n_rows - n_points)


def _refuse_several_curves(across: NDArray[np.float64], tpr: NDArray[np.float64]) -> None:
    """Curves that are listed one below the other each pass through the same corners."""
    for x, y in itertools.product((0, 1), repeat=2):
        rows = np.flatnonzero((across == x) & (tpr == y))
        if (again := np.diff(rows) > 1).any():
            raise InputError(
                f"Point {rows[again.argmax() + 1] + 1} is at the same corner as point "
                f"{rows[0] + 1}, so the table seems to list several curves. Keep the rows of one."
            )


def _is_footer(row: list[str], places: list[int], most: int) -> bool:
    """Whether a last row is a sum or a remark, and not a point with a slip in it."""
    numbers = filter(None, (written(without_remarks(row[place])) for place in places))
    n_rates = sum(0 <= float(number.plain) <= most for number in numbers)
    if any(says_total(cell) or announces("area", cell) for cell in row):
        return True
    return n_rates == 0 and not all(written(without_remarks(row[place])) for place in places)
