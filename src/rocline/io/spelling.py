"""What a cell or a typed name means, however it is spelled."""

from __future__ import annotations

import datetime
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from rocline.errors import InputError
from rocline.inputs.notation import unwrapped
from rocline.phrasing import listed

NAMES_LISTED = 30
UNCALCULATED = "#UNCALCULATED!"  # shown in place of a formula that has no value

_INVISIBLE = dict.fromkeys(map(ord, "\0\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_MISSING = frozenset({"", ".", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "\\n"})
_NAN = re.compile(r"[+-]?nan(\(\w*\))?")
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|#NAME\?|#{4,}")
# Not "007" or "12E3", which are identifiers, nor "1,000", which may be a thousand.
_WHOLE = re.compile(
    r"[+-]?(0|[1-9]\d{0,39})(\.0*|,(?!000$)0+)?|[+-]?\d(\.\d{1,40}e[+-]?|e[+-])\d{1,2}"
)
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1 ?)+", re.IGNORECASE)
_CODE = re.compile(r"(?=\D*\d)[\w+/=-]+")
_MIXED_CASE = re.compile(r"[a-z]\d*[A-Z]")
_FRACTION = re.compile(r"-?\d+\.\d+")


def text_of(cell: object) -> str:
    """Any cell as a spreadsheet would show it."""
    if cell is None:
        return ""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime | np.datetime64):
        # As the clock on the wall shows it, and to the same precision from every format.
        clock = cell.replace(tzinfo=None) if isinstance(cell, datetime.datetime) else cell
        return str(np.datetime_as_string(np.datetime64(clock), "auto")).replace("T", " ")
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell)


def tidy(text: str) -> str:
    """`text` with composed accents, single spaces and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def folded(text: str) -> str:
    """A form that is equal for spellings which differ only in case, spaces or composition."""
    text = tidy(text)
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def words(name: str) -> list[str]:
    """The words of a column name, whether it is "patientID", "patient_id" or "Patient ID"."""
    return re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def is_missing_label(text: str) -> bool:
    """Databases write NULL in capitals; "null" and "None" can be classes."""
    spelled = folded(unwrapped(text))
    return spelled in _MISSING or bool(_NAN.fullmatch(spelled)) or text.strip() == "NULL"


def is_missing_number(text: str) -> bool:
    return is_missing_label(text) or folded(text) in ("null", "none")


def is_spreadsheet_error(text: str) -> bool:
    return text == UNCALCULATED or _SPREADSHEET_ERROR.fullmatch(text.strip()) is not None


def formula_fault(text: str) -> str:
    """What a cell with a spreadsheet error holds, and the remedy."""
    if text == UNCALCULATED:
        return (
            "a formula that was never calculated. Open the workbook in Excel, or recalculate it "
            "in LibreOffice, and save it."
        )
    return (
        f"the spreadsheet error {quoted(text)}, which is not a number or label. Repair the "
        "formula, or empty the cell to leave the row out."
    )


def label_key(text: str) -> int | float | str:
    """What all spellings of a label share: 1 for "1.0", and "yes" for " Yes"."""
    spelled = folded(unwrapped(text))
    if _WHOLE.fullmatch(spelled):
        number = Decimal(spelled.replace(",", "."))
        return int(number) if number == int(number) else float(number)
    # "1.10" stays text, since as a code it differs from "1.1".
    if _FRACTION.fullmatch(spelled) and repr(float(spelled)) == spelled:
        return float(spelled)
    return spelled


def case_matters(text: str) -> bool:
    """Whether `text` is a genotype such as Aa or a code such as x7Kq, rather than a word."""
    return bool(_GENOTYPE.fullmatch(text) or (_MIXED_CASE.search(text) and _CODE.fullmatch(text)))


def quoted(cell: object) -> str:
    """A cell as it reads in a message."""
    text = text_of(cell).strip()
    return repr(text if len(text) <= 40 else text[:40] + "...")


def find_name(typed: str, names: Sequence[str], noun: str = "column") -> str:
    """The one of `names` that `typed` means, whatever its case, spaces and composition."""
    if typed in names:
        return typed
    for form in (tidy, folded):
        wanted = form(typed)
        matches = [name for name in names if form(name) == wanted]
        if len(matches) > 1:
            raise InputError(f"{typed!r} could be {listed(matches)}. Type one of them exactly.")
        if matches:
            return matches[0]
    import difflib

    by_words = {" ".join(words(name)): name for name in names}
    wanted = " ".join(words(typed))
    near = difflib.get_close_matches(wanted, by_words, n=1)
    near = near or [spelled for spelled in by_words if wanted and spelled.startswith(wanted)]
    hint = f" Did you mean {by_words[near[0]]!r}?" if near else ""
    raise InputError(
        f"There is no {noun} {typed!r}.{hint} The {noun}s are {listed(names, NAMES_LISTED)}."
    )
