"""Rank Arrow decimals, dates and times as the integers that they are stored as."""

from __future__ import annotations

from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from rocline.errors import InputError


def as_integers(scores: Any, name: str) -> tuple[Any, Any]:
    """The integers behind such an array, with its type; any other array as it is, with None."""
    kind = scores.type
    if pa.types.is_temporal(kind) and kind.bit_width <= 64:
        return scores.view(_integer_type(kind)), kind
    if not pa.types.is_decimal(kind):
        return scores, None
    widest = scores.cast(pa.decimal256(76, kind.scale))
    try:
        return widest.view(pa.decimal256(76, 0)).cast(pa.int64()), kind
    except pa.ArrowInvalid:
        raise InputError(
            f"{name} holds decimals of over 18 digits. Cast it to a shorter decimal or a double."
        ) from None


def from_integers(integers: NDArray[Any], kind: Any) -> Any:
    """The reverse of `as_integers`."""
    array = pa.array(integers)
    if pa.types.is_decimal(kind):
        return array.cast(pa.decimal256(76, 0)).view(pa.decimal256(76, kind.scale))
    return array.cast(_integer_type(kind)).view(kind)


def _integer_type(kind: Any) -> Any:
    return pa.int32() if kind.bit_width == 32 else pa.int64()
