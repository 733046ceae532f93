"""Check covariates, and turn them into strata or into the terms of a linear model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, refuse_unknown
from rocline.inputs.column import Column
from rocline.inputs.groups import distinct, key_columns, to_groups
from rocline.inputs.outcomes import OtherLabels, to_label_choice
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Missing, Sample, both_classes
from rocline.inputs.scores import Direction, to_scores
from rocline.phrasing import counted, listed

MOST_TERMS = 50
MOST_STRATA = 2000
_NEGATIVES_A_TERM = 5
_FEW_CODES = 10
_MOST_OUTSIDE = 0.1


class CovariateOptions(OtherLabels, total=False):
    """The keyword options that an adjusted curve shares with other analyses."""

    pos_label: Any
    direction: Direction
    order: Sequence[Any] | None
    missing: Missing


class Covariates(NamedTuple):
    """Complete columns by name. One with levels holds categories, and any other numbers."""

    columns: dict[str, Column]

    @property
    def are_categories(self) -> bool:
        """Whether no covariate has a slope to fit."""
        return all(c.levels is not None or len(distinct(c)[1]) < 3 for c in self.columns.values())

    def strata(self, positive: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
        """Each row's stratum, and their names. Each that has a positive has 2 or more negatives."""
        codes, keys, _ = to_groups(self.columns)
        remedy = "Merge values into fewer strata, or adjust for a number by the linear model."
        if (count := len(keys[0].places)) > MOST_STRATA:
            raise InputError(
                f"There are {count:,} strata, but the limit is {MOST_STRATA}. {remedy}"
            )
        parts = zip(*(key.column for key in keys), strict=True)
        names = np.array([", ".join(map(str, values)) for values in parts], object)
        bare = (np.bincount(codes, positive) > 0) & (np.bincount(codes, ~positive) < 2)
        if bare.any():
            raise InputError(
                f"Positives have fewer than two negatives to be compared with in "
                f"{counted(bare.sum(), 'stratum', 'strata')}: {listed(list(names[bare]), 4)}. "
                f"{remedy}"
            )
        return codes, names

    def terms(self, positive: NDArray[np.bool_]) -> tuple[dict[str, NDArray[Any]], tuple[str, ...]]:
        """A term per number and per category but the first, and notes on what is doubtful."""
        terms: dict[str, NDArray[Any]] = {}
        notes: list[str] = []
        most = min(int(np.count_nonzero(~positive)) // _NEGATIVES_A_TERM, MOST_TERMS)
        for name, column in self.columns.items():
            if column.levels is None:
                terms[name] = column.values.astype(np.float64)
                notes += _number_notes(name, terms[name], positive)
            else:
                codes, values = distinct(column)
                bare = values[np.bincount(codes, ~positive) == 0]
                if len(bare) and len(values) <= most + 1:
                    raise InputError(
                        f"No negative has {name!r} = {listed(bare.tolist(), 4)}, so the positives "
                        "there have none to be compared with. Merge categories."
                    )
                others = enumerate(values[1 : most + 2], 1)
                terms |= {f"{name} = {value}": codes == code for code, value in others}
            if len(terms) > most:
                raise InputError(
                    f"With {name!r}, the linear model has more than {counted(most, 'term')}. It "
                    f"may have one per {_NEGATIVES_A_TERM} negatives, up to {MOST_TERMS}. Leave "
                    "out a covariate or merge categories, and check that numbers are not text."
                )
        if not terms:
            raise InputError("No covariate varies, so there is nothing to adjust for.")
        return terms, tuple(notes)


def to_covariates(
    y_true: Any, score: Any, covariates: Any, options: CovariateOptions
) -> tuple[Sample, Covariates]:
    """Check the labels, scores and covariates together."""
    refuse_unknown(options, CovariateOptions.__optional_keys__)
    named = key_columns(covariates, "covariates")
    titles = {f"covariate {name!r}": data for name, data in named.items()}
    labels: dict[str, Any] = dict(options)
    direction, order = labels.pop("direction", "higher"), labels.pop("order", None)
    rows = to_rows(
        {"y_true": y_true, "score": score} | titles,
        missing=labels.pop("missing", "raise"),
        choice=to_label_choice(**labels),
    )
    positive, classes = both_classes(rows)
    scores = to_scores(rows.columns["score"], "score", direction, order)
    columns = {name: rows.columns[title] for name, title in zip(named, titles, strict=True)}
    return Sample(positive, scores, classes=classes, notes=rows.notes), Covariates(columns)


def _number_notes(name: str, values: NDArray[np.float64], positive: NDArray[np.bool_]) -> list[str]:
    if not np.isfinite(values).all():
        raise InputError(f"The covariate {name!r} has an infinite value. Use finite numbers.")
    notes = []
    known, judged = values[~positive], values[positive]
    outside = np.count_nonzero((judged < known.min()) | (judged > known.max()))
    if outside > _MOST_OUTSIDE * len(judged):
        notes.append(
            f"For {counted(outside, 'positive')}, {name!r} lies beyond that of every negative, so "
            "the model is extrapolated."
        )
    if not (values % 1).any() and 2 < len(np.unique(values)) <= _FEW_CODES:
        notes.append(
            f"{name!r} was given one slope. If its numbers stand for categories, use strata."
        )
    return notes
