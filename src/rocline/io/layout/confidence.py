"""Recognise a predicted class, and a score that is only the confidence in that class."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.io.grid import SAMPLE_ROWS
from rocline.io.labels import match_label
from rocline.io.layout.checks import present
from rocline.io.layout.headers import announces, rank_as
from rocline.io.layout.parts import Layout
from rocline.io.layout.summaries import MOST_LEVELS, first_cells, first_numbers
from rocline.io.source import Cells, Source
from rocline.io.spelling import is_missing_label, label_key, text_of
from rocline.phrasing import listed

Ranges = dict[Any, tuple[float, float]]  # the lowest and highest score of each class

_AGREEMENT = 0.6  # with the label, from which an unnamed column could be a prediction
_TELLING_ROWS = 12  # fewer rows than this are often told apart by chance


def follows_score(source: Source, name: str, score: str) -> bool:
    """Whether a threshold on the score gives the column's two classes, as for a prediction."""
    return source.estimated_rows >= _TELLING_ROWS and _are_apart(_first_ranges(source, name, score))


def starts_above_half(source: Source, score: str) -> bool:
    """Whether the first scores are all from 0.5 to 1, as confidences in two classes are."""
    first = first_numbers(source, score)
    return len(first) >= _TELLING_ROWS and not ((first < 0.5) | (first > 1)).any()


def with_predicted(source: Source, layout: Layout, free: Sequence[str]) -> Layout:
    """The layout, with the predicted class if the score is only the confidence in that class."""
    if layout.predicted is not None and len(layout.scores) > 1:
        raise InputError(f"{option('predicted')} takes one score: the confidence in that class.")
    # A confidence is just the score with which to tell right predictions from wrong ones.
    if layout.predicted is not None or announces("prediction is right", str(layout.label)):
        return layout
    others = [name for name in free if name not in (layout.label, *layout.scores)]
    for score in layout.scores:
        if len(layout.scores) > 1 and rank_as("score", score) != 0:
            continue
        for name in others:
            is_known = announces("confidence", score) and announces("prediction", name)
            is_known = is_known or (name, score) == ("Label", "Score")
            meaning = f"the confidence in whichever class {name!r} predicts"
            if is_known and _predicts_several(source, name, score):
                raise InputError(
                    f"{score!r} looks like {meaning}, which gives no curve with three or more "
                    "classes. Save each class's probability instead. If it is an ordinary score, "
                    f"add {option('predicted', repr('none'))}."
                )
            if not (ranges := _confidences(source, str(layout.label), name, score)):
                continue
            if is_known and len(layout.scores) == 1 and not _are_apart(ranges):
                note = f"{score!r} is {meaning}, so predicted negatives got 1 minus it."
                return replace(layout, predicted=name, notes=(*layout.notes, note))
            if is_known or not _are_apart(ranges):
                raise InputError(
                    f"{score!r} looks like {meaning}, which is no score of the positive class. To "
                    f"convert it, name it alone and add {option('predicted', repr(name))}. "
                    f"If it is an ordinary score, add {option('predicted', repr('none'))}."
                )
        if announces("confidence", score) and _stays_above_half(source, score):
            raise InputError(
                f"{score!r} is never below 0.5, like the confidence in whichever class was "
                "predicted, which is no score of the positive class. Name the column of predicted "
                f"classes with {option('predicted')}. If it is an ordinary score, add "
                f"{option('predicted', repr('none'))}."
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
    values /= 100 if np.nanmax(values, initial=0) > 50 else 1
    outside = (values < 0) | (values > 1)
    if outside.any() or confidence.levels is not None:
        raise InputError(
            f"{cells.place(int(outside.argmax()), score)} is no probability. With "
            f"{option('predicted')}, the score must be from 0 to 1, or to 100."
        )
    is_positive = np.array([level == positive for level in named] or [False])[classes.values]
    # 1 - 0.9 must tie with 0.1, whatever the last bit of either float.
    return Column(np.where(is_positive, values, 1 - values).round(15))


def _confidences(source: Source, label: str, name: str, score: str) -> Ranges:
    """The scores by class, if column `name` could be predictions and `score` their confidence."""
    is_named = announces("prediction", name) or name == "Label"
    is_likely = announces("label", name) and rank_as("score", score) == 0
    if not (is_named or is_likely or announces("confidence", score)):
        return {}
    if not _may_be_confidence(_first_ranges(source, name, score), score):
        return {}
    if not is_named:
        pairs = source.preview(SAMPLE_ROWS, [label, name])
        if np.mean([label_key(one) == label_key(other) for one, other in pairs]) < _AGREEMENT:
            return {}
    ranges = _all_ranges(source, name, score)
    return ranges if len(ranges) == 2 and _may_be_confidence(ranges, score) else {}


def _predicts_several(source: Source, name: str, score: str) -> bool:
    """Whether a column has three or more classes, and `score` could be the likeliest's chance."""
    ranges = _first_ranges(source, name, score)
    if not 2 < len(ranges) <= MOST_LEVELS or any(isinstance(each, float) for each in ranges):
        return False
    return all(1 / len(ranges) <= low <= high <= 1 for low, high in ranges.values())


def _stays_above_half(source: Source, score: str) -> bool:
    if not starts_above_half(source, score):
        return False
    with contextlib.closing(source.batches(numbers=[score])) as batches:
        columns = (cells[score] for cells in batches)
        return not any((each.values[present(each)] < 0.5).any() for each in columns)


def _first_ranges(source: Source, name: str, score: str) -> Ranges:
    pairs = zip(first_cells(source, name), first_numbers(source, score).tolist(), strict=True)
    return _widened({}, ((label_key(c), s) for c, s in pairs if s == s and not is_missing_label(c)))


def _all_ranges(source: Source, name: str, score: str) -> Ranges:
    """The first rows of a sorted file may hold one predicted class, or only high scores."""
    ranges: Ranges = {}
    with contextlib.closing(source.batches(numbers=[score], labels=[name])) as batches:
        for cells in batches:
            for code, level in enumerate(cells[name].levels or ()):
                rows = (cells[name].values == code) & present(cells[name]) & present(cells[score])
                if len(values := cells[score].values[rows]):
                    _widened(ranges, [(level, values.min()), (level, values.max())])
            if not _may_be_confidence(ranges, score):
                break
    return ranges


def _widened(ranges: Ranges, scores: Iterable[tuple[Any, float]]) -> Ranges:
    for label, score in scores:
        low, high = ranges.get(label, (score, score))
        ranges[label] = min(low, score), max(high, score)
    return ranges


def _may_be_confidence(ranges: Ranges, score: str) -> bool:
    """Under any one threshold, the least confidences in the two classes add up to 1 or more."""
    lows = [low for low, _ in ranges.values()]
    most = max((high for _, high in ranges.values()), default=0)
    may_be_percent = announces("confidence", score) or announces("probability", score)
    whole = 100 if most > 50 and may_be_percent else 1
    return len(ranges) <= 2 and most <= whole and (len(lows) < 2 or sum(lows) >= whole - 1e-9)


def _are_apart(ranges: Ranges) -> bool:
    if len(ranges) != 2:
        return False
    (_, high), (low, _) = sorted(ranges.values())
    return high <= low
