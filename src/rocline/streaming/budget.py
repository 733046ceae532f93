"""Turn a memory limit into the sizes of the pieces that are held at once."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from rocline.errors import InputError, option
from rocline.inputs.numbers import to_positive
from rocline.streaming.job import Budget, Names

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_BINARY_UNITS = {"ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}
_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([kmgt]i?)?b?\s*", re.IGNORECASE)
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# By controller (version 2 names none): the files of the limit and the use, and the statistic of
# the file cache, which counts as used but is given back on demand.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}
LEAST_BYTES = 300 * 10**6
LIBRARY_BYTES = 200 * 10**6  # Python, NumPy and a reader, before any row
BYTES_PER_CURVE = 2 * 10**6  # its kept points, as they are joined
_LEAST_ROOM = 40 * 10**6
# Peak bytes per row of a chunk, over all passes and all pieces in flight; twice that with weights.
_BYTES_PER_ROW = 200
_BYTES_PER_CELL = 100  # for each further score or grouping column
_BYTES_PER_GROUP = 1500  # its key, its sums and its row of results


def to_budget(memory: int | str, names: Names, multiclass: bool = False) -> Budget:
    """The sizes that keep a process within `memory`: bytes, or text such as "2GB"."""
    size = to_bytes(memory)
    if size < LEAST_BYTES:
        raise InputError(
            f"{option('memory', repr(memory))} is less than Python and the readers need. "
            f"Allow at least {LEAST_BYTES // 10**6}MB."
        )
    n_scores = len(names.scores)
    curves = n_scores * BYTES_PER_CURVE
    if size < (least := LIBRARY_BYTES + curves + _LEAST_ROOM):
        raise InputError(
            f"The curves of {n_scores:,} scores do not fit in {option('memory', repr(memory))}. "
            f"Allow at least {least // 10**6:,}MB, or take fewer scores at a time."
        )
    room = int(size - LIBRARY_BYTES - curves)
    weighted = names.sample_weight is not None or names.frequency is not None
    # The micro average ranks every score of a row at once.
    per_row = _BYTES_PER_ROW * (1 + weighted) * (n_scores if multiclass else 1)
    rows = max(room // (per_row + _BYTES_PER_CELL * (n_scores - 1 + len(names.by))), 8)
    ranged = rows // 4 * (n_scores if multiclass else 1)
    return Budget(min(rows // 8, 1 << 19), rows, ranged, room // _BYTES_PER_GROUP // n_scores)


def free_bytes() -> int:
    """The memory that is free, within the limits of any container or batch job."""
    import psutil

    return min([int(psutil.virtual_memory().available), *_room_in_cgroups()])


def _room_in_cgroups() -> Iterator[int]:
    """What is left under the limit of this process's cgroup, and of each one around it."""
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    for _, controllers, place in (line.split(":", 2) for line in lines):
        for controller in _CGROUP_FILES.keys() & controllers.split(","):
            limit, used, cache = _CGROUP_FILES[controller]
            own = Path(place.lstrip("/"))
            # A container may be told its place on the host, yet see its own cgroup as the root.
            for folder in (_CGROUPS / controllers / part for part in (own, *own.parents)):
                with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                    room = int((folder / limit).read_text())
                    with contextlib.suppress(OSError):
                        words = (folder / "memory.stat").read_text().split()
                        cached = int(words[words.index(cache) + 1]) if cache in words else 0
                        room -= int((folder / used).read_text()) - cached
                    yield max(room, 0)


def to_bytes(memory: int | str) -> float:
    """A number of bytes, or text such as "2GB" or "512MiB"."""
    if not isinstance(memory, str):
        return to_positive(memory, "memory")
    match = _SIZE.fullmatch(memory)
    if not match:
        raise InputError(f"{option('memory', repr(memory))} is not a size, such as 500MB or 2GB.")
    return float(match[1]) * (_UNITS | _BINARY_UNITS)[(match[2] or "").lower()]
