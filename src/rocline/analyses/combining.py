"""Combine markers into one score by logistic regression."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from rocline.analyses.curve.build import roc
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inference.design import require_cases
from rocline.inference.estimate import Estimate, limits, to_level
from rocline.inference.optimism import corrected_auc, linear_scores, optimism, optimism_method
from rocline.inference.regression import LIKELIHOOD_RATIO, UNBIASED_WALD, to_model
from rocline.inference.resampling import MOST_DRAWS, Rng, to_generator, to_replicates
from rocline.inputs.markers import marker_inputs, per_marker, sorted_cases, term_order, term_values
from rocline.inputs.matrix import named_columns
from rocline.inputs.outcomes import OtherLabels, to_label_choice
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Missing, both_classes
from rocline.measures.outcomes import Floats, risk_of
from rocline.methods import Method, Statement
from rocline.phrasing import both_counted, cell, ci_title, listed, number, p_value_cell, span
from rocline.results import Table, Tabular
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_MARKERS = 50
_REFITS = 1000
# The optimism of many cases is small and steady, so they get fewer refits by default.
_CASES_REFITTED, _FEWEST_REFITS = 20_000_000, 20
_CASES_PER_MARKER = 10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Combination(Tabular):
    """A formula for the log odds of being positive. `auc` is what to expect on new cases."""

    auc: float
    interval: Estimate
    apparent_auc: float  # on the cases that were fitted, which flatters the formula
    method: Method
    intercept: float
    categories: dict[Any, tuple[Any, ...]]  # for markers in words, those that count 0, 1, 2...
    terms: Table  # `p_value` tests what each marker adds to all the others
    odds_ratio_method: Method
    base: tuple[Any, ...]
    base_auc: float | None
    added: Table | None  # what each other marker, and then all of them, add to `base`
    n_pos: int
    n_neg: int
    notes: tuple[str, ...]
    _curve: Roc

    @property
    def coefficients(self) -> Mapping[Any, float]:
        """Each marker's coefficient, by name."""
        pairs = zip(self.terms["marker"], self.terms["coefficient"].tolist(), strict=True)
        return MappingProxyType(dict(pairs))

    @property
    def curve(self) -> Roc:
        """The apparent curve: that of the log odds, on the cases that were fitted."""
        return self._curve

    @property
    def table(self) -> Table:
        """A row per marker."""
        return self.terms

    @property
    def formula(self) -> str:
        """The formula, to six significant digits."""
        parts = (
            f" {'-' if value < 0 else '+'} {abs(value):.6g} * {name}"
            for name, value in self.coefficients.items()
        )
        return f"log odds = {self.intercept:.6g}{''.join(parts)}"

    def predict(self, markers: Any, *, log_odds: bool = False) -> Floats:
        """The formula's risk or `log_odds` for new cases; NaN where a marker is missing."""
        given = named_columns(markers, "markers") or {}
        if lacking := [name for name in self.coefficients if name not in given]:
            raise InputError(f"The formula needs {listed(lacking)}, in a mapping or a frame.")
        rows = to_rows(marker_inputs({n: given[n] for n in self.coefficients}), missing="drop")
        found = np.empty(0)
        if len(next(iter(rows.columns.values())).values):
            values = [
                term_values(column, title, self.categories.get(name))
                for name, (title, column) in zip(
                    self.coefficients, rows.columns.items(), strict=True
                )
            ]
            found = self.intercept + linear_scores(self.terms["coefficient"], np.array(values))
            found = found if log_odds else risk_of(found)
        if rows.kept is None:
            return found
        with_gaps = np.full(len(rows.kept), np.nan)
        with_gaps[rows.kept] = found
        return with_gaps

    def plot(self, ax: Axes | None = None, *, label: str = "Combined", **style: Any) -> Axes:
        """Draw the apparent curve, with the corrected AUC in the legend."""
        from rocline.plotting.curves import draw_curve

        both = f"AUC {self.auc:.3f} corrected, {self.apparent_auc:.3f} as drawn"
        return draw_curve(ax, self._curve._counts, label=label, numbers=both, style=style)

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"coefficients": self.coefficients, "formula": self.formula}

    def sections(self) -> Iterator[Section]:
        ci, terms, added = ci_title(self.interval.level), self.terms, self.added
        yield Section(
            f"Combination of {len(terms)} markers in {both_counted(self.n_pos, self.n_neg)}",
            ("", "Value", ci),
            [
                ("AUC, corrected for optimism", cell(self.auc), limits(self.interval)),
                ("Apparent AUC", cell(self.apparent_auc), ""),
            ],
        ).saying(f"Report the corrected AUC. Method: {self.method}.")
        columns: tuple[str, ...] = ("marker", "coefficient", "odds_ratio", "low", "high", "p_value")
        yield Section(
            "Formula",
            ("Marker", "Coefficient", "Odds ratio", ci, "p"),
            [
                (str(name), number(value), number(ratio), span(low, high), p_value_cell(p))
                for name, value, ratio, low, high, p in zip(
                    *(terms[c] for c in columns), strict=True
                )
            ],
        ).saying(
            f"The {self.formula}, and the risk is 1 / (1 + exp(-log odds)).",
            *(
                f"{name} counts {', '.join(f'{i} for {word!r}' for i, word in enumerate(words))}."
                for name, words in self.categories.items()
            ),
            "Odds ratios are per unit. p tests what a marker adds to all the others.",
        )
        if added is not None:
            columns = ("added", "auc", "gain", "statistic", "df")
            yield Section(
                f"Added to {' + '.join(map(str, self.base))} (corrected AUC {cell(self.base_auc)})",
                ("Added", "Corrected AUC", "Gain", "Chi-square", "df", "p"),
                [
                    (*(cell(added[c][row]) for c in columns), p_value_cell(added["p_value"][row]))
                    for row in range(len(added))
                ],
            ).saying("p is by the likelihood-ratio test: DeLong's is invalid for nested fits.")

    def statements(self) -> Iterator[Statement]:
        """The sentences of a methods text."""
        names = listed(list(self.coefficients), MOST_MARKERS)
        yield Statement(
            f"The markers {names} were combined by logistic regression, each as one linear term "
            "and with no selection."
        )
        yield self.odds_ratio_method.stated("Odds ratios have {}.")
        yield self.method.stated("The optimism of the apparent AUC was estimated by {}.")
        yield self.interval.method.stated("The corrected AUC's interval runs {}.")
        yield LIKELIHOOD_RATIO.stated(
            "Since DeLong's test is invalid for nested fits, what a marker adds was judged by {}."
        )


