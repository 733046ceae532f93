"""Temporary files for rows that do not fit in memory, and working ahead while they are read."""

from __future__ import annotations

import contextlib
import os
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, TypeVar

from rocline.errors import InputError, option
from rocline.ranking.threads import thread_count

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

Folder = str | os.PathLike[str] | None

_BYTES_KEPT_IN_MEMORY = 1 << 23


class ScratchFile:
    """A file that only this user can read, and that the system removes however the process ends.

    It is written first, and can then be read on several threads.
    """

    def __init__(self, folder: Folder) -> None:
        if folder is not None and not os.path.isdir(folder):
            named = option("spill_dir", repr(str(folder)))
            raise InputError(f"{named} is not a folder. Create it.")
        self._folder, self._lock = None if folder is None else os.fspath(folder), threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(  # noqa: SIM115
            _BYTES_KEPT_IN_MEMORY, prefix="rocline-", dir=self._folder
        )
        self.close = weakref.finalize(self, _close, self._file)

    def append(self, *parts: memoryview) -> int:
        """Write at the end, and return where that was."""
        offset = self._file.tell()
        try:
            for part in parts:
                self._file.write(part)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot write sorted scores to {self._folder or tempfile.gettempdir()} after "
                f"{offset / 1e6:,.0f} MB: {error.strerror}. Each score takes about 8 bytes of disk "
                "space a row, and up to 50 with weights, groups or comparisons. Free some space, "
                f"or choose another folder with {option('spill_dir')}."
            ) from error
        return offset

    def read(self, offset: int, *sizes: int) -> list[bytes]:
        """Consecutive parts of those sizes."""
        with self._lock:
            self._file.seek(offset)
            return [self._file.read(size) for size in sizes]


def _close(file: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # on a full disk, closing tries the failed write again
        file.close()


def map_ahead(
    work: Callable[[ItemT], ResultT], items: Iterable[ItemT], rows_each: int
) -> Generator[ResultT, None, None]:
    """`work` on each item, in order. It runs one item ahead, so memory is the same on any cores."""
    if thread_count(rows_each) == 1:
        yield from map(work, items)
        return
    started: deque[Future[ResultT]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for item in items:
            started.append(pool.submit(work, item))
            del item
            if len(started) > 1:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
