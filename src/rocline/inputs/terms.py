"""Turn markers into the numbers that a regression takes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.scores import to_scores
from rocline.phrasing import listed

MOST_VALUES = 50_000_000


def term_order(column: Column, name: str, order: Sequence[Any] | None) -> tuple[Any, ...] | None:
    """The categories that count as 0, 1, 2...; None for numbers. Two words need no order."""
    if order is not None or column.levels is None:
        return None if order is None else tuple(to_scores(column, name, order=order).levels or ())
    used = [column.levels[code] for code in np.unique(column.values)]
    if all(hasattr(level, "__float__") for level in used):
        return None
    if column.ordered:
        return tuple(column.levels)
    if len(used) > 2:
        raise InputError(
            f"{name} holds {listed(used, 4)}, not numbers. Give ratings an {option('order')}, or "
            "make a 0/1 column for each category but one."
        )
    return tuple(sorted(used, key=str))


def term_values(column: Column, name: str, order: Sequence[Any] | None) -> NDArray[np.float64]:
    """A marker without missing rows, as finite floats."""
    values, levels, _ = to_scores(column, name, order=order)
    if order is None and levels is not None:
        if not all(hasattr(level, "__float__") for level in levels):
            raise InputError(f"{name} holds {listed(levels, 4)}. The formula needs numbers.")
        values = np.array(levels, np.float64)[values]
    if (np.abs(values := values.astype(np.float64)) > 1e150).any():
        raise InputError(f"{name} holds an infinite or vast value, which no formula can weigh.")
    return values


def sorted_cases(
    values: NDArray[np.float64], positive: Any, frequency: Any
) -> tuple[NDArray[np.float64], Any]:
    """A column per case, sorted so that a seed gives one answer however they were listed."""
    count = len(positive) if frequency is None else int(frequency.sum())
    if count * len(values) > MOST_VALUES:
        raise InputError(
            f"{count:,} cases of {len(values)} markers pass the limit of {MOST_VALUES:,} values "
            "for a combination. Fit it to a sample."
        )
    rising = np.lexsort([*values, positive])
    rising = rising if frequency is None else rising.repeat(frequency[rising])
    return values[:, rising], positive[rising]
