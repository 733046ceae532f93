"""A table that is too large for memory, read once, as the features of an analysis use it."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rocline.analyses.classes.results import Multiclass
from rocline.analyses.comparison import Comparison
from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.cutoff_comparison import CutoffComparison
from rocline.analyses.decision import DecisionCurve
from rocline.analyses.groups.grouped import Grouped
from rocline.analyses.groups.paired import GroupComparisons, paired_hypothesis
from rocline.app.bands import bands_before_reading, bands_of
from rocline.app.data import fitting_orders, gap_note, label_choice, rated_scores
from rocline.app.large import SparkSource, Status, memory_allowed
from rocline.app.options import Request
from rocline.errors import InputError, option
from rocline.inference.formulas import to_average_formula, to_formula
from rocline.inputs.column import Column
from rocline.inputs.dates import in_periods
from rocline.inputs.notation import is_number
from rocline.inputs.typed import typed_exact, typed_orders
from rocline.io.layout.checks import match_order
from rocline.io.reader import Source, match_label
from rocline.phrasing import listed
from rocline.results import Table
from rocline.streaming.job import Progress
from rocline.streaming.keeping import Questions, to_questions
from rocline.streaming.result import Scan, decision_curves
from rocline.streaming.scanner import Scanner
from rocline.streaming.scanning import to_job
from rocline.streaming.score_scans import Paired

_OF_RISKS = ("calibration", "calibration_groups", "decision_curve", "risk_thresholds")


class Pieces:
    """What `Data` is for rows in memory. Its rows stay on disk for as long as it lives."""

    def __init__(self, source: Source, request: Request, status: Status, compares: bool) -> None:
        def report(progress: Progress) -> None:
            status(progress.stage.capitalize(), progress.share)

        self._request, self._period_notes = request, dict[str, None]()
        self._source = source
        self._column: str | None = None  # the one to group by for now, if not all
        _refuse_bands(bands_before_reading(source, request))
        given: dict[str, Any] = {"by": request.by, "missing": "drop"}
        given |= {"sample_weight": request.weight, "frequency": request.frequency}
        given["direction"] = {name: request.direction_of(name) for name in request.scores}
        given |= {"order": _orders(source, request), "memory": memory_allowed(request)}
        if request.positive or request.negative or request.against_rest:
            with contextlib.closing(source.batches(labels=[str(request.label)])) as batches:
                given |= label_choice(request, next(batches)[str(request.label)]).to_options()
        job = to_job(request.label, request.scores, request.multiclass, given)
        self._questions = {name: _questions(request, name) for name in request.scores}
        self._scanner = Scanner(
            source.frame if isinstance(source, SparkSource) else source,
            job._replace(complete=request.complete_cases),
            request.spill_dir,
            report,
            keep_rows=compares,
            regroup=self._regrouped,
        )
        self.n_rows = self._scanner.receipt.n_rows
        self.n_gone = sum(self._scanner.receipt.ledgers[request.scores[0]].other_labels.values())
        self.notes = self._scanner.set_notes_aside()

    def n_left_out(self, score: str, *others: str) -> int:
        """How many rows are in neither class, or lack a value that a score's curve needs."""
        return self.n_gone + self._scanner.receipt.ledgers[score].n_dropped

    def group_notes(self) -> Iterator[str]:
        """Those on gaps in the grouping columns, and on the dates of groups made so far."""
        gaps = self._scanner.receipt.group_gaps
        yield from (gap_note(name, gaps[name], "group") for name in self._request.by if gaps[name])
        yield from self._period_notes

    @cached_property
    def curves(self) -> Mapping[str, Scan]:
        return self._scanner.curves(self._questions)

    @cached_property
    def paired(self) -> Paired:
        """The scores on the rows that have them all."""
        return self._scanner.paired(self.curves)

    def also_judge_risks(self, request: Request) -> None:
        """Provide for the calibration and decision curves of another table's request."""
        wanted = {name: getattr(request, name) for name in _OF_RISKS}
        own = dataclasses.replace(self._request, **wanted)
        if own != self._request:
            self._request, self._questions = own, {n: _questions(own, n) for n in own.scores}
            for cached in ("curves", "paired"):
                vars(self).pop(cached, None)

    def compare(self, **options: Any) -> Comparison:
        """It takes the options of `rocline.compare` that say what to test."""
        return self.paired.compare(**options)

    def compare_at(self, thresholds: Mapping[str, Any], **options: Any) -> CutoffComparison:
        """As `compare`, of the rates at the request's thresholds."""
        return self._scanner.compare_at(self.paired, thresholds, paired_hypothesis(**options))

    def compare_by_group(self, column: str | None, **options: Any) -> GroupComparisons:
        """As `compare`, within each group."""
        self._column = column
        groups, sums, notes = self._scanner.paired_by_group()
        return GroupComparisons(groups, sums, paired_hypothesis(**options), notes)

    def decision_curve(self, names: Sequence[str]) -> DecisionCurve:
        """That of all scores, under those names, on the rows that have them all."""
        curves = self.paired.curves if len(names) > 1 else self.curves
        named = dict(zip(names, curves.values(), strict=True))
        return decision_curves(named, self._request.prevalence, self._request.level)

    def grouped(self, name: str, point: OperatingPoint, column: str | None) -> Grouped:
        """One score's groups, with their rates at a point of its curve."""
        self._column, request = column, self._request
        found = self._scanner.grouped(name, self.curves[name], point, keep_curves=request.unpaired)
        formula = to_formula(request.formula, request.weight is not None)
        return dataclasses.replace(found, level=request.level, _formula=formula)

    def multiclass(self) -> Multiclass:
        request, seen = self._request, list(self._scanner.receipt.labels)
        column = Column(np.arange(len(seen)), None, seen)
        labels = [match_label(typed, column) for typed in request.classes] or None
        found = self._scanner.multiclass(labels, request.skip_empty, self._questions)
        formula = to_average_formula(request.formula)
        return dataclasses.replace(found, level=request.level, _formula=formula)

    def thresholds(self, name: str) -> Iterable[Table]:
        """A score's table of all thresholds, in parts."""
        if self._request.multiclass:
            raise InputError("A table of each class's thresholds needs the rows in memory.")
        return self._scanner.thresholds(name, self.curves[name], self._request.prevalence)

    def _regrouped(self, columns: dict[str, Column]) -> dict[str, Column]:
        _refuse_bands(bands_of(self._source, self._request, columns, self.n_rows))
        if self._request.period is not None:
            columns, doubts = in_periods(columns, self._request.period)
            self._period_notes |= dict.fromkeys(doubts)
        return columns if self._column is None else {self._column: columns[self._column]}


