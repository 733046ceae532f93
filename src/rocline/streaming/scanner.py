"""A source that has been read once, and the analyses that further passes can make of it."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.cutoff_comparison import CutoffComparison, compare_hits
from rocline.analyses.groups.grouped import Grouped
from rocline.analyses.groups.paired import PairedSums, require_few_groups, sums_by_group
from rocline.analyses.paired_curves import require_independent
from rocline.errors import InputError
from rocline.inference.areas import Auc
from rocline.inference.contrasts import Hypothesis
from rocline.inference.design import require_cases
from rocline.inputs.groups import Groups
from rocline.inputs.labels import Classes, require_both
from rocline.io.source import Source
from rocline.measures.confusion import UNDEFINED_NOTE, point_metrics
from rocline.results import Table
from rocline.streaming import groups as grouping
from rocline.streaming.chunks import Chunk
from rocline.streaming.classes import ScanMulticlass, average_spreads, match_classes, with_sizes
from rocline.streaming.cutting import (
    Cohorts,
    Contest,
    CurveKey,
    Plan,
    cut_at_kept_points,
    plan_ranges,
    summarise_curves,
)
from rocline.streaming.job import Job, Progress, Report, Stage
from rocline.streaming.keeping import Questions
from rocline.streaming.ledger import Ledger
from rocline.streaming.local import SortedScores
from rocline.streaming.pairing import hits_at, paired_sums
from rocline.streaming.ranges import among_others
from rocline.streaming.result import Scan, in_own_terms, to_scan
from rocline.streaming.score_scans import Paired
from rocline.streaming.scratch import Folder
from rocline.streaming.stores import DiskStore, Store
from rocline.streaming.values import Scale, unranked

_SUMS_ONLY = Questions(criteria=(), shape=False)
_TABLE_ROWS = 8  # a row of a table of thresholds takes as much memory as this many of a range


class Scanner:
    """It reads a table or a Spark DataFrame when it is made, and holds disk space until closed."""

    def __init__(
        self,
        source: Any,
        job: Job,
        folder: Folder,
        report: Report,
        *,
        keep_rows: bool = True,
        regroup: grouping.Regroup = dict,
    ) -> None:
        """Without `keep_rows`, several scores cannot be compared."""
        self._job, self._report, self._regroup = job, report, regroup
        self._sorted: SortedScores | None = None
        self._store: Store
        with contextlib.ExitStack() as stack:
            if isinstance(source, Source):
                self._sorted = stack.enter_context(contextlib.closing(SortedScores(job, folder)))
                self._store = store = DiskStore(folder, job.budget)
                stack.callback(store.close)
                needs_rows = (
                    job.names.by or job.multiclass or (keep_rows and len(job.names.scores) > 1)
                )
                self.receipt = self._sorted.read(source, store if needs_rows else None, report)
            else:
                from rocline.streaming.spark import SparkStore

                report(Progress("reading", 0, 0.0))
                self._store = spark = stack.enter_context(
                    contextlib.closing(SparkStore(source, job))
                )
                self.receipt = spark.read(job)
                report(Progress("reading", self.receipt.n_rows, 1.0))
            self.receipt.require_complete(job)
            self.close = stack.pop_all().close

    def set_notes_aside(self) -> tuple[str, ...]:
        """The notes on reading and on rows of other labels, which no result will then repeat."""
        ledgers = self.receipt.ledgers
        first = dataclasses.replace(next(iter(ledgers.values())), n_dropped=0)
        n_unused = first.n_unused + sum(first.other_labels.values())
        bare: Any = {"reader_notes": (), "other_labels": {}, "n_unused": n_unused}
        ledgers = {name: dataclasses.replace(own, **bare) for name, own in ledgers.items()}
        self.receipt = dataclasses.replace(self.receipt, ledgers=ledgers)
        return first.notes

    def curves(self, questions: Mapping[str, Questions]) -> dict[str, Scan]:
        """The curve of each score named, on all of its own rows."""
        curves = {}
        for name, asked in questions.items():
            with self._naming(name):
                ledger, classes = self.receipt.ledgers[name], self._classes(name)
            if self._sorted is None:
                with self._stage("ranking", 3):
                    curves[name] = self._curves(_having([name]), [name], [asked])[1][0, 0]
            else:
                summary = self._sorted.summary(name, ledger, asked, self._report)
                curves[name] = to_scan(summary, classes, ledger.notes)
        return curves

    def thresholds(self, name: str, curve: Scan, prevalence: float | None) -> Iterator[Table]:
        """`Roc.table` of every point of a score's curve, in parts."""
        if self._sorted is None:
            raise InputError(
                "On Spark there is no table of all thresholds. It would be as large as the rows."
            )
        whole, rows_each = curve._summary.whole, self._range_rows // _TABLE_ROWS + 1
        for own, before in self._sorted.tables(name, self._classes(name), whole, rows_each):
            points = slice(2 if any(before) else 1, -1)
            padded = dataclasses.replace(among_others(own, before, whole), weight_unit=whole.unit)
            thresholds = in_own_terms(own, whole.scale).new_thresholds()[points.start - 1 :]
            columns = {"threshold": thresholds} | point_metrics(padded, points, prevalence)
            yield Table(columns, (UNDEFINED_NOTE,))

    def grouped(
        self, name: str, curve: Scan, point: OperatingPoint, *, keep_curves: bool = True
    ) -> Grouped:
        """The groups of a score, with their rates at a point of its `curve`."""
        asked = Questions(thresholds=(point.threshold,))
        with self._stage("grouping", 8):
            census, pooled = self._census([name], _reached(curve, point)), curve
            notes = self._notes([name], int(census.rows.sum()))
            if self.receipt.group_gaps:
                require_both(self._present(name, census.cases.sum(axis=1)))
                pooled = self._curves(_having([name], group=True), [name], [asked])[1][0, 0]
                pooled = dataclasses.replace(pooled, _input_notes=notes)
            few = keep_curves and len(census.rows) <= grouping.MOST_GROUP_CURVES
            large = (census.rows > 2 * self._range_rows) | few
            curves: dict[CurveKey, Scan] = {}
            if large.any():
                own = self._curves(census.apart(large), [name], [asked if few else _SUMS_ONLY])[1]
                curves = {key: dataclasses.replace(c, _input_notes=()) for key, c in own.items()}
            bins, contests = census.binned(~large, self._range_rows), self._contests([name])
            of_bins = grouping.map_bins(self._store, bins, contests, grouping.bin_totals)
        by_place = {place: own for (place, _), own in curves.items()}
        summaries = {place: own._summary for place, own in by_place.items()}
        totals = grouping.all_totals(census, ~large, of_bins, summaries)
        breakdown = grouping.ScanBreakdown(
            census.groups, totals, pooled, census.at_threshold, by_place if few else None
        )
        return Grouped(breakdown, pooled.at(point.threshold), 0.95, "wilson")

    def paired(self, curves: Mapping[str, Scan]) -> Paired:
        """What compares the AUCs of all scores, and each partial area that they were asked for."""
        names, rows = list(curves), self._range_rows
        asked = [curve._summary.whole.questions for curve in curves.values()]
        areas = [Auc(), *asked[0].partial_areas]
        with self._stage("comparing", 3 + len(areas)):
            if any(self.receipt.ledgers[name].n_dropped for name in names):
                plan, found = self._curves(_having(names), names, asked)
            else:
                found = {(0, place): curve for place, curve in enumerate(curves.values())}
                plan = self._plan_of(names, found)
            if not found:
                raise InputError("The rows that have every score do not hold both classes.")
            require_cases((found[0, 0].n_pos or 0, found[0, 0].n_neg or 0))
            sums = {area: paired_sums(self._store, plan, found, area, rows)[0] for area in areas}
        notes, own = self._notes(names, sums[Auc()].n_rows), zip(names, found.values(), strict=True)
        return Paired(sums, {n: dataclasses.replace(c, _input_notes=notes) for n, c in own}, notes)

    def compare_at(
        self, paired: Paired, thresholds: Mapping[str, Any], hypothesis: Hypothesis
    ) -> CutoffComparison:
        """`rocline.compare_at` of thresholds that the scores' curves were asked for."""
        require_independent("McNemar's test", self._job.names.sample_weight is not None)
        reached = [_reached(own, own.at(thresholds[name])) for name, own in paired.curves.items()]
        with self._stage("comparing", 1):
            hits = self._store.total(
                functools.partial(hits_at, self._contests(list(paired.curves)), reached)
            )
        counts = {name: own._counts for name, own in paired.curves.items()}
        return compare_hits(hits, counts, thresholds, hypothesis, paired.notes)

    def paired_by_group(self) -> tuple[Groups, list[PairedSums | None], tuple[str, ...]]:
        """The groups of the rows that have every score, the sums of each, and notes on the rows."""
        names = self._job.names.scores
        with self._stage("comparing", 6):
            census = self._census(names, None)
            require_few_groups(census.groups)
            # All scores of a bin are in memory together.
            rows_each = self._range_rows * 2 // len(names)
            large, sums = census.rows > rows_each, dict[int, PairedSums | None]()
            if large.any():
                plan, curves = self._curves(census.apart(large), names, [_SUMS_ONLY] * len(names))
                sums |= paired_sums(self._store, plan, curves, Auc(), self._range_rows)
            measure, bins = (
                functools.partial(sums_by_group, names),
                census.binned(~large, rows_each),
            )
            of_bins = grouping.map_bins(self._store, bins, self._contests(names), measure)
        sums |= zip(
            np.flatnonzero(~large).tolist(), (s for own in of_bins for s in own), strict=True
        )
        in_order = list(map(sums.get, range(len(large))))
        return census.groups, in_order, self._notes(names, int(census.rows.sum()))

    def multiclass(
        self, labels: Any, skip_empty: bool, questions: Mapping[str, Questions]
    ) -> ScanMulticlass:
        """Each class against the rest."""
        scores, ledgers = self._job.names.scores, self.receipt.ledgers
        stand_ins, names = match_classes(list(self.receipt.labels), scores, labels, skip_empty)
        # Their scores are pooled for the micro average, so they must be of one kind.
        scale = functools.reduce(self._plus, (Ledger(scale=ledgers[n].scale) for n in names)).scale
        positives = dict(zip(names, stand_ins.labels, strict=True))
        shared = self._job.directions[names[0]], scale or Scale(), self.receipt.unit
        contests = [
            Contest(own, *shared) for own in (*({n: positives[n]} for n in names), positives)
        ]
        classes = [Classes(label, "the rest") for label in (*stand_ins.labels, "each class")]
        with self._stage("ranking", 4):
            plan = plan_ranges(self._store, _having(names), contests, self._range_rows)
            summaries = summarise_curves(
                self._store, plan, [*map(questions.__getitem__, names), Questions()]
            )
            curves = [to_scan(*own, ()) for own in zip(summaries.values(), classes, strict=True)]
            stand_ins = with_sizes(stand_ins, curves, ledgers[names[0]].notes)
            spreads = average_spreads(self._store, plan, stand_ins, curves)
        return ScanMulticlass(stand_ins, 0.95, _curves=curves, _spreads=spreads)

    @property
    def _range_rows(self) -> int:
        return self._job.budget.range_rows

    def _plus(self, one: Ledger, other: Ledger) -> Ledger:
        return one.plus(other, self._job.choice)

    def _classes(self, name: str) -> Classes:
        return self.receipt.ledgers[name].classes(self._job.choice)

    def _present(self, name: str, cases: Sequence[float]) -> Classes:
        own = zip(self._classes(name), cases, strict=True)
        return Classes(*(label if count else None for label, count in own))

    def _contests(self, names: Sequence[str]) -> list[Contest]:
        return [
            Contest(
                {name: self._classes(name).positive},
                self._job.directions[name],
                self.receipt.ledgers[name].scale or Scale(),
                self.receipt.unit,
            )
            for name in names
        ]

    def _census(self, names: Sequence[str], reached: Any) -> grouping.GroupSizes:
        contests, by = self._contests(names), self._job.names.by
        return grouping.take_census(self._store, self.receipt, by, contests, reached, self._regroup)

    def _curves(
        self, cohorts: Cohorts, names: Sequence[str], questions: Sequence[Questions]
    ) -> tuple[Plan, dict[CurveKey, Scan]]:
        plan = plan_ranges(self._store, cohorts, self._contests(names), self._range_rows)
        return plan, {
            key: to_scan(own, self._classes(name), self.receipt.ledgers[name].notes)
            for key, own in summarise_curves(self._store, plan, questions).items()
            for name in [names[key[1]]]
        }

    def _plan_of(self, names: Sequence[str], curves: Mapping[CurveKey, Scan]) -> Plan:
        """The ranges of scores that have the same rows, and whose curves are known."""
        cohort, contests, given = _having(names), self._contests(names), self._job.names
        if given.sample_weight is None and given.frequency is None:
            cut = {k: cut_at_kept_points(c._summary, self._range_rows) for k, c in curves.items()}
            if all(cut.values()):
                return Plan(cohort, contests, {key: own for key, own in cut.items() if own})
        return plan_ranges(self._store, cohort, contests, self._range_rows)

    def _notes(self, names: Sequence[str], n_rows: int) -> tuple[str, ...]:
        """The notes of an analysis that could use only so many rows."""
        ledger = self.receipt.ledgers[names[0]]
        usable = self.receipt.n_rows - ledger.n_unused - sum(ledger.other_labels.values())
        return dataclasses.replace(ledger, n_dropped=usable - n_rows).notes

    @contextlib.contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            several = len(self._job.names.scores) > 1
            raise (error.within(f"With score {name!r}") if several else error) from None

    @contextlib.contextmanager
    def _stage(self, stage: Stage, most_passes: int) -> Iterator[None]:
        """Report several passes as one stage."""
        passes, n_rows = 0, self.receipt.n_rows

        def advanced(share: float) -> None:
            nonlocal passes
            done = min((passes + share) / most_passes, 1.0)
            passes += share == 1
            self._report(Progress(stage, round(done * n_rows), done))

        self._store.advanced = advanced
        yield
        self._report(Progress(stage, n_rows, 1.0))


def _reached(curve: Scan, point: OperatingPoint) -> NDArray[Any] | None:
    """The laxest score that a point calls positive, as it is stored; None if there is none."""
    stored, place = curve._summary.counts, point._on_curve()[1]
    assert stored.scores is not None
    return unranked(stored.scores[place - 1 : place], stored.levels) if place else None


def _having(names: Sequence[str], *, group: bool = False) -> Cohorts:
    """One cohort: the rows with those scores and, if `group`, a group."""
    return functools.partial(_one_cohort, names, group)


def _one_cohort(names: Sequence[str], group: bool, chunk: Chunk) -> list[tuple[int, Chunk]]:
    return [(0, chunk.having(names, group=group))]
