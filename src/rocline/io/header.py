"""Find the row of column names among the titles and notes at the top of a table."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rocline.errors import InputError
from rocline.inputs.notation import LIMIT_SIGNS, is_number
from rocline.io.grid import Row
from rocline.io.spelling import folded, is_missing_label, is_spreadsheet_error, text_of, tidy

TOP_ROWS = 120
# Enough to tell which columns hold numbers, however wide the table is.
_COLUMNS_JUDGED = 60
_UNIT = re.compile(r"\(.*\)|\[.*\]|%|:?-+:?|[^\W\d]{1,5}/[^\W_]{1,5}|units?")


class Header(NamedTuple):
    row: Row | None  # None for a table without column names
    first_data_row: int
    notes: tuple[str, ...] = ()

    @property
    def number(self) -> int:
        return self.row.number if self.row else 0


class _Top:
    """The first rows that are not empty, with what their columns typically hold."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.texts = [[folded(text_of(c)) for c in row.cells[:_COLUMNS_JUDGED]] for row in rows]
        self.filled = [sum(map(bool, texts)) for texts in self.texts]
        self.seen = Counter(cell for texts in self.texts for cell in enumerate(texts))
        body = self.texts[len(rows) // 2 :]
        self.usual_fill = sorted(self.filled[len(rows) // 2 :])[len(body) // 2]
        votes: Counter[int] = Counter()
        for (place, text), count in Counter(c for row in body for c in enumerate(row)).items():
            if not is_missing_label(text):
                votes[place] += count if is_number(text) else -count
        self.numeric = {place for place, vote in votes.items() if vote >= 0}
        self.repeating = {place for (place, text), n in self.seen.items() if text and n > 1}

    def names(self, index: int) -> set[int]:
        """The columns in which a row has what could be a name."""
        return {
            place
            for place, text in enumerate(self.texts[index])
            if (place in self.numeric or self.seen[place, text] == 1)
            and not (is_missing_label(text) or is_number(text.lstrip(LIMIT_SIGNS)))
            and not (text.endswith(":") or is_spreadsheet_error(text.upper()))
        }

    def numbers(self, index: int) -> list[str]:
        return list(filter(is_number, self.texts[index]))

    def holds_units(self, index: int) -> bool:
        texts = filter(None, self.texts[index])
        return self.filled[index] > 0 and all(
            _UNIT.fullmatch(text) and not is_missing_label(text) for text in texts
        )

    def is_header(self, index: int) -> bool:
        names, numbers = self.names(index), self.numbers(index)
        if names & self.numeric or not (numbers or self.numeric):
            return True
        # Such as "label, 0, 1, 2" above class probabilities.
        return bool(names & self.repeating and numbers) and all(map(str.isdigit, numbers))


def find_header(rows: Sequence[Row]) -> Header:
    """Judge the first `rows` that are not empty, of which there is at least one."""
    top = _Top(rows)
    least = min(top.usual_fill, max(2, (top.usual_fill + 1) // 2))
    best, *later = (index for index, filled in enumerate(top.filled) if filled >= least)
    for index in later:
        if top.numbers(index) or not top.is_header(index):
            continue
        gain = len(top.names(index)) - len(top.names(best))
        after_gap = rows[index].number > rows[index - 1].number + 1
        set_apart = after_gap or top.texts[best][0].startswith("# ")
        if (gain > 0 or (gain == 0 and set_apart)) and not _follows_data(top, best, index):
            best = index
    if not top.is_header(best):
        # A sparse header is still a header, and nothing above bare data may be dropped unseen.
        above = [index for index in range(best) if top.filled[index] > 1 and top.is_header(index)]
        if not above:
            return _without_names(rows[0], top)
        best = above[-1]
    header, notes = rows[best], []
    first = next((i for i in (best - 1, best) if _is_two_rows(top, rows, i)), None)
    if first is not None:
        best = first + 1
        header = Row(rows[best].number, _joined_names(rows[first].cells, rows[best].cells))
        skipped = "; the rows above were skipped" if first else ""
        notes.append(
            f"The column names are in rows {header.number - 1} and {header.number}{skipped}."
        )
    elif best:
        notes.append(f"The column names are in row {header.number}; the rows above were skipped.")
    if best + 1 < len(rows) and top.holds_units(best + 1):
        notes.append(f"Row {rows[best + 1].number} holds units, not data, and was skipped.")
        return Header(header, rows[best + 1].number + 1, tuple(notes))
    return Header(header, header.number + 1, tuple(notes))


def _is_two_rows(top: _Top, rows: Sequence[Row], upper: int) -> bool:
    """Whether a row of headings spans the names in the next, neither being a header alone."""
    lower = upper + 1
    if not 0 <= upper < len(rows) - 2 or rows[lower].number > rows[upper].number + 1:
        return False
    names = top.texts[lower]
    if min(top.filled[upper], top.filled[lower]) < 2 or top.holds_units(lower):
        return False
    if top.numbers(upper) or top.numbers(lower) or not top.names(lower) & top.numeric:
        return False
    pairs = list(itertools.zip_longest(top.texts[upper], names, fillvalue=""))
    # A first row of data with words such as "pending" has no heading that spans its cells.
    spans = any(name and (not above or top.texts[upper].count(above) > 1) for above, name in pairs)
    is_partial = any(above and not name for above, name in pairs)
    return spans and (is_partial or len(set(filter(None, names))) < top.filled[lower])


def _joined_names(upper: Sequence[object], lower: Sequence[object]) -> list[str]:
    """The lower name or, where that is blank or repeated, the heading above it too."""
    names = [tidy(text_of(cell)) for cell in lower]
    uses, heading, joined = Counter(names), "", []
    for above, name in itertools.zip_longest(map(text_of, upper), names, fillvalue=""):
        heading = tidy(above) or (heading if name else "")
        joined.append(name if name and uses[name] == 1 else f"{heading} {name}".strip())
    return joined


def _follows_data(top: _Top, start: int, index: int) -> bool:
    """Whether rows of data lie between two possible headers, so that the second starts no table."""
    full = (
        bool(top.numbers(row)) and top.filled[row] >= top.usual_fill for row in range(start, index)
    )
    return sum(full) > (2 if top.usual_fill <= 2 else 0)


def _without_names(first: Row, top: _Top) -> Header:
    texts = [text for text in top.texts[0] if text]
    if len(texts) > 1 and texts == list(map(str, range(len(texts)))):
        raise InputError(
            f"Row {first.number} could be data or numbered column names. "
            "Put names in the first row, such as label and score."
        )
    note = "The table has no column names, so its first row was read as data."
    return Header(None, first.number, (note,))
