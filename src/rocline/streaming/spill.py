"""Sorted runs on disk, read back one range of scores at a time."""

from __future__ import annotations

import contextlib
import itertools
import os
import tempfile
import threading
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.streaming.runs import MOST_REPEATS, Run
from rocline.streaming.values import common_type

_BLOCK_ENTRIES = MOST_REPEATS
_BYTES_KEPT_IN_MEMORY = 1 << 23

Folder = str | os.PathLike[str] | None


class Stored(NamedTuple):
    """Where a run lies in the file."""

    label: Any
    size: int
    columns: list[tuple[int, np.dtype[Any]] | None]  # the offset and type of each
    marks: NDArray[Any]  # the first score of each block
    ends: NDArray[Any]  # the lowest score and the highest
    unit: float
    total: Any  # in cases, or in multiples of `unit`


class Range(NamedTuple):
    """The scores from `low` to just under `high`. Each is an array of one score, or None."""

    low: NDArray[Any] | None
    high: NDArray[Any] | None
    score_type: np.dtype[Any]


class Spill:
    """Runs are all written first, and can then be read on several threads."""

    def __init__(self, file: IO[bytes], folder: Folder) -> None:
        self.runs: list[Stored] = []
        self._file, self._folder, self._lock = file, folder, threading.Lock()

    def write(self, label: Any, run: Run) -> None:
        """Append a run that is in order."""
        columns = [None if column is None else self._append(column) for column in run.columns]
        marks, ends = run.scores[::_BLOCK_ENTRIES].copy(), run.scores[[0, -1]]
        total = run.total(run.unit)
        self.runs.append(Stored(label, run.size, columns, marks, ends, run.unit, total))

    def ranges(self, entries: int) -> list[Range]:
        """Ranges of about so many entries each, from the lowest scores. No tie spans two."""
        score_type = common_type([stored.ends for stored in self.runs])
        marks = np.concatenate([stored.marks for stored in self.runs], dtype=score_type)
        marks.sort()
        step = max(entries // _BLOCK_ENTRIES, 1)
        cuts = np.unique(marks[step::step])
        edges = [None, *cuts[cuts > marks[0]].reshape(-1, 1), None]
        return [Range(low, high, score_type) for low, high in itertools.pairwise(edges)]

    def read(self, label: Any, within: Range) -> list[Run]:
        """The parts of a label's runs that lie in a range."""
        parts = (self._part(stored, within) for stored in self.runs if stored.label == label)
        return [part for part in parts if part.size]

    def _part(self, stored: Stored, within: Range) -> Run:
        first, last = _places(stored.marks, within)
        start = max(first - 1, 0) * _BLOCK_ENTRIES
        stop = min(last * _BLOCK_ENTRIES, stored.size)
        columns = [column and self._load(*column, start, stop) for column in stored.columns]
        run = Run._make((*columns, stored.unit))
        run = run._replace(scores=run.scores.astype(within.score_type, copy=False))
        return run.take(slice(*_places(run.scores, within)))

    def _append(self, column: NDArray[Any]) -> tuple[int, np.dtype[Any]]:
        offset = self._file.tell()
        try:
            self._file.write(column.view(np.uint8).data)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot write sorted scores to {self._folder or tempfile.gettempdir()} after "
                f"{offset / 1e6:,.0f} MB: {error.strerror}. They take about 8 bytes of disk space "
                "a row, and more with weights. Free some space, or choose another folder with "
                f"{option('spill_dir')}."
            ) from error
        return offset, column.dtype

    def _load(self, offset: int, dtype: np.dtype[Any], start: int, stop: int) -> NDArray[Any]:
        with self._lock:
            self._file.seek(offset + start * dtype.itemsize)
            return np.frombuffer(self._file.read((stop - start) * dtype.itemsize), dtype)


@contextlib.contextmanager
def open_spill(folder: Folder) -> Iterator[Spill]:
    """A file that only this user can read, and that the system removes however the process ends."""
    if folder is not None and not os.path.isdir(folder):
        raise InputError(f"{option('spill_dir', repr(str(folder)))} is not a folder. Create it.")
    place = None if folder is None else os.fspath(folder)
    file = tempfile.SpooledTemporaryFile(_BYTES_KEPT_IN_MEMORY, prefix="rocline-", dir=place)  # noqa: SIM115
    try:
        yield Spill(file, folder)
    finally:
        with contextlib.suppress(OSError):  # on a full disk, closing tries the failed write again
            file.close()


def _places(scores: NDArray[Any], within: Range) -> tuple[int, int]:
    """How many of the rising `scores` lie under each end of a range."""
    scores = scores.astype(within.score_type, copy=False)
    return (
        0 if within.low is None else scores.searchsorted(within.low).item(),
        len(scores) if within.high is None else scores.searchsorted(within.high).item(),
    )
