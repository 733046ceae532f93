"""Run a scan on Spark. Its executors do the work of `spark_tasks`; this is the driver's side.

Rows are read once, into sorted runs. The runs are cut at common scores, and the pieces of each
range meet in one task. Spark evaluates a lost partition again, perhaps to other rows, so every
job returns counts and checksums that must agree with those of the job before.
"""

from __future__ import annotations

import functools
import itertools
import math
import pickle
from collections import defaultdict
from typing import Any

import numpy as np
from pyspark import StorageLevel
from pyspark.sql import functions, types

from rocline.errors import InputError
from rocline.measures.criteria import Criterion
from rocline.streaming import spark_tasks as tasks
from rocline.streaming.ledger import Ledger
from rocline.streaming.progress import Progress, Report
from rocline.streaming.ranges import RangePlan, ScanTotals, combine
from rocline.streaming.spark_tasks import Census, RangeCuts, Receipt
from rocline.streaming.stream import Job, require_complete

_FEWEST_RANGES = 8
_MARKS_PER_RANGE = 64
_ATTEMPTS = 3


class _InputChangedError(Exception):
    """Two jobs of one attempt saw different rows."""


def scan_spark(
    frame: Any, job: Job, criteria: tuple[Criterion, ...], report: Report
) -> tuple[ScanTotals, Ledger]:
    """The metrics of one evaluation of `frame`."""
    selected = _select(frame, job)
    for _ in range(_ATTEMPTS):
        runs = selected.mapInArrow(functools.partial(tasks.sort_runs, job), tasks.RUNS)
        runs = runs.persist(StorageLevel.DISK_ONLY)
        try:
            return _attempt(runs, job, criteria, report)
        except _InputChangedError:
            continue
        finally:
            runs.unpersist()
    raise InputError(
        f"Spark had to evaluate the DataFrame again in each of {_ATTEMPTS} attempts, and got "
        "different rows. Write it to storage or checkpoint it, and scan that."
    )


def _select(frame: Any, job: Job) -> Any:
    job.names.require_among(frame.columns)
    for name in job.names.distinct:
        kind = frame.schema[name].dataType
        if not isinstance(kind, types.AtomicType | types.NullType):
            raise InputError(
                f"The column {name!r} has type {kind.simpleString()}. Select one value per row, "
                "such as pyspark.ml.functions.vector_to_array(column)[1] of two probabilities."
            )
    quoted = (name.replace("`", "``") for name in job.names.distinct)
    return frame.select(
        *(functions.col(f"`{name}`").alias(f"c{i}") for i, name in enumerate(quoted))
    )


def _attempt(
    runs: Any, job: Job, criteria: tuple[Criterion, ...], report: Report
) -> tuple[ScanTotals, Ledger]:
    report(Progress("reading", 0, 0.0))
    receipts = _receipts(runs)
    ledger = Ledger()
    for receipt in receipts:
        if receipt.error:
            raise receipt.error
        ledger = ledger.plus(receipt.ledger, job.rules.choice)
    require_complete(ledger, job.rules)
    classes = ledger.classes(job.rules.choice)
    n_cases = sum(ledger.cases.values())
    report(Progress("reading", n_cases + ledger.n_dropped + ledger.n_unused, 1.0))
    report(Progress("ranking", 0, 0.0))

    runs = runs.where(~functions.col("is_receipt")).select("payload")
    unit = max(receipt.unit for receipt in receipts)
    layout = RangeCuts(_cuts(runs, receipts, job), classes, job.rules.direction, unit)
    census = _census(runs, layout)
    counted = [sum(sides[side].cases for sides in census.values()) for side in (0, 1)]
    if counted != [ledger.cases[label] for label in classes]:
        raise _InputChangedError

    weighted = job.names.sample_weight is not None
    tp, fp = (
        list(itertools.accumulate((c.weight if weighted else c.cases for c in side), initial=0))
        for side in zip(*census.values(), strict=True)
    )
    plan = RangePlan(tp[-1], fp[-1], unit, job.rules.direction, criteria, len(census))
    before = dict(zip(census, zip(tp, fp, strict=True), strict=False))
    ranked = _rank(runs, layout, plan, before)
    if ranked.keys() != census.keys() or not all(
        _agree(*pair)
        for place in census
        for pair in zip(census[place], ranked[place][0], strict=True)
    ):
        raise _InputChangedError
    report(Progress("ranking", n_cases, 1.0))
    return combine([ranked[place][1] for place in census], plan), ledger


def _receipts(runs: Any) -> list[Receipt]:
    rows = runs.where("is_receipt").select("payload").collect()
    return [pickle.loads(row.payload) for row in rows]


def _cuts(runs: Any, receipts: list[Receipt], job: Job) -> Any:
    """Scores that part the entries evenly. They decide the balance of the work, not the answer."""
    entries = sum(receipt.entries for receipt in receipts)
    n_ranges = max(math.ceil(entries / job.budget.run_rows), len(receipts), _FEWEST_RANGES)
    n_marks = n_ranges * _MARKS_PER_RANGE
    marks = runs.mapInArrow(functools.partial(tasks.mark, max(entries // n_marks, 1)), tasks.MARKS)
    shares = [place / n_ranges for place in range(1, n_ranges)]
    return np.unique(marks.approxQuantile("mark", shares, 1 / (8 * n_ranges)))


def _census(runs: Any, layout: RangeCuts) -> dict[int, list[Census]]:
    """The positives and negatives of each range that has any rows, strictest first."""
    pieces = runs.mapInArrow(functools.partial(tasks.count_pieces, layout), tasks.CENSUS)
    census: dict[int, list[Census]] = defaultdict(lambda: [Census(), Census()])
    for place, side, *sums in sorted(
        pieces.groupBy("range", "side").sum(*Census._fields).collect()
    ):
        census[place][side] = Census(*sums)
    return dict(census)


def _rank(
    runs: Any, layout: RangeCuts, plan: RangePlan, before: dict[int, tuple[Any, Any]]
) -> dict[int, Any]:
    pieces = runs.mapInArrow(functools.partial(tasks.cut_pieces, layout), tasks.PIECES)
    ranges = pieces.repartition(len(layout.cuts) + 1, "range").sortWithinPartitions("range")
    ranked = ranges.mapInArrow(functools.partial(tasks.rank, plan, before), tasks.SUMMARIES)
    return {row["range"]: pickle.loads(row.payload) for row in ranked.collect()}


def _agree(one: Census, other: Census) -> bool:
    return (
        one.cases == other.cases
        and (one.checksum - other.checksum) % tasks.CHECKSUMS == 0
        and math.isclose(one.weight, other.weight, rel_tol=1e-11)
    )
