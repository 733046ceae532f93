"""Turn Python objects and text into columns."""

from __future__ import annotations

import contextlib
import operator
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column

Items = list[Any] | tuple[Any, ...]

_EXACT_FLOAT_LIMIT = 2.0**53
_FEW_TEXT_LEVELS = 3
# `struct` fills an array in less than half the time of `np.array`.
_PACKED: dict[type, str] = {float: "d", np.float64: "d", int: "q", np.int64: "q", bool: "?"}


def from_few_texts(texts: Any, differing: Callable[[Any], Any] | None = None) -> Column | None:
    """Labels have few values, and comparing with each is much quicker than hashing or sorting.

    None if there are many values, or any that is not text. `differing` marks rows unlike a value.
    """
    codes = np.zeros(len(texts), np.int8)
    unmatched = np.ones(len(texts), np.bool_)
    levels: list[Any] = []
    if len({str(text) for text in texts[:: len(texts) // 32 + 1]}) > _FEW_TEXT_LEVELS:
        return None
    while unmatched.any():
        level = texts[int(unmatched.argmax())]
        if len(levels) == _FEW_TEXT_LEVELS or not isinstance(level, str | bytes):
            return None
        levels.append(level.item() if isinstance(level, np.generic) else level)
        try:
            unmatched &= differing(level) if differing else texts != level
        except (TypeError, ValueError):  # pandas.NA and arrays are neither equal nor unequal
            return None
        codes += unmatched
    return Column(codes, None, levels)


def from_objects(items: Items, name: str) -> Column:
    """Numbers where one NumPy type holds them all exactly, and otherwise codes."""
    packed = _packed(items)
    if packed is not None:
        return Column(packed)
    types = set(map(type, items))
    if any(hasattr(kind, "item") and hasattr(kind, "__len__") for kind in types - {np.str_}):
        try:
            items = [_scalar(item) if hasattr(item, "item") else item for item in items]
        except (ValueError, RuntimeError):
            raise InputError(f"{name} holds arrays. Join them into one column first.") from None
        types = set(map(type, items))
    if types <= {float, np.float64, type(None)}:
        return Column(np.array(items, np.float64))
    if all(issubclass(kind, int | float | np.number | np.bool_) for kind in types):
        array = np.array(items)
        # Mixing integers with floats rounds those above 2**53.
        rounded = array.dtype == np.float64 and (np.abs(array) >= _EXACT_FLOAT_LIMIT).any()
        if array.dtype.kind in "biuf" and not rounded:
            return Column(array)
    if any(issubclass(kind, np.number) for kind in types - {np.timedelta64}):
        # NumPy compares an integer with a float by rounding it; Python does not.
        items = [item.item() if isinstance(item, np.number) else item for item in items]
    return _coded(items, name)


def _scalar(item: Any) -> Any:
    value = item.item()
    return None if getattr(item, "mask", False) else value  # a masked entry gives 0


def _packed(items: Items) -> NDArray[Any] | None:
    code = _PACKED.get(type(items[0])) if items else None
    # "q" refuses all but integers; the other codes would convert anything.
    if code == "q" or (code and operator.countOf(map(type, items), type(items[0])) == len(items)):
        with contextlib.suppress(struct.error, TypeError):
            return np.frombuffer(struct.Struct(f"{len(items)}{code}").pack(*items), code)
    return None


def _coded(items: Items, name: str) -> Column:
    try:
        code_of = {level: code for code, level in enumerate(dict.fromkeys(items))}
    except TypeError:
        raise InputError(f"{name} holds lists or other containers. Pass a value per row.") from None
    codes = np.fromiter(map(code_of.__getitem__, items), np.intp, len(items))
    levels = [level.item() if isinstance(level, np.generic) else level for level in code_of]
    empty = np.fromiter(map(_is_missing, levels), np.bool_, len(levels))
    if not empty.any():
        return Column(codes, None, levels)
    kept = [level for level, dropped in zip(levels, empty, strict=True) if not dropped]
    return Column((np.cumsum(~empty) - 1)[codes], empty[codes], kept)


def _is_missing(value: Any) -> bool:
    unequal = value != value  # true for NaN and NaT; pandas.NA answers with itself
    return value is None or not isinstance(unequal, bool | np.bool_) or bool(unequal)
