"""Turn tables of grades, of thresholds and of a column per class into rows with a label."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.rows import dropped_notes
from rocline.io.exact import joined
from rocline.io.layout import checks
from rocline.io.source import Cells
from rocline.phrasing import counted


class Stacked(NamedTuple):
    """The rows of the positives, then those of the negatives."""

    columns: Mapping[str, Column]
    labels: Column  # its levels name the positive class, then the negative one
    frequency: NDArray[Any] | None = None
    n_left_out: int = 0  # rows of the table
    notes: tuple[str, ...] = ()


def from_class_columns(cells: Cells, positives: str, negatives: str) -> Stacked:
    """A column per class, which may differ in length, as one column under the first name."""
    parts = [
        cells[name].take(np.flatnonzero(checks.present(cells[name])))
        for name in (positives, negatives)
    ]
    codes = np.repeat([0, 1], [len(part.values) for part in parts])
    return Stacked(
        {positives: joined(parts, positives)}, Column(codes, None, [positives, negatives])
    )


def from_grades(
    cells: Cells, grades: Sequence[str], positives: str, other: str, *, is_total: bool
) -> Stacked:
    """Two rows per grade. `other` counts the negatives or, if `is_total`, both classes."""
    for name in grades:
        checks.require_grades(cells, name, positives, other)
    needed = [checks.present(cells[name]) for name in (*grades, positives, other)]
    rows = np.flatnonzero(np.all(needed, axis=0))
    counts = [cells[name].values[rows] for name in (positives, other)]
    if is_total:
        if (short := counts[1] < counts[0]).any():
            place = cells.place(int(rows[short.argmax()]), other)
            raise InputError(f"{place} is a total, but is less than {positives!r}. Correct it.")
        counts[1], other = counts[1] - counts[0], f"{other} less {positives}"
    columns = {name: column.take(rows) for name, column in cells.items()}
    n_left_out = cells.n_rows - len(rows)
    return _twice(columns, dict(zip((positives, other), counts, strict=True)), n_left_out)


def from_thresholds(cells: Cells, threshold: str, names: Sequence[str], *, lower: bool) -> Stacked:
    """The cases between thresholds, from the columns of TP, FP, FN and TN at each."""
    for name in names:
        checks.require_amounts(cells, name, whole=True)
    needed = [checks.present(cells[name]) for name in (threshold, *names)]
    rows = np.flatnonzero(np.all(needed, axis=0))
    if not len(rows) or cells[threshold].levels is not None:
        raise InputError(f"No row has a number in {threshold!r} and all four counts.")
    scores = cells[threshold].values[rows]
    tp, fp, fn, tn = (cells[name].values.astype(np.float64) for name in names)
    # From the strictest threshold, with the fewest cases called positive.
    order = np.argsort(scores, kind="stable")[:: 1 if lower else -1]
    rows, scores = rows[order], scores[order]
    counts = {}
    for name, other, called, total in (
        (names[0], names[2], tp[rows], (tp + fn)[rows]),
        (names[1], names[3], fp[rows], (fp + tn)[rows]),
    ):
        if (differs := total != total[0]).any():
            raise InputError(
                f"{cells.place(int(rows[differs.argmax()]), name)}: {name} + {other} is "
                f"{total[differs.argmax()]:,.0f}, but {total[0]:,.0f} in another row. Each row "
                "must count the same cases; keep the rows of one score and one sample."
            )
        steps = np.diff(called)
        if (wrong := (steps < 0) | ((steps > 0) & (scores[1:] == scores[:-1]))).any():
            raise InputError(
                f"{cells.place(int(rows[wrong.argmax() + 1]), name)} does not follow from the "
                "stricter thresholds: a looser one calls at least as many cases positive, and an "
                "equal one as many. Correct it, or keep the rows of one score."
            )
        counts[f"{name} + {other}"] = np.diff(called, prepend=0, append=total[0]).astype(np.int64)
    beyond = sum(int(each[-1]) for each in counts.values())
    if beyond:
        scores = np.append(scores, np.inf if lower else -np.inf)
    else:
        counts = {name: each[:-1] for name, each in counts.items()}
    stacked = _twice({threshold: Column(scores)}, counts, cells.n_rows - len(rows))
    note = (
        f"No threshold calls the last {counted(beyond, 'case')} positive; they tie at {scores[-1]}."
    )
    return stacked._replace(notes=(*stacked.notes, note)) if beyond else stacked


def _twice(
    columns: Mapping[str, Column], counts: Mapping[str, NDArray[Any]], n_left_out: int
) -> Stacked:
    for name, count in counts.items():
        if not count.any():
            raise InputError(f"{name!r} counts no cases. A curve needs both classes.")
    rows = np.arange(len(count))
    return Stacked(
        {name: column.take(np.tile(rows, 2)) for name, column in columns.items()},
        Column(np.repeat([0, 1], len(rows)), None, list(counts)),
        np.concatenate(list(counts.values())),
        n_left_out,
        dropped_notes(n_left_out),
    )
