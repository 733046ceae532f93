"""Check sampling weights and row counts."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column, extremes

# Totals up to here are exact as floats, and pair counts can be recovered exactly.
MOST_CASES = 10**15
_SAFE_WEIGHTS = (2.0**-100, 2.0**100)


class Amounts(NamedTuple):
    """Checked weights or counts. A missing row holds 1."""

    values: NDArray[Any]
    absent: NDArray[np.bool_] | None
    least: float
    largest: float


def to_amounts(
    column: Column,
    name: str,
    *,
    whole: bool,
    first_row: int = 0,
    place: Callable[[int], str] | None = None,
) -> Amounts:
    """Weights or, if `whole`, counts: finite and not negative. `place` locates a file's cell."""
    absent = column.missing()
    values = column.values
    if column.levels is not None:
        text = [level for level in column.levels if not hasattr(level, "__float__")]
        if text:
            raise InputError(f"{name} holds {text[0]!r}, which is not a number.")
        try:
            numbers = np.array([*column.levels, 1], np.float64)
        except OverflowError:
            raise InputError(f"{name} holds a number that is too large. Check it.") from None
        values = numbers[values if absent is None else np.where(absent, -1, values)]
    elif absent is not None:
        values = np.where(absent, 1, values)

    def refusal(fault: str, faulty: NDArray[np.bool_], remedy: str) -> InputError:
        row = int(faulty.argmax())
        if place is not None:
            return InputError(f"{place(row)} holds '{values[row]:.15g}', {fault}. {remedy}")
        at = f"row {first_row + row} (counting from 0)"
        return InputError(f"{name} has {fault}, {values[row]}, at {at}. {remedy}")

    low, high = extremes(values)
    if low < 0:
        raise refusal("a negative value", values < 0, "Use zero or more.")
    if math.isinf(high):
        raise refusal("an infinite value", np.isinf(values), "Use finite numbers.")
    if not whole:
        return Amounts(values.astype(np.float64, copy=False), absent, low, high)
    if values.dtype.kind == "f" and (fractional := values != np.floor(values)).any():
        remedy = f"Counts are whole numbers; for weights use {option('sample_weight')}."
        raise refusal("a fraction", fractional, remedy)
    if high * len(values) > MOST_CASES and values.sum(dtype=np.float64) > MOST_CASES:
        raise InputError(f"{name} adds up to more than the limit of {MOST_CASES:.0e} cases.")
    return Amounts(values.astype(np.int64, copy=False), absent, low, high)


def rescaled(
    weights: NDArray[np.float64], largest: float | None = None
) -> tuple[NDArray[np.float64], float]:
    """Weights whose sums and squares stay finite, and the power of two that they count in."""
    largest = float(largest or weights.max())
    if _SAFE_WEIGHTS[0] < largest < _SAFE_WEIGHTS[1]:
        return weights, 1.0
    unit = math.ldexp(0.5, math.frexp(largest)[1])
    return weights / unit, unit
