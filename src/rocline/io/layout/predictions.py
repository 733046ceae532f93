"""Recognise what a model wrote: its predicted class, and probabilities of one or each class."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.labels import UNMISTAKABLE, infer_positive
from rocline.inputs.matching import class_columns, match_names
from rocline.io.labels import match_label
from rocline.io.layout.headers import announces, rank_as, surest
from rocline.io.layout.parts import Layout
from rocline.io.layout.summaries import first_cells, first_numbers
from rocline.io.source import Cells, Source
from rocline.io.spelling import is_missing_label, label_key, text_of, words
from rocline.phrasing import listed

Ranges = dict[Any, tuple[float, float]]  # the lowest and highest score of each class

_TELLING_ROWS = 12  # fewer rows than this are often told apart by chance
_ROUNDED = 0.011  # how far probabilities printed with two decimals may miss 1, each


def class_probabilities(
    source: Source, names: Sequence[str], classes: Sequence[Any]
) -> dict[Any, str]:
    """The column of each class: named after it, as `.pred_yes` is, or its code, as `p1` is."""
    spellings: list[Sequence[Any]] = [classes]
    if len(classes) == 2 and (place := infer_positive(classes)) is not None:
        spellings += [pair if place else pair[::-1] for pair in UNMISTAKABLE]
    for spelled in spellings:
        families = class_columns(names, spelled)
        if len(families) > 1:
            families = [family for family in families if add_up_to_one(source, family)]
        if len(families) == 1:
            found = [each for each in spelled if _has_column(families[0], each, spelled)]
            matched = match_names(families[0], found) or ()
            class_of = dict(zip(spelled, classes, strict=True))
            return {class_of[each]: name for each, name in zip(matched, families[0], strict=False)}
    return {}


def add_up_to_one(source: Source, names: Sequence[str]) -> bool:
    """Whether the columns share out a probability, or 100%, in each of the first rows."""
    sums = np.sum([first_numbers(source, name) for name in names], axis=0)
    sums, slack = sums[~np.isnan(sums)], _ROUNDED * len(names)
    return len(sums) > 0 and any((abs(sums / whole - 1) <= slack).all() for whole in (1, 100))


def names_class(name: str, label: str) -> bool:
    """Whether a header is that of the probability of `label`, as `p0` and `.pred_no` can be."""
    *start, last = words(name.replace("0", " 0")) or [""]
    alike = {str(pair[0]) for pair in UNMISTAKABLE} if _is_usual_negative(label) else set()
    ends = last in alike or label_key(last) == label_key(label)
    return ends and rank_as("score", " ".join(start)) == 0 and start[-1] != "score"


def follows_score(source: Source, name: str, score: str) -> bool:
    """Whether a threshold on the score gives the column's two classes, as for a prediction."""
    return source.estimated_rows >= _TELLING_ROWS and _are_apart(_first_ranges(source, name, score))


def repeated_rows(source: Source, free: Sequence[str]) -> list[str]:
    """A doubt if a case has several predictions, as after tuning with caret or tidymodels."""
    for name in surest("row of the data", free):
        cells = first_cells(source, name)
        if len(set(cells)) < len(cells) and any(
            announces("bookkeeping", n) for n in source.columns
        ):
            return [
                f"{name!r} repeats, so each case was predicted several times. Keep one model's "
                f"rows, or name {name!r} with {option('cluster')} if they are repeats of one model."
            ]
    return []


