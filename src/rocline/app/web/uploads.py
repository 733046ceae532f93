"""Hold the tables that pages have sent: privately, and within a budget of memory."""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rocline.errors import InputError
from rocline.io.limits import megabytes

if TYPE_CHECKING:
    from rocline.app.web.open_study import OpenStudy
    from rocline.io.source import Source

LARGEST_UPLOAD = 250_000_000  # bytes, also once unpacked
MEMORY_BUDGET = 2_000_000_000  # bytes, for all tables and their results
IDLE_SECONDS = 15 * 60
# Small tables count as this much, which also bounds their number.
_OVERHEAD = 2_000_000
ELSEWHERE = "The command “rocline analyze” has no such limit."


class TooLarge(InputError):
    """There is no room for this."""


class Gone(InputError):
    """The table is not held; the page can send it again."""

    def __init__(self) -> None:
        super().__init__("The calculator no longer holds this table. Open it again.")


@dataclass(eq=False)
class Upload:
    """One page's table, with the latest work on it. `lock` guards that work."""

    name: str
    token: str = field(default_factory=secrets.token_urlsafe)
    content: bytes = b""
    source: Source | None = None
    decimal: str | None = None  # the mark that `source` was opened with
    study: OpenStudy | None = None
    charges: dict[str, int] = field(default_factory=dict)
    last_used: float = field(default_factory=time.monotonic)
    lock: threading.RLock = field(default_factory=threading.RLock)


class Uploads:
    """Only the page that sent a table knows its token. Nothing is written to disk."""

    def __init__(self) -> None:
        self._held: dict[str, Upload] = {}
        self._lock = threading.Lock()

    def admit(self, name: str, size: int) -> Upload:
        """Make room for a table before its bytes arrive."""
        if size > LARGEST_UPLOAD:
            raise too_large()
        upload = Upload(name)
        with self._lock:
            self._charge(upload, "content", size + _OVERHEAD)
            self._held[upload.token] = upload
        return upload

    def charge(self, upload: Upload, purpose: str, size: int) -> None:
        """Set the memory that `upload` takes for one purpose, or refuse."""
        with self._lock:
            self._charge(upload, purpose, size)

    @contextlib.contextmanager
    def borrowing(self, upload: Upload, size: int) -> Iterator[None]:
        """Charge `upload` with more memory for a while, or refuse."""
        purpose = secrets.token_hex()
        self.charge(upload, purpose, size)
        try:
            yield
        finally:
            with self._lock:
                del upload.charges[purpose]

    def find(self, token: str) -> Upload:
        upload = self._held.get(token)
        if upload is None:
            raise Gone()
        upload.last_used = time.monotonic()
        return upload

    def release(self, token: str) -> None:
        with self._lock:
            self._held.pop(token, None)

    def _charge(self, upload: Upload, purpose: str, size: int) -> None:
        oldest = time.monotonic() - IDLE_SECONDS
        self._held = {token: held for token, held in self._held.items() if held.last_used > oldest}
        charges = upload.charges | {purpose: size}
        own = sum(charges.values())
        others = sum(sum(held.charges.values()) for held in self._held.values() if held != upload)
        budget = f"the calculator's {megabytes(MEMORY_BUDGET)} of memory"
        if own > MEMORY_BUDGET:
            raise TooLarge(f"This needs more than {budget}. Use fewer rows or scores. {ELSEWHERE}")
        if own + others > MEMORY_BUDGET:
            raise TooLarge(f"Other tables fill {budget}. Close their pages, then try again.")
        upload.charges = charges


def too_large() -> TooLarge:
    return TooLarge(f"The calculator takes files up to {megabytes(LARGEST_UPLOAD)}. {ELSEWHERE}")
