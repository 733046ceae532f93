"""Turn a column into numbers that sort exactly as the user's scores do."""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.containers import to_column
from rocline.phrasing import listed

Direction = Literal["higher", "lower"]


class Scores(NamedTuple):
    """Numbers, or ranks into `levels` for scores that no NumPy number type holds."""

    values: NDArray[Any]
    levels: Sequence[Any] | None  # from the lowest score to the highest
    direction: Direction


def to_scores(
    column: Column, name: str, direction: str = "higher", order: Sequence[Any] | None = None
) -> Scores:
    """Check a column without missing rows. `order` lists ratings from lowest to highest score."""
    if direction != "higher" and direction != "lower":
        raise InputError(
            f"The direction {direction!r} is unknown. Use {option('direction', repr('higher'))} "
            f"if high scores mean positive, or {option('direction', repr('lower'))} if low ones do."
        )
    checked: Direction = "higher" if direction == "higher" else "lower"
    if (ratings := to_order(order)) is not None:
        column = _in_given_order(column, name, list(ratings))
    elif column.levels is not None and not column.ordered:
        column = _in_natural_order(column, column.levels, name)
    return Scores(column.values, column.levels, checked)


def to_order(order: Any) -> tuple[Any, ...] | None:
    """The ratings from the lowest score to the highest, from a container that has an order."""
    if order is None:
        return None
    # A mapping such as {"high": 2, "low": 1} would be read by its keys alone.
    if isinstance(order, Set | Mapping | str | bytes) or not isinstance(order, Iterable):
        raise InputError(f"Give {option('order')} as a list, from the lowest score to the highest.")
    ratings = tuple(order)
    if len(set(ratings)) < len(ratings):
        raise InputError(f"A rating is listed twice in {option('order')}. List each one once.")
    return ratings


def _in_given_order(column: Column, name: str, order: list[Any]) -> Column:
    rank_of = {rating: rank for rank, rating in enumerate(order)}
    codes, levels = column.coded()
    ranks = np.array([rank_of.get(level, -1) for level in levels])[codes]
    if ranks.min() < 0:
        unknown = [levels[code] for code in np.unique(codes[ranks < 0])]
        raise InputError(f"{name} holds {listed(unknown)}, which {option('order')} must also list.")
    return Column(ranks, None, order, ordered=True)


def _in_natural_order(column: Column, levels: Sequence[Any], name: str) -> Column:
    # Levels that no row uses, such as those of dropped rows, must not decide anything.
    used = np.flatnonzero(np.bincount(column.values))
    codes = np.zeros(len(levels), np.intp)
    codes[used] = np.arange(len(used))
    values = [levels[code] for code in used.tolist()]
    text = [value for value in values if isinstance(value, str | bytes)]
    if text:
        raise InputError(
            f"{name} holds text, not numbers: {listed(text, 4)}. Convert it to numbers or, for "
            f"ratings, list them from the lowest score to the highest with {option('order')}."
        )
    as_numbers = to_column(values, name)
    if as_numbers.levels is None:
        return Column(as_numbers.values[codes][column.values])
    comparable = (numbers.Number, datetime.date, datetime.time, datetime.timedelta)
    try:
        if any(isinstance(v, complex) or not isinstance(v, comparable) for v in values):
            raise TypeError
        rising = sorted(range(len(values)), key=values.__getitem__)
    except TypeError:
        raise InputError(f"{name} holds {listed(values, 4)}. Pass real numbers.") from None
    ranks = np.argsort(rising)
    return Column(ranks[codes][column.values], None, [values[i] for i in rising], ordered=True)
