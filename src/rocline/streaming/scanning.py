"""The exact metrics of data that does not fit in memory."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from rocline.errors import InputError, option
from rocline.inputs.containers import is_instance, to_column
from rocline.inputs.sample import Missing
from rocline.inputs.scores import Direction, to_scores
from rocline.io.reader import DecimalMark, LetterCase, Source, open_source
from rocline.measures.criteria import Criterion, Youden, to_criterion
from rocline.ranking.counts import Counts
from rocline.streaming.batches import read_batches
from rocline.streaming.budget import to_budget
from rocline.streaming.ledger import to_rules
from rocline.streaming.local import scan_batches
from rocline.streaming.progress import Report
from rocline.streaming.result import Scan, to_scan
from rocline.streaming.spill import Folder
from rocline.streaming.stored_types import from_integers
from rocline.streaming.stream import Job, Names
from rocline.streaming.values import Scale


def scan(
    source: Any,
    *,
    label: str,
    score: str,
    pos_label: Any = None,
    neg_label: Any = None,
    against_rest: bool = False,
    ignore_label: Any = None,
    direction: Direction = "higher",
    order: Sequence[Any] | None = None,
    sample_weight: str | None = None,
    frequency: str | None = None,
    missing: Missing = "raise",
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    na: Sequence[object] = (),
    letter_case: LetterCase | None = None,
    sheet: str | None = None,
    cutoffs: Sequence[Mapping[str, Any]] = (),
    memory: int | str = "1GB",
    spill_dir: Folder = None,
    progress: Report | None = None,
) -> Scan:
    """The exact AUC, KS, average precision, interval and cutoff of any number of rows.

    Args:
        source: Whatever `read` takes, such as a folder of Parquet files, a Polars LazyFrame or a
            DuckDB relation; or a PySpark DataFrame.
        label, score, sample_weight, frequency: Names of columns.
        pos_label, neg_label, against_rest, ignore_label, direction, order, missing: As for `roc`.
        decimal, encoding, na, letter_case, sheet: As for `read`; not for Spark.
        cutoffs: Cutoffs to find besides Youden's, each as the keywords of `Roc.cutoff`.
        memory: The most that the process, or each Spark task, should take: bytes or "2GB".
        spill_dir: Where sorted scores wait between the two passes; by default, the system's
            temporary folder. Spark uses its own folders.
        progress: Called now and then with the `stage`, the `rows` done and their `share`.
    """
    names = Names(label, score, sample_weight, frequency)
    for keyword, name in names._asdict().items():
        if not isinstance(name, str) and (name is not None or keyword in ("label", "score")):
            raise InputError(f"scan takes the name of a column as {option(keyword)}.")
    budget = to_budget(memory, weighted=sample_weight is not None or frequency is not None)
    rules = to_rules(
        pos_label,
        direction,
        order,
        missing,
        neg_label=neg_label,
        against_rest=against_rest,
        ignore_label=ignore_label,
    )
    job = Job(names, rules, budget)
    criteria = _to_criteria(cutoffs)
    report = progress or (lambda _: None)

    reading: dict[str, Any] = {"decimal": decimal, "encoding": encoding, "na": na}
    reading |= {"letter_case": letter_case, "sheet": sheet}
    if is_instance(source, "pyspark.sql", "DataFrame"):
        if given := [name for name, value in reading.items() if value not in (None, (), [])]:
            raise InputError(f"{option(given[0])} does not apply to Spark. Clean the column there.")
        from rocline.streaming.spark import scan_spark

        metrics, ledger = scan_spark(source, job, criteria, report)
    else:
        table = source if isinstance(source, Source) else open_source(source, **reading)
        with contextlib.closing(read_batches(table, job)) as batches:
            metrics, ledger = scan_batches(batches, job, criteria, spill_dir, report)

    classes = ledger.classes(job.rules.choice)
    counts = dataclasses.replace(
        _in_own_terms(metrics.counts, ledger.scale or Scale()),
        n_pos=ledger.cases[classes.positive],
        n_neg=ledger.cases[classes.negative],
    )
    return to_scan(metrics._replace(counts=counts), classes, ledger.notes)


def _to_criteria(cutoffs: Sequence[Mapping[str, Any]]) -> tuple[Criterion, ...]:
    try:
        asked = [to_criterion(**keywords) for keywords in cutoffs]
    except TypeError:
        example = option("cutoffs", "[{'min_specificity': 0.9}, {'rule': 'f1'}]")
        raise InputError(
            f"Give each cutoff as the keywords of cutoff(), as in {example}."
        ) from None
    return tuple(dict.fromkeys([Youden(), *asked]))


def _in_own_terms(counts: Counts, scale: Scale) -> Counts:
    """The table with the ratings, decimals or dates that its integer scores stand for."""
    if scale.arrow_type is None or counts.scores is None:
        return dataclasses.replace(counts, levels=scale.ratings or counts.levels)
    column = to_column(from_integers(counts.scores, scale.arrow_type), "The score")
    scores = to_scores(column, "The score")
    return dataclasses.replace(counts, scores=scores.values, levels=scores.levels)
