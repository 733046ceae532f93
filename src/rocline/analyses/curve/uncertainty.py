"""The methods of a curve that say how far its metrics can be trusted."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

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
from rocline.inputs.typed import complement
from rocline.measures.areas import mcclish, partial_range
from rocline.measures.criteria import least_specificity, to_prevalence
from rocline.ranking.counts import Counts

if TYPE_CHECKING:
    from rocline.analyses.curve.zones import Zones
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

        Args:
            level: The confidence level.
            method: "wilson", the default, keeps its coverage with few cases and near 1. "delong" is
                the symmetric interval of pROC, "logit" that of the log odds, and "newcombe"
                Newcombe's score interval. "bootstrap" (percentile) and "bca" resample.
            replicates: The number of bootstrap replicates, 2,000 by default.
            rng: The bootstrap's seed or generator.

        Returns:
            An `Estimate`, with `value`, `low`, `high`, `se` and `method`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> found = curve.auc_interval(method="delong")
            >>> round(found.low, 3), round(found.high, 3)
            (0.731, 0.882)

        References:
            DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837-845.
            Wilson (1927), J Am Stat Assoc 22:209-212. Newcombe (2006), Stat Med 25:559-573.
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
        """A confidence interval for the Gini coefficient, 2 AUC - 1.

        Args:
            level: The confidence level.
            method: As in `auc_interval`.
            replicates: The number of bootstrap replicates.
            rng: The bootstrap's seed or generator.

        Returns:
            An `Estimate`, with `value`, `low`, `high`, `se` and `method`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> found = curve.gini_interval()
            >>> round(found.low, 3), round(found.high, 3)
            (0.436, 0.743)
        """
        return self._measured_auc.interval(level, method, replicates, rng).rescaled(2, -1)

    def auc_test(
        self,
        null: float = 0.5,
        alternative: Alternative = "two-sided",
        *,
        method: Formula | None = None,
    ) -> AucTest:
        """Test the AUC against a stated value.

        Against 0.5, the default is the Mann-Whitney test that both classes have one distribution,
        which is exact in small samples. It gives way to "wilson" where the classes' spreads differ
        enough to mislead it. Otherwise, and with weights or clusters, a two-sided test
        rejects just the values that `auc_interval` of the same `method` excludes.

        Args:
            null: The AUC to test against.
            alternative: "greater" seeks to show that the AUC is above `null`; "less", below.
            method: "wilson", "delong", "logit" or "newcombe", as in `auc_interval`.

        Returns:
            An `AucTest`, with `z`, `p_value` and `method`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> round(curve.auc_test(0.9, "less", method="delong").p_value, 3)
            0.008

        References:
            Mann and Whitney (1947), Ann Math Stat 18:50-60.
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
        """A confidence interval for the partial AUC.

        Args:
            level: The confidence level.
            fpr: The range of false positive rates, such as (0, 0.1).
            tpr: A range of true positive rates instead.
            standardized: Give McClish's form, in which 0.5 is chance, in place of the raw area.
            method: As in `auc_interval`.
            replicates: The number of bootstrap replicates.
            rng: The bootstrap's seed or generator.

        Returns:
            An `Estimate`, with `value`, `low`, `high`, `se` and `method`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> found = curve.partial_auc_interval(fpr=(0, 0.2))
            >>> round(found.low, 3), round(found.high, 3)
            (0.057, 0.125)

        References:
            McClish (1989), Med Decis Making 9:190-195.
        """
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
        """A confidence interval for the average precision, at the observed prevalence.

        Args:
            level: The confidence level.
            method: As in `auc_interval`.
            replicates: The number of bootstrap replicates.
            rng: The bootstrap's seed or generator.

        Returns:
            An `Estimate`, with `value`, `low`, `high`, `se` and `method`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> found = curve.average_precision_interval()
            >>> round(found.low, 3), round(found.high, 3)
            (0.506, 0.786)
        """
        if self._counts.scores is None:
            raise InputError("A curve from points has no prevalence, and so no average precision.")
        return self._measured(AveragePrecision()).interval(level, method, replicates, rng)

    def sensitivity_interval(self, level: float = 0.95, *, specificity: float) -> Estimate:
        """The sensitivity at a specificity, allowing for the threshold being estimated too.

        Args:
            level: The confidence level.
            specificity: Where to read the curve.

        Returns:
            An `Estimate`, with `value`, `low`, `high`, `se` and `method`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> found = curve.sensitivity_interval(specificity=0.9)
            >>> round(found.low, 3), round(found.high, 3)
            (0.206, 0.692)
        """
        fpr = 1 - to_rate(specificity, "specificity", ends=False)
        return rate_interval(self._design, "fpr", fpr, to_level(level))

    def specificity_interval(self, level: float = 0.95, *, sensitivity: float) -> Estimate:
        """The specificity at a sensitivity, allowing for the threshold being estimated too.

        Args:
            level: The confidence level.
            sensitivity: Where to read the curve.

        Returns:
            An `Estimate`, with `value`, `low`, `high`, `se` and `method`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> found = curve.specificity_interval(sensitivity=0.9)
            >>> round(found.low, 3), round(found.high, 3)
            (0.081, 0.665)
        """
        tpr = to_rate(sensitivity, "sensitivity", ends=False)
        return rate_interval(self._design, "tpr", tpr, to_level(level))

    def band(self, level: float = 0.95, *, method: Literal["campbell"] | None = None) -> Band:
        """A band that holds the whole true curve at once.

        Args:
            level: The confidence level.
            method: "campbell" gives a published band, which is wider than the default.

        Returns:
            A `Band`, with arrays `fpr`, `low` and `high`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> band = curve.band()
            >>> bool((band.low <= band.high).all())
            True

        References:
            Miller and Siegmund (1982), Biometrics 38:1011-1016.
            Campbell (1994), Stat Med 13:499-508.
        """
        if method not in (None, "campbell"):
            raise InputError(f"A band has no method {method!r}. Leave it out, or use 'campbell'.")
        return (campbell_band if method else band)(self._design, to_level(level))

    def binormal(self, level: float = 0.95, *, method: Formula | None = None) -> Binormal:
        """A smooth model of the curve, fitted to the ranks by maximum likelihood.

        Args:
            level: The confidence level of its AUC's interval.
            method: That interval's formula: "wilson" (the default), "delong" or "logit".

        Returns:
            A `Binormal`, with `a`, `b`, `auc`, `auc_interval` and arrays `fpr` and `tpr`.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> round(curve.binormal().auc, 3)
            0.827

        References:
            Dorfman and Alf (1969), J Math Psychol 6:487-496.
        """
        from rocline.inference.binormal import binormal

        return binormal(self._design, to_level(level), to_formula(method, weighted=True))

    def guaranteed_cutoff(
        self,
        *,
        min_specificity: float | None = None,
        max_fpr: float | None = None,
        min_sensitivity: float | None = None,
        confidence: float = 0.95,
        prevalence: float | None = None,
    ) -> OperatingPoint:
        """The best threshold whose rate on new data meets one limit, with stated confidence.

        Args:
            min_specificity: The least specificity.
            max_fpr: The same limit, as the greatest false positive rate.
            min_sensitivity: The least sensitivity instead.
            confidence: The chance that the limit holds.
            prevalence: The share of positives in real use, in place of the observed one.

        Returns:
            An `OperatingPoint`. Its `objective` is the bound that is attained, on the FPR or the
            sensitivity, which may be better than the limit.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> curve.guaranteed_cutoff(min_specificity=0.8).threshold
            4

        References:
            Wilks (1941), Ann Math Stat 12:91-96.
        """
        least = least_specificity(min_specificity, max_fpr)
        if least is not None and max_fpr is None:
            max_fpr = complement(to_rate(least, "min_specificity", ends=False))
        return guaranteed_point(self._counts, max_fpr, min_sensitivity, confidence, prevalence)

    def zones(
        self, thresholds: Iterable[Any], *, level: float = 0.95, prevalence: float | None = None
    ) -> Zones:
        """Several cutoffs at once, with the interval likelihood ratio of each zone between them.

        Args:
            thresholds: The cutoffs, in any order. Two make a rule-out, a grey and a rule-in zone.
            level: The confidence level.
            prevalence: The share of positives in real use, in place of the observed one.

        Returns:
            `Zones`, with each cutoff's rates, and each zone's share, likelihood ratio and risk.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> [round(zone.likelihood_ratio.value, 2) for zone in curve.zones([2, 4]).zones]
            [6.4, 1.14, 0.2]

        References:
            Koopman (1984), Biometrics 40:513-517.
        """
        from rocline.analyses.curve.zones import zones

        return zones(self._counts, thresholds, to_prevalence(prevalence), to_level(level))

    def grey_zone(
        self,
        *,
        rule_out: float = 0.95,
        rule_in: float = 0.95,
        level: float = 0.95,
        prevalence: float | None = None,
    ) -> Zones:
        """Choose a cutoff to rule the condition out and another to rule it in.

        Args:
            rule_out: The least sensitivity of the cutoff that rules out.
            rule_in: The least specificity of the cutoff that rules in.
            level: The confidence level.
            prevalence: The share of positives in real use, in place of the observed one.

        Returns:
            `Zones`, whose `grey_share` is the share of cases that neither cutoff decides.

        Examples:
            >>> import rocline
            >>> curve = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])
            >>> round(curve.grey_zone(rule_out=0.9, rule_in=0.9).grey_share, 3)
            0.462

        References:
            Coste and Pouchot (2003), Int J Epidemiol 32:304-313.
        """
        from rocline.analyses.curve.zones import grey_zone

        limits = to_rate(rule_out, "rule_out"), to_rate(rule_in, "rule_in")
        return grey_zone(self._counts, *limits, to_prevalence(prevalence), to_level(level))

    @cached_property
    def _design(self) -> Design:
        return to_design(self._counts)

    @cached_property
    def _measured_auc(self) -> Measured:
        return self._measured(Auc())

    def _measured(self, area: Area) -> Measured:
        return Measured(self._design, area, area.value(self._counts))
