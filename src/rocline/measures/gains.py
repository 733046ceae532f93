"""Cumulative gains (the CAP curve) and lift."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rocline.measures.criteria import prevalence_needed
from rocline.ranking.counts import ROUNDING, Counts
from rocline.results import Table


def called_share(counts: Counts, prevalence: float | None = None) -> NDArray[np.float64]:
    """The share of all cases that each point calls positive."""
    share = prevalence or counts.prevalence
    if share is None:
        raise prevalence_needed("gains")
    return share * counts.tpr + (1 - share) * counts.fpr


def gains_table(counts: Counts, quantiles: int, prevalence: float | None = None) -> Table:
    """Equal shares of the cases, best scores first. A score that straddles two is split evenly."""
    edges = np.arange(quantiles + 1) / quantiles
    called = called_share(counts, prevalence)
    captured, alarms = (np.interp(edges, called, rates) for rates in (counts.tpr, counts.fpr))
    captured[-1] = alarms[-1] = 1.0
    lift = np.diff(captured) * quantiles
    columns = {
        "quantile": np.arange(1, quantiles + 1),
        "share": edges[1:],
        "captured": captured[1:],
        "positive_rate": lift * (prevalence or counts.prevalence or 0.0),
        "lift": lift,
        "cumulative_lift": captured[1:] / edges[1:],
        "ks": np.abs(captured - alarms)[1:],
    }
    if (thresholds := counts.thresholds) is not None:
        positives = np.diff(captured) * counts.total_pos * counts.weight_unit
        negatives = np.diff(alarms) * counts.total_neg * counts.weight_unit
        firsts = called.searchsorted(edges[:-1] + ROUNDING)
        lasts = called.searchsorted(edges[1:] - ROUNDING)
        columns |= {"first_score": thresholds[firsts], "last_score": thresholds[lasts]}
        columns |= {"cases": positives + negatives, "positives": positives, "negatives": negatives}
    return Table(columns)
