"""Decide whether a table is read in pieces, and refuse what then cannot be had."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from rocline.app.options import SHAPES, Request
from rocline.errors import InputError, option
from rocline.io.reader import Source, open_source
from rocline.streaming.budget import (
    BYTES_PER_CURVE,
    LEAST_BYTES,
    LIBRARY_BYTES,
    free_bytes,
    to_bytes,
)

Status = Callable[[str, float | None], object]

IN_PIECES = f"to a file that is read in pieces, because it is too large for {option('memory')}"
# The peak of an analysis in memory, for each row and column read.
_BYTES_PER_CELL = 50
_MARGIN = 1.4  # groups and comparisons take more, and a stated limit must hold
_ALWAYS_FITS = 250 * 10**6
_AMPLE_BYTES = 10**9


class SparkSource(Source):
    """A PySpark DataFrame, with a sample of its rows by which its columns are recognised."""

    def __init__(self, frame: Any, request: Request) -> None:
        from rocline.streaming.spark import sample_rows

        if given := [name for name, value in request.reading().items() if value]:
            raise InputError(f"{option(given[0])} does not apply to Spark.")
        named = [name for _, name in request.columns()]
        vars(self).update(vars(open_source(sample_rows(frame, named, request.label))))
        self.name, self.frame = "Spark DataFrame", frame

    @property
    def estimated_rows(self) -> int:
        return sys.maxsize


def memory_needed(source: Source, request: Request) -> int:
    """Roughly the bytes that it takes to analyse the columns whole."""
    columns = {name for _, name in request.columns()}
    return source.estimated_rows * len(columns) * _BYTES_PER_CELL


def is_too_large(source: Source, request: Request) -> bool:
    """Whether that is more memory than is allowed or free."""
    needed = memory_needed(source, request)
    if request.memory is not None:
        return needed * _MARGIN + LIBRARY_BYTES > to_bytes(request.memory)
    return needed > _ALWAYS_FITS and needed > free_bytes()


def memory_allowed(request: Request) -> str | int:
    """What a table in pieces may take. With no limit given, more than this is hardly quicker."""
    ample = _AMPLE_BYTES + len(request.scores) * BYTES_PER_CURVE
    return request.memory or max(min(ample, free_bytes()), LEAST_BYTES)


def refuse_what_needs_rows(request: Request, shape: str) -> None:
    """Refuse what cannot be had from a file that is read in pieces."""
    if shape not in ("cases", "markers", "multiclass"):
        raise InputError(
            f"The file does not fit in memory, which {SHAPES[shape]} needs. "
            f"Use fewer rows or columns, or allow more with {option('memory')}."
        )
    unserved = [each.name for each in request.options().values() if not each.in_pieces]
    if request.interval in ("bootstrap", "bca"):
        raise InputError(
            f"{option('interval', repr(request.interval))} does not apply {IN_PIECES}."
        )
    for score in request.scores:
        request.for_score(score).refuse(unserved, IN_PIECES)
