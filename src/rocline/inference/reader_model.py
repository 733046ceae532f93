"""Obuchowski and Rockette's analysis of variance of AUCs, in which readers and cases are random."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.inference import formulas
from rocline.inference.bounds import effective_size, wilson_limit
from rocline.inference.design import Design, to_design
from rocline.inference.estimate import Estimate
from rocline.inference.influence import covariance, row_influence
from rocline.inference.p_values import SMALLEST_P
from rocline.inference.variance import above_rounding
from rocline.inputs.sample import Sample
from rocline.measures import areas
from rocline.methods import Method
from rocline.ranking.counts import Counts
from rocline.ranking.tally import tally

Floats = NDArray[np.float64]

# With fewer degrees of freedom between readers, Hillis's 5% test errs up to 13% of the time.
_FEW_DF = 3
# His test takes the covariances as known, which they are not with fewer cases in a class.
_FEW_CASES = 20
# Beyond this, Student's t is the normal distribution to every digit shown.
_MOST_DF = 1e9
_PAPERS = (
    "Obuchowski NA, Rockette HE (1995). Hypothesis testing of diagnostic accuracy for multiple "
    "readers and multiple tests: an ANOVA approach with dependent observations. Commun Stat Simul "
    "Comput 24:285-308.",
    "Hillis SL (2007). A comparison of denominator degrees of freedom methods for multiple "
    "observer ROC analysis. Stat Med 26:596-619.",
)


class Error(NamedTuple):
    """The variance of a mean over readers, and its degrees of freedom."""

    variance: float
    df: float


class FTest(NamedTuple):
    """The test that all modalities have one mean AUC."""

    statistic: float | None
    df_numerator: int | None
    df: float | None
    p_value: float | None


class ReaderModel(NamedTuple):
    """AUCs by modality and reader, and their covariance over cases, with those two axes twice."""

    auc: Floats
    covariance: Floats
    n_modalities: int  # any later rows are stand-alone models
    design: Design
    published: bool  # whether to use Hillis's degrees of freedom however small the study

    @property
    def is_guarded(self) -> bool:
        """Whether a difference has fewer degrees of freedom than Hillis's."""
        few = self.auc.shape[1] <= self._least_df or min(self.design.units) < _FEW_CASES
        return few and not self.published

    @property
    def _has_model(self) -> bool:
        return self.n_modalities < len(self.auc)

    @property
    def _least_df(self) -> int:
        # Against a model, the readers' whole spread counts, and it is skewed near an AUC of 1.
        return _FEW_DF + self._has_model

    def of(self, modalities: list[int]) -> ReaderModel:
        """The model of some of the modalities."""
        covariance = self.covariance[modalities][:, :, modalities]
        human = sum(place < self.n_modalities for place in modalities)
        return self._replace(auc=self.auc[modalities], covariance=covariance, n_modalities=human)

    def mean(self, modality: int, level: float) -> Estimate:
        """One modality's mean AUC, with an interval from its own ratings alone."""
        from scipy import special

        auc, shared = self.auc[modality], self._between_readers()[modality, modality]
        variance, df = self.of([modality])._error(float(auc.var(ddof=1)), len(auc) - 1, shared)
        value, se = float(auc.mean()), math.sqrt(variance)
        t = special.stdtrit(df, (1 - level) / 2) * np.array([1, -1])
        method = self.method
        if self.published:
            ends = (value + t * se).clip(0, 1)
        else:
            ends = wilson_limit(value, effective_size(value, variance, min(self.design.units)), t)
            own = f"the variance of that modality's mean in {method.wording} for Student's t"
            variance_method = Method(f"the {method} variance", own, *method.references)
            method = formulas.wilson_method(variance_method)
        return Estimate(value, ends.item(0), ends.item(1), se, level, method)

    @property
    def method(self) -> Method:
        """The description of the variances and their degrees of freedom."""
        cases = formulas.variance_method(clustered=self.design.clustered_rows is not None)
        wording = (
            "the analysis of variance of Obuchowski and Rockette (1995) for random readers and "
            f"cases, with covariances as for {cases.wording}, "
            "and Hillis's (2007) degrees of freedom"
        )
        wording += self.is_guarded * (
            " (f/w^2, for f between readers and their share w of the variance; lowered for f below "
            "3 to f/w^(f/2), or against a model for f below 4 to f/w^(f/4); and with "
            "(1 - w)^2/(k - 1) added to their reciprocal for a class of k below 20 cases)"
        )
        cited = (*_PAPERS, *cases.references)
        return Method("Obuchowski-Rockette", wording, *cited, published=not self.is_guarded)

    def contrast_error(self) -> Error:
        """Of a modality's mean AUC as it bears on differences, whose variance is twice this."""
        modalities, readers = self.auc.shape
        centred = self.auc - self.auc.mean(axis=0)
        centred -= centred.mean(axis=1, keepdims=True)
        df = (modalities - 1) * (readers - 1)
        shared = self._between_readers()
        same = shared.trace() / modalities
        different = (shared.sum() - shared.trace()) / (modalities * (modalities - 1))
        return self._error(float((centred**2).sum()) / df, df, same - different)

    def test(self) -> FTest:
        """The F test of two or more modalities."""
        from scipy import special

        error, df = self.contrast_error(), len(self.auc) - 1
        between = above_rounding(float(self.auc.mean(axis=1).var(ddof=1)))
        if not error.variance:
            return FTest(None, df, None, None) if between else FTest(0.0, df, None, 1.0)
        statistic = between / error.variance
        p_value = max(float(special.fdtrc(df, error.df, statistic)), SMALLEST_P)
        return FTest(statistic, df, error.df, p_value)

    def _between_readers(self) -> Floats:
        """For each two modalities, the mean covariance of different readers."""
        readers = self.auc.shape[1]
        total = self.covariance.sum(axis=(1, 3)) - np.einsum("irjr->ij", self.covariance)
        return total / (readers * (readers - 1))  # type: ignore[no-any-return]

    def _error(self, mean_square: float, df: int, shared: float) -> Error:
        of_readers = above_rounding(mean_square) / self.auc.shape[1]
        variance = of_readers + above_rounding(float(shared))
        share, power, doubt = of_readers / (variance or 1), 2.0, 0.0
        if not self.published and df < self._least_df:
            power = df / (4 if self._has_model else 2)
        if not self.published and (cases := min(self.design.units)) < _FEW_CASES:
            doubt = (1 - share) ** 2 / max(cases - 1, 1)
        return Error(variance, 1 / max(share**power / df + doubt, 1 / _MOST_DF))


def fit(
    samples: Sequence[Sample], modalities: int, readers: int, published: bool
) -> tuple[ReaderModel, list[Counts]]:
    """The model of each modality's readers and then of any stand-alone models, with their tables.

    A stand-alone model becomes a modality in which every reader gives its scores.
    """
    tables = [tally(sample, keep_rows=True) for sample in samples]
    if min(tables[0].total_pos, tables[0].total_neg) < 2:
        raise InputError("A reader study takes at least two cases of each class.")
    design = to_design(tables[0])
    auc = np.array([areas.auc(counts) for counts in tables])
    influences = list(map(row_influence, tables, auc.tolist()))
    covariances = covariance(influences, samples[0].positive, None, samples[0].cluster)
    human = modalities * readers
    places = np.r_[:human, np.arange(human, len(samples)).repeat(readers)].reshape(-1, readers)
    covariances = covariances[places][..., places]
    return ReaderModel(auc[places], covariances, modalities, design, published), tables
