"""Decide which class each column of scores belongs to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from typing import Any

import numpy as np

from rocline.errors import InputError, option
from rocline.phrasing import counted, listed

_REMEDY = f"List the class of each column, in the columns' order, with {option('labels')}."


def column_labels(
    seen: Sequence[Any], names: Sequence[Any] | None, labels: Any, n_columns: int
) -> tuple[list[Any], tuple[str, ...]]:
    """The class of each column, and notes. `seen` are the classes that have rows, sorted."""
    if labels is not None:
        return _given(to_labels(labels, n_columns), seen, names)
    if names is not None:
        if (named := match_names(names, seen)) is not None:
            return named, ()
        if not are_positions(names):
            raise InputError(
                f"The score columns {listed(names)} are not named after the classes, "
                f"{listed(seen)}. {_REMEDY}"
            )
    if len(seen) == n_columns:
        order = f"The columns are taken to follow the sorted labels: {listed(seen)}."
        return list(seen), (order,) if any(isinstance(label, str) for label in seen) else ()
    # Without a 0, the classes could as well be numbered from 1.
    if 0 in seen and set(seen) <= set(range(n_columns)):
        return list(range(n_columns)), ()
    raise InputError(
        f"There are {counted(n_columns, 'score column')} but the labels hold "
        f"{counted(len(seen), 'class', 'classes')}, {listed(seen)}. Pass a column per class. "
        f"{_REMEDY if len(seen) < n_columns else ''}".rstrip()
    )


def to_labels(labels: Any, n_columns: int) -> list[Any]:
    """Check the user's list with a label per column."""
    if isinstance(labels, str | Set) or not hasattr(labels, "__iter__"):
        raise InputError(f"Give {option('labels')} as a list, in the order of the columns.")
    items = labels.tolist() if hasattr(labels, "tolist") else labels
    items = [item.item() if isinstance(item, np.generic) else item for item in items]
    if len(items) != n_columns:
        raise InputError(
            f"There are {counted(n_columns, 'score column')} but {len(items):,} in "
            f"{option('labels')}. Give one for each column."
        )
    if len(set(items)) < len(items):
        raise InputError(f"A class is listed twice in {option('labels')}. List each one once.")
    return items


def match_names(names: Sequence[Any], classes: Sequence[Any]) -> list[Any] | None:
    """The class that each name means, as "p_cat" means "cat", if every class has a column.

    A column that is named after none of `classes` gets the telling part of its name.
    """
    for spell in (_spelled, lambda value: _spelled(value).casefold()):
        class_of = {spell(label): label for label in classes}
        if len(class_of) < len(classes):
            continue
        for stems in _stems(names):
            keys = [spell(stem) for stem in stems]
            if class_of.keys() <= set(keys) and len(set(keys)) == len(keys):
                numbered = not any(isinstance(label, str) for label in classes)
                return [
                    class_of.get(key, int(key) if numbered and key.isdecimal() else stem)
                    for key, stem in zip(keys, stems, strict=True)
                ]
    return None


def class_columns(names: Sequence[str], classes: Sequence[Any]) -> list[list[str]]:
    """Each set of columns that is named after the classes alike, as "cat_prob" and "dog_prob" are.

    The sets that cover the most classes, at least two, are given, each in the order of `names`.
    """
    words = {_spelled(label).casefold() for label in classes}
    families: dict[tuple[str, str], dict[str, str]] = {}
    for name in names:
        text = name.strip().casefold()
        for word in words:
            for found in re.finditer(f"(?=({re.escape(word)}))", text):
                around = text[: found.start(1)], text[found.end(1) :]
                families.setdefault(around, {}).setdefault(word, name)
    most = max(map(len, families.values()), default=0)
    return [list(family.values()) for family in families.values() if len(family) == most > 1]


def telling_parts(names: Sequence[Any]) -> list[str]:
    """The names without the start and end that they all share."""
    *_, shortest = _stems(names)
    return shortest


def are_positions(names: Sequence[Any]) -> bool:
    """Whether the names only count the columns, as "column_0", "column_1" and so on do."""
    stems = telling_parts(names)
    if not all(re.fullmatch(r"\d{1,9}", stem) for stem in stems):
        return False
    first = int(stems[0])
    return first in (0, 1) and list(map(int, stems)) == list(range(first, first + len(stems)))


def _given(
    labels: list[Any], seen: Sequence[Any], names: Sequence[Any] | None
) -> tuple[list[Any], tuple[str, ...]]:
    known = set(labels)
    if unknown := [label for label in seen if label not in known]:
        raise InputError(
            f"The labels hold {listed(unknown)}, which {option('labels')} does not list. "
            "Give each class a column of scores, or leave its rows out."
        )
    named = None if names is None or are_positions(names) else match_names(names, labels)
    if named is None or named == labels:
        return labels, ()
    if list(map(_spelled, named)) != list(map(_spelled, names or ())):
        raise InputError(
            f"The columns' names suggest the classes {listed(named)}, but {option('labels')} gives "
            f"{listed(labels)}. Correct one of them, or pass an array without names."
        )
    return named, ("The columns are named after the classes, so they were matched by name.",)


def _stems(names: Sequence[Any]) -> Iterator[list[str]]:
    """The names, then the names with more and more of their shared start and end cut off."""
    texts = [_spelled(name) for name in names]
    start = _shared_length(texts)
    end = _shared_length([text[start:][::-1] for text in texts])
    for head in range(start + 1):
        for tail in range(end + 1):
            yield [text[head : len(text) - tail] for text in texts]


def _shared_length(texts: Sequence[str]) -> int:
    first, last = min(texts), max(texts)
    return next((at for at, letter in enumerate(first) if letter != last[at]), len(first))


def _spelled(value: Any) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return str(int(value) if whole else value).strip()
