"""Check each batch by the rules of `roc`, and account for every row across batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.labels import Classes, choose_classes, require_both, split_classes
from rocline.inputs.outcomes import LabelChoice, OtherLabels, left_out_notes, to_label_choice
from rocline.inputs.rows import Rows, dropped_notes, to_rows
from rocline.inputs.scores import Direction, to_order, to_scores
from rocline.inputs.weights import MOST_CASES
from rocline.streaming.runs import Run
from rocline.streaming.values import Scale, lasting_scores


class Rules(NamedTuple):
    """The options of `roc` that hold for all batches."""

    choice: LabelChoice
    direction: Direction
    order: tuple[Any, ...] | None
    missing: str

    def to_options(self) -> dict[str, Any]:
        """The keywords that make these rules."""
        own = {"direction": self.direction, "order": self.order, "missing": self.missing}
        return self.choice.to_options() | own


def to_rules(
    pos_label: Any,
    direction: str,
    order: Sequence[Any] | None,
    missing: str,
    **labels: Unpack[OtherLabels],
) -> Rules:
    """Check the options before any row is read."""
    to_rows({"y_true": ()}, missing=missing)
    checked = to_scores(Column(np.empty(0)), "y_score", direction).direction
    return Rules(to_label_choice(pos_label, **labels), checked, to_order(order), missing)


@dataclass(frozen=True)
class Ledger:
    """What is known of some rows besides their scores."""

    cases: Mapping[Any, int] = field(default_factory=dict)  # by label
    scale: Scale | None = None
    n_dropped: int = 0  # rows with a missing value
    n_unused: int = 0  # rows of zero weight or frequency
    reader_notes: tuple[str, ...] = ()
    other_labels: Mapping[Any, int] = field(default_factory=dict)  # rows of neither class
    seen: frozenset[Any] = frozenset()  # the labels named for a class that some row has

    def plus(self, other: Ledger, choice: LabelChoice) -> Ledger:
        """The ledger of both sets of rows, if they can be pooled."""
        if self.scale and other.scale and self.scale != other.scale:
            raise InputError(
                f"Some scores are {self.scale} and others are {other.scale}. Give them one type "
                f"or, for ratings, list them all with {option('order')}."
            )
        cases = dict(self.cases)
        for label, count in other.cases.items():
            cases[label] = cases.get(label, 0) + count
        if len(cases) > len(self.cases):
            choose_classes(list(cases), *choice.names)
        if sum(cases.values()) > MOST_CASES:
            raise InputError(f"The rows add up to more than the limit of {MOST_CASES:.0e} cases.")
        return Ledger(
            cases,
            self.scale or other.scale,
            self.n_dropped + other.n_dropped,
            self.n_unused + other.n_unused,
            self.reader_notes + other.reader_notes,
            Counter(self.other_labels) + Counter(other.other_labels)
            if other.other_labels
            else self.other_labels,
            self.seen | other.seen,
        )

    def classes(self, choice: LabelChoice) -> Classes:
        """The two classes, both of which must have rows."""
        choice.require_seen(self.seen)
        labels = list(self.cases)
        classes = choose_classes(labels, *choice.names) if labels else Classes(None, None)
        require_both(classes, self.n_dropped, self.n_unused, sum(self.other_labels.values()))
        return classes

    @property
    def notes(self) -> tuple[str, ...]:
        return (
            *dict.fromkeys(self.reader_notes),
            *dropped_notes(self.n_dropped),
            *left_out_notes(self.other_labels),
        )


def split(rows: Rows, rules: Rules) -> tuple[dict[Any, Run], Ledger]:
    """Copy checked rows, whose columns are the label and the score, into a run per label."""
    (_, labels), (score_name, scores) = rows.columns.items()
    left_out = rows.n_dropped, rows.n_unused, (), rows.other_labels, rows.seen
    if not len(labels.values):
        return {}, Ledger({}, None, *left_out)
    positive, classes = split_classes(labels, *rules.choice.names)
    values, scale = lasting_scores(scores, score_name, rules.order)
    weight: NDArray[Any] | None = rows.weight
    if weight is not None and rows.frequency is not None:
        weight = weight * rows.frequency
    both = Run(values, rows.frequency, weight, None, rows.weight_unit)
    runs = {
        label: both.take(mask.nonzero()[0])
        for label, mask in ((classes.negative, ~positive), (classes.positive, positive))
        if label is not None
    }
    cases = {label: run.cases for label, run in runs.items()}
    return runs, Ledger(cases, scale, *left_out)
