"""Which grouping columns hold numbers that are to be cut into bands."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.app.options import NO_COLUMN, Request
from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.dates import to_dates
from rocline.inputs.typed import typed_items, typed_number
from rocline.io.layout.summaries import (
    MOST_LEVELS,
    ColumnSummary,
    describe_column,
    first_cells,
    first_numbers,
)
from rocline.io.source import Source
from rocline.phrasing import listed

USUAL_BANDS = 5
_MOST_SHARES = 100
_LEAST_ROWS_A_VALUE = 3


def stated_bands(source: Source, request: Request) -> dict[str, Any]:
    """By column: a number of equal shares, a list of edges, or None to keep every value."""
    stated: dict[str, Any] = {}
    for typed in request.by_bands:
        name, _, text = typed.rpartition("=")
        names = [source.find(name)] if name else [c.name for c in _numeric(source, request)]
        if not names or not set(names) <= set(request.by) - set(stated):
            raise InputError(
                f"{option('by_bands', repr(typed))} must be for a column of numbers among "
                f"{listed(request.by)}, once each. Write {option('by_bands', repr('COL=5'))} for "
                f"equal shares, or {option('by_bands', repr('COL=30,50,70'))} for edges."
            )
        stated |= dict.fromkeys(names, _bands(text.strip()))
    return stated


def bands_before_reading(source: Source, request: Request) -> dict[str, Any]:
    """The stated bands, and the usual ones where the first rows show many values and fractions."""
    many = (c.name for c in _numeric(source, request) if not c.levels)
    usual = {name: USUAL_BANDS for name in many if _has_fractions(first_numbers(source, name))}
    return {name: own for name, own in (usual | stated_bands(source, request)).items() if own}


def bands_of(
    source: Source, request: Request, columns: dict[str, Column], n_rows: int
) -> dict[str, Any]:
    """Those, and the usual ones for any other amounts that the whole `columns` show."""
    bands, stated = bands_before_reading(source, request), stated_bands(source, request)
    for own in _numeric(source, request):
        levels = columns[own.name].levels or ()
        if own.is_identifier or own.name in stated or len(levels) <= MOST_LEVELS:
            continue
        values, sparse = np.array(levels), len(levels) * _LEAST_ROWS_A_VALUE > n_rows
        if values.dtype.kind in "iuf" and (sparse or _has_fractions(values)):
            bands[own.name] = USUAL_BANDS
    return bands


def _has_fractions(values: NDArray[Any]) -> bool:
    return bool((np.modf(values)[0] ** 2 > 0).any())


def _numeric(source: Source, request: Request) -> list[ColumnSummary]:
    own = (describe_column(source, name) for name in request.by)
    return [c for c in own if c.kind != "text" and not _holds_dates(source, c.name)]


def _holds_dates(source: Source, name: str) -> bool:
    cells = [cell for cell in dict.fromkeys(first_cells(source, name)) if cell[:1].isdigit()]
    return bool(cells) and to_dates(cells, name) is not None


def _bands(text: str) -> int | list[float] | None:
    if text.lower() == NO_COLUMN:
        return None
    title = option("by_bands")
    if not text.isdecimal():
        return [typed_number(item, title) for item in typed_items(text, title)]
    if not 2 <= int(text) <= _MOST_SHARES:
        raise InputError(
            f"{title} takes 2 to {_MOST_SHARES} equal shares. For one edge at {text}, write "
            f"it with a comma after it: {text},"
        )
    return int(text)
