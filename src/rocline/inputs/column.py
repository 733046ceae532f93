"""The one form that every kind of input column takes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.phrasing import listed

# Below this size the fixed cost of a NumPy reduction outweighs the work.
_SHORT = 1 << 14
# This many rows are still in cache for a second pass.
CACHED_ROWS = 1 << 17


class Column(NamedTuple):
    """Numbers, or integer codes into `levels`.

    A row is missing where `absent` is true or its value is NaN; a missing row's code means nothing.
    """

    values: NDArray[Any]
    absent: NDArray[np.bool_] | None = None
    levels: Sequence[Any] | None = None
    ordered: bool = False  # whether `levels` run from the lowest score to the highest

    def missing(self) -> NDArray[np.bool_] | None:
        """Which rows are missing, or None if none is."""
        mask = self.absent
        if holds_nan(self.values):
            mask = np.isnan(self.values) if mask is None else mask | np.isnan(self.values)
        return mask if mask is not None and mask.any() else None

    def coded(self) -> tuple[NDArray[Any], Sequence[Any]]:
        """Integer codes and the values that they stand for, whichever form the column has."""
        if self.levels is not None:
            return self.values, self.levels
        levels, codes = np.unique(self.values, return_inverse=True)
        return codes, levels.tolist()

    def take(self, rows: NDArray[Any]) -> Column:
        """The rows picked by a mask or by positions."""
        absent = None if self.absent is None else self.absent[rows]
        return self._replace(values=self.values[rows], absent=absent)


def ranks_among(part: Sequence[Any], ratings: Sequence[Any], name: str) -> NDArray[np.intp]:
    """Where the ordered categories of one part of a column stand among those of the first part."""
    rank_of = {rating: rank for rank, rating in enumerate(ratings)}
    ranks = np.array([rank_of.get(rating, -1) for rating in part], np.intp)
    if (np.diff(ranks, prepend=-1) <= 0).any():
        raise InputError(
            f"{name} has the ordered categories {listed(ratings)} in one part and {listed(part)} "
            f"in another. Give every part the same categories, or store them as text and list "
            f"them from the lowest score to the highest with {option('order')}."
        )
    return ranks


def extremes(values: NDArray[Any]) -> tuple[Any, Any]:
    """The lowest and highest of one or more values, as Python numbers; NaN if any is."""
    if len(values) < _SHORT:
        return values.item(values.argmin()), values.item(values.argmax())
    if len(values) <= CACHED_ROWS:
        return values.min().item(), values.max().item()
    parts = (values[start : start + CACHED_ROWS] for start in range(0, len(values), CACHED_ROWS))
    return extremes(np.array([(part.min(), part.max()) for part in parts]).ravel())


def holds_nan(values: NDArray[Any]) -> bool:
    """Whether any of the numbers is NaN."""
    if values.dtype.kind != "f" or not len(values):
        return False
    # A NaN spreads into the minimum, which needs no mask.
    if len(values) < _SHORT:
        return math.isnan(values.item(values.argmin()))
    return math.isnan(values.min())
