"""Read what people type or paste: a number, a rate, a list of rates or an order of ratings.

Each `name` says in a refusal what was being read. Ranges are checked where a value is used.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal

from rocline.errors import InputError
from rocline.inputs.notation import written

# The caller's own decimal context may have been set to round.
DECIMALS = Context(prec=60)

# What papers print after an estimate: its interval, its error, or the mark of a footnote.
_REMARK = re.compile(
    r"(?<=[\d%])(?:[^\S\t\n]?(?:\([^()\n]{0,60}\)|\[[^\[\]\n]{0,60}\]|\u00b1 ?\d+(?:[.,\u00b7]\d+)?"
    r"|[*\u2020\u2021\u00a7\u00b6\u1d43-\u1d5b\u1d9c]))+"
)
_COMMA_NUMBER = re.compile(r"[+-]?\d+,\d+%?")


def typed_exact(text: str, name: str) -> Decimal:
    """A number such as 0.5, 0,5, 1e-3, 12% or 1,234.5, without rounding."""
    number = written(text)
    if number is None:
        raise InputError(f"{name} is {text[:40]!r}, which is not a number. Write it like 5 or 0.5.")
    if number.otherwise and number.mark == ",":
        raise InputError(
            f"{name} is {text!r}, which could mean {number.plain} or {number.otherwise}. "
            "Write it in one of those ways."
        )
    return Decimal(number.plain)


def typed_number(text: str, name: str) -> float:
    """`typed_exact`, as a float."""
    return float(typed_exact(text, name))


def typed_rate(text: str, name: str, percent: bool = False) -> float:
    """A rate such as 0.12, 0,12, 12% or "88 (83-89)". `percent` applies without a % sign."""
    if not text.strip():
        raise InputError(f"{name} is missing. Fill it in or remove the point.")
    number = written(without_remarks(text))
    if number is None or number.grouped or number.plain.endswith("inf"):
        raise InputError(
            f"{name} is {text[:40]!r}, which is not a number. Write rates like 0.12 or 12%."
        )
    # Shifting the exponent makes 7.2% the same float as 0.072.
    digits, _, exponent = number.plain.lower().partition("e")
    return float(f"{digits}e{int(exponent or 0) - 2 * (percent and not number.percent)}")


def typed_rates(typed: str | Iterable[str], name: str, percent: bool = False) -> list[float]:
    """The rates in a typed list, or in the cells of a column."""
    cells = typed_items(typed, name) if isinstance(typed, str) else typed
    return [typed_rate(cell, f"{name} of point {n}", percent) for n, cell in enumerate(cells, 1)]


def typed_items(text: str, name: str) -> list[str]:
    """The numbers in a list that is set off by commas, semicolons, spaces or line breaks.

    A gap, such as an empty cell of a pasted column, is an empty item.
    """
    text = re.sub(r"(?<=\d)[^\S\t\n]%", "%", without_remarks(text.replace("\r\n", "\n")))
    text = text.strip().strip("[]()").strip().rstrip(",;").strip()
    if re.search(r"\S[\t\n]\S", text):  # not merely double-spaced
        text = re.sub(r"(?<=[^\s,;])(\t\t+|\n\n+)", lambda gap: ";" * len(gap[0]), text)
    words = re.split(r"\s*;\s*|\s*,\s+|\s+,\s*|\s+", text) if text else []
    joined = [word for word in words if "," in word]
    # Alone, "20,80" is a list, and so is "0,1"; "0,8" and "45,5%" are one number each.
    parted = len(words) > 1 or re.fullmatch(r"0,(?!1$|100$)\d+|\d+,\d+%", text)
    if parted and "." not in text and all(map(_COMMA_NUMBER.fullmatch, joined)):
        return words
    if any(_may_hold_decimal_commas(word, len(words) > 1) for word in joined):
        raise InputError(
            f"{name} seems to use commas both as decimal commas and between its values. Set the "
            "values off with semicolons, as in 0; 0,05; 0,12, and use one decimal mark throughout."
        )
    return [item for word in words for item in word.split(",")]


def without_remarks(text: str) -> str:
    """The text without the intervals and footnote marks that follow its numbers."""
    return _REMARK.sub("", text)


def typed_orders(typed: str | Sequence[str]) -> list[tuple[str, ...]]:
    """The orders of ratings that the texts may stand for, to be tried in turn on each score.

    One text is a list, set off by semicolons or line breaks, or else by commas. Several texts are
    a list for each score, or else one rating each, which may then hold a comma.
    """
    texts = [typed] if isinstance(typed, str) else list(typed)
    parts = (re.split("[;\n]" if re.search("[;\n]", t.strip()) else ",", t) for t in texts)
    lists = [tuple(filter(None, map(str.strip, ratings))) for ratings in parts]
    if len(texts) < 2:
        return list(filter(None, lists))
    return [*(ratings for ratings in lists if len(ratings) > 1), tuple(texts)]


def _may_hold_decimal_commas(word: str, among_others: bool) -> bool:
    if re.search(r",0\d", word) or (among_others and re.fullmatch(r"0,\d+%?", word)):
        return True
    if not re.fullmatch(r"\d{1,20}(,\d{1,20})+", word) or not re.search(r"\b0,[1-9]", word):
        return False
    # "0,0,5,1" is no list of percentages, which would rise or fall throughout.
    wholes = list(map(int, word.split(",")))
    return max(wholes) > 1 and wholes not in (sorted(wholes), sorted(wholes, reverse=True))


def complement(rate: float) -> float:
    """1 - rate in decimal arithmetic, so that 0.88 gives exactly the float 0.12."""
    return float(DECIMALS.subtract(1, Decimal(repr(rate))))
