"""Recognise group names that are dates, so that they can be put in date order."""

from __future__ import annotations

import contextlib
import datetime as dt
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inputs.column import Column

PANDAS_PERIOD = "pandas.period"  # the name of its extension type in Arrow

_PERIOD_NAMES = {"month": "{0}-{1:02}", "quarter": "{0}-Q{2}", "year": "{0}"}
_WEEK_ENDS = ("FRI", "SAT", "SUN", "MON", "TUE", "WED", "THU")
# NumPy's name for each unit that pandas, now or formerly, calls otherwise.
_UNITS = {
    "A": "Y",
    "W": "D",
    "H": "h",
    "T": "m",
    "min": "m",
    "S": "s",
    "L": "ms",
    "U": "us",
    "N": "ns",
}
_YEARS = range(1900, 2101)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(?:\d{4}|\d\d)(?![\d.])")
# What the parser does not know, or would misread as a day: each pattern gives a year and a period.
_PERIODS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:FY ?)?(?P<year>\d{4})[ /_-]?(?P<unit>[HQMW])(?P<period>\d\d?)",
        r"(?P<unit>[HQMW])(?P<period>\d\d?)[ /_-]'?(?:FY ?)?(?P<year>\d{4}|\d\d)",
        r"(?P<period>\d)(?P<unit>[HQ])[ -]?(?P<year>\d{4}|\d\d)",
        r"(?P<year>\d{4})(?P<period>\d\d)?",
        r"(?P<period>\d\d)/(?P<year>\d\d)",
    )
]
_MONTH_AND_NUMBER = re.compile(r"([^\W\d]{3,9})\.?[ /'-]{0,2}(\d\d)")
_MONTHS_A_PERIOD = {"H": 6, "Q": 3, "M": 1}
# The parser fills what a text leaves out from a default. Two defaults show what that was.
_DEFAULTS = (dt.datetime(1904, 1, 1), dt.datetime(1908, 3, 1))


class Dates(NamedTuple):
    """A moment for each name."""

    moments: NDArray[np.datetime64]
    notes: tuple[str, ...] = ()


def to_dates(names: Sequence[Any], title: str) -> Dates | None:
    """The dates that distinct `names` spell, or None unless all are dates."""
    if all(isinstance(name, str | int) for name in names):
        return _from_text([str(name).strip() for name in names], title)
    moments = [getattr(name, "start_time", name) for name in names]  # a pandas Period
    if all(isinstance(moment, dt.date | np.datetime64) for moment in moments):
        return Dates(_as_array(moments))
    return None


def period_names(ordinals: Sequence[int], description: str | bytes) -> list[str]:
    """The periods that pandas stores in Arrow as numbers from 1970, such as "2024-01" for 648.

    `description` is the metadata of that extension type. A week goes by its first day.
    """
    unit, _, anchor = json.loads(description)["freq"].lstrip("0123456789").partition("-")
    if unit == "Q":
        return [f"{1970 + ordinal // 4}Q{ordinal % 4 + 1}" for ordinal in ordinals]
    if unit == "W":
        ordinals = [7 * ordinal + _WEEK_ENDS.index(anchor) - 12 for ordinal in ordinals]
    if unit == "B":
        return [str(np.busday_offset(dt.date(1970, 1, 1), ordinal)) for ordinal in ordinals]
    return list(map(str, np.array(ordinals, np.int64).view(f"M8[{_UNITS.get(unit, unit)}]")))


