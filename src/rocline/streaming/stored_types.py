"""Rank Arrow decimals, dates and times as the integers that they are stored as."""

from __future__ import annotations

import contextlib
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rocline.inputs.column import Column


def as_integers(scores: Any) -> tuple[Any, Any]:
    """The integers behind such an array, with its type; any other array as it is, with None."""
    kind = scores.type
    if pa.types.is_temporal(kind) and kind.bit_width <= 64:
        return scores.view(_integer_type(kind)), kind
    if not pa.types.is_decimal(kind):
        return scores, None
    whole = scores.cast(pa.decimal256(76, kind.scale)).view(pa.decimal256(76, 0))
    try:
        return whole.cast(pa.int64()), kind
    except pa.ArrowInvalid:  # Python's integers are slow, but hold any number of digits
        absent = whole.is_null().to_numpy(zero_copy_only=False)
        digits = whole.cast(pa.string()).fill_null("0").to_pylist()
        return Column(np.array(list(map(int, digits)), object), absent), kind


def as_integer(score: Any, kind: Any) -> Any:
    """Where one value lies among the integers of a type. With no type, the value itself."""
    if kind is None:
        return score
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if pa.types.is_decimal(kind):
            return Fraction(score) * Fraction(10) ** kind.scale
        return pa.array([score]).cast(kind, safe=False)[0].value
    return score


def from_integers(integers: NDArray[Any], kind: Any) -> Any:
    """The reverse of `as_integers`."""
    if pa.types.is_decimal(kind):
        digits = pa.array(list(map(str, integers.tolist())))
        return digits.cast(pa.decimal256(76, 0)).view(pa.decimal256(76, kind.scale))
    return pa.array(integers).cast(_integer_type(kind)).view(kind)


def _integer_type(kind: Any) -> Any:
    return pa.int32() if kind.bit_width == 32 else pa.int64()
