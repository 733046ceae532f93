"""What each column holds, and which parts it could play."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.notation import LIMIT_SIGNS, Written, written
from rocline.io.grid import SAMPLE_ROWS
from rocline.io.layout.headers import announces
from rocline.io.source import Source
from rocline.io.spelling import is_missing_label, is_missing_number, label_key, text_of, tidy
from rocline.results import Result

MOST_LEVELS = 30


@dataclass(frozen=True, repr=False)
class ColumnSummary(Result):
    """Judged from the first thousand rows, and from later ones where those are all alike."""

    name: str
    kind: Literal["number", "text", "empty"]
    levels: tuple[str, ...]  # in order of appearance; empty if there are more than MOST_LEVELS
    is_identifier: bool
    plausible_label: bool
    plausible_score: bool
    plausible_group: bool


def describe_columns(source: Source) -> tuple[ColumnSummary, ...]:
    """A summary of each of `source.columns`."""
    cells = zip(*source.preview(SAMPLE_ROWS), strict=True)
    texts = dict(zip(source.columns, map(list, cells), strict=True))
    if not source.previews_all:
        _add_later_values(source, texts)
    return tuple(
        _summarise(name, column, source.is_ordered(name)) for name, column in texts.items()
    )


def describe_column(source: Source, name: str) -> ColumnSummary:
    """A summary of one column, from its first rows alone."""
    return _summarise(name, first_cells(source, name), source.is_ordered(name))


def first_cells(source: Source, name: str) -> list[str]:
    """The first thousand cells of a column."""
    return [cell for (cell,) in source.preview(SAMPLE_ROWS, [name])]


def first_numbers(source: Source, name: str) -> NDArray[np.float64]:
    """`first_cells` as numbers, with NaN for any other cell."""
    numbers = map(written, first_cells(source, name))
    return np.array([float(number.plain) if number else np.nan for number in numbers])


def first_counts(source: Source, name: str) -> NDArray[np.float64]:
    """`first_numbers` of a column that is named as counts, in which 1,234 is over a thousand."""
    numbers = list(map(written, first_cells(source, name)))
    if any(number and not float(number.plain).is_integer() for number in numbers):
        numbers = [n and n._replace(plain=n.otherwise or n.plain) for n in numbers]
    return np.array([float(number.plain) if number else np.nan for number in numbers])


def _summarise(name: str, cells: Sequence[str], is_ordered: bool) -> ColumnSummary:
    counts = {text: n for text, n in Counter(cells).items() if not is_missing_label(text)}
    filled = sum(counts.values())
    # A column with results such as <5 is one of numbers, even if it cannot be read yet.
    numbers = {text: number for text in counts if (number := written(text.lstrip(LIMIT_SIGNS)))}
    n_numbers = sum(counts[text] for text in numbers)
    n_words = sum(n for t, n in counts.items() if t not in numbers and not is_missing_number(t))
    is_numeric = n_numbers > 0 and n_numbers >= n_words
    spellings: dict[object, str] = {}
    sizes: Counter[object] = Counter()
    for text, count in counts.items():
        key = label_key(text)
        spellings.setdefault(key, tidy(text) if isinstance(key, str) else text_of(key))
        sizes[key] += count
    n_levels = len(sizes)
    is_identifier = n_levels > 2 and _identifies(name, list(numbers.values()), n_levels, filled)
    return ColumnSummary(
        name,
        "empty" if not filled else "number" if is_numeric else "text",
        tuple(spellings.values()) if n_levels <= MOST_LEVELS else (),
        is_identifier,
        plausible_label=not is_identifier and _has_two_classes(name, sizes),
        plausible_score=(is_numeric or is_ordered) and not is_identifier and n_levels > 1,
        plausible_group=not is_identifier and 1 < n_levels <= min(MOST_LEVELS, filled // 2),
    )


def _has_two_classes(name: str, sizes: Counter[object]) -> bool:
    """A few stray cells must not hide a label column, or another would be taken for it."""
    strays = sizes.total() - sum(size for _, size in sizes.most_common(2))
    allowed = sizes.total() // (4 if announces("label", name) else 20)
    return 2 <= len(sizes) <= 5 and strays <= allowed


def _identifies(name: str, numbers: Sequence[Written], n_levels: int, filled: int) -> bool:
    if not all(number.otherwise or float(number.plain).is_integer() for number in numbers):
        return False
    if announces("identifier", name):
        return True
    if n_levels < filled or announces("score", name) or announces("grade", name):
        return False
    return announces("possible identifier", name) or _counts_rows(numbers, filled)


def _counts_rows(numbers: Sequence[Written], filled: int) -> bool:
    values = [float(number.plain) for number in numbers]
    steps = {after - before for before, after in itertools.pairwise(values)}
    return len(values) >= filled - 1 and steps == {1}


def _add_later_values(source: Source, texts: dict[str, list[str]]) -> None:
    """In a sorted file, the first rows show only one class."""
    alike = [
        name
        for name, cells in texts.items()
        if len({label_key(text) for text in set(cells) if not is_missing_label(text)}) < 2
    ]
    if not alike:
        return
    levels: dict[str, Sequence[object]] = {}
    with contextlib.closing(source.batches(labels=alike, refused={})) as batches:
        for batch in batches:
            levels = {name: column.levels or () for name, column in batch.items()}
            if min(map(len, levels.values()), default=2) > 1:
                break
    for name, found in levels.items():
        texts[name] = [text_of(level) for level in found[:SAMPLE_ROWS]] * 2
