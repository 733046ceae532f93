"""Read a table once on this machine, and rank each of its scores one range at a time."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable, Iterator
from typing import Any

from rocline.inputs.labels import Classes
from rocline.inputs.sample import Sample
from rocline.inputs.scores import Scores
from rocline.io.source import Source
from rocline.ranking.counts import Counts
from rocline.streaming.batches import read_batches
from rocline.streaming.chunker import Chunker
from rocline.streaming.chunks import Chunk, Receipt
from rocline.streaming.cutting import class_run
from rocline.streaming.job import Batch, Job, Progress, Report
from rocline.streaming.keeping import Questions, Whole
from rocline.streaming.ledger import Ledger
from rocline.streaming.ranges import CurveSummary, combine, summarise
from rocline.streaming.runs import Run, table
from rocline.streaming.scratch import Folder, ScratchFile, map_ahead
from rocline.streaming.spill import ScoreRange, Spill
from rocline.streaming.stores import DiskStore
from rocline.streaming.values import Scale


class SortedScores:
    """Each score of a table as sorted runs on disk, which spares its curve a shuffle."""

    def __init__(self, job: Job, folder: Folder) -> None:
        self._job, file = job, ScratchFile(folder)
        self._spills = {name: Spill(file) for name in job.names.scores if not job.multiclass}
        self.close = file.close

    def read(self, source: Source, store: DiskStore | None, report: Report) -> Receipt:
        """Check and sort every row, keep it in `store` too, and return the receipt."""
        job, chunker = self._job, Chunker(self._job)

        def sort(chunk: Chunk) -> tuple[Chunk | None, list[tuple[str, Any, Run]]]:
            runs = [run for name in self._spills for run in _runs(chunk, name)]
            return chunk if store else None, runs

        with contextlib.closing(read_batches(source, job)) as batches:
            chunks = chunker.chunks(_reported(batches, report))
            with contextlib.closing(map_ahead(sort, chunks, job.budget.chunk_rows)) as results:
                for chunk, runs in results:
                    if store and chunk:
                        store.add(chunk)
                    del chunk
                    while runs:
                        name, label, run = runs.pop()
                        self._spills[name].write(label, run)
        return chunker.receipt

    def summary(self, name: str, ledger: Ledger, asked: Questions, report: Report) -> CurveSummary:
        """One score's curve, on all of its own rows."""
        job, runs = self._job, self._spills[name].runs
        classes = ledger.classes(job.choice)
        cases = ledger.cases[classes.positive], ledger.cases[classes.negative]
        unit, totals = max(run.unit for run in runs), list[Any](cases)
        if job.names.sample_weight is not None:
            totals = [
                math.fsum(run.total * (run.unit / unit) for run in runs if run.label == label)
                for label in classes
            ]

        def ranked(whole: Whole) -> CurveSummary:
            summaries, done = [], 0
            for own, before in self.tables(name, classes, whole, job.budget.range_rows):
                summaries.append(summarise(own, before, whole))
                done += (own.n_pos or 0) + (own.n_neg or 0)
                report(Progress("ranking", done, done / sum(cases)))
            return combine(summaries, whole)

        direction, scale = job.directions[name], ledger.scale or Scale()
        found = ranked(Whole(totals[0], totals[1], *cases, unit, direction, scale, asked))
        return ranked(finer) if (finer := found.finer()) else found

    def tables(
        self, name: str, classes: Classes, whole: Whole, rows_each: int
    ) -> Iterator[tuple[Counts, tuple[Any, Any]]]:
        """Each range's own table from the strictest, with both classes' totals before it."""
        spill = self._spills[name]
        ranges = spill.ranges(rows_each)[:: -1 if whole.direction == "higher" else 1]

        def rank(within: ScoreRange) -> Counts:
            positives, negatives = (spill.read(label, within) for label in classes)
            return table(positives, negatives, whole.direction, whole.unit)

        tp = fp = 0
        with contextlib.closing(map_ahead(rank, ranges, rows_each)) as tables:
            for own in tables:
                yield own, (tp, fp)
                tp, fp = tp + own.total_pos, fp + own.total_neg


def _reported(batches: Iterable[Batch], report: Report) -> Iterator[Batch]:
    rows = 0
    for batch in batches:
        rows += batch.size
        report(Progress("reading", rows, batch.share_read))
        yield batch


def _runs(chunk: Chunk, name: str) -> Iterator[tuple[str, Any, Run]]:
    chunk = chunk.having([name])
    scores = Scores(chunk.scores[name].values, None, "higher")
    for label in chunk.label.levels or ():
        if (member := chunk.labelled(label)).any():
            sample = Sample(member, scores, chunk.weight, chunk.frequency, chunk.unit)
            yield name, label, class_run(sample, member)
