"""Reduce an outcome of several values to two classes, and leave out the labels of neither."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.column import Column
from rocline.phrasing import counted, listed


class OtherLabels(TypedDict, total=False):
    """The options that go with `pos_label` where an outcome has more than two values."""

    neg_label: Any
    against_rest: bool
    ignore_label: Any


LABEL_OPTIONS = ("pos_label", *OtherLabels.__optional_keys__)


class Regrouped(NamedTuple):
    """A column in which each class has one label."""

    column: Column
    unwanted: NDArray[np.bool_]  # the rows of neither class
    left_out: Mapping[Any, int]  # those rows, by label
    seen: frozenset[Any]  # the labels named for a class that the column has


class LabelChoice(NamedTuple):
    """Which labels make up each class, and which are to be ignored."""

    positive: tuple[Any, ...] = ()
    negative: tuple[Any, ...] = ()
    against_rest: bool = False
    ignored: tuple[Any, ...] = ()

    @property
    def regroups(self) -> bool:
        """Whether the classes take more than naming one positive label."""
        return len(self.positive) > 1 or bool(self.negative) or self.against_rest

    @property
    def names(self) -> tuple[Any, Any]:
        """What the positive and the negative class are called once regrouped, where named."""
        return class_name(self.positive), class_name(self.negative)

    def to_options(self) -> dict[str, Any]:
        """The keywords that make this choice."""
        lists = {
            "pos_label": self.positive,
            "neg_label": self.negative,
            "ignore_label": self.ignored,
        }
        options = {
            name: list(each) if len(each) > 1 else class_name(each) for name, each in lists.items()
        }
        return options | {"against_rest": self.against_rest}

    def require_seen(self, seen: Collection[Any]) -> None:
        """Refuse a class that lists a label which no row has, as a misspelt one would."""
        unseen = [label for label in (*self.positive, *self.negative) if label not in seen]
        if unseen and self.regroups:
            raise InputError(
                f"No row is labelled {listed(unseen)}. Correct it, or leave it out of its class."
            )

    def regroup(self, column: Column) -> Regrouped:
        """Give each class one label. A missing label stays missing."""
        ignored = _rows_of(column, self.ignored)
        unwanted = _union(column, ignored.values())
        if not self.regroups:
            left_out = {label: int(np.count_nonzero(rows)) for label, rows in ignored.items()}
            return Regrouped(column, unwanted, left_out, frozenset())
        positive, negative = _rows_of(column, self.positive), _rows_of(column, self.negative)
        seen = frozenset(
            {*positive, *negative, *(column.levels or ())} & {*self.positive, *self.negative}
        )
        is_positive, absent = _union(column, positive.values()), column.missing()
        other = ~_union(column, [is_positive, unwanted, *negative.values()])
        if absent is not None:
            other &= ~absent
        named = self.positive or self.negative
        rest = f"{'not' if len(named) == 1 else 'none of'} {', '.join(map(str, named))}"
        levels = [class_name(side) if side else rest for side in (self.negative, self.positive)]
        codes: NDArray[Any] = is_positive.view(np.int8)
        if self.positive and self.negative:
            unwanted |= other
        elif self.against_rest:
            codes = codes if self.positive else other.view(np.int8)
        else:  # the others keep their labels, so that a stray one is refused as ever
            places, others = column.take(other).coded()
            codes = np.zeros(len(other), np.intp)
            codes[other] = places.astype(np.intp) + 1
            levels = [class_name(named), *others]
        left_out = label_counts(column.take(unwanted))
        return Regrouped(Column(codes, absent, levels), unwanted, left_out, seen)


PLAIN_LABELS = LabelChoice()


def to_label_choice(
    pos_label: Any = None,
    neg_label: Any = None,
    against_rest: bool = False,
    ignore_label: Any = None,
    **unknown: object,
) -> LabelChoice:
    """Check the options, each of which takes one label or a list."""
    refuse_unknown(unknown, LABEL_OPTIONS)
    if pos_label is None and neg_label is None and ignore_label is None and not against_rest:
        return PLAIN_LABELS
    choice = LabelChoice(
        _labels(pos_label, "pos_label"),
        _labels(neg_label, "neg_label"),
        bool(against_rest),
        _labels(ignore_label, "ignore_label"),
    )
    named = (*choice.positive, *choice.negative, *choice.ignored)
    if len(set(named)) < len(named):
        twice = next(label for label in named if named.count(label) > 1)
        raise InputError(f"The label {twice!r} is named for two parts. Choose one for each label.")
    if against_rest and bool(choice.positive) == bool(choice.negative):
        raise InputError(
            f"{option('against_rest', 'True')} sets one class against all other labels. Name just "
            f"that class, with {option('pos_label')} or {option('neg_label')}."
        )
    return choice


def class_name(labels: Sequence[Any]) -> Any:
    """What a class is called: its one label, or "mild or severe"; None without labels."""
    return " or ".join(map(str, labels)) if len(labels) > 1 else next(iter(labels), None)


def label_counts(column: Column) -> dict[Any, int]:
    """How many rows hold each label that occurs."""
    absent = column.missing()
    codes, levels = (column if absent is None else column.take(~absent)).coded()
    return {levels[code]: n for code, n in enumerate(np.bincount(codes).tolist()) if n}


def left_out_notes(left_out: Mapping[Any, int]) -> tuple[str, ...]:
    """The note that rows of neither class were left out, if any were."""
    rows = counted(sum(left_out.values()), "row")
    return (f"Left out {rows} labelled {listed(list(left_out))}.",) if left_out else ()


def _labels(given: Any, name: str) -> tuple[Any, ...]:
    if given is None:
        return ()
    given = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(given, list | tuple | set | frozenset | range):
        return (given,)
    labels = [label.item() if isinstance(label, np.generic) else label for label in given]
    if not labels or any(np.ndim(label) or label is None for label in labels):
        raise InputError(f"Give {option(name)} as one label, or as a list of one or more labels.")
    unordered = isinstance(given, set | frozenset)
    return tuple(dict.fromkeys(sorted(labels, key=str) if unordered else labels))


def _rows_of(column: Column, labels: Sequence[Any]) -> dict[Any, NDArray[np.bool_]]:
    """The rows of each of the labels that has any."""
    found = {}
    code_of = {level: code for code, level in enumerate(column.levels or ())}
    for label in labels:
        rows = column.values == (label if column.levels is None else code_of.get(label, -2))
        if column.absent is not None:
            rows &= ~column.absent
        if rows.any():
            found[label] = rows
    return found


def _union(column: Column, masks: Iterable[NDArray[np.bool_]]) -> NDArray[np.bool_]:
    union = np.zeros(len(column.values), np.bool_)
    for mask in masks:
        union |= mask
    return union
