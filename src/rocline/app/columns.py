"""Settle which columns of a table a request means."""

from __future__ import annotations

import dataclasses
from typing import Any, Literal, NamedTuple

from rocline.app.request import FILE_FIELDS, RULE_FIELDS, Request
from rocline.errors import InputError, option
from rocline.io.layout.choice import Layout, choose_layout, describe_columns
from rocline.io.reader import Source
from rocline.phrasing import listed

Shape = Literal["cases", "grades", "points", "multiclass", "multilabel"]

_CLASS_FIELDS = ("multiclass", "classes", "indicators", "skip_empty")
_POINT_FIELDS = (
    *(*FILE_FIELDS, *RULE_FIELDS, "prevalence", "fpr", "tpr", "specificity", "percent"),
    *("partial_fpr", "partial_tpr", "gains"),
)


class Settled(NamedTuple):
    """A request that names every column as the file does, and leaves none to be chosen."""

    request: Request
    shape: Shape
    notes: tuple[str, ...] = ()


def settle(source: Source, asked: Request) -> Settled:
    """Find the named columns, choose the others, and refuse options that do not fit the table."""
    request = _with_true_names(source, asked)
    if request.multiclass or request.classes or request.indicators:
        settled = _for_classes(source, request)
    else:
        layout = choose_layout(
            source,
            label=request.label,
            scores=(*request.scores, *request.lower),
            all_scores=request.all_scores,
            positives=request.positives,
            negatives=request.negatives,
            total=request.total,
            fpr=request.fpr,
            tpr=request.tpr,
            specificity=request.specificity,
            reserved=_reserved(request),
        )
        settled = Settled(with_layout(request, layout), layout.shape, layout.notes)
    _refuse_misfits(settled.request, settled.shape)
    thresholds = _in_order_of_scores(source, request, settled.request.scores)
    return settled._replace(request=dataclasses.replace(settled.request, thresholds=thresholds))


def _in_order_of_scores(source: Source, asked: Request, scores: tuple[str, ...]) -> tuple[str, ...]:
    """One threshold for all scores or one for each, whether typed as "3" or as "crp=3"."""
    named = [typed.rpartition("=") for typed in asked.thresholds]
    if named and all(name.strip("<> ") for name, _, _ in named):
        threshold_of = {source.find(name): threshold for name, _, threshold in named}
        if len(named) == len(scores) and threshold_of.keys() == set(scores):
            return tuple(threshold_of[score] for score in scores)
    # Bare thresholds follow the scores only if those were typed as one list.
    elif len(named) < 2 or asked.scores == scores:
        return asked.thresholds
    example = " ".join(option("thresholds", repr(f"{score}=X")) for score in scores[:3])
    raise InputError(f"Give each score its own threshold by name, as in {example}.")


def with_layout(request: Request, layout: Layout) -> Request:
    """The request with the columns of `layout`."""
    parts = ("label", "scores", "positives", "negatives", "total", "fpr", "tpr", "specificity")
    named = {part: getattr(layout, part) for part in parts}
    percent = request.percent or layout.percent
    return dataclasses.replace(request, all_scores=False, percent=percent, **named)


def _with_true_names(source: Source, request: Request) -> Request:
    names: dict[str, Any] = {}
    for part in ("label", "weight", "frequency", "cluster", "fold"):
        if (typed := getattr(request, part)) is not None:
            names[part] = source.find(typed)
    for part in ("scores", "lower", "by", "indicators"):
        names[part] = tuple(dict.fromkeys(map(source.find, getattr(request, part))))
    return dataclasses.replace(request, **names)


def _reserved(request: Request) -> list[str]:
    single = (request.weight, request.frequency, request.cluster, request.fold)
    # A marker may also be what rows are grouped by, if the user names it as both.
    return [*filter(None, single), *(name for name in request.by if name not in request.scores)]


def _for_classes(source: Source, request: Request) -> Settled:
    if request.indicators:
        if len(request.indicators) != len(request.scores):
            raise InputError(f"Give one {option('indicators')} for each {option('scores')}.")
        return Settled(request, "multilabel")
    if request.classes and len(request.classes) != len(request.scores):
        raise InputError(f"Give one {option('classes')} for each {option('scores')}, in order.")
    if (label := request.label) is None:
        columns = listed(source.columns, 40)
        raise InputError(
            f"Name the column of true classes with {option('label')}. The columns are {columns}."
        )
    request = dataclasses.replace(request, multiclass=True)
    if request.scores and not request.all_scores:
        return Settled(request, "multiclass")
    taken = {request.label, *_reserved(request)}
    numeric = [
        c.name for c in describe_columns(source) if c.kind == "number" and not c.is_identifier
    ]
    classes = source.read(labels=[label])[label].levels or ()
    endings = tuple(str(each).casefold() for each in classes)
    scores = [name for name in numeric if name not in taken and name.casefold().endswith(endings)]
    if len(scores) < 2:
        raise InputError(
            f"No columns are named after the classes, {listed(classes)}. Give a "
            f"{option('scores')} and its {option('classes')} for each class."
        )
    request = dataclasses.replace(request, scores=tuple(scores), all_scores=False)
    return Settled(request, "multiclass", (f"Used {listed(scores)} as the scores.",))


def _refuse_misfits(request: Request, shape: Shape) -> None:
    if shape == "points":
        others = [name for name in request.given() if name not in _POINT_FIELDS]
        request.refuse(others, "to a table of points, which has no scores or cases")
        return
    request.refuse(("percent",), "unless the table holds points")
    if not request.by:
        request.refuse(("period",), f"without {option('by')}")
    if request.cluster is not None:
        request.refuse(("by", "fold"), "to clustered rows, whose groups would not be independent")
    if len(request.scores) < 2 and not request.by:
        request.refuse(("unpaired",), "to one score without groups")
    if shape == "grades":
        unfit: tuple[str, ...] = ("positive", "weight", "frequency", "cluster", *_CLASS_FIELDS)
        request.refuse(unfit, "to a table of grades and counts")
    elif shape == "cases":
        request.refuse(("skip_empty",), f"without {option('multiclass', 'True')}")
    else:
        unfit = ("positive", "lower", "order", "cluster", "by", "fold", "unpaired", "positives")
        unfit += ("negatives", "total", "fpr", "tpr", "specificity")
        unfit += ("interval", "null_auc", "alternative")
        unfit += ("label", "multiclass", "classes", "all_scores") * (shape == "multilabel")
        request.refuse(unfit, f"to a {shape} analysis")