def combine(
    y_true: Any,
    markers: Any,
    *,
    base: Any = None,
    method: Literal["cross-validation", "bootstrap"] = "cross-validation",
    replicates: int | None = None,
    rng: Rng = None,
    level: float = 0.95,
    published: bool = False,
    pos_label: Any = None,
    order: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
    sample_weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    **labels: Unpack[OtherLabels],
) -> Combination:
    """Fit a logistic formula to several markers, and correct its AUC for optimism.

    Args:
        y_true: The outcomes, in two classes.
        markers: A mapping or frame of numbers. A marker of two words counts as 0 and 1.
        base: The markers of a base model, to test what the others add to it.
        method: "cross-validation" averages 0.5 on noise. "bootstrap" is Harrell's, as in R's
            `rms::validate`, which stays optimistic with few cases per marker.
        replicates: How many refits: 1,000, or by default fewer past 20,000 cases.
        rng: A seed or generator for the refits.
        level: The confidence level.
        published: Use plain Wald intervals, which cover too rarely with few cases per marker.
        pos_label: The positive class, as in `roc`.
        order: Text ratings, which count as 0, 1, 2...: one list, or a mapping by marker.
        sample_weight, cluster: Refused, since the likelihood-ratio test holds for neither.
        frequency: How many cases each row stands for.
        missing: "drop" leaves out the rows that lack any marker.
        **labels: `neg_label`, `against_rest` and `ignore_label`, as in `roc`.

    Returns:
        A `Combination`, whose `predict` applies the formula to new cases.

    Examples:
        >>> y = [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]
        >>> a, b = [1, 2, 3, 4, 5, 6, 3, 8, 9, 6, 7, 8], [0, 1, 0, 1, 0, 0, 1, 1, 1, 0, 1, 1]
        >>> model = combine(y, {"a": a, "b": b}, rng=0)
        >>> round(model.coefficients["a"], 2), model.auc < model.apparent_auc
        (0.44, True)

    References:
        Smith GCS, et al. Correcting for optimistic prediction in small data sets. Am J Epidemiol
        2014;180:318-324.
    """
    if sample_weight is not None or cluster is not None:
        given = option("sample_weight" if cluster is None else "cluster")
        raise InputError(
            f"Markers cannot be combined with {given}, since the likelihood-ratio test needs "
            "independent cases of equal weight. Leave it out, or fit the model elsewhere and "
            "analyse its risks."
        )
    if method not in ("cross-validation", "bootstrap"):
        raise InputError(
            f"The method {method!r} is unknown. Use 'cross-validation' or 'bootstrap'."
        )
    level, named = to_level(level), named_columns(markers, "markers") or {}
    if not 2 <= len(named) <= MOST_MARKERS:
        raise InputError(
            f"Combining takes 2 to {MOST_MARKERS} named markers, as in {{'a': one, 'b': other}}."
        )
    names, inputs, orders = list(named), marker_inputs(named), per_marker(order, named)
    base = _to_base(base, names)
    choice = to_label_choice(pos_label, **labels)
    rows = to_rows({"y_true": y_true} | inputs, frequency=frequency, missing=missing, choice=choice)
    positive, categories, columns = both_classes(rows)[0], {}, []
    for name, title in zip(names, inputs, strict=True):
        if words := term_order(rows.columns[title], title, orders.get(name)):
            categories[name] = words
        columns.append(term_values(rows.columns[title], title, words))
    values, positive = sorted_cases(np.array(columns), positive, rows.frequency)
    n_cases = int(positive.sum()), int((~positive).sum())
    require_cases(n_cases)
    usual = min(max(_CASES_REFITTED // len(positive), _FEWEST_REFITS), _REFITS)
    refits, bootstrap = to_replicates(replicates, usual), method == "bootstrap"
    if refits * values.size > MOST_DRAWS:
        raise InputError(f"{option('replicates', str(refits))} is too many for this many rows.")
    model, seed = to_model(names, values, positive), int(to_generator(rng).integers(2**63))

    def corrected(places: Sequence[int]) -> float:
        terms, fitted = model.terms[[0, *places]], model.fit(places).coefficients[0]
        apparent = roc(positive, linear_scores(fitted, terms)).auc
        return min(max(apparent - optimism(terms, positive, fitted, seed, refits, bootstrap), 0), 1)

    every, inside = range(1, len(names) + 1), [names.index(name) + 1 for name in base]
    (intercept, *_), auc, base_auc, added = model.coefficients()[0], corrected(every), None, None
    if base:
        base_auc, others = corrected(inside), [place for place in every if place not in inside]
        steps = [(str(names[p - 1]), [p], corrected([*inside, p])) for p in others if others != [p]]
        steps.append((" + ".join(str(names[place - 1]) for place in others), others, auc))
        added = Table.of_rows(
            [
                {"added": name, "auc": own, "gain": own - base_auc} | model.test(inside, places)
                for name, places, own in steps
            ]
        )
    table = model.table(level, unbiased=not published)
    curve = roc(positive, intercept + linear_scores(table["coefficient"], values))
    return Combination(
        auc=auc,
        interval=corrected_auc(curve._counts, auc, level, published),
        apparent_auc=curve.auc,
        method=optimism_method(bootstrap, refits),
        intercept=float(intercept),
        categories=categories,
        terms=table,
        odds_ratio_method=Method("Wald", "Wald limits") if published else UNBIASED_WALD,
        base=base,
        base_auc=base_auc,
        added=added,
        n_pos=n_cases[0],
        n_neg=n_cases[1],
        notes=rows.notes + model.notes + _crowding_notes(min(n_cases), len(names), bootstrap),
        _curve=curve,
    )


def _to_base(base: Any, names: Sequence[Any]) -> tuple[Any, ...]:
    given = () if base is None else (base,) if isinstance(base, str | int) else base
    if not set(given) < set(names):
        raise InputError(
            f"{option('base')} must name some, but not all, of the markers {listed(names)}."
        )
    return tuple(dict.fromkeys(given))


def _crowding_notes(smaller_class: int, n_markers: int, bootstrap: bool) -> tuple[str, ...]:
    if smaller_class >= _CASES_PER_MARKER * n_markers:
        return ()
    return (
        f"The smaller class has only {smaller_class / n_markers:.1f} cases per marker, so the "
        "formula's risks will be too extreme on new cases."
        + " Harrell's bootstrap removes only part of the optimism here."
        * bootstrap,
    )
