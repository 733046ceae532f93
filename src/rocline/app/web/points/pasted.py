"""Read a pasted table of points: which column is which, and the lists that they give."""

from __future__ import annotations

import contextlib
import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from rocline.app.web.blocks import Block
from rocline.app.web.forms import Form, malformed
from rocline.errors import InputError
from rocline.inputs.notation import written
from rocline.inputs.typed import DECIMALS, typed_exact, typed_items, typed_rate, without_remarks
from rocline.io.layout.headers import announced_parts
from rocline.io.layout.parts import Layout
from rocline.io.layout.points import read_rates
from rocline.io.reader import Source
from rocline.phrasing import counted

MOST_POINTS = 10_000
_MOST_COLUMNS = 40
_ACROSS, _UP = ("fpr", "specificity"), ("tpr", "fnr")
_PARTS = ("", "threshold", *_ACROSS, *_UP)
_CELLS_SHOWN = 4
# A little over 1 is more likely a slip among fractions, which must not turn them all to percent.
_SURELY_PERCENT = 2


class _Column(NamedTuple):
    header: str
    cells: Sequence[str]
    numbers: list[float]  # those of its cells that are numbers, bare ones as written

    @property
    def holds_rates(self) -> bool:
        is_mostly_numbers = 2 * len(self.numbers) > sum(map(bool, self.cells))
        return is_mostly_numbers and all(0 <= number <= 100 for number in self.numbers)

    @property
    def is_percent(self) -> bool:
        return max(self.numbers, default=0) >= _SURELY_PERCENT

    @property
    def trend(self) -> float:
        return self.numbers[-1] - self.numbers[0] if self.numbers else 0.0


def read_paste(form: Form) -> Block | None:
    """What was read from `text`; None for a plain list. `parts` and `percent` replace guesses."""
    header, rows, n_skipped = _table(form.text("text"))
    if not rows:
        return None
    _require_few(len(rows), len(header))
    columns = [
        _Column(name, cells, [n for n in map(_number, cells) if n is not None])
        for name, cells in zip(header, zip(*rows, strict=True), strict=True)
    ]
    remarks = [f"Skipped {counted(n_skipped, 'line')} without numbers."] * bool(n_skipped)
    if parts := list(form.texts("parts")):
        if len(parts) != len(columns) or not set(parts) <= set(_PARTS):
            raise malformed("choice of columns")
        percent = form.flag("percent")
    else:
        parts, is_guess = _parts(columns, form.choice("into", _PARTS))
        rates = [c for c, part in zip(columns, parts, strict=True) if part in (*_ACROSS, *_UP)]
        percent = any(column.is_percent or "%" in column.header for column in rates)
        percent |= len(columns) == 1 and form.flag("percent")
        remarks += ["No header says which column is which, so check this guess."] * is_guess
    if n_gaps := sum(c.cells.count("") for c, part in zip(columns, parts, strict=True) if part):
        remarks.append(f"Marked {counted(n_gaps, 'empty cell')} with ?, so that no pair shifts.")
    return {
        "title": f"Read {counted(len(rows), 'row')} of {counted(len(columns), 'column')}",
        "columns": [
            {"header": column.header or f"Column {place}", "start": _start(column.cells)}
            for place, column in enumerate(columns, 1)
        ],
        "parts": parts,
        "percent": percent,
        "remark": " ".join(remarks),
        "fields": _fields(columns, parts, percent),
    }


def lists_in(source: Source, layout: Layout) -> Block:
    """A file's table of points, as if it had been pasted."""
    _require_few(source.estimated_rows, 0)
    across, up = str(layout.fpr or layout.specificity), str(layout.tpr or layout.fnr)
    rates = read_rates(source, across, up, percent=layout.percent, is_miss_rate=not layout.tpr)
    columns = {"FPR" if layout.fpr else "Specificity": rates.across, "TPR": rates.tpr}
    cells = {name: [f"{rate:.15g}" for rate in column] for name, column in columns.items()}
    if source.previews_all and (name := announced_parts(source.columns).get("threshold")):
        place = source.columns.index(name)
        cells["Cutoff"] = [" ".join(row[place].split()) for row in source.preview(len(rates.tpr))]
    return {"text": "\n".join(map("\t".join, [tuple(cells), *zip(*cells.values(), strict=True)]))}


def _table(text: str) -> tuple[list[str], list[list[str]], int]:
    """The headers, the rows under them, and the number of other lines, such as footnotes."""
    lines = text.rstrip().splitlines()
    if not any(map(str.strip, lines[1::2])):  # double-spaced
        lines = lines[::2]
    rows = _split(lines) if len(lines) > 1 else []
    if "\t" in text and _runs_across(rows):
        rows = [list(cells) for cells in zip(*_padded(rows), strict=True)]
    numbered = [n for n, row in enumerate(rows) if any(_number(cell) is not None for cell in row)]
    if not numbered:
        return [], [], 0
    above, below = rows[: numbered[0]], rows[numbered[-1] + 1 :]
    body = _padded(rows[numbered[0] : numbered[-1] + 1])
    width, header = len(body[0]), next((row for row in above[::-1] if any(row)), [])
    if width > 1:
        body = [row for row in body if any(row)]
    elif above and not any(above[-1]):
        body.insert(0, [""])
    if len(header) != width and "\t" not in text:
        header = []
    n_skipped = sum(map(any, above + below)) - bool(header)
    return [*header, *[""] * width][:width], body, n_skipped


