"""The part that each column of a table plays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from rocline.errors import InputError
from rocline.io.source import Source
from rocline.io.spelling import NAMES_LISTED
from rocline.phrasing import listed

TableShape = Literal["cases", "multiclass", "class columns", "grades", "thresholds", "points"]

# The single columns that a user can name, by the shape of table that has them.
PARTS: dict[TableShape, tuple[str, ...]] = {
    "cases": ("label", "predicted"),
    "class columns": ("positive_scores", "negative_scores"),
    "grades": ("positives", "negatives", "total"),
    "thresholds": ("tp", "fp", "fn", "tn"),
    "points": ("fpr", "tpr", "specificity", "fnr"),
}


@dataclass(frozen=True)
class Layout:
    """Columns by their part. `scores` holds the column of grades or of thresholds too."""

    shape: TableShape
    label: str | None = None
    scores: tuple[str, ...] = ()
    positives: str | None = None
    negatives: str | None = None
    total: str | None = None  # of both classes, in place of `negatives`
    fpr: str | None = None
    tpr: str | None = None
    specificity: str | None = None
    fnr: str | None = None
    tp: str | None = None
    fp: str | None = None
    fn: str | None = None
    tn: str | None = None
    positive_scores: str | None = None
    negative_scores: str | None = None
    predicted: str | None = None  # the class that the score is the confidence in
    positive: str | None = None  # the label whose probability the score is
    lower: bool = False  # whether the table says that low scores mean positive
    percent: bool = False  # whether the headers say that bare rates are percentages
    notes: tuple[str, ...] = ()


class UnclearLayout(InputError):
    """The user has to choose columns. `suggestion` holds only the choices that have evidence."""

    def __init__(self, message: str, suggestion: Layout | None = None) -> None:
        super().__init__(message)
        self.suggestion = suggestion


def unclear(source: Source, problem: str, suggestion: Layout | None = None) -> UnclearLayout:
    """A refusal that lists the columns to choose from."""
    columns = f"The columns are {listed(source.columns, NAMES_LISTED)}."
    return UnclearLayout(f"{problem} {columns}", suggestion)
