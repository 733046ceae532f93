"""A titled piece of a summary, and the spelling of its numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rocline.results import Table

MOST_ROWS = 60


class Section(NamedTuple):
    """A table, if it has `rows`, and then sentences. The first `names` columns are not numbers."""

    title: str
    head: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    sentences: Sequence[str] = ()
    names: int = 1


def section(
    title: str,
    head: Sequence[str],
    rows: Sequence[Sequence[str]],
    sentences: Sequence[str] = (),
    names: int = 1,
) -> Section:
    """A section without the columns that are empty throughout."""
    kept = [place for place in range(len(head)) if any(row[place] for row in rows)]
    rows = [[row[place] for place in kept] for row in rows]
    return Section(title, [head[place] for place in kept], rows, sentences, names)


def shown_rows(table: Table) -> tuple[range, list[str]]:
    """The rows of a long table to show, and a sentence about the others."""
    if len(table) <= MOST_ROWS:
        return range(len(table)), []
    return range(MOST_ROWS), [f"{len(table) - MOST_ROWS:,} more rows are in the exported table."]
