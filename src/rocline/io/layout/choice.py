"""Decide which shape a table has and which columns play which part."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocline.errors import InputError, option
from rocline.io.layout.cases import choose_cases
from rocline.io.layout.checks import present
from rocline.io.layout.headers import announced_parts, announces, surest
from rocline.io.layout.parts import PARTS, Layout, unclear
from rocline.io.layout.shapes import announced_shape, are_numbers, class_pair
from rocline.io.layout.summaries import ColumnSummary, describe_columns, first_counts, first_numbers
from rocline.io.source import Source
from rocline.io.spelling import words
from rocline.phrasing import listed

Parts = Mapping[str, str]

_TELLING_STEPS = 5  # fewer grades often dwindle in both classes
_CLASS_COLUMNS = f"{option('positive_scores')} and {option('negative_scores')}"
_FOUR_COUNTS = f"{option('tp')}, {option('fp')}, {option('fn')} and {option('tn')}"


def choose_layout(
    source: Source,
    *,
    scores: Sequence[str] = (),
    all_scores: bool = False,
    reserved: Sequence[str] = (),
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    is_ordinary: bool = False,
    **typed: str | None,
) -> Layout:
    """Complete the user's choice of scores, labels and the columns in `PARTS`.

    `reserved` columns, such as weights, already have a part. Scores that are `is_ordinary` are
    never taken for the confidence in a predicted class.
    """
    given = {part: source.find(name) for part, name in typed.items() if name is not None}
    chosen = tuple(dict.fromkeys(map(source.find, scores)))
    if chosen == (given.get("positive_scores"),):  # as an earlier choice has named it
        chosen = ()
    taken = [*given.values(), *chosen]
    if len(set(taken)) < len(taken):
        twice = next(name for name in taken if taken.count(name) > 1)
        raise InputError(f"Column {twice!r} is named for two parts. Choose one for each.")
    used = {*taken, *map(source.find, reserved)}
    is_named = "label" in given and chosen and not all_scores
    free = [n for n in (source.first_columns if is_named else source.columns) if n not in used]

    asked = [shape for shape, parts in PARTS.items() if given.keys() & parts]
    if len(asked) > 1 or (chosen and asked in (["points"], ["class columns"])):
        raise InputError(
            "These columns belong to different kinds of table. Name a label and scores, or a "
            "column for each class, or grades or thresholds with their counts, or the rates of "
            "points."
        )
    announced = {} if asked == ["cases"] else announced_parts(free)
    shape = (
        asked[0]
        if asked
        else announced_shape(source, announced, free, names_scores=bool(chosen or all_scores))
    )
    if shape == "points":
        return _points(source, given, announced)
    if shape == "thresholds":
        return _thresholds(source, announced | given, chosen, free)
    if shape == "grades":
        return _grades(source, given, announced | given, chosen, free)
    if shape == "class columns":
        return _class_columns(source, given, free)
    return choose_cases(
        source,
        given,
        chosen,
        free,
        positive,
        negative,
        all_scores=all_scores,
        is_ordinary=is_ordinary,
    )


def _class_columns(source: Source, given: Parts, free: Sequence[str]) -> Layout:
    if len(given) == 1:
        raise unclear(source, f"A column for each class needs both {_CLASS_COLUMNS}.")
    positives, negatives = [given[p] for p in PARTS["class columns"]] if given else class_pair(free)
    note = f"Read {positives!r} as the positives' scores and {negatives!r} as the negatives'."
    notes = () if given else (note,)
    return Layout(
        "class columns",
        scores=(positives,),
        positive_scores=positives,
        negative_scores=negatives,
        notes=notes,
    )


def _points(source: Source, given: Parts, announced: Parts) -> Layout:
    parts: dict[str, Any] = {}
    for usual, other in (("fpr", "specificity"), ("tpr", "fnr")):
        if usual in given and other in given:
            raise InputError(f"Give either {option(usual)} or {option(other)}, not both.")
        found = [(p, each[p]) for each in (given, announced) for p in (usual, other) if p in each]
        parts.update(found[:1])
    if len(parts) < 2:
        raise unclear(
            source,
            f"Points need two columns: {option('tpr')} or {option('fnr')}, and {option('fpr')} or "
            f"{option('specificity')}.",
        )
    called = {"fpr": "FPR", "specificity": "specificity", "tpr": "TPR", "fnr": "1 - TPR"}
    read = " and ".join(f"{name!r} as {called[part]}" for part, name in parts.items())
    notes = () if len(given) == 2 else (f"Read a point from each row, with {read}.",)
    percent = all("%" in name or "percent" in words(name) for name in parts.values())
    percent = percent and any((first_numbers(source, name) > 1).any() for name in parts.values())
    return Layout("points", **parts, percent=percent, notes=notes)


def _thresholds(source: Source, parts: Parts, chosen: Sequence[str], free: Sequence[str]) -> Layout:
    counts: dict[str, Any] = {part: parts[part] for part in PARTS["thresholds"] if part in parts}
    if len(counts) < 4:
        raise unclear(
            source,
            f"Counts at each threshold need four columns: {_FOUR_COUNTS}. Without the last two, "
            "the sizes of the classes are unknown.",
        )
    others = [name for name in free if name not in counts.values()]
    # Counts by epoch or by fold belong to different models.
    unnamed = [name for name in others if not announces("bookkeeping", name)]
    names = list(chosen) or surest("threshold", others) or unnamed
    if len(names) != 1:
        problem = f"Name the one column of thresholds with {option('scores')}."
        raise unclear(source, problem, Layout("thresholds", **counts) if names else None)
    if not are_numbers(source, names[0]):
        raise InputError(
            f"Counts of TP, FP, FN and TN make a curve only at the thresholds of one score, but "
            f"{names[0]!r} does not hold plain numbers. Write each threshold as a number, like 3.5."
        )
    cells = source.read(numbers=[names[0], counts["tp"], counts["fp"]])
    thresholds, tp, fp = (cells[name].values for name in (names[0], counts["tp"], counts["fp"]))
    whole = np.all([present(column) for column in cells.values()], axis=0)
    called = (tp + fp)[whole][thresholds[whole].argsort()]
    lower = bool((called[:1] < called[-1:]).any())
    note = f"Read {listed(list(counts.values()))} as the TP, FP, FN and TN at each {names[0]!r}."
    return Layout("thresholds", scores=tuple(names), **counts, lower=lower, notes=(note,))


def _grades(
    source: Source, given: Parts, parts: Parts, chosen: tuple[str, ...], free: Sequence[str]
) -> Layout:
    rest = "total" if "total" in given or "negatives" not in parts else "negatives"
    if not {"positives", rest} <= parts.keys() or {"negatives", "total"} <= given.keys():
        needs = f"{option('positives')}, and either {option('negatives')} or {option('total')}"
        raise unclear(source, f"A table of grades needs two columns of counts: {needs}.")
    positives, other = parts["positives"], parts[rest]
    layout = Layout("grades", scores=chosen, positives=positives)
    layout = replace(layout, total=other) if rest == "total" else replace(layout, negatives=other)
    if not chosen:
        filled = [c.name for c in describe_columns(source) if c.name in free and _may_grade(c)]
        others = [name for name in filled if name not in (positives, other, parts.get("total"))]
        others = surest("grade", others) or others
        if not others:
            raise unclear(
                source,
                f"No column holds grades, unless you name it with {option('scores')}. If each "
                f"column holds the measurements of one class, use {_CLASS_COLUMNS}.",
            )
        if len(others) > 1:
            raise unclear(source, f"Each of {listed(others)} could hold the grades.", layout)
        layout = replace(layout, scores=tuple(others))
    _refuse_running_counts(source, layout.scores, (positives, other), are_named=len(given) == 2)
    if rest == "negatives" and "positives" not in given:
        _refuse_total_as_positives(source, positives, other, free)
    if rest == "negatives" and announces("total", other):
        doubt = (
            f"{other!r} was taken to count only negatives. If it counts all cases, it is the total."
        )
        return replace(layout, notes=(doubt,))
    if chosen and len(given) == 2:
        return layout
    note = (
        f"Read a grade from each row of {listed(layout.scores)}, with {positives!r} as the count "
        f"of positives and {other!r} as the count of {'all cases' if layout.total else rest}."
    )
    return replace(layout, notes=(note,))


def _may_grade(column: ColumnSummary) -> bool:
    """Row numbers do not, though a few grades may be numbered like them."""
    is_index = column.name == "column 1" and not column.levels
    numbers_rows = column.is_identifier and (is_index or announces("identifier", column.name))
    return column.kind != "empty" and not numbers_rows


def _refuse_total_as_positives(
    source: Source, positives: str, negatives: str, free: Sequence[str]
) -> None:
    """A column named "Cases" may count both classes."""
    rest = first_counts(source, positives) - first_counts(source, negatives)
    for name in free:
        if name != negatives and np.array_equal(first_counts(source, name), rest):
            raise unclear(
                source,
                f"{positives!r} is the sum of {name!r} and {negatives!r}. Name the counts of the "
                f"two classes with {option('positives')} and {option('negatives')}.",
            )


def _refuse_running_counts(
    source: Source, grades: Sequence[str], counts: Sequence[str], *, are_named: bool
) -> None:
    """Adding up counts that are already cumulative would count most cases many times."""
    steps = np.diff([first_counts(source, name) for name in counts])
    one_way = ~(steps > 0).any(axis=1) | ~(steps < 0).any(axis=1)
    alike = not (steps > 0).any() or not (steps < 0).any()
    parts = ("running count", *PARTS["thresholds"])
    named = one_way.all() and any(announces(part, name) for part in parts for name in counts)
    by_threshold = alike and any(announces("threshold", name) for name in grades)
    if named or (by_threshold and steps.shape[1] > 2):
        raise InputError(
            f"{listed(counts)} are running counts, which must not be added up as grades. Name the "
            f"counts of each grade alone, or the counts at each threshold with {_FOUR_COUNTS}."
        )
    if alike and not are_named and np.count_nonzero(steps, axis=1).min() >= _TELLING_STEPS:
        raise InputError(
            f"{listed(counts)} move the same way from each row to the next, as running counts do. "
            f"For counts at each threshold, use {_FOUR_COUNTS}. If they count each grade alone, "
            f"name them with {option('positives')}, and {option('negatives')} or {option('total')}."
        )
