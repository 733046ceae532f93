"""Check several named scores of the same rows, to be ranked or put in a regression."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.matrix import named_columns
from rocline.inputs.rows import Rows
from rocline.inputs.scores import Scores, to_scores
from rocline.phrasing import listed

MOST_VALUES = 50_000_000


def to_markers(given: Any, most: int) -> Mapping[str, Any]:
    """The columns of a mapping or frame, which must hold something to compare."""
    markers = named_columns(given, "scores")
    if markers is None or not 2 <= len(markers) <= most:
        raise InputError(
            f"A comparison takes 2 to {most} named scores, as in {{'a': one, 'b': other}}."
        )
    return markers


def require_one(score: Any, comparison: str) -> None:
    """Refuse several scores, naming the function that takes them."""
    if len(named_columns(score, "score") or ()) > 1:
        raise InputError(f"score has several columns. To compare them, use rocline.{comparison}.")


def marker_inputs(markers: Mapping[str, Any]) -> dict[str, Any]:
    """The columns, under the names that messages use."""
    if len(markers) == 1:
        return {"score": next(iter(markers.values()))}
    return {f"marker {name!r}": data for name, data in markers.items()}


def marker_scores(
    rows: Rows, markers: Mapping[str, Any], direction: Any, order: Any
) -> dict[str, Scores]:
    """The scores of `marker_inputs`. A `direction` or `order` is for all, or a mapping by name."""
    directions, orders = (per_marker(setting, markers) for setting in (direction, order))
    return {
        name: to_scores(rows.columns[key], key, directions.get(name, "higher"), orders.get(name))
        for name, key in zip(markers, marker_inputs(markers), strict=True)
    }


def per_marker(setting: Any, markers: Mapping[str, Any]) -> Mapping[str, Any]:
    """A setting for all markers, or a mapping of some, as a mapping by name."""
    if not isinstance(setting, Mapping):
        return dict.fromkeys(markers, setting)
    if unknown := [name for name in setting if name not in markers]:
        raise InputError(
            f"{option('direction')} or {option('order')} names {listed(unknown)}, but the markers "
            f"are {listed(list(markers))}."
        )
    return setting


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
