"""Show progress on a terminal, once a run has taken long enough to need it."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

_PATIENCE = 0.4  # seconds
_WIDTH = 60


@contextlib.contextmanager
def status_line() -> Iterator[Callable[[str, float | None], None]]:
    """A function of the stage and the share done. The line is erased at the end."""
    started, shown = time.monotonic(), ""

    def write(line: str) -> None:
        nonlocal shown
        if line != shown:
            shown = line
            print(f"\r{line:<{_WIDTH}}\r", end="", file=sys.stderr, flush=True)

    def show(stage: str, share: float | None) -> None:
        if sys.stderr.isatty() and time.monotonic() - started > _PATIENCE:
            words = "".join(filter(str.isprintable, stage))[: _WIDTH - 8]
            write(f"{words}..." if share is None else f"{words} {share:4.0%}")

    try:
        yield show
    finally:
        write("")
