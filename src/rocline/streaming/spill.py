"""The sorted runs of one score on disk, read back one range of scores at a time."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.streaming.runs import MOST_REPEATS, Run
from rocline.streaming.scratch import ScratchFile
from rocline.streaming.values import common_type

_BLOCK_ENTRIES = MOST_REPEATS


class StoredRun(NamedTuple):
    """Where a run lies in the file."""

    label: Any
    size: int
    columns: list[tuple[int, np.dtype[Any]] | None]  # the offset and type of each
    marks: NDArray[Any]  # the first score of each block
    ends: NDArray[Any]  # the lowest score and the highest
    unit: float
    total: Any  # in cases, or in multiples of `unit`


class ScoreRange(NamedTuple):
    """The scores from `low` to just under `high`. Each is an array of one score, or None."""

    low: NDArray[Any] | None
    high: NDArray[Any] | None
    score_type: np.dtype[Any]


class Spill:
    """One score's runs, in a file that other scores may share."""

    def __init__(self, file: ScratchFile) -> None:
        self.runs: list[StoredRun] = []
        self._file = file

    def write(self, label: Any, run: Run) -> None:
        """Append a run that is in order."""
        columns = [None if column is None else self._append(column) for column in run.columns]
        marks, ends = run.scores[::_BLOCK_ENTRIES].copy(), run.scores[[0, -1]]
        total = run.total(run.unit)
        self.runs.append(StoredRun(label, run.size, columns, marks, ends, run.unit, total))

    def ranges(self, entries: int) -> list[ScoreRange]:
        """Ranges of about so many entries each, from the lowest scores. No tie spans two."""
        score_type = common_type([stored.ends for stored in self.runs])
        marks = np.concatenate([stored.marks for stored in self.runs], dtype=score_type)
        marks.sort()
        step = max(entries // _BLOCK_ENTRIES, 1)
        cuts = np.unique(marks[step::step])
        edges = [None, *cuts[cuts > marks[0]].reshape(-1, 1), None]
        return [ScoreRange(low, high, score_type) for low, high in itertools.pairwise(edges)]

    def read(self, label: Any, within: ScoreRange) -> list[Run]:
        """The parts of a label's runs that lie in a range."""
        parts = (self._part(stored, within) for stored in self.runs if stored.label == label)
        return [part for part in parts if part.size]

    def _part(self, stored: StoredRun, within: ScoreRange) -> Run:
        first, last = _places(stored.marks, within)
        start = max(first - 1, 0) * _BLOCK_ENTRIES
        stop = min(last * _BLOCK_ENTRIES, stored.size)
        columns = [column and self._load(*column, start, stop) for column in stored.columns]
        run = Run._make((*columns, stored.unit))
        run = run._replace(scores=run.scores.astype(within.score_type, copy=False))
        return run.take(slice(*_places(run.scores, within)))

    def _append(self, column: NDArray[Any]) -> tuple[int, np.dtype[Any]]:
        if column.dtype == object:  # integers past 64 bits, which are kept as their digits
            column = column.astype(np.bytes_)
        return self._file.append(column.view(np.uint8).data), column.dtype

    def _load(self, offset: int, dtype: np.dtype[Any], start: int, stop: int) -> NDArray[Any]:
        (data,) = self._file.read(offset + start * dtype.itemsize, (stop - start) * dtype.itemsize)
        values = np.frombuffer(data, dtype)
        return np.array(list(map(int, values.tolist())), object) if dtype.kind == "S" else values


def _places(scores: NDArray[Any], within: ScoreRange) -> tuple[int, int]:
    """How many of the rising `scores` lie under each end of a range."""
    scores = scores.astype(within.score_type, copy=False)
    return (
        0 if within.low is None else scores.searchsorted(within.low).item(),
        len(scores) if within.high is None else scores.searchsorted(within.high).item(),
    )
