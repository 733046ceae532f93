"""Two passes on one machine: sort runs to disk, then rank one range of scores at a time."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

from rocline.measures.criteria import Criterion
from rocline.ranking.counts import Counts
from rocline.streaming.ledger import Ledger
from rocline.streaming.overlap import map_ahead
from rocline.streaming.progress import Progress, Report
from rocline.streaming.ranges import RangePlan, ScanTotals, combine, summarise
from rocline.streaming.runs import Run, in_order, table
from rocline.streaming.spill import Folder, Range, Spill, open_spill
from rocline.streaming.stream import Batch, Job, Stream, require_complete


def scan_batches(
    batches: Iterable[Batch],
    job: Job,
    criteria: tuple[Criterion, ...],
    folder: Folder,
    report: Report,
) -> tuple[ScanTotals, Ledger]:
    """The metrics of all batches, which are read once."""
    with open_spill(folder) as spill:
        ledger = _sort_runs(_reported(batches, report), job, spill)
        require_complete(ledger, job.rules)
        return _rank_ranges(spill, ledger, job, criteria, report), ledger


def _reported(batches: Iterable[Batch], report: Report) -> Iterator[Batch]:
    rows = 0
    for batch in batches:
        rows += batch.size
        report(Progress("reading", rows, batch.share_read))
        yield batch


def _sort_runs(batches: Iterable[Batch], job: Job, spill: Spill) -> Ledger:
    def sort(group: dict[Any, list[Run]]) -> dict[Any, Run]:
        return {label: in_order(group.pop(label)) for label in list(group)}

    stream = Stream(job)
    with contextlib.closing(map_ahead(sort, stream.groups(batches), job.budget.run_rows)) as groups:
        for group in groups:
            while group:
                spill.write(*group.popitem())
    return stream.ledger


def _rank_ranges(
    spill: Spill, ledger: Ledger, job: Job, criteria: tuple[Criterion, ...], report: Report
) -> ScanTotals:
    classes, direction = ledger.classes(job.rules.choice), job.rules.direction
    ranges = spill.ranges(job.budget.range_rows)[:: -1 if direction == "higher" else 1]
    unit = max(stored.unit for stored in spill.runs)
    total_pos, total_neg = (
        math.fsum(s.total * (s.unit / unit) for s in spill.runs if s.label == label)
        if job.names.sample_weight is not None
        else ledger.cases[label]
        for label in classes
    )
    plan = RangePlan(total_pos, total_neg, unit, direction, criteria, len(ranges))

    def rank(within: Range) -> Counts:
        positives, negatives = (spill.read(label, within) for label in classes)
        return table(positives, negatives, direction, unit)

    summaries = []
    tp = fp = done = 0
    n_cases = sum(ledger.cases.values())
    with contextlib.closing(map_ahead(rank, ranges, job.budget.range_rows)) as tables:
        for own in tables:
            summaries.append(summarise(own, tp, fp, plan))
            tp, fp = tp + own.total_pos, fp + own.total_neg
            done += (own.n_pos or 0) + (own.n_neg or 0)
            report(Progress("ranking", done, done / n_cases))
    return combine(summaries, plan)
