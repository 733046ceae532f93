"""Line up columns of one length and keep the rows that count."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.containers import require_same_row_order, to_column
from rocline.inputs.outcomes import PLAIN_LABELS, LabelChoice, left_out_notes
from rocline.inputs.weights import rescaled, to_amounts
from rocline.phrasing import counted


class Rows(NamedTuple):
    """Columns with no missing value and no row of zero weight. They may be left with no rows."""

    columns: dict[str, Column]
    weight: NDArray[np.float64] | None = None  # in multiples of weight_unit
    frequency: NDArray[np.int64] | None = None
    weight_unit: float = 1.0
    kept: NDArray[np.bool_] | None = None  # which of the given rows these are; None for all
    n_dropped: int = 0  # rows left out for a missing value
    first_missing: tuple[str, int] | None = None  # the column and row of the first of those
    choice: LabelChoice = PLAIN_LABELS
    other_labels: Mapping[Any, int] = {}  # rows left out for a label of neither class, by label
    seen: frozenset[Any] = (
        frozenset()
    )  # the labels that the choice names for a class, and rows have

    @property
    def notes(self) -> tuple[str, ...]:
        return dropped_notes(self.n_dropped) + left_out_notes(self.other_labels)

    @property
    def n_unused(self) -> int:
        """How many rows were left out for their zero weight or frequency."""
        if self.kept is None:
            return 0
        left_out = len(self.kept) - int(np.count_nonzero(self.kept))
        return left_out - self.n_dropped - sum(self.other_labels.values())


def dropped_notes(n_dropped: int) -> tuple[str, ...]:
    """The note that rows with a missing value were left out, if any were."""
    return (f"Left out {counted(n_dropped, 'row')} with a missing value.",) if n_dropped else ()


def to_rows(
    inputs: Mapping[str, Any],
    *,
    sample_weight: Any = None,
    frequency: Any = None,
    missing: str = "raise",
    first_row: int = 0,
    choice: LabelChoice = PLAIN_LABELS,
) -> Rows:
    """Check the named `inputs` together. Messages use their names, and count from `first_row`.

    `choice` applies to the first input. The rows that it leaves out may lack other values.
    """
    if missing not in ("raise", "drop"):
        raise InputError(f"missing={missing!r} is unknown. Use 'raise' or 'drop'.")
    given = dict(inputs)
    if sample_weight is not None:
        given["sample_weight"] = sample_weight
    if frequency is not None:
        given["frequency"] = frequency
    columns = {name: to_column(data, name) for name, data in given.items()}
    if not _common_length(columns):
        return Rows({name: columns[name] for name in inputs}, choice=choice)
    require_same_row_order(given)

    unused, amounts = None, {}
    other_labels: Mapping[Any, int] = {}
    seen: frozenset[Any] = frozenset()
    if choice is not PLAIN_LABELS and (choice.regroups or choice.ignored):
        name = next(iter(columns))
        columns[name], unwanted, other_labels, seen = choice.regroup(columns[name])
        unused = unwanted if other_labels else None
    for name in ("sample_weight", "frequency") if len(given) > len(inputs) else ():
        if name in columns:
            whole = name == "frequency"
            amounts[name] = to_amounts(columns[name], name, whole=whole, first_row=first_row)
            columns[name] = Column(amounts[name].values)
            if not amounts[name].least:
                unused = _either(unused, columns[name].values == 0)
    incomplete = first_missing = None
    for name, column in columns.items():
        absent = amounts[name].absent if name in amounts else column.missing()
        if absent is None or not (absent := absent if unused is None else absent & ~unused).any():
            continue
        row = first_row + int(absent.argmax())
        if missing == "raise":
            raise InputError(
                f"{name} has {counted(np.count_nonzero(absent), 'missing value')} (NaN or null), "
                f"the first at row {row} (counting from 0). Fill them in, or leave "
                f"those rows out with {option('missing', repr('drop'))}."
            )
        incomplete = _either(incomplete, absent)
        if first_missing is None or row < first_missing[1]:
            first_missing = (name, row)

    left_out = unused if incomplete is None else _either(unused, incomplete)
    kept = None if left_out is None else ~left_out
    if kept is not None:
        # A mask is quicker, and needs no memory, where rows are left out in long runs or rarely.
        changes = np.count_nonzero(kept[1:] != kept[:-1])
        positions = kept if changes * 64 < len(kept) else np.flatnonzero(kept)
        columns = {name: column.take(positions) for name, column in columns.items()}
    weight = None if sample_weight is None else columns.pop("sample_weight").values
    counts = None if frequency is None else columns.pop("frequency").values
    unit = 1.0
    if weight is not None and len(weight):
        weight, unit = rescaled(weight, amounts["sample_weight"].largest if kept is None else None)
    n_dropped = 0 if incomplete is None else int(np.count_nonzero(incomplete))
    return Rows(
        columns, weight, counts, unit, kept, n_dropped, first_missing, choice, other_labels, seen
    )


def _common_length(columns: Mapping[str, Column]) -> int:
    first = next(iter(columns))
    size = len(columns[first].values)
    for name, column in columns.items():
        if (length := len(column.values)) != size:
            raise InputError(
                f"{first} has {counted(size, 'row')} but {name} has {length:,}. "
                "Pass columns of one length."
            )
    return size


def _either(mask: NDArray[np.bool_] | None, other: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return other if mask is None else mask | other
