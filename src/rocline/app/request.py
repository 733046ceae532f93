"""Everything that a user can ask of a table."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Literal

from rocline.errors import InputError, option


@dataclass(frozen=True, kw_only=True)
class Request:
    """Each field has a command-line flag. Columns are named as users type them."""

    sheet: str | None = None
    decimal: str | None = None
    memory: str | None = None  # a file that needs more than this is read in pieces

    # A row per case
    label: str | None = None
    positive: str | None = None
    scores: tuple[str, ...] = ()
    all_scores: bool = False
    direction: Literal["higher", "lower"] = "higher"
    lower: tuple[str, ...] = ()  # scores whose low values mean positive, whatever `direction` is
    order: tuple[str, ...] = ()  # text ratings, from the lowest score to the highest; or such lists
    weight: str | None = None
    frequency: str | None = None
    cluster: str | None = None

    # A row per grade
    positives: str | None = None
    negatives: str | None = None
    total: str | None = None  # of both classes, in place of `negatives`

    # A row per point
    fpr: str | None = None
    tpr: str | None = None
    specificity: str | None = None
    percent: bool = False

    # The operating point
    cutoff: Literal["youden", "closest", "f1", "cost"] | None = None
    min_specificity: float | None = None
    min_sensitivity: float | None = None
    min_precision: float | None = None
    beta: float | None = None
    cost_fp: float | None = None
    cost_fn: float | None = None
    thresholds: tuple[str, ...] = ()  # one for all scores, or one each, perhaps as "score=3"
    guarantee: float | None = None  # the confidence with which the minimum must hold
    prevalence: float | None = None

    # Uncertainty
    level: float = 0.95
    interval: str | None = None
    null_auc: float | None = None
    alternative: Literal["two-sided", "greater", "less"] = "two-sided"
    unpaired: bool = False
    bootstrap: bool = False
    replicates: int | None = None
    seed: int = 0

    # More figures of each curve
    partial_fpr: tuple[float, float] | None = None
    partial_tpr: tuple[float, float] | None = None
    gains: int | None = None
    band: bool = False
    binormal: bool = False

    # Classes, groups and folds
    multiclass: bool = False
    classes: tuple[str, ...] = ()  # the class of each score column, where names do not tell
    indicators: tuple[str, ...] = ()  # multilabel: the 0/1 column of each score column
    skip_empty: bool = False
    by: tuple[str, ...] = ()
    period: Literal["month", "quarter", "year"] | None = None  # joins the dates in `by`
    fold: str | None = None

    def direction_of(self, score: str) -> Literal["higher", "lower"]:
        return "lower" if score in self.lower else self.direction

    def given(self) -> list[str]:
        """The fields that differ from their defaults."""
        return [field.name for field in fields(self) if getattr(self, field.name) != field.default]

    def refuse(self, names: Collection[str], reason: str) -> None:
        """Refuse any of these fields that was given, since it would be ignored."""
        for name in self.given():
            if name in names:
                raise InputError(f"{option(name)} does not apply {reason}. Leave it out.")


FILE_FIELDS = ("sheet", "decimal", "memory")
RULE_FIELDS = (
    *("cutoff", "min_specificity", "min_sensitivity", "min_precision"),
    *("beta", "cost_fp", "cost_fn"),
)
CUTOFF_FIELDS = (*RULE_FIELDS, "thresholds", "guarantee", "prevalence")
