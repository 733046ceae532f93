"""Compare the scores of a request."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from rocline.analyses.comparison import Comparison, compare
from rocline.app.data import Data
from rocline.app.request import Request
from rocline.app.scores import RESAMPLING_METHODS


def measures(request: Request) -> Iterator[dict[str, Any]]:
    """The keywords of each comparison to make: the AUC's first."""
    level = {"level": request.level}
    resampled = level | {
        "method": "bootstrap",
        "replicates": request.replicates,
        "rng": request.seed,
    }
    yield resampled if request.interval in RESAMPLING_METHODS else level
    if request.partial_fpr or request.partial_tpr:
        span = {"measure": "partial_auc", "fpr": request.partial_fpr, "tpr": request.partial_tpr}
        yield span | (resampled if request.bootstrap else level | {"method": "delong"})
    if request.bootstrap:
        yield resampled | {"measure": "average_precision"}


def paired(data: Data, measure: Mapping[str, Any]) -> Comparison:
    """On the rows that have every score."""
    request = data.request
    return compare(
        data.labels,
        {name: data.columns[name] for name in request.scores},
        pos_label=data.pos_label,
        direction={name: request.direction_of(name) for name in request.scores},
        order=data.orders,
        cluster=data.cluster,
        **data.row_options,
        **measure,
    )
