"""The covariate-adjusted ROC curve, beside the pooled one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack

import numpy as np

from rocline.analyses.curve.build import from_sample
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inference import formulas, literature
from rocline.inference.covariates import LinearModel, over_strata
from rocline.inference.estimate import Estimate, limits, to_level
from rocline.inference.formulas import Formula, published_method, wilson_method
from rocline.inference.resampling import Rng, refuse_unused, to_generator, to_replicates
from rocline.inference.variance import Spread, above_rounding
from rocline.inputs.covariates import CovariateOptions, Covariates, to_covariates
from rocline.inputs.sample import Sample
from rocline.measures import areas
from rocline.measures.averaging import average_curve, rises
from rocline.methods import Method, Statement
from rocline.phrasing import cell, ci_title, counted, listed
from rocline.ranking.counts import Counts
from rocline.ranking.segments import group_order
from rocline.ranking.tally import tally
from rocline.results import Table, plain
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Model = Literal["linear", "strata"]

_REPLICATES = 500
# From here on, a formula takes the place of the bootstrap.
_MANY_ROWS, _NEGATIVES_PER_TERM = 10_000, 100
_REFUSAL = "This method would ignore that the adjustment was estimated. Use auc_interval()."
_JANES = (
    "Janes H, Pepe MS (2009). Adjusting for covariate effects on classification accuracy using the "
    "covariate-adjusted receiver operating characteristic curve. Biometrika 96:371-382."
)
_MODELS = {
    "linear": "by the residuals of a least-squares model of the negatives' scores, whose "
    "distribution was taken to be the same at all values of the covariates",
    "strata": "within strata, whose curves were averaged in proportion to their positives",
}
_STRATIFIED = Method(
    "the stratified DeLong variance",
    "the variance of DeLong et al. (1988) on the placements within strata, with the positives' "
    "taken about the adjusted AUC",
    literature.DELONG,
)
_LINEARISED = Method(
    "the large-sample variance, allowing for the fitted model",
    "the variance of DeLong et al. (1988), in which each negative's influence also had its "
    "leave-one-out effect on the slopes times the AUC's gradient in them, taken along each "
    "principal axis over 2.5 standard errors, on the steeper side",
    literature.DELONG,
    published=False,
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AdjustedRoc(Roc):
    """The TPR when every value of the `covariates` has its own threshold, all with one FPR.

    Under a linear `model`, thresholds are residuals. With strata there are none.
    """

    covariates: tuple[str, ...]
    model: Model
    pooled: Roc
    details: Table  # the model's coefficients, or each stratum's AUC
    level: float
    replicates: int  # of the bootstrap, or 0 if the variance came from a formula
    _spread: Spread
    _method: Method
    _formula: Formula

    @property
    def n_pos(self) -> int | None:
        """The number of positive cases."""
        return self.pooled.n_pos

    @property
    def n_neg(self) -> int | None:
        """The number of negative cases."""
        return self.pooled.n_neg

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or looks suspect."""
        return self._input_notes + self.auc_interval().notes

    @property
    def statements(self) -> tuple[Statement, ...]:
        """What a paper says of the curve and its interval."""
        text = (
            f"The ROC curve was adjusted for {listed(self.covariates, 100)} (Janes and Pepe, 2009) "
            f"{_MODELS[self.model]}."
        )
        interval = self.auc_interval().method.stated("Its AUC's interval was found by {}.")
        return Statement(text, (_JANES,)), interval

    def auc_interval(self, level: float | None = None, **resampling: Any) -> Estimate:
        """A confidence interval for the adjusted AUC, which allows for estimating the model."""
        if any(value is not None for value in resampling.values()):
            raise InputError("Give the options of the interval to rocline.adjusted itself.")
        level = self.level if level is None else to_level(level)
        return formulas.formula_estimate(self._formula, self._spread, level, self._method)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the pooled curve and the adjusted one. Options are those of `Roc.plot`."""
        roc = options.get("kind", "roc") == "roc"
        label, shown = options.pop("label", None), options.pop("interval", roc)
        pooled, own = (f"{label}, {n}" if label else n.capitalize() for n in ("pooled", "adjusted"))
        ax = self.pooled.plot(ax, label=pooled, interval=shown and self._pooled_interval, **options)
        return super().plot(ax, label=own, interval=shown, **options)

    def summary(self) -> dict[str, Any]:
        """`to_dict()` without the arrays of points."""
        own = {name: getattr(self, name) for name in ("covariates", "model", "details")}
        intervals = {"auc_interval": self.auc_interval(), "pooled_auc": self._pooled_interval}
        return super().summary() | plain(own | intervals)  # type: ignore[no-any-return]

    def sections(self) -> Iterator[Section]:
        both = {"Pooled": self._pooled_interval, "Adjusted": self.auc_interval()}
        rows = [(name, cell(each.value), limits(each)) for name, each in both.items()]
        title = f"AUC adjusted for {', '.join(self.covariates)}"
        yield Section(title, ("", "AUC", ci_title(self.level)), rows).saying(
            "The adjusted curve compares each positive with negatives of the same covariates, "
            + {"linear": "through a linear model.", "strata": "in strata."}[self.model],
            f"Its interval: {both['Adjusted'].method}.",
        )
        title = "Linear model of the negatives' scores" if self.model == "linear" else "Strata"
        yield next(self.details.sections())._replace(title=title)

    @property
    def _pooled_interval(self) -> Estimate:
        return self.pooled.auc_interval(self.level, method=self._formula)


def adjusted(
    y_true: Any,
    score: Any,
    *,
    covariates: Any,
    model: Model | None = None,
    level: float = 0.95,
    published: bool = False,
    replicates: int | None = None,
    rng: Rng = None,
    **options: Unpack[CovariateOptions],
) -> AdjustedRoc:
    """The ROC curve among cases that are alike in their covariates, such as age or site.

    A marker that only reflects age has a pooled AUC above 0.5 if the positives are older. Its
    adjusted AUC is 0.5.

    Args:
        y_true: Two classes.
        score: The marker.
        covariates: A mapping from each covariate's name to its column, or a frame of them.
        model: "strata" compares cases within each combination of values. "linear" fits the
            negatives' scores by least squares, with a term per number and per category. The
            default is strata if every covariate is text or takes two values.
        level: The confidence level.
        published: Give the symmetric interval, which covers less with few cases.
        replicates: How many bootstrap samples refit a linear model. The default is 500, but from
            10,000 rows with 100 negatives per term it is a formula, unless `published` is set.
        rng: A seed or generator for those samples, if any are drawn.
        **options: Those of `roc`, apart from weights, frequencies and clusters.

    Returns:
        A curve like that of `roc`, with `auc_interval()`, the `pooled` curve and `details`.

    Examples:
        >>> y, site = [0, 0, 0, 1, 0, 0, 1, 1], list("aaaabbbb")
        >>> curve = adjusted(y, [1, 2, 3, 2, 6, 8, 7, 7], covariates={"site": site})
        >>> round(curve.pooled.auc, 2), curve.auc
        (0.63, 0.5)

    References:
        Janes H, Pepe MS (2009). Biometrika 96:371-382.
    """
    if model not in (None, *_MODELS):
        raise InputError(f"{option('model', repr(model))} is neither 'linear' nor 'strata'.")
    level = to_level(level)
    sample, given = to_covariates(y_true, score, covariates, options)
    pooled = from_sample(sample)
    n_pos = int(np.count_nonzero(sample.positive))
    if min(n_pos, len(sample.positive) - n_pos) < 2:
        raise InputError("An adjusted curve takes at least two rows of each class.")
    model = model or ("strata" if given.are_categories else "linear")
    if model == "strata":
        refuse_unused(replicates, rng)
        found = _by_strata(sample, given)
    else:
        if published or replicates is not None:
            replicates = to_replicates(replicates, _REPLICATES)
        found = _by_line(sample, given, replicates, to_generator(rng))
    return AdjustedRoc(
        replace(found.counts, refusal=_REFUSAL),
        sample.classes,
        sample.notes + found.notes,
        covariates=tuple(given.columns),
        model=model,
        pooled=pooled,
        details=found.details,
        level=level,
        replicates=found.replicates,
        _spread=found.spread,
        _method=(
            published_method("delong", found.variance)
            if published
            else wilson_method(found.variance, found.scarce)
        ),
        _formula="delong" if published else "wilson",
    )


class _Found(NamedTuple):
    counts: Counts
    spread: Spread
    variance: Method
    details: Table
    notes: tuple[str, ...]
    scarce: str = ""  # what limits the precision, if not the size of the smaller class
    replicates: int = 0


def _by_strata(sample: Sample, covariates: Covariates) -> _Found:
    stratum, names = covariates.strata(sample.positive)
    rows, edges = group_order(stratum)
    sizes = np.diff(edges)
    n_pos = np.bincount(stratum, sample.positive).astype(np.int64)
    used = n_pos.nonzero()[0]
    curves = []
    for place in used:
        own = rows[edges[place] : edges[place + 1]]
        scores = sample.scores._replace(values=sample.scores.values[own])
        curves.append(tally(Sample(sample.positive[own], scores)))
    auc = np.array([areas.auc(curve) for curve in curves])
    spread = over_strata(curves, auc)
    fpr, tpr, _ = average_curve(list(map(rises, curves)), n_pos[used] / n_pos.sum())
    details = {"stratum": names[used], "n_pos": n_pos[used], "n_neg": (sizes - n_pos)[used]}
    notes: tuple[str, ...] = ()
    if idle := len(sizes) - len(used):
        notes = (f"Without positives, {counted(idle, 'stratum', 'strata')} took no part.",)
    scarce = (
        "the number of positives or, if smaller, 1 over the sum across strata of their squared "
        "share of the positives over their negatives"
    )
    table = Table(details | {"auc": auc})
    return _Found(Counts(tpr, fpr), spread, _STRATIFIED, table, notes, scarce)


def _by_line(sample: Sample, covariates: Covariates, replicates: int | None, rng: Rng) -> _Found:
    values, positive = sample.scores.values, sample.positive
    if sample.scores.levels is not None or not np.isfinite(values).all():
        raise InputError(
            "A linear model needs scores that are finite numbers. Adjust ratings by strata."
        )
    terms, notes = covariates.terms(positive)
    line = LinearModel(np.array([*terms.values()]), values.astype(np.float64), positive)
    if not line.is_determined:
        raise InputError(
            f"Among the negatives, one of {listed(list(terms))} is constant or follows from the "
            "others, so the linear model cannot be fitted. Leave it out."
        )
    large = len(values) >= _MANY_ROWS and (~positive).sum() >= _NEGATIVES_PER_TERM * len(terms)
    replicates = replicates or (0 if large else _REPLICATES)
    residuals = Sample(positive, sample.scores._replace(values=line.residuals))
    counts = tally(residuals, keep_rows=not replicates)
    auc = areas.auc(counts)
    if replicates:
        variance = float(line.bootstrap(sample.scores.direction, replicates, rng).var(ddof=1))
        method = Method(
            "the bootstrap variance, refitting the model",
            f"the variance of {replicates:,} bootstrap samples, drawn within each class, in each "
            "of which the model was fitted again",
            literature.EFRON_TIBSHIRANI,
        )
    else:
        variance, method = line.variance(counts, auc), _LINEARISED
    spread = Spread(auc, above_rounding(variance), counts.total_pos, counts.total_neg)
    intercept, slopes = line.coefficients
    details = {"term": np.array(["intercept", *terms], object)}
    table = Table(details | {"coefficient": np.array([intercept, *slopes])})
    return _Found(replace(counts, rows=None), spread, method, table, notes, replicates=replicates)
