"""A methods paragraph, worded from the results themselves so that it is true to them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rocline.app.result import Analysis
from rocline.app.scores import RESAMPLING_METHODS, Score
from rocline.inference.formulas import formula_method
from rocline.phrasing import level_text, listed, percent
from rocline.version import __version__

_SIDES = {"two-sided": "two-sided", "greater": "one-sided (above)", "less": "one-sided (below)"}
_IN_PROSE = {
    r"^(Wilson score|Wald|logit|Newcombe score)": r"the \1 method",
    r"^(paired|unpaired|percentile|BCa|\.632)": r"the \1",
    r", ([\d,]+ replicates)": r" with \1",
    r"DeLong's variance": "DeLong's variance (DeLong, DeLong and Clarke-Pearson, 1988)",
}


def methods(analysis: Analysis) -> str:
    """One paragraph for a paper or a validation report."""
    first = analysis.scores[0]
    parts = (_curves(analysis), _areas(analysis, first), _cutoff(analysis, first))
    sentences = [sentence for part in (*parts, _contrasts(analysis, first)) for sentence in part]
    request = analysis.request
    resampled = any(score.cutoff.validation for score in analysis.scores)
    if resampled or request.interval in RESAMPLING_METHODS or request.bootstrap:
        sentences.append(f"Resampling used the random seed {request.seed}.")
    return " ".join([*sentences, f"The analysis was made with rocline {__version__}."])


def _curves(analysis: Analysis) -> Iterator[str]:
    request = analysis.request
    if analysis.shape == "points":
        yield (
            "The given points were joined by straight lines, and the area under the ROC curve "
            "(AUC) was found by the trapezoid rule."
        )
        return
    yield (
        "Empirical ROC curves were drawn through every distinct score, and the area under each "
        "(AUC) was found by the trapezoid rule, with tied scores counting half."
    )
    if analysis.shape == "cases":
        yield f"Cases with {request.label} = {analysis.scores[0].curve.pos_label} were positive."
    lower = [s.name for s in analysis.scores if s.curve.direction == "lower"]
    rule = "A case was called positive when its score was at or {} the threshold"
    if len(lower) in (0, len(analysis.scores)):
        yield rule.format("below" if lower else "above") + "."
    else:
        yield f"{rule.format('above')}, or at or below it for {listed(lower, 50)}."
    if request.order:
        scales = ("; " if "," in request.order[0] else ", ").join(request.order)
        yield f"Ratings were ranked, from the lowest, as {scales}."
    if any(analysis.n_left_out(score) != 0 for score in analysis.scores):
        yield "Rows with a missing value were left out of each analysis that needed it."
    if analysis.shape == "grades":
        yield "Each grade counted for its numbers of positive and negative cases."
    if request.frequency:
        yield f"Each row counted for the number of cases in {request.frequency!r}."
    if request.weight:
        yield f"Rows were weighted by the sampling weights in {request.weight!r}."
    if request.cluster:
        yield f"Variances allowed for clustering by {request.cluster!r} (Obuchowski, 1997)."


def _areas(analysis: Analysis, score: Score) -> Iterator[str]:
    if interval := score.auc_interval:
        level = level_text(interval.level)
        yield f"Confidence intervals are two-sided, at {level}."
        yield f"For the AUC, they come from {_by(interval.method)}."
    if (test := score.auc_test) and analysis.classes is None and analysis.markers is None:
        side = _SIDES[test.alternative]
        how = "the same method" if interval and interval.method == test.method else _by(test.method)
        yield f"The AUC was tested against {test.null:g}, {side}, by {how}."
    if partial := score.partial_auc:
        area = partial.area
        axis = "false" if area.axis == "fpr" else "true"
        yield (
            f"The partial AUC covers {axis} positive rates from {area.low:g} to {area.high:g}, "
            "and was standardized by McClish's formula."
        )
    if band := score.band:
        yield f"The band around the curve is simultaneous ({band.method})."
    if score.binormal:
        yield "A binormal model was fitted to the ranks by maximum likelihood."


def _cutoff(analysis: Analysis, score: Score) -> Iterator[str]:
    request, cutoff = analysis.request, score.cutoff
    if request.thresholds:
        yield "Thresholds were entered by hand; any choice made on these data is uncorrected."
    elif request.guarantee:
        yield f"The cutoff was the order statistic that keeps {cutoff.point.rule}."
    else:
        yield f"The cutoff was chosen on these data ({cutoff.point.rule})."
    if cutoff.intervals is not None:
        method = cutoff.intervals["tpr"].method
        yield f"Intervals of its sensitivity and specificity come from {_by(method)}."
    if validation := cutoff.validation:
        yield f"Its optimism was corrected by {_by(validation.method)}."
    if request.prevalence is not None:
        yield f"Predictive values assume a prevalence of {percent(request.prevalence)}."
    if analysis.applied_to is not None:
        yield "The cutoff was then applied, unchanged, to a second data set."


def _contrasts(analysis: Analysis, score: Score) -> Iterator[str]:
    for result in filter(None, (*analysis.comparisons, score.group_comparison)):
        cases = "on the cases with every score" if result.paired else "as separate samples"
        holm = ", with Holm's adjustment over the pairs" * (len(result.pairs) > 1)
        yield f"Differences in {result.measure} were tested {cases}, by {_by(result.method)}{holm}."
    if score.groups is not None:
        period = f", with dates taken by {analysis.request.period}" * bool(analysis.request.period)
        yield f"The AUC was also found within each group of {listed(analysis.request.by)}{period}."
        if analysis.request.interval not in (None, "wilson"):
            yield f"The groups' intervals come from {_by(formula_method('wilson'))}."
        if score.groups.test.p_value is not None:
            yield "An F test assessed whether the groups' AUCs differ."
    if score.folds is not None:
        yield "The AUC was averaged over the cross-validation folds, and also found pooled."
    if analysis.classes is not None:
        pairs = ", and over pairs of classes as Hand and Till do" * (analysis.shape == "multiclass")
        yield (
            "Each class was set against the rest. AUCs were averaged equally (macro), by class "
            f"size (weighted) and over all scores pooled (micro){pairs}."
        )
    if analysis.markers is not None:
        yield (
            "Each score was tested by the Mann-Whitney test, with Benjamini and Hochberg's "
            "adjustment for false discoveries."
        )


def _by(method: str) -> str:
    """The name of a method, as it reads within a sentence."""
    for pattern, words in _IN_PROSE.items():
        method = re.sub(pattern, words, method)
    return method
