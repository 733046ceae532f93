"""Groups, folds, classes and very many markers. They load only when a request has them."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

from rocline.analyses.comparison import compare_unpaired
from rocline.app.comparing import measures
from rocline.app.data import Data
from rocline.app.scores import Score
from rocline.errors import InputError, option
from rocline.io.reader import match_label
from rocline.phrasing import counted

if TYPE_CHECKING:
    from rocline.analyses.classes.multiclass import Multilabel
    from rocline.analyses.markers import Markers

_MOST_GROUPS_IN_PAIRS = 30


def with_groups_and_folds(score: Score, data: Data) -> Score:
    """Add the tables by group, with rates at the score's cutoff, and by fold."""
    request = data.request
    inputs = (data.labels, data.columns[score.name])
    options: dict[str, Any] = data.options(score.name) | {"level": request.level}
    gaps = [_gap_note(data, name, "group") for name in request.by]
    gaps += [_gap_note(data, request.fold, "fold")] if request.fold else []
    by, doubts = data.groups
    notes = dict.fromkeys([*score.notes, *filter(None, gaps), *doubts])
    score = dataclasses.replace(score, notes=tuple(notes))
    if request.fold is not None:
        from rocline.analyses.folds import cross_validation

        folds = cross_validation(*inputs, data.columns[request.fold], **options)
        score = dataclasses.replace(score, folds=folds)
    if not request.by:
        return score
    from rocline.analyses.groups.grouped import grouped

    groups = grouped(*inputs, by, threshold=score.cutoff.point.threshold, **options)
    if not request.unpaired:
        return dataclasses.replace(score, groups=groups)
    if not 2 <= len(groups.curves) <= _MOST_GROUPS_IN_PAIRS:
        raise InputError(
            f"{option('unpaired', 'True')} compares 2 to {_MOST_GROUPS_IN_PAIRS} groups with both "
            f"classes in pairs, but there are {len(groups.curves):,}."
        )
    curves = {group_name(group): curve for group, curve in groups.curves.items()}
    pairs = compare_unpaired(curves, **next(measures(request)))
    return dataclasses.replace(score, groups=groups, group_comparison=pairs)


def _gap_note(data: Data, column: str, part: str) -> str:
    absent = data.columns[column].missing()
    if absent is None:
        return ""
    return (
        f"Column {column!r} is empty, NA or n/a in {counted(absent.sum(), 'row')}. Those are in no "
        f"{part}, but count in the overall figures. If NA is a name, spell it out."
    )


def group_name(group: Any) -> str:
    return ", ".join(map(str, group)) if isinstance(group, tuple) else str(group)


def of_classes(data: Data) -> Multilabel:
    """The multiclass or multilabel analysis."""
    from rocline.analyses.classes.multiclass import multiclass, multilabel

    request = data.request
    scores = {name: data.columns[name] for name in request.scores}
    options: dict[str, Any] = {"direction": request.direction, "level": request.level}
    options |= data.row_options
    if data.labels is None:
        # Both are keyed by the indicator, since columns pair by their order on the command line.
        indicators = {name: data.columns[name] for name in request.indicators}
        scores = dict(zip(indicators, scores.values(), strict=True))
        return multilabel(indicators, scores, skip_empty=request.skip_empty, **options)
    labels = [match_label(typed, data.labels) for typed in request.classes] or None
    return multiclass(data.labels, scores, labels, skip_empty=request.skip_empty, **options)


def of_markers(data: Data) -> Markers:
    """The AUC of every score, with p-values adjusted for false discoveries."""
    from rocline.analyses.markers import markers

    request = data.request
    return markers(
        data.labels,
        {name: data.columns[name] for name in request.scores},
        pos_label=data.pos_label,
        direction=request.direction,
        alternative=request.alternative,
        level=request.level,
        **data.row_options,
    )
