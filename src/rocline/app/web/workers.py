"""Run heavy jobs in processes of their own, within limits of time and memory.

Threads would share the interpreter's lock with everyone's typing, and cannot be stopped. Each table
has a process, so the system gives them fair turns, and no job can reach another user's data.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import secrets
import signal
import sys
import time
import traceback
from collections.abc import AsyncIterator, Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import anyio
import psutil

from rocline.app.web.jobs import Desk
from rocline.app.web.site import Site
from rocline.app.web.uploads import Gone, TooLarge, require_room, require_time

T = TypeVar("T")

MOST_WORKERS = 64
IDLE_SECONDS = 15 * 60
_MOST_LENT = 4
_GLANCE_SECONDS = 0.05
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)
# Imported once, by the process that workers are forked from, so that they start at once.
_PRELOADED = [
    __name__,
    "pyarrow.compute",
    "pyarrow.csv",
    "scipy.special",
    "rocline.plotting.saving",
]

if sys.platform == "linux":
    _PROCESSES = multiprocessing.get_context("forkserver")
else:
    _PROCESSES = multiprocessing.get_context("spawn")


class Worker:
    """A process with a `Desk`. It does one job at a time, and is ended if one passes a limit."""

    def __init__(self, site: Site) -> None:
        self.token = secrets.token_urlsafe()  # only the page that it works for knows this
        self.last_used = time.monotonic()
        self.memory = 0  # bytes more than it started with
        self.is_alive = True
        self.turn = anyio.Lock()
        self.most_bytes, self._most_seconds = site.memory // 2, site.time_limit
        self._pipe, theirs = _PROCESSES.Pipe()
        process = _PROCESSES.Process(target=_work, args=(theirs, site.is_shared), daemon=True)
        process.start()
        theirs.close()
        self._watched = psutil.Process(process.pid)
        self._bare_memory = self._watched.memory_info().rss

    def end(self) -> None:
        self.is_alive = False
        with contextlib.suppress(psutil.NoSuchProcess):
            self._watched.kill()

    def exchange(self, job: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        """Wait for `job(desk, *arguments)`."""
        start = time.monotonic()
        try:
            self._pipe.send((job, arguments))
            while not self._pipe.poll(_GLANCE_SECONDS):
                self._enforce_limits(time.monotonic() - start)
            outcome: T | Exception = self._pipe.recv()
            self._enforce_limits(0)
        except (EOFError, OSError, psutil.Error):
            self.end()
            raise Gone() from None
        finally:
            self.last_used = time.monotonic()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _enforce_limits(self, seconds: float) -> None:
        self.memory = self._watched.memory_info().rss - self._bare_memory
        try:
            require_room(self.memory, self.most_bytes)
            require_time(seconds, self._most_seconds)
        except TooLarge:
            self.end()
            raise


class Workers:
    """All workers. To make room, the one idle longest is ended; its page sends the table again."""

    def __init__(self, site: Site) -> None:
        _PROCESSES.set_forkserver_preload(_PRELOADED)
        self._site = site
        self._all: dict[str, Worker] = {}
        self._spare: list[Worker] = []
        self._starting, self._lending = anyio.Lock(), anyio.Semaphore(_MOST_LENT)
        self._threads = anyio.CapacityLimiter(MOST_WORKERS)

    async def start(self) -> Worker:
        async with self._starting:
            if not self.make_room(1):
                raise TooLarge("The calculator is busy with other tables. Try again in a minute.")
            worker = await anyio.to_thread.run_sync(Worker, self._site)
            self._all[worker.token] = worker
            return worker

    def find(self, token: str) -> Worker:
        if token not in self._all:
            raise Gone()
        return self._all[token]

    def release(self, token: str) -> None:
        if worker := self._all.pop(token, None):
            worker.end()

    def release_all(self) -> None:
        for token in list(self._all):
            self.release(token)

    @contextlib.asynccontextmanager
    async def lent(self) -> AsyncIterator[Worker]:
        """A worker without a table, for one job."""
        async with self._lending:
            self._spare = [worker for worker in self._spare if worker.is_alive]
            worker = self._spare.pop() if self._spare else await self.start()
            try:
                yield worker
            finally:
                self._spare.append(worker)

    async def run(self, worker: Worker, job: Callable[..., T], *arguments: Any) -> T:
        """`job(desk, *arguments)`, once the worker's earlier jobs are done."""
        async with worker.turn:
            if not self.make_room():
                raise TooLarge("Other tables fill the calculator's memory. Try again in a minute.")
            return await anyio.to_thread.run_sync(
                worker.exchange, job, arguments, limiter=self._threads
            )

    def make_room(self, newcomers: int = 0) -> bool:
        """End workers that are long idle or in the way, and say whether the rest fit."""

        def fit() -> bool:
            memory = sum(worker.memory for worker in self._all.values())
            return len(self._all) + newcomers <= MOST_WORKERS and memory <= self._site.memory

        oldest = time.monotonic() - IDLE_SECONDS
        self._all = {token: worker for token, worker in self._all.items() if worker.is_alive}
        for worker in sorted(self._all.values(), key=lambda worker: worker.last_used):
            if worker.last_used > oldest and fit():
                break
            if not worker.turn.locked():
                self.release(worker.token)
        return fit()


def _work(pipe: Connection, gives_way: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its workers
    if gives_way:
        with contextlib.suppress(psutil.AccessDenied):  # it is lower already
            psutil.Process().nice(_LOW_PRIORITY)
    desk = Desk()
    with contextlib.suppress(EOFError, OSError):  # the server has gone
        while True:
            job, arguments = pipe.recv()
            try:
                outcome = job(desk, *arguments)
            except Exception:
                outcome = RuntimeError(f"A worker failed.\n{traceback.format_exc()}")
            pipe.send(outcome)
