"""Other intervals and tests, under each way of sampling."""

from __future__ import annotations

import contextlib
from collections import defaultdict

import numpy as np

import rocline

from simulations._runs import covers, each, percent, table
from simulations._studies import DESIGNS, holds


def design_cell(design, runs, rng):
    hits = defaultdict(list)
    by_fpr, by_tpr, average_precision = design.areas
    for _ in range(runs):
        y, (scores, second), options = design.draw(rng)
        curve = rocline.roc(y, scores, **options)
        draws = {"replicates": 500, "rng": rng}
        intervals = {
            "AUC": (curve.auc_interval(), design.auc),
            "AUC, `delong`": (curve.auc_interval(method="delong"), design.auc),
            "AUC, `logit`": (curve.auc_interval(method="logit"), design.auc),
            "AUC, `bootstrap`": (curve.auc_interval(method="bootstrap", **draws), design.auc),
            "AUC, `bca`": (curve.auc_interval(method="bca", **draws), design.auc),
            "Partial AUC, FPR to 0.2": (curve.partial_auc_interval(fpr=(0, 0.2)), by_fpr),
            "Partial AUC, TPR from 0.8": (curve.partial_auc_interval(tpr=(0.8, 1)), by_tpr),
            "Average precision": (curve.average_precision_interval(), average_precision),
            "Sensitivity at specificity 0.9": (
                curve.sensitivity_interval(specificity=0.9),
                design.tpr(0.1),
            ),
        }
        figures, truths = curve.at(0.8).intervals(), design.figures(0.8)
        for name in ("sensitivity", "specificity", "youden", "lr_positive", "ppv", "f1", "mcc"):
            if name in figures:
                intervals[f"`{name}` at a threshold"] = (figures[name], truths[name])
        for name, (estimate, truth) in intervals.items():
            hits[name].append(covers(estimate, truth))
        band = curve.band()
        hits["Band, whole curve"].append(holds(band, design.tpr(band.fpr)))
        with contextlib.suppress(rocline.InputError):
            fitted = curve.binormal().auc_interval
            hits["Binormal AUC, where it fits"].append(covers(fitted, design.auc))

        markers = {"a": scores, "b": second}
        other_y, (other, _), other_options = design.draw(rng)
        comparisons = {
            "Paired AUCs": rocline.compare(y, markers, **options),
            "Paired partial AUCs": rocline.compare(y, markers, fpr=(0, 0.2), **draws, **options),
            "Paired average precisions": rocline.compare(
                y, markers, measure="average_precision", **draws, **options
            ),
            "Unpaired AUCs": rocline.compare_unpaired(
                {"a": curve, "b": rocline.roc(other_y, other, **other_options)}
            ),
        }
        for name, result in comparisons.items():
            hits[f"{name}: no false alarm"].append(result.p_value is None or result.p_value > 0.05)
    return {name: np.mean(values) for name, values in hits.items()}


def run(effort):
    """Every other interval and test, under each way of sampling."""
    found = each(design_cell, DESIGNS, round(250 * effort))
    rows = [[name, *(percent(shares[name]) for shares in found)] for name in found[0]]
    table(["95% interval or 5% test", *(design.name for design in DESIGNS)], rows)
