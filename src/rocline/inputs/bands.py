"""Cut a column of numbers into bands, to group rows by."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.numbers import to_number, to_whole
from rocline.phrasing import listed

MOST_BANDS = 1000


def in_bands(
    columns: Mapping[str, Column], bands: Any, *amounts: NDArray[Any] | None
) -> dict[str, Column]:
    """The columns, with those that `bands` names cut up. Rows count by each of `amounts`.

    `bands` gives a number of equal shares or a list of edges: by name, unless there is one column.
    """
    if not isinstance(bands, Mapping):
        if bands is not None and len(columns) > 1:
            raise InputError(
                f"With several grouping columns, {option('bands')} must name those to cut, as in "
                f"{{{next(iter(columns))!r}: 5}}."
            )
        bands = {} if bands is None else dict.fromkeys(columns, bands)
    if unknown := [name for name in bands if name not in columns]:
        raise InputError(
            f"{option('bands')} names {listed(unknown)}, which is none of {listed(list(columns))}."
        )
    return {**columns, **{name: _cut(columns[name], name, bands[name], amounts) for name in bands}}


def _cut(column: Column, name: str, bands: Any, amounts: tuple[Any, ...]) -> Column:
    values, absent = column.values, column.missing()
    if column.levels is not None:
        values = np.array(column.levels)[values]
    if values.dtype.kind not in "iuf":
        raise InputError(f"{option('bands')} cuts numbers, but {name!r} holds other values.")
    if np.ndim(bands):
        edges = [to_number(edge, "bands") for edge in bands]
        if not 0 < len(edges) < MOST_BANDS or sorted(set(edges)) != edges:
            raise InputError(
                f"{option('bands')} takes 1 to {MOST_BANDS - 1} edges, each above the last."
            )
    else:
        mass = np.ones(len(values)) if absent is None else 1.0 - absent
        for amount in (each for each in amounts if each is not None):
            mass *= np.nan_to_num(amount)
        edges = _equal_shares(
            values[mass > 0], mass[mass > 0], to_whole(bands, "bands", 2, MOST_BANDS)
        )
    ends = [repr(edge).removesuffix(".0") for edge in edges]
    between = (f"{low} to under {high}" for low, high in itertools.pairwise(ends))
    names = [f"under {ends[0]}", *between, f"{ends[-1]} or more"] if ends else ["all"]
    return Column(np.searchsorted(edges, values, "right"), absent, names, ordered=True)


def _equal_shares(values: NDArray[Any], mass: NDArray[Any], count: int) -> list[float]:
    """The edges nearest to equal shares. Equal values stay together, so there may be fewer."""
    distinct, place = np.unique(values.astype(np.float64), return_inverse=True)
    if len(distinct) < 2:
        return []
    totals = np.bincount(place, mass).cumsum()
    # Rounded, so that the scale of weights cannot break a tie.
    midway = ((totals[:-2] + totals[1:-1]) / 2 / totals[-1] * count).round(9)
    gaps = np.unique(midway.searchsorted(np.arange(1, count)))
    return [_shortest(*distinct[gap : gap + 2].tolist()) for gap in gaps]


def _shortest(below: float, above: float) -> float:
    """The number of fewest digits that is over `below`, and at most `above`."""
    tried = (
        float(f"{near:.{digits}g}")
        for digits in range(1, 18)
        for near in (above, below / 2 + above / 2)
    )
    return next(edge for edge in tried if below < edge <= above)
