"""Work on the next pieces while the caller uses this one."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from rocline.ranking.threads import thread_count

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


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
