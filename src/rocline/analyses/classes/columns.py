"""Give each column of scores its class or label, and leave out those that have no curve."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.classes.class_scores import ClassScores
from rocline.analyses.classes.scored_rows import ScoredRows
from rocline.errors import InputError, option
from rocline.inputs.matching import are_positions, column_labels, to_labels
from rocline.inputs.outcomes import left_out_notes
from rocline.inputs.rows import dropped_notes
from rocline.inputs.scores import Direction
from rocline.phrasing import listed

_ROWS_LOOKED_AT = 1000


def named_scores(rows: ScoredRows, labels: Any, direction: Direction) -> ClassScores:
    """The rows, with each column's class taken from `labels`, from its name or from its place."""
    notes = dropped_notes(rows.n_dropped) + left_out_notes(rows.ignored)
    count, size = rows.scores.shape
    if not size:
        raise InputError(" ".join(("There are no rows to analyse.", *notes)))
    truth = rows.truth
    if truth.ndim == 2:
        columns = _label_names(list(rows.names or range(count)), labels, rows.names)
    else:
        columns, remarks = column_labels(_plain_order(list(rows.found)), rows.names, labels, count)
        place_of = {label: place for place, label in enumerate(columns)}
        truth = np.array([place_of[label] for label in rows.found], np.min_scalar_type(count))[
            truth
        ]
        notes += remarks + logit_notes(rows.scores)
    amounts = rows.weight, rows.frequency, rows.weight_unit
    return ClassScores(tuple(columns), rows.scores, truth, direction, *amounts, notes, rows.known)


def without_empty(classes: ClassScores, skip_empty: bool) -> ClassScores:
    """Refuse classes that lack positives or negatives or, if `skip_empty`, leave them out."""
    n_pos, truth, known = classes.totals(None), classes.truth, classes.known
    used = (n_pos > 0) & (n_pos < classes.known_totals(None))
    if not used.any():
        if truth.ndim == 2 or not len(truth):
            raise InputError("No label has both positive and negative rows, so there is no curve.")
        only = classes.labels[truth[0]]
        raise InputError(f"There is only one class: every label is {only!r}. It takes two.")
    fault = "no rows" if truth.ndim == 1 else "no positive rows or no negative rows"
    notes = _skipped_notes(classes.labels, used, fault, skip_empty)
    if not used.all():
        classes = dataclasses.replace(
            classes,
            labels=tuple(label for label, keep in zip(classes.labels, used, strict=True) if keep),
            scores=classes.scores[used],
            truth=truth[used]
            if truth.ndim == 2
            else (used.cumsum() - 1).astype(truth.dtype)[truth],
            known=None if known is None else known[used],
        )
    if (known := classes.known) is not None and (n_gaps := known.size - np.count_nonzero(known)):
        notes += (
            f"Each label keeps its own rows: {n_gaps:,} of {known.size:,} cells are missing or "
            "ignored, and are left out.",
        )
    return dataclasses.replace(classes, notes=classes.notes + notes)


def _plain_order(labels: list[Any]) -> list[Any]:
    """As classifiers order their columns, whatever order a categorical type gives the labels."""
    try:
        return sorted(labels)
    except TypeError:
        return labels


def _label_names(own: list[Any], labels: Any, names: Sequence[Any] | None) -> list[Any]:
    """`labels` names the columns in order, but never takes one column's name for another."""
    wanted = to_labels(own if labels is None else labels, len(own))
    moved = any(label != name and label in own for label, name in zip(wanted, own, strict=True))
    if moved and names is not None and not are_positions(names):
        raise InputError(
            f"The columns are named {listed(own)}, but {option('labels')} gives {listed(wanted)}. "
            "Leave it out, or pass arrays without names."
        )
    return wanted


def _skipped_notes(
    labels: Sequence[Any], used: NDArray[np.bool_], fault: str, skip_empty: bool
) -> tuple[str, ...]:
    empty = [labels[place] for place in np.flatnonzero(~used).tolist()]
    if not empty:
        return ()
    one = len(empty) == 1
    fact = f"{'Class' if one else 'Classes'} {listed(empty)} {'has' if one else 'have'} {fault}"
    if not skip_empty:
        raise InputError(
            f"{fact}, so no curve. Skip {'it' if one else 'them'} with "
            f"{option('skip_empty', 'True')}."
        )
    return (f"{fact}, and {'is' if one else 'are'} left out of every metric.",)


def logit_notes(scores: NDArray[Any]) -> tuple[str, ...]:
    """A note if the scores, with a row per class, have both signs."""
    some = scores[:, :_ROWS_LOOKED_AT]
    if some.min() >= 0 or some.max() <= 0:  # probabilities, votes or log-probabilities
        return ()
    return (
        "The scores are not probabilities. Each column is ranked as given: a softmax would "
        "reorder the rows, and so change the AUCs.",
    )
