"""Hold numbers in the smallest form that keeps different ones apart."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.containers import to_column
from rocline.io.grid import cells_of, holds_times, is_rated

WHOLE_FLOATS_END = 2**53
SMALLEST_FULL_FLOAT = sys.float_info.min
# This many significant digits tell any two floats apart.
_FLOAT_DIGITS = 17


def to_numbers(texts: Sequence[str]) -> Column:
    """Plainly written numbers, with "nan" for a missing one."""
    floats = np.fromiter(map(float, texts), np.float64, len(texts))
    absent = np.isnan(floats)
    if all(text.lstrip("+-").isdigit() for text in texts if text != "nan"):
        return _integers([0 if text == "nan" else int(text) for text in texts], absent)
    if _floats_suffice(texts, floats):
        return Column(floats)
    return to_decimals(texts)


def to_decimals(texts: Sequence[str]) -> Column:
    return to_column([None if text == "nan" else Decimal(text) for text in texts], "")


def exceeds_float(text: str) -> bool:
    """Whether `text` has more digits than a float keeps, and is not just a float written out."""
    return len(text) > _FLOAT_DIGITS and _digits(text) > _FLOAT_DIGITS and not _shows_float(text)


def any_exceeds_float(texts: Sequence[str]) -> bool:
    """A program that pads floats with digits pads all, so a thousand long numbers settle it."""
    long = (text for text in texts if len(text) > _FLOAT_DIGITS and _digits(text) > _FLOAT_DIGITS)
    return not all(map(_shows_float, itertools.islice(long, 1000)))


def joined(parts: Sequence[Column], name: str) -> Column:
    """Columns of numbers end to end, in a type that rounds none of them."""
    if len(parts) == 1:
        return parts[0]
    absent = joined_absence(parts)
    filled = [part for part in parts if not np.all(part.missing())] or parts
    if len({(is_rated(part), holds_times(part)) for part in filled}) > 1:
        raise InputError(
            f"Column {name!r} holds numbers, dates or ratings in one part and another of these "
            "in the next. Give it one type."
        )
    if is_rated(filled[0]):
        ranks = [p.values if is_rated(p) else np.zeros(len(p.values), np.int8) for p in parts]
        return filled[0]._replace(values=np.concatenate(ranks), absent=absent)
    if holds_times(filled[0]):
        return to_column([cell for part in parts for cell in cells_of(part)], name)
    common = np.result_type(*{part.values.dtype for part in parts})
    if not any(part.levels is not None or _would_round(part.values, common) for part in parts):
        return Column(np.concatenate([part.values for part in parts]), absent)
    texts, places = ["nan"], []
    for codes, levels in map(Column.coded, parts):
        places.append(codes.astype(np.intp) + len(texts))
        texts += map(str, levels)
    picks = np.concatenate(places)
    return to_numbers(texts).take(picks if absent is None else np.where(absent, 0, picks))


def joined_absence(parts: Sequence[Column]) -> NDArray[np.bool_] | None:
    if all(part.absent is None for part in parts):
        return None
    return np.concatenate(
        [np.zeros(len(p.values), np.bool_) if p.absent is None else p.absent for p in parts]
    )


def _integers(values: list[int], absent: NDArray[np.bool_]) -> Column:
    low, high = min(values, default=0), max(values, default=0)
    mask = absent if absent.any() else None
    for kind in (np.int64, np.uint64):
        if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max:
            return Column(np.array(values, kind), mask)
    levels, codes = np.unique(np.array(values, object), return_inverse=True)
    return Column(codes, mask, levels.tolist())


def _floats_suffice(texts: Sequence[str], floats: NDArray[np.float64]) -> bool:
    size = np.abs(floats)
    extreme = np.flatnonzero((size < SMALLEST_FULL_FLOAT) | (size >= WHOLE_FLOATS_END))
    if not all(map(_shows_float, {texts[place] for place in extreme.tolist()})):
        return False
    present = {text for text in texts if text != "nan"}
    n_floats = len(set(floats[~np.isnan(floats)].tolist()))
    if len(present) == n_floats or not any(map(exceeds_float, present)):
        return True
    return len(set(map(Decimal, present))) == n_floats


def _would_round(values: NDArray[Any], common: np.dtype[Any]) -> bool:
    if common.kind != "f" or values.dtype.kind == "f" or not len(values):
        return False
    return bool(values.max() > WHOLE_FLOATS_END or values.min() < -WHOLE_FLOATS_END)


def _shows_float(text: str) -> bool:
    value = float(text)
    return Decimal(text) in map(Decimal, (repr(value), f"{value:.{max(_digits(text) - 1, 0)}e}"))


def _digits(text: str) -> int:
    return len(text.lower().partition("e")[0].replace(".", "").strip("+-0"))
