"""Check several named scores of the same rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rocline.errors import InputError, option
from rocline.inputs.matrix import named_columns
from rocline.inputs.rows import Rows
from rocline.inputs.scores import Scores, to_scores
from rocline.phrasing import listed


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
