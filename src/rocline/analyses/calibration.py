"""Whether predicted risks come true."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from rocline.analyses.risk_table import BINOMIAL, risk_bands, risk_section, risk_table, risk_text
from rocline.errors import InputError, option
from rocline.inference import recalibration
from rocline.inference.design import to_design
from rocline.inference.estimate import Estimate, limits, to_level
from rocline.inference.recalibration import SPLINE, RiskDesign
from rocline.inputs.numbers import to_whole
from rocline.inputs.risks import RiskOptions, risk_rows, risk_sample
from rocline.inputs.sample import both_classes
from rocline.measures.outcomes import Floats, Outcomes, condense, log_odds
from rocline.methods import Statement
from rocline.phrasing import both_counted, cell, ci_title, counted, number, percent
from rocline.ranking.tally import tally
from rocline.results import Table, Tabular
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_GROUPS = 1000


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calibration(Tabular):
    """How well risks match outcomes. An estimate that does not exist is None, with a note."""

    intercept: Estimate | None  # with the slope fixed at 1; above 0 if the risks are too low
    slope: Estimate | None  # below 1 if the risks are too extreme
    observed_expected: Estimate | None
    brier: Estimate
    prevalence: float
    mean_risk: float
    mean_error: float | None  # the mean distance from a risk to the smooth curve
    curve: Table | None  # `predicted` and `observed`, with a pointwise band from `low` to `high`
    knots: tuple[float, ...]
    groups: Table
    n_pos: int
    n_neg: int
    notes: tuple[str, ...]
    _graded: bool
    _rows: Outcomes

    @property
    def table(self) -> Table:
        """A row per grade or band of risk."""
        return self.groups

    @property
    def reading(self) -> str:
        """What the intervals show, in plain words."""
        level, slope = self.intercept, self.slope
        faults = []
        if level and not level.low <= 0 <= level.high:
            faults.append(f"too {'low' if level.value > 0 else 'high'} on average")
        if slope and not slope.low <= 1 <= slope.high:
            spread = "too extreme" if slope.value < 1 else "too close to their mean"
            faults.append("reversed" if slope.high < 0 else spread)
        text = f"The mean risk is {risk_text(self.mean_risk)}, and {risk_text(self.prevalence)} "
        text += "had the event."
        if faults:
            return f"{text} The risks are {' and '.join(faults)}."
        return text + " The intercept and slope show no clear fault." * bool(level and slope)

    def sections(self, name: str = "") -> Iterator[Section]:
        shown = (
            ("Intercept", self.intercept, "0"),
            ("Slope", self.slope, "1"),
            ("Observed/expected", self.observed_expected, "1"),
            ("Brier score", self.brier, "0"),
        )
        rows = [(what, _cell(own), limits(own), ideal) for what, own, ideal in shown]
        if self.mean_error is not None:
            rows.append(("Mean distance to the curve", number(self.mean_error), "", "0"))
        yield Section(
            f"Calibration of {f'{name} in ' * bool(name)}{both_counted(self.n_pos, self.n_neg)}",
            ("", "Value", ci_title(self.brier.level), "Ideal"),
            rows,
        ).saying(self.reading)
        section = risk_section(self.groups, self._graded, self.brier.level)
        yield section._replace(title=section.title + f", against {name}" * bool(name))

    def statements(self) -> Iterator[Statement]:
        """The sentences of a methods text."""
        if self.intercept:
            yield self.intercept.method.stated(
                "The calibration slope is the coefficient of the risks' log odds in a logistic "
                "regression, and the intercept was fitted with that slope fixed at 1; both have {}."
            )
        yield self.brier.method.stated("The Brier score and observed/expected ratio have {}.")
        if self.knots:
            knots = ", ".join(f"{knot:.4g}" for knot in self.knots)
            yield SPLINE.stated(f"The calibration curve is by {{}}, with knots at risks {knots}.")
        elif self.curve:
            yield Statement("The calibration curve is the regression that gives the slope.")
        yield BINOMIAL.stated("The observed rate in each group has {}.")

    def plot(self, ax: Axes | None = None, *, label: str | None = None, log: bool = False) -> Axes:
        """Draw the curve, its band and the groups over the risks' distribution.

        `log` spreads out small risks, as in a rating scale. Draw again on the axes to overlay.
        """
        from rocline.plotting.risks import draw_calibration

        shown = {"intercept": self.intercept, "slope": self.slope}
        numbers = ", ".join(f"{name} {own.value:z.2f}" for name, own in shown.items() if own)
        return draw_calibration(ax, self.curve, self.groups, self._rows, label, numbers, log)


def calibration(
    y_true: Any,
    risk: Any,
    *,
    groups: int | None = None,
    grade: Any = None,
    level: float = 0.95,
    method: Literal["robust", "wald"] = "robust",
    **options: Unpack[RiskOptions],
) -> Calibration:
    """Check predicted risks against outcomes: intercept, slope, Brier score, curve and table.

    Args:
        y_true: The outcomes, in two classes.
        risk: Each case's predicted risk of the positive class, from 0 to 1. Risks of exactly 0 or
            1 have no log odds, so the intercept, slope and curve leave them out, with a note.
        groups: How many equal bands of risk the table has. By default it has deciles, or a row
            per risk if there are at most 30. Tied risks stay together.
        grade: Each case's rating grade, for a table by grade instead. With `missing="drop"`, a
            case without one is left out of the table alone.
        level: The confidence level.
        method: "robust" intervals hold even for badly calibrated risks; "wald" gives the usual
            ones, as R's `glm` does. Weights and clusters always get robust ones.
        **options: `pos_label`, `sample_weight`, `frequency`, `cluster` and `missing`, as in `roc`.

    Returns:
        A `Calibration`.

    Examples:
        >>> fit = calibration([1, 0, 1, 0], [0.1, 0.1, 0.5, 0.5], frequency=[20, 80, 50, 50])
        >>> round(fit.observed_expected.value, 3), round(fit.slope.value, 3)
        (1.167, 0.631)

    References:
        Cox DR. Two further applications of a model for binary regression. Biometrika 1958;45:562.

        Van Calster B, et al. Calibration: the Achilles heel of predictive analytics. BMC Med
        2019;17:230.
    """
    level, groups = to_level(level), to_groups(groups)
    if method not in ("robust", "wald"):
        raise InputError(f"The method {method!r} is unknown. Use 'robust' or 'wald'.")
    if groups and grade is not None:
        raise InputError(f"Give {option('groups')} or {option('grade')}, not both.")
    inputs = {"y_true": y_true, "risk": risk}
    rows = risk_rows(inputs, options)
    sample = risk_sample(rows, "risk", both_classes(rows)[0])
    counts = tally(sample, keep_rows=sample.weight is not None or sample.cluster is not None)
    n_cases = to_design(counts, least=1).n_cases
    if sample.cluster is None:
        outcomes = condense(counts, counts.total_pos + counts.total_neg, groups)
    else:
        outcomes = Outcomes.of_sample(sample)
    found = calibration_of(
        outcomes,
        n_cases,
        groups=groups,
        level=level,
        classical=method == "wald",
        weight_unit=rows.weight_unit,
        notes=rows.notes,
    )
    if grade is None:
        return found
    graded = risk_rows(inputs | {"grade": grade}, options)
    if ungraded := graded.n_dropped - rows.n_dropped:
        note = f"The table lacks {counted(ungraded, 'row')} with no grade. All else includes them."
        found = replace(found, notes=(*found.notes, note))
        sample = risk_sample(graded, "risk", both_classes(graded)[0])
    codes, names = graded.columns["grade"].coded()
    if len(np.unique(codes)) > MOST_GROUPS:
        raise InputError(f"There are over {MOST_GROUPS:,} grades. Name a column of rating grades.")
    table = risk_table(Outcomes.of_sample(sample), codes, names, level, sample.weight_unit)
    return replace(found, groups=table, _graded=True)


def to_groups(groups: int | None) -> int | None:
    """Check the number of bands in a calibration table."""
    return None if groups is None else to_whole(groups, "groups", 1, MOST_GROUPS)


def calibration_of(
    rows: Outcomes,
    n_cases: tuple[int, int],
    *,
    groups: int | None = None,
    level: float = 0.95,
    classical: bool = False,
    weight_unit: float = 1.0,
    notes: tuple[str, ...] = (),
) -> Calibration:
    """The calibration of checked rows, or of their condensed stand-ins."""
    design = RiskDesign(rows, sum(n_cases), level, classical)
    uncertain = (rows.risk > 0) & (rows.risk < 1)
    inner, fitted = rows.where(uncertain), rows.risk.copy()
    intercept = slope = curve = mean_error = None
    knots: Floats = np.empty(0)
    if not uncertain.all():
        notes += (_certainty_note(rows, uncertain, sum(n_cases), design.weighted),)
    if inner.positive.all() or not inner.positive.any():
        notes += (
            "There is no intercept, slope or curve: the other risks lack one of the classes.",
        )
    else:
        fitting, constant = design.of_part(inner), np.ones((1, len(inner.risk)))
        if shifted := fitting.regress(constant, log_odds(inner.risk)):
            intercept, fitted[uncertain] = fitting.coefficient(shifted), shifted.fitted
        else:
            notes += ("There is no intercept: the risks are too near 0 or 1 to determine it.",)
        if np.ptp(log_odds(inner.risk)) < 1e-9:
            notes += ("There is no slope or curve, since the risks do not vary.",)
        else:
            x, _, sd = recalibration.standardised(inner)
            if line := fitting.regress(np.vstack([constant, x])):
                slope = fitting.coefficient(line, 1 / sd)
                curve, smooth, knots = recalibration.smooth_curve(fitting, line, rows, min(n_cases))
                mean_error = float(np.average(abs(smooth - inner.risk), weights=inner.amount))
                fitted[uncertain] = line.fitted
            else:
                notes += ("There is no finite slope or curve: the risks separate the classes.",)
    ratio = recalibration.observed_expected(design, fitted)
    return Calibration(
        intercept=intercept,
        slope=slope,
        observed_expected=ratio,
        brier=recalibration.brier(design, fitted),
        prevalence=float(np.average(rows.positive, weights=rows.amount)),
        mean_risk=float(np.average(rows.risk, weights=rows.amount)),
        mean_error=mean_error,
        curve=curve,
        knots=tuple(knots.tolist()),
        groups=risk_table(rows, risk_bands(rows, groups), None, level, weight_unit),
        n_pos=n_cases[0],
        n_neg=n_cases[1],
        notes=notes + ("There is no observed/expected ratio: no event is expected.",) * (not ratio),
        _graded=False,
        _rows=rows,
    )


def _cell(estimate: Estimate | None) -> str:
    """A fit's own risks have an intercept of 0, but for rounding."""
    return cell(estimate and round(estimate.value, 12) + 0.0)


def _certainty_note(rows: Outcomes, uncertain: Any, n_cases: int, weighted: bool) -> str:
    certain, wrong = (
        float(np.average(own, weights=rows.amount))
        for own in (~uncertain, rows.risk == ~rows.positive)
    )
    many, failed = counted(round(certain * n_cases), "case"), f"{round(wrong * n_cases):,}"
    if weighted:
        many, failed = f"{percent(certain)} of the weight", percent(wrong)
    return (
        f"The risk is exactly 0 or 1 for {many}, and that certainty was wrong for {failed}. Such "
        "risks have no log odds, so the intercept, slope and curve leave them out. The Brier "
        "score, observed/expected ratio and table include them."
    )
