"""Compare multiclass models that scored the same rows."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np

from rocline.analyses.classes import averages
from rocline.analyses.classes.class_scores import ClassScores, RowOptions, checked_direction
from rocline.analyses.classes.columns import named_scores
from rocline.analyses.classes.multiclass import class_result
from rocline.analyses.classes.results import Average, Scheme, require_average
from rocline.analyses.classes.scored_rows import class_rows
from rocline.analyses.comparison import Comparison, to_comparison
from rocline.analyses.paired_curves import MOST_CURVES
from rocline.errors import InputError, option
from rocline.inference.bounds import auc_share
from rocline.inference.contrasts import to_hypothesis, welch_df
from rocline.inference.differences import Compared, Joint
from rocline.inference.formulas import AVERAGE_VARIANCE
from rocline.inference.p_values import Alternative
from rocline.inference.variance import above_rounding, tied_cubes
from rocline.inputs.outcomes import to_label_choice
from rocline.phrasing import counted
from rocline.ranking.tally import class_totals
from rocline.sections import Section


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ClassComparison(Comparison):
    """Differences between the average AUCs of multiclass models.

    A case is one positive, and a negative for each other class. Only "ovr" averages have `curves`.
    """

    def sections(self) -> Iterator[Section]:
        used = f"The {counted(self.n_pos, 'case')} that every model scored. Method: {self.method}."
        for section in super().sections():
            yield section._replace(sentences=[used, *section.sentences[1:]])


def compare_multiclass(
    y_true: Any,
    models: Mapping[str, Any],
    labels: Any = None,
    *,
    scheme: Scheme = "ovr",
    average: Average = "macro",
    level: float = 0.95,
    reference: str | None = None,
    alternative: Alternative = "two-sided",
    margin: float | None = None,
    method: Literal["delong"] | None = None,
    ignore_label: Any = None,
    skip_empty: bool = False,
    **options: Unpack[RowOptions],
) -> ClassComparison:
    """Test whether multiclass models differ in their average AUC on the same rows.

    Args:
        y_true: The class of each row.
        models: A mapping from each model's name to its scores, with a column per class.
        scheme, average: The AUC to compare, as in `Multiclass.auc`.
        level, reference, alternative, margin: As in `compare`.
        method: "delong" gives the plain z test always. The default guards it in small classes.
        labels, ignore_label, skip_empty, **options: As in `multiclass`. `missing="drop"` leaves a
            row out for every model if any lacks it.

    Returns:
        A `Comparison`, with each pair's difference, interval and p-value, and the test of all.

    Examples:
        >>> classes = [0, 0, 1, 1, 2, 2]
        >>> new = [[8, 1, 1], [6, 3, 1], [2, 7, 1], [3, 5, 2], [1, 2, 7], [2, 2, 6]]
        >>> old = [[5, 3, 2], [2, 5, 3], [3, 4, 3], [4, 4, 2], [1, 4, 5], [4, 2, 4]]
        >>> round(compare_multiclass(classes, {"new": new, "old": old}).pairs[0].difference, 3)
        0.25

    References:
        DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more
        correlated receiver operating characteristic curves. Biometrics 44:837-845.
    """
    require_average(scheme, average)
    if method not in (None, "delong"):
        raise InputError(
            f"{option('method', repr(method))} does not apply here. Only 'delong' does."
        )
    if not isinstance(models, Mapping) or not 2 <= len(models) <= MOST_CURVES:
        raise InputError(
            f"A comparison takes the scores of 2 to {MOST_CURVES} named models, as in "
            "{'new': one, 'old': other}."
        )
    hypothesis = to_hypothesis(level, alternative, margin, reference, classical=bool(method))
    titled = {f"models[{name!r}]": scores for name, scores in models.items()}
    checked = class_rows(y_true, titled, to_label_choice(ignore_label=ignore_label), options)
    results = {}
    for name, rows in zip(models, checked, strict=True):
        try:
            named = named_scores(rows, labels, checked_direction(options))
            results[name] = class_result(named, skip_empty, level)
        except InputError as error:
            raise error.within(f"Model {name!r}") from None
    terms = [result._terms(scheme, average) for result in results.values()]
    scores = [result._class_scores for result in results.values()]
    n_cases = int(scores[0].known_totals(scores[0].frequency))
    found = to_comparison(
        {name: _compared(terms[at], scores[at], average) for at, name in enumerate(models)},
        _joint(terms),
        hypothesis,
        n_cases=(n_cases, n_cases * (len(scores[0].labels) - 1)),
        n_rows=scores[0].scores.shape[1],
        curves={name: each.curve(average) for name, each in results.items() if scheme == "ovr"},
        notes=tuple(dict.fromkeys(note for each in scores for note in each.notes)),
        same_ranking=lambda i, j: (
            terms[i].auc == terms[j].auc and _rank_alike(scores[i], scores[j])
        ),
    )
    measure = f"{average} AUC" + " of pairs of classes" * (scheme == "ovo")
    return dataclasses.replace(ClassComparison(**vars(found)), measure=measure)


def _compared(terms: averages.RowTerms, scores: ClassScores, average: str) -> Compared:
    """The average, with the degrees of freedom that it has if all classes vary alike."""
    shares = averages.class_shares(scores, "macro" if average == "macro" else "weighted")
    sizes = averages.class_sizes(scores)[0].effective
    df = welch_df(shares**2 / sizes, np.maximum(sizes - 1, 1)) or 1.0
    tied = scores.map_classes(lambda place: tied_cubes(*class_totals(scores.sample(place))))
    units = terms.size, terms.size
    return Compared(auc_share(terms.spread), units, df, float(shares @ tied), plain=False)


def _joint(terms: list[averages.RowTerms]) -> Joint:
    influence, unseen = (
        np.array([each.influence for each in terms]),
        np.array([each.unseen for each in terms]),
    )
    squared_gaps = np.array([((influence - own) ** 2).sum(axis=1) for own in influence])
    differences = np.vectorize(above_rounding)(squared_gaps + unseen + unseen[:, None])
    np.fill_diagonal(differences, 0.0)
    return Joint(influence @ influence.T + np.diag(unseen), differences, AVERAGE_VARIANCE)


def _rank_alike(first: ClassScores, second: ClassScores) -> bool:
    def ranks(scores: ClassScores, label: Any) -> Any:
        return np.unique(scores.scores[scores.labels.index(label)], return_inverse=True)[1]

    return all(np.array_equal(ranks(first, label), ranks(second, label)) for label in first.labels)