def with_predicted(source: Source, layout: Layout, free: Sequence[str]) -> Layout:
    """The layout, with the predicted class if the score is only the confidence in that class."""
    if layout.predicted is not None:
        if len(layout.scores) > 1:
            raise InputError(
                f"{option('predicted')} takes one score: the confidence in that class."
            )
        return layout
    predictions = [
        name
        for name in free
        if name not in (layout.label, *layout.scores)
        and (announces("prediction", name) or name == "Label")
    ]
    scores = [name for name in layout.scores if rank_as("score", name) == 0] if predictions else []
    for score in scores:
        for name in predictions:
            if not _may_be_confidence(_first_ranges(source, name, score)):
                continue
            ranges = _all_ranges(source, name, score)
            if len(ranges) < 2 or not _may_be_confidence(ranges):
                continue
            is_known = announces("confidence", score) or (name, score) == ("Label", "Score")
            meaning = f"the confidence in whichever class {name!r} predicts"
            if is_known and len(layout.scores) == 1 and not _are_apart(ranges):
                note = f"{score!r} is {meaning}, so predicted negatives got 1 minus it."
                return replace(layout, predicted=name, notes=(*layout.notes, note))
            if is_known or not _are_apart(ranges):
                raise InputError(
                    f"{score!r} looks like {meaning}, which is no score of the positive class. To "
                    f"convert it, name it alone and add {option('predicted', repr(name))}. "
                    f"If it is an ordinary score, add {option('predicted', repr('none'))}."
                )
    return layout


def positive_probability(
    cells: Cells, score: str, predicted: str, labels: Column, positive: Any
) -> Column:
    """The confidence in the predicted class, as the probability of the class `positive`."""
    confidence, classes = cells[score], cells[predicted]
    named = [match_label(text_of(level), labels) for level in classes.levels or ()]
    if len(labels.levels or ()) > 2 or not {*named} <= {*(labels.levels or ())}:
        raise InputError(
            f"{predicted!r} holds {listed(classes.levels or ())} and the label "
            f"{listed(labels.levels or ())}. The confidence in a predicted class gives a curve "
            "only where both hold the same two classes. Save each class's probability instead."
        )
    values = confidence.values.astype(np.float64)
    for column in (confidence, classes):
        if column.absent is not None:
            values[column.absent] = np.nan
    outside = (values < 0) | (values > 1)
    if outside.any() or confidence.levels is not None:
        raise InputError(
            f"{cells.place(int(outside.argmax()), score)} is no probability. With "
            f"{option('predicted')}, the score must be from 0 to 1."
        )
    is_positive = np.array([level == positive for level in named] or [False])[classes.values]
    # 1 - 0.9 must tie with 0.1, whatever the last bit of either float.
    return Column(np.where(is_positive, values, 1 - values).round(15))


def _has_column(family: Sequence[str], label: Any, labels: Sequence[Any]) -> bool:
    return len(family) == len(labels) or any(str(label).casefold() in n.casefold() for n in family)


def _is_usual_negative(label: str) -> bool:
    return any(label.casefold() == str(negative) for negative, _ in UNMISTAKABLE)


def _first_ranges(source: Source, name: str, score: str) -> Ranges:
    pairs = zip(first_cells(source, name), first_numbers(source, score).tolist(), strict=True)
    return _widened({}, ((label_key(c), s) for c, s in pairs if s == s and not is_missing_label(c)))


def _all_ranges(source: Source, name: str, score: str) -> Ranges:
    """The first rows of a sorted file may hold one predicted class, or only high scores."""
    ranges: Ranges = {}
    with contextlib.closing(source.batches(numbers=[score], labels=[name])) as batches:
        for cells in batches:
            for code, level in enumerate(cells[name].levels or ()):
                rows = cells[name].values == code
                for absent in (cells[name].missing(), cells[score].missing()):
                    rows = rows if absent is None else rows & ~absent
                if len(values := cells[score].values[rows]):
                    _widened(ranges, [(level, values.min()), (level, values.max())])
            if not _may_be_confidence(ranges):
                break
    return ranges


def _widened(ranges: Ranges, scores: Iterable[tuple[Any, float]]) -> Ranges:
    for label, score in scores:
        low, high = ranges.get(label, (score, score))
        ranges[label] = min(low, score), max(high, score)
    return ranges


def _may_be_confidence(ranges: Ranges) -> bool:
    """Under any one threshold, the least confidences in the two classes add up to 1 or more."""
    lows = [low for low, _ in ranges.values()]
    if len(ranges) > 2 or any(high > 1 for _, high in ranges.values()):
        return False
    return len(lows) < 2 or sum(lows) >= 1 - 1e-9


def _are_apart(ranges: Ranges) -> bool:
    if len(ranges) != 2:
        return False
    (_, high), (low, _) = sorted(ranges.values())
    return high <= low
