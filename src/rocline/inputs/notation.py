"""Recognise a number as people write it: 1,234.5 or 1.234,5 or 12 %."""

from __future__ import annotations

import re
from typing import NamedTuple

LIMIT_SIGNS = "<>=\u2264\u2265 "  # what comes before a result beyond a detection limit

_LOOK_ALIKES = str.maketrans(
    "\u2212\uff0d\uff0b\uff0e\u00b7\uff0c\uff05\u00a0\u202f\u2009\u2019",
    "--+..,%   '",
    "\u200b\ufeff",
)
_EXPONENT = r"(?P<exponent>[eE][+-]?\d{1,6})?"
_NUMBER = re.compile(rf"(?P<sign>[+-]?)(?P<digits>[.,]?\d[\d.,' ]*?){_EXPONENT} ?(?P<percent>%?)")
_UNGROUPED = re.compile(r"(\d*)(?:([.,])(\d*))?")
# Groups of three, or of two and then three as in India.
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,' ])(?:(?:\d{3}\2)*|(?:\d\d\2)+)\d{3})(?:([.,])(\d*))?")
_INFINITY = re.compile(r"([+-]?)(?:inf|infinity|\u221e)", re.IGNORECASE)
# One value as PyTorch, NumPy or TensorFlow prints it, or as a list.
_WRAPPED = re.compile(
    r"(?:tensor|tf\.Tensor|array|np\.\w+)\(\[*\s*([\w.+-]+)\s*\]*(?:, ?\w+=.*)?\)"
    r"|\[+\s*([\d.e+-]+|nan|True|False)\s*\]+"
    r"|\*([01](?:\.\d+)?)"  # Weka marks the probability of the predicted class
)
_LONGEST = 1200  # the exact value of any float is shorter


class Written(NamedTuple):
    """A number, and what its spelling shows about the decimal mark."""

    plain: str  # as `float` takes it
    mark: str = ""  # the decimal mark, if the spelling involves one
    grouped: bool = False  # whether a point or comma sets off its thousands
    otherwise: str = ""  # the value if `mark` sets off thousands instead, where that could be
    percent: bool = False


def written(text: str) -> Written | None:
    """The number in `text`, or None if it is not one."""
    text = (text if text.isascii() else text.translate(_LOOK_ALIKES)).strip()
    if len(text) > _LONGEST:
        return None
    if not (match := _NUMBER.fullmatch(text)):
        if (inner := unwrapped(text)) != text:
            number = written(inner)
            return number and number._replace(otherwise="")
        infinity = _INFINITY.fullmatch(text)
        return Written(f"{infinity[1]}inf") if infinity else None
    sign, digits, exponent, percent = match.groups("")
    if percent:
        exponent = f"e{int(exponent[1:] or 0) - 2}"
    grouped = _GROUPED.fullmatch(digits)
    if ungrouped := _UNGROUPED.fullmatch(digits):
        whole, mark, fraction = ungrouped.groups("")
        plain = f"{sign}{whole}{mark and '.'}{fraction}{exponent}"
        twofold = grouped and not (match["exponent"] or percent)
        return Written(
            plain, mark, False, sign + whole + fraction if twofold else "", bool(percent)
        )
    if not grouped or grouped[2] == grouped[3]:
        return None
    whole, separator, mark, fraction = grouped.groups("")
    plain = f"{sign}{whole.replace(separator, '')}{mark and '.'}{fraction}{exponent}"
    implied = {".": ",", ",": "."}.get(separator)
    return Written(plain, implied or mark, implied is not None, "", bool(percent))


def unwrapped(text: str) -> str:
    """The value within "tensor(0.76)" or "[0.76]"; any other text as it is."""
    match = _WRAPPED.fullmatch(text.strip())
    return (match[1] or match[2] or match[3]) if match else text


def is_number(text: str) -> bool:
    return written(text) is not None
