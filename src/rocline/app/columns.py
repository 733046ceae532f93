"""Settle which columns of a table a request means."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rocline.app.declaring import TWO_CLASSES
from rocline.app.options import CLASSES, NO_COLUMN, RULE_OPTIONS, SHAPES, OwnSetting, Request
from rocline.errors import InputError, option
from rocline.io.layout.cases import class_scores
from rocline.io.layout.choice import choose_layout
from rocline.io.layout.parts import PARTS, Layout, UnclearLayout
from rocline.io.layout.summaries import describe_columns
from rocline.io.reader import Source
from rocline.phrasing import listed

# Past this many scores or classes, all get a row in a table and only the first get details.
MOST_DETAILED = 50
DETAILED_OF_MANY = 10
_WHOLE_WORD = r"(?i)(?<![^\W_]){}(?![^\W_])"
_LAYOUT = tuple(part for parts in PARTS.values() for part in parts)
# Once their rows are stacked, these tables are analysed as others are.
_ANALYSED_AS = {"thresholds": "grades", "class columns": "cases"}


class Unsettled(InputError):
    """The user has to choose columns. `suggestion` has placeholders where evidence is lacking."""

    suggestion: Request


class Settled(NamedTuple):
    """A request that names every column as the file does, and leaves none to be chosen."""

    request: Request
    shape: str
    notes: tuple[str, ...] = ()


def settle(source: Source, asked: Request) -> Settled:
    """Find the named columns, choose the others, and refuse options that do not fit the table."""
    request = _with_true_names(source, asked)
    selected = [shape for name in request.given() if (shape := request.options()[name].selects)]
    if not selected:
        settled = _by_layout(source, request)
    elif selected[-1] in CLASSES:
        settled = _for_classes(source, request)
    else:
        settled = _for_study(source, request, selected[-1])
    own = _with_own_rules(source, settled.request, request.scores, settled.shape)
    settled = settled._replace(request=own)
    _refuse_misfits(settled.request, settled.shape)
    return settled


def suggest(source: Source) -> tuple[Request, str]:
    """The request and shape that a table's headers and first rows give evidence for."""
    try:
        layout = choose_layout(source)
    except UnclearLayout as doubt:
        layout = doubt.suggestion or Layout("cases")
    except InputError:  # the analysis says why, once the columns are chosen
        layout = Layout("cases")
    return _with_layout(Request(), layout), _ANALYSED_AS.get(layout.shape, layout.shape)


def model_columns(source: Source, request: Request) -> dict[str, list[str]]:
    """The column of each class, for each multiclass model. Headers hold both names."""
    label, models = str(request.label), dict.fromkeys(request.model_names)
    if len(models) < 2:
        raise InputError(f"Give {option('model_names')} for each of two or more models.")

    def model_of(header: str) -> str | None:
        named = (m for m in models if re.search(_WHOLE_WORD.format(re.escape(m)), header))
        return max(named, key=len, default=None)  # "xgb_tuned" is not "xgb"

    classes, found = source.read(labels=[label])[label].levels or (), {}
    for model in models:
        own = [name for name in source.columns if model_of(name) == model]
        found[model] = class_scores(source, classes, own)
        if not found[model]:
            raise InputError(
                f"No one set of columns is named after {model!r} and the classes, "
                f"{listed(classes)}. Name them like '{model}_CLASS'."
            )
    return found


