"""Gather small batches of the usual kind, so that the full checks run once for many."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.column import Column
from rocline.inputs.containers import is_instance, to_array

_MOST_ROWS_A_BATCH = 1 << 13
_MOST_ROWS = 1 << 16
_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
_ONES = {np.dtype(code): np.ones((), code) for code in "?bBhilqfd"}


class SmallBatches:
    """Copies of labels 0 and 1 and of float scores, which no later check can refuse."""

    def __init__(self) -> None:
        self._ones, self._scores = bytearray(), bytearray()
        self._types: tuple[Any, Any] = (None, None)

    def add(self, y_true: Any, y_score: Any) -> bool:
        """Keep a batch, if it is of the usual kind and there is room."""
        if type(y_true) is not np.ndarray and is_instance(y_true, "torch", "Tensor"):
            y_true = to_array(y_true)
        if type(y_score) is not np.ndarray and is_instance(y_score, "torch", "Tensor"):
            y_score = to_array(y_score)
        if not type(y_true) is type(y_score) is np.ndarray:
            return False
        size, types = y_score.size, (y_true.dtype, y_score.dtype)
        columns = ((size,), (size, 1))
        if not (
            0 < size <= _MOST_ROWS_A_BATCH
            and y_true.shape in columns
            and y_score.shape in columns
            and len(self._ones) < _MOST_ROWS
            and (types == self._types if self._ones else types[0] in _ONES and types[1] in _FLOATS)
        ):
            return False
        ones = np.equal(y_true, _ONES[types[0]]).tobytes()
        if int.from_bytes(ones).bit_count() != np.count_nonzero(y_true):
            return False
        if math.isnan(y_score.item(y_score.argmin())):  # a NaN would be the minimum
            return False
        self._ones += ones
        self._scores += y_score.tobytes()
        self._types = types
        return True

    def take(self) -> tuple[Column, NDArray[Any]] | None:
        """Hand over the labels and scores that were kept, if any."""
        if not self._ones:
            return None
        levels = np.array([0, 1], self._types[0]).tolist()
        labels = Column(np.frombuffer(self._ones, np.uint8), None, levels)
        scores = np.frombuffer(self._scores, self._types[1])
        self._ones, self._scores = bytearray(), bytearray()
        return labels, scores