def _split(lines: list[str]) -> list[list[str]]:
    """The cells of each line; nothing, if the lines are one list that wraps."""
    text = "\n".join(lines)
    for separator in "\t|;":
        if separator in text and not (separator == ";" and lines[0].rstrip().endswith(";")):
            return _cells(lines, separator)
    first = next((n for n, line in enumerate(lines) if re.match(r"\W*\d(?! ?-)", line)), 0)
    heads, body = lines[:first], [without_remarks(line) for line in lines[first:]]
    if heads and "," in heads[-1]:
        return _cells(heads + body, ",")
    with contextlib.suppress(InputError):
        if sum(map(bool, typed_items("\n".join(body), ""))) == sum(bool(b.strip()) for b in body):
            return [[line.strip().rstrip(",;")] for line in lines]
    if all("," in line and not re.search(r"[\d%] +\d", line) for line in body if line):
        rows = _cells(body, ",")
    else:
        rows = [re.split(r"(?<![<>=\u2264\u2265]) +(?![ %])", line.strip()) for line in body]
    widths = {len(row) for row in rows if any(row)}
    if len(widths) > 1 or (not heads and len(rows) == 2 < max(widths, default=0)):
        return []
    words = r" {2,}" if heads and "  " in heads[-1].strip() else r"(?<!-) +(?![(%-])"
    return [re.split(words, line.strip()) for line in heads] + rows


def _cells(lines: list[str], separator: str) -> list[list[str]]:
    if separator == "|":
        lines = [line.strip().strip("|") for line in lines]
    try:
        return [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
    except csv.Error:
        return []


def _runs_across(rows: list[list[str]]) -> bool:
    """Whether each rate is a row."""
    if announced_parts([row[0] for row in rows if row]).keys() & set(_UP):
        return (
            not announced_parts(rows[0]).keys() & set(_ACROSS) or _number(rows[0][-1]) is not None
        )
    numbers = [[n for n in map(_number, row) if n is not None] for row in rows[:2]]
    are_in_order = all(row[1:] and sorted(row) in (row, row[::-1]) for row in numbers)
    return len(rows) == 2 < len(rows[0]) and are_in_order


def _padded(rows: list[list[str]]) -> list[list[str]]:
    width = max(map(len, rows))
    _require_few(min(len(rows), MOST_POINTS), min(len(rows), width))
    return [row + [""] * (width - len(row)) for row in rows]


def _number(cell: str) -> float | None:
    try:
        return typed_rate(cell, "")
    except InputError:
        return None


def _parts(columns: list[_Column], into: str) -> tuple[list[str], bool]:
    """The part of each column, and whether any rate had to be guessed."""
    named = announced_parts([column.header for column in columns])
    parts = [""] * len(columns)
    for choices in (("threshold",), _ACROSS, _UP):
        if part := next((part for part in choices if part in named), None):
            parts[[column.header for column in columns].index(named[part])] = part
    if len(columns) == 1:
        return [parts[0] or into], False
    across, up = (next((n for n, p in enumerate(parts) if p in s), None) for s in (_ACROSS, _UP))
    if across is not None and up is not None:
        # Papers often head their cutoffs with the marker's name.
        if "threshold" not in parts and not parts[0] and columns[0].header:
            parts[0] = "threshold"
        return parts, False
    free = [n for n, column in enumerate(columns) if not parts[n] and column.holds_rates]
    needed = (across is None) + (up is None)
    if "threshold" not in parts and len(columns) > 2:
        odd = [n for n in free if columns[n].is_percent]
        # Cutoffs come first, unless they are the one column that is not of fractions.
        place = odd[0] if len(odd) == 1 and len(free) > needed else 0
        if not parts[place] and len(set(free) - {place}) >= needed:
            parts[place], free = "threshold", [n for n in free if n != place]
    if len(free) < needed:
        return parts, True
    one, other = [n for n in (across, up) if n is not None] + free[:needed]
    # Sensitivity falls as specificity rises, and papers list it first.
    are_opposed = columns[one].trend * columns[other].trend < 0
    parts[one] = parts[one] or ("tpr" if are_opposed else "fpr")
    parts[other] = "tpr" if parts[one] in _ACROSS else "specificity" if are_opposed else "fpr"
    return parts, True


def _fields(columns: list[_Column], parts: list[str], percent: bool) -> Block:
    """A table replaces the whole curve, and one column only its own list."""
    fields: Block = {"fpr": "", "tpr": "", "cutoffs": "", "percent": False} if parts[1:] else {}
    for column, part in zip(columns, parts, strict=True):
        if part == "threshold":
            fields["cutoffs"] = "; ".join(cell.replace(";", ",") or "?" for cell in column.cells)
        elif part:
            rates = ", ".join(_rate(cell, percent, part == "fnr") for cell in column.cells)
            across = {"fpr": rates, "specificity": part == "specificity"}
            fields |= across if part in _ACROSS else {"tpr": rates}
    return fields


def _rate(cell: str, percent: bool, flip: bool) -> str:
    """One item of a list, with its own percent sign. What is no number stays one item, in sight."""
    number = written(without_remarks(cell))
    if number is None or _number(cell) is None:
        return re.sub(r"[\s,;]+", "_", cell) or "?"
    value = typed_exact(number.plain, "").scaleb(2 * number.percent, DECIMALS)
    percent |= number.percent
    value = DECIMALS.subtract(100 if percent else 1, value) if flip else value
    return f"{value:g}{'%' * percent}"


def _start(cells: Sequence[str]) -> str:
    shown = [cell[:20] or "?" for cell in cells[:_CELLS_SHOWN]]
    return "; ".join(shown + ["…"] * (len(cells) > _CELLS_SHOWN))


def _require_few(n_rows: int, n_columns: int) -> None:
    if n_rows > MOST_POINTS or n_columns > _MOST_COLUMNS:
        raise InputError(
            f"The calculator takes up to {MOST_POINTS:,} points, in {_MOST_COLUMNS} columns. Use "
            "“rocline analyze” for more, or the Data tab for a row per case."
        )
