"""Recognise the probabilities that a model wrote for each class, and repeated predictions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocline.errors import option
from rocline.inputs.labels import UNMISTAKABLE, infer_positive
from rocline.inputs.matching import class_columns, match_names
from rocline.io.layout.headers import announces, rank_as, surest
from rocline.io.layout.summaries import first_cells, first_numbers
from rocline.io.source import Source
from rocline.io.spelling import label_key, words

_ROUNDED = 0.011  # how far probabilities printed with two decimals may miss 1, each


def class_probabilities(
    source: Source, names: Sequence[str], classes: Sequence[Any]
) -> dict[Any, str]:
    """The column of each class: named after it, as `.pred_yes` is, or its code, as `p1` is."""
    if "distribution" in names and all(re.match(r"\d+:", str(each)) for each in classes):
        # Weka numbers its classes, as in 2:yes, and names only the first of their columns.
        following = dict(enumerate(names[names.index("distribution") :], 1))
        numbered = {each: int(each.partition(":")[0]) for each in classes}
        return {each: following[n] for each, n in numbered.items() if n in following}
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
    spelled = [word for word in words(name.replace("0", " 0")) if word != "class"] or [""]
    is_reversed = len(spelled) == 2 and announces("probability", spelled[1])  # as in neg_prob
    *start, last = spelled[::-1] if is_reversed else spelled
    alike = {str(pair[0]) for pair in UNMISTAKABLE} if _is_usual_negative(label) else set()
    ends = last in alike or label_key(last) == label_key(label)
    return ends and rank_as("score", " ".join(start)) == 0 and start[-1] != "score"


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


def _has_column(family: Sequence[str], label: Any, labels: Sequence[Any]) -> bool:
    return len(family) == len(labels) or any(str(label).casefold() in n.casefold() for n in family)


def _is_usual_negative(label: str) -> bool:
    return any(label.casefold() == str(negative) for negative, _ in UNMISTAKABLE)
