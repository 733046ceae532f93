"""Keep scores from different batches comparable, without a cast that merges any."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.column import Column, extremes
from rocline.inputs.containers import to_column
from rocline.inputs.scores import Direction, Scores, to_scores
from rocline.phrasing import listed

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Scale(NamedTuple):
    """What a batch's scores are. Only batches on one scale can be pooled."""

    name: str = "numbers"
    ratings: tuple[Any, ...] | None = None  # the scores are ranks into these
    arrow_type: Any = None  # the scores are the integers that Arrow stores for this type

    def __str__(self) -> str:
        return self.name if self.ratings is None else f"the {self.name} {listed(self.ratings)}"


def lasting_scores(
    column: Column, name: str, order: Sequence[Any] | None
) -> tuple[NDArray[Any], Scale]:
    """Checked scores as values that mean the same in every batch."""
    scores = to_scores(column, name, order=order)
    if scores.levels is None:
        return scores.values, Scale()
    first = scores.levels[0]
    if order is not None or (column.ordered and not _is_time(first)):
        return scores.values, Scale("ratings", tuple(scores.levels))
    is_number = isinstance(first, numbers.Number) and not _is_time(first)
    scale = Scale() if is_number else Scale(f"{type(first).__name__} values")
    return unranked(scores.values, scores.levels), scale


def rankable(values: NDArray[Any], direction: Direction = "higher") -> Scores:
    """Lasting values in the form that the ranking layer takes."""
    return to_scores(to_column(values, "The score"), "The score", direction)


def unranked(values: NDArray[Any], levels: Sequence[Any] | None) -> NDArray[Any]:
    """The reverse of `rankable`."""
    if levels is None:
        return values
    table = np.array(levels) if _is_time(levels[0]) else np.fromiter(levels, object, len(levels))
    return table[values]  # type: ignore[no-any-return]


def common_type(arrays: Sequence[NDArray[Any]]) -> np.dtype[Any]:
    """A type that holds every value of the `arrays` exactly; Python objects if no other does."""
    types = {array.dtype for array in arrays}
    common = np.result_type(*types)
    if common.kind == "f" and len(types) > 1:
        limit = 2 ** (np.finfo(common).nmant + 1)
        for array in arrays:
            if array.dtype.kind in "iu" and len(array) and max(map(abs, extremes(array))) > limit:
                return np.dtype(object)
    return common


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The arrays end to end, in their common type."""
    return np.concatenate(arrays, dtype=common_type(arrays))


def hashes(values: NDArray[Any]) -> NDArray[np.uint64]:
    """Numbers whose high bits look random, and which are equal for equal scores."""
    with np.errstate(over="ignore"):
        bits = (values.astype(np.float64, copy=False) + 0.0).view(np.uint64)
    bits ^= bits >> 32
    bits *= _GOLDEN_RATIO
    return bits


def _is_time(value: Any) -> bool:
    return isinstance(value, np.datetime64 | np.timedelta64)