def _by_layout(source: Source, request: Request) -> Settled:
    named: dict[str, Any] = {part: getattr(request, part) for part in _LAYOUT}
    if request.predicted == NO_COLUMN:
        named |= {"predicted": None, "is_ordinary": True}
    try:
        layout = choose_layout(
            source,
            scores=(*request.scores, *request.lower, *request.base),
            all_scores=request.all_scores,
            reserved=_reserved(request),
            positive=request.positive,
            negative=request.negative,
            **named,
        )
    except UnclearLayout as doubt:
        if (likely := doubt.suggestion) is None:
            raise
        label = likely.label or ("LABEL" if likely.shape == "cases" else None)
        filled = dataclasses.replace(likely, label=label, scores=likely.scores or ("SCORE",))
        unsettled = Unsettled(doubt.marked)
        unsettled.suggestion = _with_layout(request, filled)
        raise unsettled from None
    if (
        layout.shape == "thresholds"
        and not layout.lower
        and source.estimated_rows > 1
        and request.direction_of(layout.scores[0]) == "lower"
    ):
        raise InputError(
            "The counts fall as the threshold rises, so high scores mean positive. Leave out "
            f"{option('lower' if request.lower else 'direction')}."
        )
    is_screen = layout.shape == "cases" and len(layout.scores) > MOST_DETAILED
    shape = "markers" if is_screen else _ANALYSED_AS.get(layout.shape, layout.shape)
    return Settled(_with_layout(request, layout), shape, layout.notes)


def _with_own_rules(
    source: Source, request: Request, typed_scores: tuple[str, ...], shape: str
) -> Request:
    """The request with each score's own settings under that score's true name."""
    own = [each._replace(score=source.find(each.score)) for each in request.own]
    shared, scores = request.thresholds, request.scores
    takes_zones = shape in TWO_CLASSES
    if len(shared) > 1 and not (takes_zones and len(scores) == 1):
        # Bare thresholds follow the scores only if those were typed as one list.
        if typed_scores != scores or len(shared) != len(scores):
            raise _thresholds_by_name(scores)
        own += (OwnSetting(n, "thresholds", (t,)) for n, t in zip(scores, shared, strict=True))
        shared = ()
    for score, name, value in own:
        if score not in scores:
            raise InputError(f"{option(name)} names {score!r}, which is not among the scores.")
        if name == "thresholds" and len(value) > 1 and not takes_zones:
            raise InputError(f"{score!r} has {len(value)} thresholds. Give it one.")
    has_shared = shared or not request.given().keys().isdisjoint((*RULE_OPTIONS, "rule_out"))
    forgotten = [score for score in scores if all(each.score != score for each in own)]
    if forgotten and not has_shared and any(each.name == "thresholds" for each in own):
        raise _thresholds_by_name(forgotten)
    return dataclasses.replace(request, thresholds=shared, own=tuple(own))


def _thresholds_by_name(scores: Sequence[str]) -> InputError:
    example = " ".join(option("thresholds", repr(f"{score}=X")) for score in scores[:3])
    rule = option("cutoff", repr(f"{scores[0]}=youden"))
    return InputError(
        f"Give each score its own threshold by name, as in {example}, or a rule, as in {rule}."
    )


def _with_layout(request: Request, layout: Layout) -> Request:
    named = {part: getattr(layout, part) or getattr(request, part) for part in _LAYOUT}
    if layout.lower and request.direction == "higher":
        named["lower"] = layout.scores
    if layout.positive is not None:
        named["positive"] = (layout.positive,)
    return dataclasses.replace(
        request,
        **named,
        scores=layout.scores,
        all_scores=False,
        multiclass=layout.shape == "multiclass",
        percent=request.percent or layout.percent,
    )


def _with_true_names(source: Source, request: Request) -> Request:
    names: dict[str, Any] = {}
    for declared, typed in request.columns():
        found = source.find(typed)
        so_far = names.get(declared.name, ())
        names[declared.name] = tuple(dict.fromkeys((*so_far, found))) if declared.many else found
    return dataclasses.replace(request, **names)


def _reserved(request: Request) -> list[str]:
    """The columns that have a part already, and so are neither label nor score."""
    # A marker may also be what rows are grouped by, if the user names it as both.
    return [
        name
        for declared, name in request.columns()
        if declared.name not in (*_LAYOUT, "lower", "base") and name not in request.scores
    ]


