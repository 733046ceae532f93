"""The curves of several markers that were measured on the same cases."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.markers import marker_inputs, marker_scores, to_markers
from rocline.inputs.outcomes import OtherLabels, to_label_choice
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Missing, Sample, both_classes
from rocline.inputs.scores import Direction
from rocline.ranking.counts import Counts
from rocline.ranking.tally import tally

MOST_CURVES = 500


class PairedOptions(OtherLabels, total=False):
    """The options of `roc`. A `direction` or `order` is for all markers, or a mapping by name."""

    pos_label: Any
    direction: Direction | Mapping[str, Direction]
    order: Sequence[Any] | Mapping[str, Sequence[Any]] | None
    sample_weight: Any
    frequency: Any
    cluster: Any
    missing: Missing


class PairedCurves(NamedTuple):
    """Each marker's table, with its rows. `sample` gives the rows' classes and amounts."""

    counts: dict[str, Counts]
    sample: Sample

    def require_independent(self, test: str) -> None:
        """Refuse weights and clusters, for a test that holds with neither."""
        require_independent(test, self.sample.weight is not None, self.sample.cluster is not None)

    def curves(self) -> dict[str, Roc]:
        """The curves, which keep their rows only if their intervals need them."""
        sample = self.sample
        plain = sample.weight is None and sample.cluster is None
        return {
            name: Roc(
                dataclasses.replace(c, rows=None) if plain else c, sample.classes, sample.notes
            )
            for name, c in self.counts.items()
        }


def require_independent(test: str, weighted: bool, clustered: bool = False) -> None:
    """Refuse weights and clusters, for a test that holds with neither."""
    if weighted or clustered:
        raise InputError(
            f"{test} needs independent cases of equal weight, so it does not go with "
            f"{option('sample_weight' if weighted else 'cluster')}. Compare the areas, or the "
            "rates at a fixed specificity."
        )


def paired_curves(y_true: Any, scores: Any, options: PairedOptions) -> PairedCurves:
    """Check the rows, and rank them by each marker. A row that one lacks is dropped from all."""
    refuse_unknown(options, PairedOptions.__optional_keys__)
    rest: dict[str, Any] = dict(options)
    direction, order = rest.pop("direction", "higher"), rest.pop("order", None)
    cluster, markers = rest.pop("cluster", None), to_markers(scores, MOST_CURVES)
    inputs = {"y_true": y_true} | marker_inputs(markers)
    if cluster is not None:
        inputs["cluster"] = cluster
    amounts = {n: rest.pop(n) for n in ("sample_weight", "frequency", "missing") if n in rest}
    rows = to_rows(inputs, choice=to_label_choice(**rest), **amounts)
    positive, classes = both_classes(rows)
    clusters = None if cluster is None else rows.columns["cluster"].coded()[0]
    shared = (rows.weight, rows.frequency, rows.weight_unit, clusters, classes, rows.notes)
    counts = {}
    for name, column in marker_scores(rows, markers, direction, order).items():
        sample = Sample(positive, column, *shared)
        counts[name] = tally(sample, keep_rows=True)
    return PairedCurves(counts, sample)
