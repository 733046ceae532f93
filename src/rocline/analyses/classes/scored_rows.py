"""Check rows that have a score per class or label, whether all at once or batch by batch."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.classes.class_scores import RowOptions, checked_rows, require_aligned
from rocline.errors import InputError
from rocline.inputs.column import Column
from rocline.inputs.containers import to_cells, to_column
from rocline.inputs.groups import distinct
from rocline.inputs.labels import split_classes
from rocline.inputs.matching import are_positions, telling_parts
from rocline.inputs.matrix import Matrix, members, named_columns, to_grid, to_matrix
from rocline.inputs.outcomes import PLAIN_LABELS, LabelChoice
from rocline.inputs.rows import Rows
from rocline.phrasing import counted, listed


class ScoredRows(NamedTuple):
    """Checked rows whose columns are not yet matched to classes. They own their arrays."""

    scores: NDArray[Any]  # columns x rows
    truth: NDArray[Any]  # each row's place in `found` or, for several labels, flags like `scores`
    known: NDArray[np.bool_] | None  # flags like `scores`, if labels have gaps
    weight: NDArray[np.float64] | None  # in multiples of weight_unit
    frequency: NDArray[np.int64] | None
    weight_unit: float
    names: tuple[Any, ...] | None  # of the columns
    found: tuple[Any, ...]  # the classes or, for several labels, pairs of a title and a value
    n_dropped: int  # rows with a missing value
    ignored: Mapping[Any, int]  # rows, by label


def class_rows(
    y_true: Any, models: Mapping[str, Any], choice: LabelChoice, options: RowOptions
) -> list[ScoredRows]:
    """Check a class per row, and each of the named score matrices, on the rows that all have."""
    shape: tuple[int, ...] = tuple(getattr(y_true, "shape", ()))
    if all(len(getattr(data, "shape", ())) > 2 for data in models.values()):
        models = {name: _by_pixel(data, shape, name) for name, data in models.items()}
        y_true, options = to_cells(y_true).reshape(-1), _flat_amounts(options, shape)
    elif len(shape) == 2 and shape[1] > 1:
        raise InputError(
            f"y_true has shape {shape}. Pass one label per row, such as y_true.argmax(axis=1), or "
            "use rocline.multilabel for an indicator matrix."
        )
    indexed = {
        title: part for name, data in models.items() for title, part in members(data, name).items()
    }
    require_aligned({"y_true": y_true} | indexed, options)
    inputs, checked = {"y_true": y_true}, []
    for name, data in models.items():
        matrix = to_matrix(data, name)
        scores, gaps = _score_cells(matrix, name)
        inputs[name] = _marker(scores, None if gaps is None else gaps.any(axis=0))
        checked.append((scores, matrix.names))
    rows = checked_rows(inputs, options, choice)
    column = rows.columns["y_true"]
    codes, found = (
        distinct(column, as_numbers=False)
        if len(column.values)
        else (column.values.astype(np.intp), np.empty(0))
    )
    return [
        _scored(rows, _kept(scores, rows), codes, None, names, tuple(found.tolist()))
        for scores, names in checked
    ]


def label_rows(y_true: Any, y_scores: Any, choice: LabelChoice, options: RowOptions) -> ScoredRows:
    """Check an indicator and a score per row and label. A gap costs only its own label the row."""
    if isinstance(y_scores, list) and y_scores and getattr(y_scores[0], "shape", ())[1:] == (2,):
        y_scores = np.column_stack([each[:, 1] for each in y_scores])  # a multi-output classifier's
    require_aligned(members(y_true, "y_true") | members(y_scores, "y_scores"), options)
    matrix = to_matrix(y_scores, "y_scores")
    scores, gaps = _score_cells(matrix, "y_scores")
    parts, names = _indicators(y_true, scores.shape)
    if (order := _partners(names, matrix.names)) is not None:
        scores, gaps = scores[order], None if gaps is None else gaps[order]

    wanted, known = np.ones((2, *scores.shape), np.bool_)
    markers, flags = {}, [each.reshape(len(parts), -1) for each in (wanted, known)]
    for title, own_wanted, own_known in zip(parts, *flags, strict=True):
        if choice is not PLAIN_LABELS:
            parts[title], unwanted, *_ = choice.regroup(parts[title])
            own_wanted &= ~unwanted
        if (absent := parts[title].missing()) is not None:
            own_known &= ~absent
            markers[title] = _marker(scores, absent.reshape(-1, scores.shape[1]).any(axis=0))
    known &= wanted
    if gaps is not None:
        known &= ~gaps
    lacking = None if gaps is None else (gaps & wanted).any(axis=0)
    if options.get("missing") == "drop":
        markers, lacking = {}, ~known.any(axis=0) & wanted.any(axis=0)
    rows = checked_rows(markers | {"y_scores": _marker(scores, lacking)}, options)
    if rows.kept is not None:
        known &= rows.kept

    truth, found = np.zeros(scores.shape, np.bool_), []
    for title, own_truth, own_known in zip(
        parts, truth.reshape(len(parts), -1), flags[1], strict=True
    ):
        if count := np.count_nonzero(own_known):
            cells: Any = slice(None) if count == len(own_known) else own_known.nonzero()[0]
            try:
                own_truth[cells], classes = split_classes(parts[title].take(cells), *choice.names)
            except InputError as error:
                raise error.within(title) from None
            found += [(title, label) for label in classes if label is not None]
    scores, truth, known = (_kept(cells, rows) for cells in (scores, truth, known))
    return _scored(
        rows, scores, truth, None if known.all() else known, names or matrix.names, tuple(found)
    )


def joined_rows(batches: Sequence[ScoredRows]) -> ScoredRows:
    """One or more batches with the same columns, end to end."""
    first, unit = batches[0], max(batch.weight_unit for batch in batches)
    found = tuple(dict.fromkeys(label for batch in batches for label in batch.found))
    place_of = {label: place for place, label in enumerate(found)}

    def truth(batch: ScoredRows) -> NDArray[Any]:
        if batch.truth.ndim == 2:
            return batch.truth
        return np.array([place_of[label] for label in batch.found], np.intp).take(batch.truth)

    def joined(name: str, dtype: type) -> Any:
        """Where only some batches have this array, it is 1 in the others."""
        arrays = [getattr(batch, name) for batch in batches]
        if all(array is None for array in arrays):
            return None
        for place, batch in enumerate(batches):
            if arrays[place] is None:
                arrays[place] = np.ones(batch.scores.shape[name != "known" :], dtype)
            if name == "weight":
                arrays[place] = arrays[place] * (batch.weight_unit / unit)
        return np.concatenate(arrays, axis=-1)

    return ScoredRows(
        np.concatenate([batch.scores for batch in batches], axis=1),
        np.concatenate(list(map(truth, batches)), axis=-1),
        joined("known", np.bool_),
        joined("weight", np.float64),
        joined("frequency", np.int64),
        unit,
        first.names,
        found,
        sum(batch.n_dropped for batch in batches),
        sum((Counter(batch.ignored) for batch in batches if batch.ignored), Counter()),
    )


def _scored(
    rows: Rows,
    scores: NDArray[Any],
    truth: NDArray[Any],
    known: NDArray[np.bool_] | None,
    names: Sequence[Any] | None,
    found: tuple[Any, ...],
) -> ScoredRows:
    amounts = copy.copy(rows.weight), copy.copy(rows.frequency), rows.weight_unit
    named = None if names is None else tuple(names)
    return ScoredRows(
        scores, truth, known, *amounts, named, found, rows.n_dropped, dict(rows.other_labels)
    )


def _score_cells(matrix: Matrix, name: str) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    if matrix.ranked:
        raise InputError(f"{name} holds ratings or exact decimals. Convert them to floats.")
    scores = matrix.columns()
    return scores, matrix.gaps(scores)


def _marker(scores: NDArray[Any], incomplete: Any) -> Column:
    """A column that stands for a matrix in the checks of rows."""
    return Column(np.zeros(scores.shape[1], np.bool_), incomplete)


def _kept(cells: NDArray[Any], rows: Rows) -> NDArray[Any]:
    return cells if rows.kept is None else cells.compress(rows.kept, axis=1)


def _by_pixel(scores: Any, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    """Scores for a mask of `shape`, with the classes second or last, as a row per pixel."""
    cells = to_cells(scores)
    axes = [
        axis
        for axis in (1, cells.ndim - 1)
        if cells.shape[:axis] + cells.shape[axis + 1 :] == shape
    ]
    if len(axes) != 1:
        raise InputError(
            f"y_true has shape {shape} and {name} {cells.shape}, which do not tell the axis of "
            "the classes. Pass a label per pixel, and scores with a column per class."
        )
    return np.moveaxis(cells, axes[0], -1).reshape(-1, cells.shape[axes[0]])


def _flat_amounts(options: RowOptions, shape: tuple[int, ...]) -> Any:
    return {
        name: to_cells(value).reshape(-1) if tuple(getattr(value, "shape", ())) == shape else value
        for name, value in options.items()
    }


def _indicators(y_true: Any, shape: tuple[int, ...]) -> tuple[dict[str, Column], list[Any] | None]:
    """A column of cells for each column of a frame, or one for a whole array; and their names."""
    named = named_columns(y_true, "y_true")
    if named is None:
        grid = Matrix(to_grid(y_true, "y_true"))
        cells = y_true.T if np.ma.is_masked(y_true) else grid.columns()
        sizes, count = {cells.shape[1]}, len(cells)
        parts = {"y_true": to_column(cells.reshape(-1), "y_true")}
    else:
        parts = {title: to_column(data, title) for title, data in members(named, "y_true").items()}
        sizes, count = {len(column.values) for column in parts.values()}, len(parts)
    if count != shape[0] or sizes != {shape[1]}:
        raise InputError(
            f"y_scores has {counted(shape[1], 'row')} and {counted(shape[0], 'column')}, but "
            "y_true does not. Pass an indicator for each score."
        )
    return parts, None if named is None else list(named)


def _partners(names: Sequence[Any] | None, scores: Sequence[Any] | None) -> list[int] | None:
    """The score column of each indicator, if their names tell; None to pair them by position."""
    if names is None or scores is None:
        return None
    place_of = {stem: place for place, stem in enumerate(telling_parts(scores))}
    stems = telling_parts(names)
    if sorted(stems) == sorted(place_of):
        return [place_of[stem] for stem in stems]
    if set(names) & set(scores) and not are_positions(scores):
        raise InputError(
            f"y_true has the columns {listed(names)} but y_scores has {listed(scores)}. "
            "Give both the same names, or pass arrays to pair the columns by position."
        )
    return None