def _for_classes(source: Source, request: Request) -> Settled:
    if request.indicators:
        if len(request.indicators) != len(request.scores):
            raise InputError(f"Give one {option('indicators')} for each {option('scores')}.")
        return Settled(request, "multilabel")
    if request.classes and len(request.classes) != len(request.scores):
        raise InputError(f"Give one {option('classes')} for each {option('scores')}, in order.")
    if (label := request.label) is None:
        raise _label_needed(source)
    request = dataclasses.replace(request, multiclass=True)
    if not request.model_names:
        reason = f"to several classes without {option('model_names')}"
        request.refuse(("gate", "reference", "margin", "alternative"), reason)
    else:  # one model is described: the first, unless the scores are just those of another
        first, *others = model_columns(source, request).values()
        if (
            request.all_scores
            or not request.scores
            or set(request.scores) == set(first).union(*others)
        ):
            request = dataclasses.replace(request, scores=tuple(first), all_scores=False)
    if request.scores and not request.all_scores:
        return Settled(request, "multiclass")
    taken = {label, *_reserved(request)}
    classes = source.read(labels=[label])[label].levels or ()
    scores = class_scores(source, classes, [name for name in source.columns if name not in taken])
    if len(scores) < 2:
        raise InputError(
            f"No columns are named after the classes, {listed(classes)}. Give a "
            f"{option('scores')} and its {option('classes')} for each class."
        )
    request = dataclasses.replace(request, scores=tuple(scores), all_scores=False)
    return Settled(request, "multiclass", (f"Used {listed(scores)} as the scores.",))


def _for_study(source: Source, request: Request, shape: str) -> Settled:
    """With follow-up or readers, the scores are those named, or else every other number."""
    if shape == "survival" and request.event is None:
        request = dataclasses.replace(request, event=request.label, label=None)
    if shape == "survival" and request.time is None:
        raise InputError(f"Name the column of follow-up times with {option('time')}.")
    if shape == "readers" and request.label is None:
        raise _label_needed(source)
    lower = (name for name in request.lower if name not in request.models)
    scores, notes = [*dict.fromkeys((*request.scores, *lower))], []
    taken = {request.label, *_reserved(request)}
    if request.modality_names and not scores:
        words = [each.lower() for each in request.modality_names]
        named = (name for name in source.columns if any(w in name.lower() for w in words))
        scores = [name for name in named if name not in taken]
    if request.all_scores or not scores:
        numeric = (
            c for c in describe_columns(source) if c.kind == "number" and not c.is_identifier
        )
        scores = [*dict.fromkeys((*(c.name for c in numeric if c.name not in taken), *scores))]
        # Any other number would pass for a reader or a modality, and change every result.
        if not scores or (shape == "readers" and len(scores) > 1 and not request.all_scores):
            raise InputError(
                f"Name each column of scores with {option('scores')}, or take all numbers with "
                f"{option('all_scores', 'True')}. The columns are {listed(source.columns, 40)}."
            )
        notes.append(f"Used {listed(scores)} as the scores.")
    request = dataclasses.replace(request, scores=tuple(scores), all_scores=False)
    return Settled(request, shape, tuple(notes))


def _label_needed(source: Source) -> InputError:
    columns = listed(source.columns, 40)
    return InputError(
        f"Name the column of true classes with {option('label')}. The columns are {columns}."
    )


def _refuse_misfits(request: Request, shape: str) -> None:
    options = request.options().values()
    unfit = [each.name for each in options if each.shapes is not None and shape not in each.shapes]
    for held in (request, *(request.for_score(each.score) for each in request.own)):
        held.refuse(unfit, f"to {SHAPES[shape]}")
        held.refuse_clashes()
    if request.tp is not None:
        reason = "to counts by threshold, which only bound each case's risk"
        request.refuse(("calibration", "decision_curve"), reason)
    if len(request.scores) < 2 and not request.by:
        request.refuse(("unpaired",), "to one score without groups")
