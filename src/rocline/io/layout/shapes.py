"""Tell the shape of a table from its headers, where its values bear them out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from rocline.errors import option
from rocline.inputs.notation import is_number
from rocline.io.layout.headers import announces, rank_as, surest
from rocline.io.layout.parts import TableShape, unclear
from rocline.io.layout.summaries import describe_columns, first_cells, first_counts, first_numbers
from rocline.io.source import Source
from rocline.io.spelling import is_missing_number
from rocline.phrasing import listed


def announced_shape(
    source: Source, parts: Mapping[str, str], free: Sequence[str], *, names_scores: bool
) -> TableShape:
    """The shape that the `announced_parts` of the `free` columns stand for."""
    has_points = bool(parts.keys() & {"tpr", "fnr"} and parts.keys() & {"fpr", "specificity"})
    if {"tp", "fp"} <= parts.keys() and _largest_count(source, parts["tp"], parts["fp"]) > 1:
        # Counts say more than their rates, given thresholds that are plain numbers.
        whole = {"fn", "tn", "threshold"} <= parts.keys()
        if names_scores or not has_points or (whole and are_numbers(source, parts["threshold"])):
            return "thresholds"
    if has_points and not names_scores:
        # Se is also selenium, and FAR a ratio of two proteins.
        is_sure = any(rank_as(p, parts[p]) == 0 for p in ("tpr", "fnr") if p in parts)
        if is_sure or not _has_label(source, free):
            return "points"
    if not names_scores and _holds_measurements(source, free):
        return "class columns"
    if {"positives", "negatives"} <= parts.keys():
        are_counts = _largest_count(source, parts["positives"], parts["negatives"]) > 0
        return "grades" if are_counts or not _has_label(source, free) else "cases"
    if {"positives", "total"} <= parts.keys() and _are_part_and_whole(source, parts):
        return "grades"
    return "cases"


def are_numbers(source: Source, name: str) -> bool:
    """Whether the first cells of a column are numbers or missing, apart from a last remark."""
    cells = first_cells(source, name)
    return all(is_number(cell) or is_missing_number(cell) for cell in cells[:-1] or cells)


def class_pair(names: Sequence[str]) -> list[str]:
    """The columns named after the positives and the negatives, if there is just one of each."""
    negatives = surest("negative scores", names)
    positives = [name for name in surest("positive scores", names) if name not in negatives]
    return [*positives, *negatives] if len(positives) == len(negatives) == 1 else []


def _largest_count(source: Source, *names: str) -> float:
    """The largest of the first values, or 0 unless they could all be counts."""
    values = np.nan_to_num([first_counts(source, name) for name in names], posinf=-1, neginf=-1)
    return 0 if (values % 1).any() or values.min() < 0 else float(values.max())


def _has_label(source: Source, free: Sequence[str]) -> bool:
    columns = describe_columns(source)
    return any(c.plausible_label and c.plausible_group and c.name in free for c in columns)


def _are_part_and_whole(source: Source, parts: Mapping[str, str]) -> bool:
    """Whether two columns count defaults and obligors, rather than a loan's state and amount."""
    names = parts["positives"], parts["total"]
    part, whole = (first_counts(source, name) for name in names)
    if (
        not _largest_count(source, *names)
        or (part > whole).any()
        or announces("identifier", names[1])
    ):
        return False
    return names[0].lower().endswith("s") or len(np.unique(np.nan_to_num(part))) > 2


def _holds_measurements(source: Source, free: Sequence[str]) -> bool:
    """Whether two columns named after the classes hold their scores, and not counts by grade."""
    pair = class_pair(free)
    if not pair or any(announces("count", name) for name in pair):
        return False
    columns = [c for c in describe_columns(source) if c.name in free and c.kind != "empty"]
    others = [column for column in columns if column.name not in pair]
    if any(not c.plausible_score or len(c.levels) == 2 for c in columns if c.name in pair):
        return False
    if surest("grade", (c.name for c in others)) or surest("threshold", (c.name for c in others)):
        return False
    if _has_label(source, [column.name for column in others]):
        return False
    values = np.array([first_numbers(source, name) for name in pair])
    gaps = np.isnan(values)
    # Without grades beside it, 1.234 is a measurement.
    are_whole = _largest_count(source, *pair) > 0 and bool(others or not (values[~gaps] % 1).any())
    names = [c.name for c in others if not c.is_identifier and all(first_cells(source, c.name))]
    if not names and (gaps[0, -1] != gaps[1, -1] or not are_whole):
        return True
    for name in names if are_whole else ():
        steps = np.diff(first_numbers(source, name))
        if not ((steps > 0).any() and (steps < 0).any()):
            return False  # words, or numbers in order, as grades are
    positives, negatives = map(repr, pair)
    raise unclear(
        source,
        f"{listed(pair)} could hold measurements or counts. For measurements, use "
        f"{option('positive_scores', positives)} {option('negative_scores', negatives)}. For "
        f"counts, {'use' if others else 'add a column of grades and use'} "
        f"{option('positives', positives)} {option('negatives', negatives)}.",
    )
