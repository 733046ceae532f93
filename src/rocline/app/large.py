"""Analyse a file that does not fit in memory."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rocline.app.attempts import Attempts
from rocline.app.columns import Settled
from rocline.app.cutoffs import Cutoff, rule_options
from rocline.app.data import rated_scores
from rocline.app.request import RULE_FIELDS, Request
from rocline.app.scores import Score
from rocline.errors import InputError, option
from rocline.io.reader import Source, match_label
from rocline.streaming.budget import LIBRARY_BYTES, free_bytes, to_bytes

if TYPE_CHECKING:
    from rocline.streaming.progress import Progress

Status = Callable[[str, float | None], object]

# The peak of an analysis in memory, for each row and column read.
_BYTES_PER_CELL = 50
_ALWAYS_FITS = 250 * 10**6
_SERVED = (
    *("label", "positive", "scores", "direction", "lower", "order", "weight", "frequency"),
    *(*RULE_FIELDS, "prevalence", "level", "null_auc", "alternative", "memory", "decimal", "sheet"),
)


def memory_needed(source: Source, request: Request) -> int:
    """Roughly the bytes that it takes to analyse the columns whole."""
    parts = (request.label, request.weight, request.frequency, request.cluster, request.fold)
    columns = len([*filter(None, parts), *request.scores, *request.by, *request.indicators])
    return source.estimated_rows * columns * _BYTES_PER_CELL


def is_too_large(source: Source, request: Request) -> bool:
    """Whether that is more memory than is allowed or free."""
    needed = memory_needed(source, request)
    if request.memory is not None:
        return needed + LIBRARY_BYTES > to_bytes(request.memory)
    return needed > _ALWAYS_FITS and needed > free_bytes()


def scan_scores(source: Source, settled: Settled, status: Status) -> tuple[Score, ...]:
    """Each score, exactly, in bounded memory."""
    request = settled.request
    if settled.shape != "cases":
        raise InputError(
            f"A {settled.shape} analysis needs the whole file in memory, and it does not fit. "
            f"Use fewer rows or columns, or allow more with {option('memory')}."
        )
    reason = f"to a file that is read in pieces, because it is too large for {option('memory')}"
    request.refuse([name for name in request.given() if name not in _SERVED], reason)
    pos_label, rated = _positive_label(source, request), rated_scores(source, request)
    return tuple(
        _scan_score(source, request, name, pos_label, name in rated, status)
        for name in request.scores
    )


def _positive_label(source: Source, request: Request) -> Any:
    """The typed positive class, as the first rows spell it."""
    if request.positive is None:
        return None
    assert request.label is not None
    with contextlib.closing(source.batches(labels=[request.label])) as batches:
        return match_label(request.positive, next(batches)[request.label])


def _scan_score(
    source: Source, request: Request, name: str, pos_label: Any, is_rated: bool, status: Status
) -> Score:
    from rocline.streaming.scanning import scan

    def report(progress: Progress) -> None:
        status(f"{progress.stage.capitalize()} {name}", progress.share)

    assert request.label is not None
    curve = scan(
        source,
        label=request.label,
        score=name,
        pos_label=pos_label,
        direction=request.direction_of(name),
        order=request.order if is_rated else None,
        sample_weight=request.weight,
        frequency=request.frequency,
        missing="drop",
        cutoffs=[rule_options(request)],
        memory=request.memory or "1GB",
        progress=report,
    )
    attempts = Attempts(curve.notes)
    point = curve.cutoff(**rule_options(request))
    # Intervals of a weighted point need the squared weights at each score, which are not kept.
    intervals = None if request.weight else point.intervals(request.level)
    null = 0.5 if request.null_auc is None else request.null_auc
    return Score(
        name=name,
        curve=curve,
        cutoff=Cutoff(point, intervals, notes=point.notes),
        auc_interval=attempts.of(lambda: curve.auc_interval(request.level)),
        auc_test=attempts.of(lambda: curve.auc_test(null, request.alternative)),
        notes=attempts.notes,
    )