def in_periods(
    columns: Mapping[str, Column], period: str
) -> tuple[dict[str, Column], tuple[str, ...]]:
    """The columns with their dates joined by "month", "quarter" or "year"; and notes."""
    joined = {}
    notes: list[str] = []
    for title, column in columns.items():
        dates = to_dates(column.levels, title) if column.levels else None
        if dates is not None and len(dates.moments):
            spelled = [
                _PERIOD_NAMES[period].format(d.year, d.month, (d.month + 2) // 3)
                for d in dates.moments.tolist()
            ]
            names, codes = np.unique(spelled, return_inverse=True)
            joined[title] = Column(codes[column.values], column.absent, names.tolist())
            notes += dates.notes
    if not joined:
        raise InputError(
            f"{option('period')} needs a group column that holds only dates, such as 2025-01-31."
        )
    return {**columns, **joined}, tuple(notes)


def _from_text(texts: list[str], title: str) -> Dates | None:
    usual = _read(texts)
    if usual is None:
        return None
    if all(map(_MONTH_AND_NUMBER.fullmatch, texts)):
        readings = {"month and year": usual, "month and day": _read(texts, short_years=False)}
        return _likeliest(readings, title)
    parts = [match for text in texts if (match := _DAY_AND_MONTH.match(text))]
    if not parts:
        return Dates(usual)
    day_first = any(int(match[1]) > 12 for match in parts)
    month_first = any(int(match[3]) > 12 for match in parts)
    if day_first and month_first:
        mixed = (
            f"Some dates in {title} put the day first and others the month, so they are sorted as "
            "text. Write them as 2025-01-31."
        )
        return Dates(np.empty(0, "M8[us]"), (mixed,))
    readings = {
        "day first": None if month_first else _read(texts, day_first=True),
        "month first": None if day_first or (parts[0][2] == "." and not month_first) else usual,
    }
    return _likeliest(readings, title)


def _likeliest(readings: dict[str, NDArray[np.datetime64] | None], title: str) -> Dates | None:
    """The reading whose dates are most evenly spaced, with a note if another would reorder them."""
    valid = {name: moments for name, moments in readings.items() if moments is not None}

    def unevenness(name: str) -> float:
        gaps = np.diff(np.unique(valid[name])).astype(np.float64)
        # Months differ in length by a tenth, which must not count against them.
        return max(float(gaps.max() / gaps.min()), 1.2) if len(gaps) else 0.0

    if not valid:
        return None
    best = min(valid, key=unevenness)
    order = valid[best].argsort(kind="stable")
    if all(np.array_equal(order, other.argsort(kind="stable")) for other in valid.values()):
        return Dates(valid[best])
    doubt = (
        f"The dates in {title} can be read {' or '.join(valid)}, which changes their order. "
        f"They were read {best}. Write them as 2025-01-31 to leave no doubt."
    )
    return Dates(valid[best], (doubt,))


def _read(
    texts: list[str], *, day_first: bool = False, short_years: bool = True
) -> NDArray[np.datetime64] | None:
    try:
        return _as_array([_moment(text, day_first, short_years) for text in texts])
    except (ValueError, ArithmeticError):
        return None


def _moment(text: str, day_first: bool, short_years: bool) -> dt.date:
    for pattern in _PERIODS:
        if match := pattern.fullmatch(text):
            return _period_start(**match.groupdict())
    with contextlib.suppress(ValueError):
        return _in_usual_years(dt.datetime.fromisoformat(text))
    if short_years and (match := _MONTH_AND_NUMBER.fullmatch(text)):
        text = f"{match[1]} {_full_year(match[2])}"
    # The parser finds a date in nearly any number, such as the age band "10-20" or version "1.2.3".
    named = re.search(r"[^\W\d]{3}", text)
    if not (named or re.search(r"\d{4}[./-]\d|\d[./-]\d{4}", text) or _DAY_AND_MONTH.match(text)):
        raise ValueError(text)
    from dateutil.parser import parse

    swapped = day_first and _DAY_AND_MONTH.match(text) is not None
    first, second = (parse(text, default=d, dayfirst=swapped, ignoretz=True) for d in _DEFAULTS)
    if first.month != second.month:
        raise ValueError(text)
    return _in_usual_years(first)


def _period_start(year: str, period: str | None, unit: str = "M") -> dt.date:
    number = int(period or 1)
    if unit.upper() == "W":
        return _in_usual_years(dt.date.fromisocalendar(_full_year(year), number, 1))
    month = (number - 1) * _MONTHS_A_PERIOD[unit.upper()] + 1
    return _in_usual_years(dt.date(_full_year(year), month, 1))


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else dt.datetime.strptime(digits, "%y").year


def _in_usual_years(moment: dt.date) -> dt.date:
    if moment.year not in _YEARS:
        raise ValueError(moment)
    return moment


def _as_array(moments: Sequence[Any]) -> NDArray[np.datetime64]:
    naive = [
        moment.astimezone(dt.UTC).replace(tzinfo=None)
        if getattr(moment, "tzinfo", None)
        else moment
        for moment in moments
    ]
    return np.array(naive, "M8[us]")
