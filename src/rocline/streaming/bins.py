"""Group neighbouring scores into a fixed number of cells, for the fixed-memory mode.

A cell holds the scores that share their leading bits as floats. Bins therefore need no range in
advance, nest as they grow, and come out the same in any order of batches.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.streaming.runs import Run
from rocline.streaming.values import joined


class Bins(NamedTuple):
    """The lowest and highest score seen in each cell, from the lowest cell."""

    low: NDArray[Any]
    high: NDArray[Any]
    ignored_bits: int

    def rounded_down(self, run: Run) -> Run:
        return run._replace(scores=self.low[self._places(run)])

    def rounded_up(self, run: Run) -> Run:
        return run._replace(scores=self.high[self._places(run)])

    def _places(self, run: Run) -> NDArray[np.intp]:
        return self.low.searchsorted(run.scores, "right") - 1


def fit_cells(runs: Sequence[Run], earlier: Sequence[Bins], most: int) -> Bins | None:
    """The finest `most` cells around the runs and earlier cells; None if no scores need share."""
    ends = [end for cells in earlier for end in (cells.low, cells.high)]
    scores = np.sort(joined([*(run.scores for run in runs), *ends]))
    scores = scores[np.r_[True, scores[1:] != scores[:-1]]]
    if len(scores) <= most and not earlier:
        return None
    changes = _changed_bits(scores)
    needed = int(np.partition(changes, -most)[-most]).bit_length() if len(scores) > most else 0
    ignored_bits = max([needed, *(cells.ignored_bits for cells in earlier)])
    parted = changes >> ignored_bits != 0
    return Bins(scores[np.r_[True, parted]], scores[np.r_[parted, True]], ignored_bits)


def _changed_bits(scores: NDArray[Any]) -> NDArray[np.uint64]:
    """The bits in which each of some rising scores differs from the next."""
    with np.errstate(over="ignore"):
        floats = scores.astype(np.float64) + 0.0
    # Probabilities crowd near 1 as they do near 0, so measure those from 1, which is exact.
    near_one = (floats > 0.5) & (floats < 1)
    bits = np.where(near_one, 1 - floats, floats).view(np.uint64)
    changes: NDArray[np.uint64] = bits[1:] ^ bits[:-1]
    changes[near_one[1:] != near_one[:-1]] = 2**63
    return changes
