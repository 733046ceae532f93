"""Notice numbers such as -99 and 999, which stand for a missing value in many study files."""

from __future__ import annotations

import math
from collections import Counter

from rocline.inputs.column import Column, extremes

_MAGNITUDES = [int(digit * n) for digit in "789" for n in range(2, 8)]
_MAGNITUDES += [10**n - less for n in range(2, 8) for less in (2, 3)]
_CODES = frozenset({-9, 99.9, 999.9, -99.9, -999.9, *_MAGNITUDES, *(-m for m in _MAGNITUDES)})


class SuspectCodes:
    """Counts such numbers block by block, beside the range of a column's other numbers."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._counts: Counter[float] = Counter()
        self._low, self._high = math.inf, -math.inf

    def add(self, column: Column) -> float:
        """Take in a block of numbers, and return the size of its largest."""
        absent = column.missing()
        values = column.values if absent is None else column.values[~absent]
        largest = 0.0
        while len(values):
            low, high = extremes(values)
            largest = max(largest, -low, high)
            if not (codes := {end for end in (low, high) if end in _CODES}):
                self._low, self._high = min(self._low, low), max(self._high, high)
                break
            for code in codes:
                others = values[values != code]
                self._counts[code] += len(values) - len(others)
                values = others
        return largest

    @property
    def notes(self) -> tuple[str, ...]:
        low, high = self._low, self._high
        return tuple(
            f"Column {self._name!r} holds {code:.10g} in {count:,} rows, far from its other "
            f"numbers ({low:g} to {high:g}). It was read as a number. If it means missing, give it "
            f"as a code for a missing value (--na={code:.10g})."
            for code, count in self._counts.items()
            if count > 1 and low < high and _is_far(code, low, high)
        )


def _is_far(code: float, low: float, high: float) -> bool:
    return max(low - code, code - high) > high - low or code < 0 <= low
