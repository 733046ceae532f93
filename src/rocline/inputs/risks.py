"""Check that scores are predicted risks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, refuse_unknown
from rocline.inputs.column import extremes
from rocline.inputs.outcomes import LABEL_OPTIONS, OtherLabels, to_label_choice
from rocline.inputs.rows import Rows, to_rows
from rocline.inputs.sample import Missing, Sample
from rocline.inputs.scores import Scores, to_scores


class RiskOptions(OtherLabels, total=False):
    """The options of `roc` that apply to risks, which have no direction or order to choose."""

    pos_label: Any
    sample_weight: Any
    frequency: Any
    cluster: Any
    missing: Missing


def risk_rows(inputs: dict[str, Any], options: RiskOptions) -> Rows:
    """The rows of some columns, with the column "cluster" if that option is given."""
    refuse_unknown(options, RiskOptions.__optional_keys__)
    labels: Any = {name: value for name, value in options.items() if name in LABEL_OPTIONS}
    return to_rows(
        inputs if options.get("cluster") is None else inputs | {"cluster": options["cluster"]},
        sample_weight=options.get("sample_weight"),
        frequency=options.get("frequency"),
        missing=options.get("missing", "raise"),
        choice=to_label_choice(**labels),
    )


def risk_sample(rows: Rows, name: str, positive: NDArray[np.bool_]) -> Sample:
    """The column `name` as a sample whose scores are floats from 0 to 1."""
    values, levels, _ = to_scores(rows.columns[name], name)
    if levels is not None:
        values = _as_floats(levels, name)[values]
    require_risks(*extremes(values), name)
    scores = Scores(values if values.dtype.kind == "f" else values.astype(float), None, "higher")
    cluster = rows.columns["cluster"].coded()[0] if "cluster" in rows.columns else None
    return Sample(positive, scores, rows.weight, rows.frequency, rows.weight_unit, cluster)


def require_risks(lowest: float, highest: float, name: str = "The score") -> None:
    """Refuse scores outside 0 to 1."""
    if lowest < 0 or highest > 1:
        percentages = "If these are percentages, divide them by 100. "
        raise InputError(
            f"{name} runs from {lowest:.10g} to {highest:.10g}, but predicted risks lie from 0 to "
            f"1. {percentages * bool(lowest >= 0 and highest <= 100)}A marker or a points score "
            "needs a model that turns it into a risk first."
        )


def _as_floats(levels: Sequence[Any], name: str) -> NDArray[np.float64]:
    if others := [level for level in levels if not hasattr(level, "__float__")]:
        raise InputError(f"{name} holds {others[0]!r}. Give predicted risks, from 0 to 1.")
    return np.array(levels, np.float64)
