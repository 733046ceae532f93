"""Carry out a request on a table."""

from __future__ import annotations

import dataclasses
from typing import Any

from rocline.analyses.comparison import Comparison, compare_unpaired
from rocline.analyses.curve.roc import Roc
from rocline.app import breakdowns, comparing
from rocline.app.attempts import Attempts
from rocline.app.columns import settle
from rocline.app.cutoffs import Cutoff
from rocline.app.data import Data, read_data
from rocline.app.large import Status, is_too_large, scan_scores
from rocline.app.points import points_curve
from rocline.app.request import CUTOFF_FIELDS, Request
from rocline.app.result import Analysis
from rocline.app.scores import Score, describe
from rocline.errors import InputError, option
from rocline.inference.estimate import to_level
from rocline.io.reader import Source

# Past this many scores or classes, all get a row in a table and only the first get details.
MOST_DETAILED = 50
_DETAILED_OF_MANY = 10


def analyze(source: Source, request: Request, *, status: Status | None = None) -> Analysis:
    """`status` is told each stage and, where known, the share of it that is done."""
    status = status or (lambda stage, share: None)
    to_level(request.level)
    settled = settle(source, request)
    request = settled.request
    started = Analysis(
        name=source.name,
        request=request,
        shape=settled.shape,
        n_rows=None,
        scores=(),
        notes=(*source.notes, *settled.notes),
    )
    if settled.shape == "points":
        return _of_points(started, source)
    if is_too_large(source, request):
        note = "The file was read in pieces to save memory. Every figure is exact."
        if len(request.scores) > 1:
            note += " The scores are not compared, since a paired test needs the rows in memory."
        scores = scan_scores(source, settled, status)
        return dataclasses.replace(started, scores=scores, notes=(*started.notes, note))

    data = read_data(source, settled, lambda share: status("Reading", share))
    status("Analysing", None)
    started = dataclasses.replace(
        started, data=data, n_rows=data.n_rows, notes=started.notes + data.notes
    )
    if settled.shape in ("multiclass", "multilabel"):
        return _of_classes(started, data)
    if len(request.scores) > MOST_DETAILED:
        return _of_many_scores(started, data)
    return _of_scores(started, data)


def with_cutoff(analysis: Analysis, **fields: Any) -> Analysis:
    """The same analysis under other cutoff fields of the request, without reading again."""
    cleared = {name: getattr(Request, name) for name in CUTOFF_FIELDS}
    request = dataclasses.replace(analysis.request, **cleared | fields)
    data = analysis.data and dataclasses.replace(analysis.data, request=request)
    scores = []
    for place, score in enumerate(analysis.scores):
        moved = describe(score.name, score.whole_curve, request, place)
        scores.append(breakdowns.with_groups_and_folds(moved, data) if data else moved)
    return dataclasses.replace(analysis, request=request, scores=tuple(scores), data=data)


def applied_to(analysis: Analysis, source: Source) -> Analysis:
    """Add how each cutoff does on a second table with the same columns."""
    if analysis.shape not in ("cases", "grades") or analysis.data is None:
        raise InputError(
            f"{option('apply_to')} needs a row per case or grade, two classes, and files that fit "
            "in memory."
        )
    names = tuple(score.name for score in analysis.scores)
    lower = tuple(name for name in names if name in analysis.request.lower)
    request = dataclasses.replace(
        analysis.request, scores=names, lower=lower, by=(), period=None, fold=None, unpaired=False
    )
    try:
        data = read_data(source, settle(source, request))
        scores = tuple(
            dataclasses.replace(score, applied=_on_new_data(score, data.curve(name), request))
            for score, name in zip(analysis.scores, data.request.scores, strict=True)
        )
    except InputError as error:
        raise error.within(source.name) from None
    notes = analysis.notes + tuple(f"Second file: {n}" for n in (*source.notes, *data.notes))
    sheet = source.sheet if len(source.sheets) > 1 else None
    return dataclasses.replace(
        analysis, scores=scores, applied_to=source.name, applied_sheet=sheet, notes=notes
    )


