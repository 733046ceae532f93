"""The methods of a curve that say how far its metrics can be trusted."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from rocline.analyses.curve.point import OperatingPoint, guaranteed_point
from rocline.errors import InputError
from rocline.inference.areas import Area, Auc, AveragePrecision, PartialArea
from rocline.inference.band import Band, band, campbell_band, rate_interval
from rocline.inference.design import Design, to_design
from rocline.inference.estimate import Estimate, to_level
from rocline.inference.formulas import Formula, to_formula
from rocline.inference.intervals import IntervalMethod, Measured
from rocline.inference.p_values import Alternative
from rocline.inference.resampling import Rng
from rocline.inference.significance import AucTest, auc_test
from rocline.inputs.numbers import to_rate
from rocline.measures.areas import mcclish, partial_range
from rocline.ranking.counts import Counts

if TYPE_CHECKING:
    from rocline.inference.binormal import Binormal


class Uncertainty:
    """Part of `Roc`. Every method allows for frequencies, weights and clusters, or refuses them."""

    _counts: Counts

    def auc_interval(
        self,
        level: float = 0.95,
        *,
        method: IntervalMethod | None = None,
        replicates: int | None = None,
        rng: Rng = None,
    ) -> Estimate:
        """A confidence interval for the AUC.

        - `"wilson"`, the default, keeps its coverage with few cases and near 1
        - `"delong"` is the symmetric interval of pROC, and `"logit"` that of the log odds
        - `"newcombe"` is Newcombe's score interval
        - `"bootstrap"` (percentile) and `"bca"` take `replicates`, 2,000 by default, and `rng`
        """
        return self._measured_auc.interval(level, method, replicates, rng)

    def gini_interval(
        self,
        level: float = 0.95,
        *,
        method: IntervalMethod | None = None,
        replicates: int | None = None,
        rng: Rng = None,
    ) -> Estimate:
        """The interval of `auc_interval`, as 2 AUC - 1."""
        return self._measured_auc.interval(level, method, replicates, rng).rescaled(2, -1)

    def auc_test(
        self,
        null: float = 0.5,
        alternative: Alternative = "two-sided",
        *,
        method: Formula | None = None,
    ) -> AucTest:
        """Test the AUC against `null`. "greater" seeks to show that it is above, "less" below.

        The two-sided test rejects just the values that `auc_interval` of that `method` excludes.
        """
        return auc_test(self._measured_auc, null, alternative, method)

    def partial_auc_interval(
        self,
        level: float = 0.95,
        *,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardized: bool = False,
        method: IntervalMethod | None = None,
        replicates: int | None = None,
        rng: Rng = None,
    ) -> Estimate:
        """An interval for the raw partial AUC, or for McClish's. Methods are as for the AUC."""
        span = partial_range(fpr, tpr)
        raw = self._measured(PartialArea(*span)).interval(level, method, replicates, rng)
        offset = mcclish(0.0, *span)
        return raw.rescaled(mcclish(1.0, *span) - offset, offset) if standardized else raw

    def average_precision_interval(
        self,
        level: float = 0.95,
        *,
        method: IntervalMethod | None = None,
        replicates: int | None = None,
        rng: Rng = None,
    ) -> Estimate:
        """An interval for the average precision. Methods are as for the AUC."""
        if self._counts.scores is None:
            raise InputError("A curve from points has no prevalence, and so no average precision.")
        return self._measured(AveragePrecision()).interval(level, method, replicates, rng)

    def sensitivity_interval(self, level: float = 0.95, *, specificity: float) -> Estimate:
        """The sensitivity at a specificity, allowing for the threshold being estimated too."""
        fpr = 1 - to_rate(specificity, "specificity", ends=False)
        return rate_interval(self._design, "fpr", fpr, to_level(level))

    def specificity_interval(self, level: float = 0.95, *, sensitivity: float) -> Estimate:
        """The specificity at a sensitivity, allowing for the threshold being estimated too."""
        tpr = to_rate(sensitivity, "sensitivity", ends=False)
        return rate_interval(self._design, "tpr", tpr, to_level(level))

    def band(self, level: float = 0.95, *, method: Literal["campbell"] | None = None) -> Band:
        """A band that holds the whole true curve with confidence `level`."""
        if method not in (None, "campbell"):
            raise InputError(f"A band has no method {method!r}. Leave it out, or use 'campbell'.")
        return (campbell_band if method else band)(self._design, to_level(level))

    def binormal(self, level: float = 0.95, *, method: Formula | None = None) -> Binormal:
        """A smooth model of the curve, fitted to the ranks by maximum likelihood."""
        from rocline.inference.binormal import binormal

        return binormal(self._design, to_level(level), to_formula(method, weighted=True))

    def guaranteed_cutoff(
        self,
        *,
        max_fpr: float | None = None,
        min_sensitivity: float | None = None,
        confidence: float = 0.95,
        prevalence: float | None = None,
    ) -> OperatingPoint:
        """The best threshold whose rate on new data meets one limit, with stated confidence.

        The point's `objective` is the bound that is attained, which may be better than the limit.
        """
        return guaranteed_point(self._counts, max_fpr, min_sensitivity, confidence, prevalence)

    @cached_property
    def _design(self) -> Design:
        return to_design(self._counts)

    @cached_property
    def _measured_auc(self) -> Measured:
        return self._measured(Auc())

    def _measured(self, area: Area) -> Measured:
        return Measured(self._design, area, area.value(self._counts))