def _refuse_bands(bands: Mapping[str, Any]) -> None:
    if bands:
        raise InputError(
            f"Cutting {listed(list(bands))} into bands needs the rows in memory. Allow more with "
            f"{option('memory')}, store the bands as a column, or keep each value as a group with "
            f"{option('by_bands', repr('none'))}."
        )


def _orders(source: Source, request: Request) -> dict[str, list[Any]]:
    """The ratings of each rated score. Rows are read only until one list alone fits each."""
    rated = rated_scores(source, request)
    if not rated:
        return {}
    fitting = dict.fromkeys(rated, typed_orders(request.order))
    with contextlib.closing(source.batches(labels=rated)) as batches:
        for cells in batches:
            fitting = {name: fitting_orders(cells, name, own) for name, own in fitting.items()}
            if all(len(own) == 1 for own in fitting.values()):
                break
    return {name: match_order(cells, name, own[0]) for name, own in fitting.items()}


def _questions(request: Request, name: str) -> Questions:
    own, has_range = request.for_score(name), request.partial_fpr or request.partial_tpr
    zones = [{"min_sensitivity": own.rule_out}, {"min_specificity": own.rule_in}]
    return to_questions(
        "higher",  # the feature of risks refuses the other, in the command's terms
        cutoffs=[own.rule(), *zones * (own.rule_out is not None)],
        thresholds=[value for typed in own.thresholds for value in _readings(typed)],
        partial_areas=[{"fpr": request.partial_fpr, "tpr": request.partial_tpr}] * bool(has_range),
        gains=request.gains,
        prevalence=request.prevalence,
        precision_interval=True,
        calibration=request.calibration and (request.calibration_groups or True),
        decision_curve=request.decision_curve and (request.risk_thresholds or True),
    )


def _readings(typed: Any) -> list[Any]:
    """What a typed threshold can mean, before the scores' type is known. Ratings are all kept."""
    if not isinstance(typed, str):
        return [typed]
    exact = typed_exact(typed, "The threshold") if is_number(typed) else None
    return [] if exact is None else [exact, float(exact)]
