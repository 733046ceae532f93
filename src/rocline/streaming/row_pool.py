"""What an accumulator holds for several classes or labels: every row, with all its scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rocline.analyses.classes.class_scores import ClassScores
from rocline.analyses.classes.columns import named_scores
from rocline.analyses.classes.scored_rows import ScoredRows, class_rows, joined_rows, label_rows
from rocline.errors import InputError, option
from rocline.inputs.labels import choose_classes
from rocline.inputs.matching import to_labels
from rocline.phrasing import counted, listed
from rocline.streaming.ledger import Rules


class RowPool:
    """Checked batches. The averages' intervals need a row's scores together, so none is merged."""

    def __init__(self, rules: Rules, several_labels: bool, labels: Sequence[Any] | None) -> None:
        self._rules, self._several_labels, self._labels = rules, several_labels, labels
        self._batches: list[ScoredRows] = []
        self._found: dict[Any, None] = {}

    def update(self, y_true: Any, y_scores: Any, sample_weight: Any, frequency: Any) -> None:
        """Check a batch, and keep it."""
        options: Any = {"sample_weight": sample_weight, "frequency": frequency}
        options["missing"] = self._rules.missing
        if self._several_labels:
            self.add([label_rows(y_true, y_scores, self._rules.choice, options)])
        else:
            self.add(class_rows(y_true, {"y_scores": y_scores}, self._rules.choice, options))

    def add(self, batches: Sequence[ScoredRows]) -> None:
        """Keep checked batches, unless they do not go with the earlier ones."""
        if not batches:
            return
        first = (self._batches or batches)[0]
        count = len(first.scores)
        for batch in batches:
            if (len(batch.scores), batch.names) != (count, first.names):
                raise InputError(
                    f"Earlier batches have {_columns(first)}, and this has {_columns(batch)}. "
                    "Give all the same columns, in the same order."
                )
        found = self._found | {label: None for batch in batches for label in batch.found}
        if len(found) > len(self._found) or not self._batches:
            self._check_labels(list(found), count)
        self._found = found
        self._batches += batches

    def contents(self) -> list[ScoredRows]:
        """All rows as one batch, or none."""
        if len(self._batches) > 1:
            self._batches = [joined_rows(self._batches)]
        return list(self._batches)

    def class_scores(self) -> ClassScores:
        """All rows, with the class of each column."""
        if not self._batches:
            raise InputError("There are no rows to analyse. Add a batch with update.")
        return named_scores(self.contents()[0], self._labels, self._rules.direction)

    def __str__(self) -> str:
        if not self._batches:
            return "no cases"
        size = sum(batch.scores.shape[1] for batch in self._batches)
        return f"{counted(size, 'row')} of {_columns(self._batches[0])}"

    def _check_labels(self, found: list[Any], count: int) -> None:
        allowed = found if self._labels is None else to_labels(self._labels, count)
        if self._several_labels:
            values_of: dict[str, list[Any]] = {}
            for title, value in found:
                values_of.setdefault(title, []).append(value)
            for values in values_of.values():
                choose_classes(values, *self._rules.choice.names)
        elif len(found) > count or not set(found) <= set(allowed):
            raise InputError(
                f"The labels are {listed(found)}, and not each has one of the {count:,} columns. "
                f"Leave the others out with {option('ignore_label')}."
            )


def _columns(batch: ScoredRows) -> str:
    return (
        f"the columns {listed(batch.names)}"
        if batch.names
        else counted(len(batch.scores), "column")
    )