def _on_new_data(score: Score, curve: Roc, request: Request) -> Score:
    point = curve.at(score.cutoff.point.threshold, prevalence=request.prevalence)
    attempts = Attempts(curve.notes)
    return Score(
        name=score.name,
        curve=curve,
        cutoff=Cutoff(point, point.intervals(request.level), notes=point.notes),
        auc_interval=attempts.of(lambda: curve.auc_interval(request.level)),
        notes=attempts.notes,
    )


def _of_scores(started: Analysis, data: Data) -> Analysis:
    request, attempts = data.request, Attempts(started.notes)
    measures = list(comparing.measures(request)) if len(request.scores) > 1 else []
    # With groups, it is they that are separate samples.
    is_paired = bool(request.by) or not request.unpaired
    found: list[Comparison | None] = []
    if is_paired:
        found = [attempts.of(lambda m=m: comparing.paired(data, m)) for m in measures]  # type: ignore[misc]
    if found and found[0] and all(data.columns[n].missing() is None for n in request.scores):
        curves = found[0].curves
    else:
        # Each curve keeps all of its own rows, whatever the other scores lack.
        curves = {name: data.curve(name) for name in request.scores}
    if not is_paired:
        found = [compare_unpaired(curves, **measure) for measure in measures]

    scores = []
    for place, (name, curve) in enumerate(curves.items()):
        with data.naming(name):
            score = describe(name, curve, request, place)
            scores.append(breakdowns.with_groups_and_folds(score, data))
    return dataclasses.replace(
        started, scores=tuple(scores), comparisons=tuple(filter(None, found)), notes=attempts.notes
    )


def _of_many_scores(started: Analysis, data: Data) -> Analysis:
    request = data.request
    unfit: tuple[str, ...] = ("lower", "order", "cluster", "unpaired", "by", "fold", "thresholds")
    unfit += ("interval", "null_auc")
    request.refuse(unfit, f"to more than {MOST_DETAILED} scores")
    markers = breakdowns.of_markers(data)
    top = markers.top(_DETAILED_OF_MANY)
    names = [name for name, auc in zip(top["marker"], top["auc"], strict=True) if auc == auc]
    scores = tuple(describe(name, data.curve(name), request) for name in names)
    note = (
        f"Of {len(request.scores):,} scores, the {len(scores)} with the smallest p-values are "
        "described. Having been picked as the best, they will do less well on new data."
    )
    return dataclasses.replace(
        started, scores=scores, markers=markers, notes=(*started.notes, note, *markers.notes)
    )


def _of_classes(started: Analysis, data: Data) -> Analysis:
    classes = breakdowns.of_classes(data)
    notes, labels = started.notes + classes.notes, classes.labels
    if len(labels) < len(data.request.scores) and len(data.request.thresholds) > 1:
        raise InputError(f"A class was skipped, so give one {option('thresholds')} for all.")
    if len(labels) > MOST_DETAILED:
        labels = labels[:_DETAILED_OF_MANY]
        notes += (f"Cutoffs are given for the first {len(labels)} classes only.",)
    scores = tuple(
        describe(str(label), classes.per_class[label], data.request, place)
        for place, label in enumerate(labels)
    )
    return dataclasses.replace(started, scores=scores, classes=classes, notes=notes)


def _of_points(started: Analysis, source: Source) -> Analysis:
    request = started.request
    across, up = request.fpr or request.specificity, request.tpr
    assert across is not None
    assert up is not None
    cells = source.read(numbers=[across, up])
    curve = points_curve(
        cells[across], cells[up], percent=request.percent, specificity=request.fpr is None
    )
    return dataclasses.replace(started, n_rows=cells.n_rows, scores=(describe(up, curve, request),))
