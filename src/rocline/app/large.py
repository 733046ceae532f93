"""Analyse a file that does not fit in memory."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from rocline.app.data import label_choice, rated_scores
from rocline.app.options import SHAPES, Request
from rocline.errors import InputError, option
from rocline.inputs.outcomes import LabelChoice, to_label_choice
from rocline.inputs.typed import typed_orders
from rocline.io.reader import Source
from rocline.streaming.budget import LIBRARY_BYTES, free_bytes, to_bytes

if TYPE_CHECKING:
    from rocline.streaming.job import Progress
    from rocline.streaming.result import Scan

Status = Callable[[str, float | None], object]

# The peak of an analysis in memory, for each row and column read.
_BYTES_PER_CELL = 50
_ALWAYS_FITS = 250 * 10**6


def memory_needed(source: Source, request: Request) -> int:
    """Roughly the bytes that it takes to analyse the columns whole."""
    columns = {name for _, name in request.columns()}
    return source.estimated_rows * len(columns) * _BYTES_PER_CELL


def is_too_large(source: Source, request: Request) -> bool:
    """Whether that is more memory than is allowed or free."""
    needed = memory_needed(source, request)
    if request.memory is not None:
        return needed + LIBRARY_BYTES > to_bytes(request.memory)
    return needed > _ALWAYS_FITS and needed > free_bytes()


def refuse_what_needs_rows(request: Request, shape: str) -> None:
    """Refuse what cannot be had from a file that is read in pieces."""
    if shape not in ("cases", "markers"):
        raise InputError(
            f"The file does not fit in memory, which {SHAPES[shape]} needs. "
            f"Use fewer rows or columns, or allow more with {option('memory')}."
        )
    unserved = [each.name for each in request.options().values() if not each.in_pieces]
    reason = f"to a file that is read in pieces, because it is too large for {option('memory')}"
    if len(typed_orders(request.order)) > 1:
        raise InputError(f"Several lists of {option('order')} do not apply {reason}.")
    for score in request.scores:
        request.for_score(score).refuse(unserved, reason)


def scanned_curves(source: Source, request: Request, status: Status) -> dict[str, Scan]:
    """Each score, exactly, in bounded memory."""
    choice, rated = _label_choice(source, request), rated_scores(source, request)
    return {
        name: _scan_score(source, request.for_score(name), name, choice, name in rated, status)
        for name in request.scores
    }


def _label_choice(source: Source, request: Request) -> LabelChoice:
    """The typed classes, as the first rows spell them."""
    if not (request.positive or request.negative):
        return to_label_choice(against_rest=request.against_rest)
    assert request.label is not None
    with contextlib.closing(source.batches(labels=[request.label])) as batches:
        return label_choice(request, next(batches)[request.label])


def _scan_score(
    source: Source, request: Request, name: str, choice: LabelChoice, is_rated: bool, status: Status
) -> Scan:
    from rocline.streaming.scanning import scan

    def report(progress: Progress) -> None:
        status(f"{progress.stage.capitalize()} {name}", progress.share)

    assert request.label is not None
    return scan(
        source,
        label=request.label,
        score=name,
        **choice.to_options(),
        direction=request.direction_of(name),
        order=typed_orders(request.order)[0] if is_rated else None,
        sample_weight=request.weight,
        frequency=request.frequency,
        missing="drop",
        cutoffs=[request.rule()],
        prevalence=request.prevalence,
        precision_interval=True,
        memory=request.memory or "1GB",
        progress=report,
    )
