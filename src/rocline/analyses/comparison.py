"""Compare several curves."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inference import contrasts, joint
from rocline.inference.areas import Measure, to_area
from rocline.inference.contrasts import Omnibus, Pair
from rocline.inference.design import to_design
from rocline.inference.estimate import to_level
from rocline.inference.intervals import Measured
from rocline.inference.p_values import p_notes
from rocline.inference.resampling import Rng, refuse_unused, to_replicates
from rocline.inputs.outcomes import OtherLabels, to_label_choice
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Missing, Sample, both_classes
from rocline.inputs.scores import Direction, to_scores
from rocline.methods import Method
from rocline.phrasing import both_counted, cell, ci_title, listed, number, p_text, span
from rocline.ranking.tally import tally
from rocline.results import Table, Tabular, read_only
from rocline.sections import LazyRows, Section

Range = tuple[float, float] | None
ComparisonMethod = Literal["delong", "bootstrap"]

MOST_CURVES = 500


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Tabular):
    """`statistic` and `p_value` test that all `values` are equal; `pairs` follow their order."""

    measure: str
    paired: bool
    method: Method
    covariance: NDArray[np.float64]
    statistic: float | None
    df: int
    p_value: float | None
    pairs: tuple[Pair, ...]
    n_pos: int
    n_neg: int
    n_rows: int | None  # those with every marker; None for unpaired curves
    notes: tuple[str, ...]
    _values: Mapping[str, float]
    _curves: Mapping[str, Roc]

    @property
    def values(self) -> Mapping[str, float]:
        """Each curve's measure, by name."""
        return MappingProxyType(self._values)

    @property
    def curves(self) -> Mapping[str, Roc]:
        """Each curve, by name, on the rows that were compared."""
        return MappingProxyType(self._curves)

    def _fields(self) -> dict[str, Any]:
        return {"values": self._values} | super()._fields()

    @property
    def table(self) -> Table:
        """A row per pair."""
        parts = ("first", "second", "difference", "low", "high", "z", "p_value", "p_holm")
        rows = [{part: getattr(pair, part) for part in parts} for pair in self.pairs]
        return Table.of_rows([{"measure": self.measure, **r, "method": self.method} for r in rows])

    def sections(self) -> Iterator[Section]:
        several = len(self.pairs) > 1

        def spell(row: int) -> list[str]:
            pair = self.pairs[row]
            return [
                f"{pair.first} vs {pair.second}",
                *(cell(self.values[name]) for name in (pair.first, pair.second)),
                cell(pair.difference),
                span(pair.low, pair.high),
                number(pair.z),
                p_text(pair.p_value),
                p_text(pair.p_holm) if several else "",
            ]

        cases = both_counted(self.n_pos, self.n_neg)
        used = f"The {cases} that have every score" if self.paired else f"Separate samples, {cases}"
        test_of_all = (
            f"Test that all are equal: chi-square {cell(self.statistic)} on {self.df} df, "
            f"p {p_text(self.p_value)}."
        )
        ci = ci_title(self.pairs[0].level)
        yield Section(
            f"{'Paired' if self.paired else 'Unpaired'} differences in {self.measure}",
            ("", "First", "Second", "Difference", ci, "z", "p", "Holm p"),
            LazyRows(len(self.pairs), spell),
        ).saying(f"{used}. Method: {self.method}.", test_of_all * several)


def compare(
    y_true: Any,
    scores: Any,
    *,
    level: float = 0.95,
    measure: Measure | None = None,
    fpr: Range = None,
    tpr: Range = None,
    method: ComparisonMethod | None = None,
    replicates: int | None = None,
    rng: Rng = None,
    pos_label: Any = None,
    direction: Direction | Mapping[str, Direction] = "higher",
    order: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None,
    sample_weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    **labels: Unpack[OtherLabels],
) -> Comparison:
    """Compare markers that were measured on the same cases. It takes the options of `roc`.

    Args:
        scores: A mapping from each marker's name to its scores, or a frame of them.
        measure: "auc", "average_precision", or "partial_auc" with a range of `fpr` or `tpr`.
        method: "delong", the default for the AUC, or "bootstrap", the default for the others.
        direction: One for all markers, or a mapping by name; so is `order`.
        missing: "drop" leaves a row out of every curve if any marker lacks it.

    >>> labels = [0, 0, 0, 1, 1, 1]
    >>> result = compare(labels, {"a": [1, 2, 4, 3, 5, 6], "b": [1, 5, 4, 3, 2, 6]})
    >>> round(result.pairs[0].difference, 3)
    0.333
    """
    level, area = to_level(level), to_area(measure, fpr, tpr)
    replicates = _replicates_for(method, area.name, replicates, rng)
    markers = _by_name(scores, "scores")
    directions, orders = (_per_marker(o, markers) for o in (direction, order))
    inputs = {"y_true": y_true} | {f"marker {name!r}": data for name, data in markers.items()}
    if cluster is not None:
        inputs["cluster"] = cluster
    rows = to_rows(
        inputs,
        sample_weight=sample_weight,
        frequency=frequency,
        missing=missing,
        choice=to_label_choice(pos_label, **labels),
    )
    positive, classes = both_classes(rows)
    clusters = None if cluster is None else rows.columns["cluster"].coded()[0]

    measured, curves = [], {}
    for name in markers:
        key = f"marker {name!r}"
        column = to_scores(rows.columns[key], key, directions.get(name, "higher"), orders.get(name))
        sample = Sample(positive, column, rows.weight, rows.frequency, rows.weight_unit, clusters)
        counts = tally(sample, keep_rows=True)
        measured.append(Measured(to_design(counts), area, area.value(counts)))
        if rows.weight is None and clusters is None:
            counts = dataclasses.replace(counts, rows=None)
        curves[name] = Roc(counts, classes, rows.notes)
    if replicates is None:
        found = joint.by_influence(measured, sample)
    else:
        found = joint.by_bootstrap(measured, replicates, rng)

    names, design = list(curves), measured[0].design
    values = np.array([each.value for each in measured]) * area.scale
    variances = found.difference_variances * area.scale**2
    pairs = [
        contrasts.contrast(
            (names[i], names[j]),
            float(values[i] - values[j]),
            float(variances[i, j]),
            level,
            same_ranking=not variances[i, j] and joint.same_ranking(measured[i], measured[j]),
        )
        for i, j in itertools.combinations(range(len(names)), 2)
    ]
    test, crowded = contrasts.for_few_cases(contrasts.omnibus(values, variances), design.units)
    return _comparison(
        curves,
        measured,
        found.covariance,
        test,
        pairs,
        rows.notes + design.notes + crowded,
        method=Method(
            f"paired test on {found.method}",
            f"the z test on {found.method.wording}",
            *found.method.references,
        ),
        n_cases=design.n_cases,
        n_rows=len(positive),
    )


def compare_unpaired(
    curves: Mapping[str, Roc],
    *,
    level: float = 0.95,
    measure: Measure | None = None,
    fpr: Range = None,
    tpr: Range = None,
    method: ComparisonMethod | None = None,
    replicates: int | None = None,
    rng: Rng = None,
) -> Comparison:
    """Compare curves of separate samples, such as two sites. The options are those of `compare`.

    >>> from rocline import from_counts
    >>> north = from_counts([1, 2, 3], [5, 15, 30], [30, 15, 5])
    >>> south = from_counts([1, 2, 3], [10, 20, 20], [20, 20, 10])
    >>> round(compare_unpaired({"north": north, "south": south}).p_value, 3)
    0.005
    """
    level, area = to_level(level), to_area(measure, fpr, tpr)
    replicates = _replicates_for(method, area.name, replicates, rng)
    curves, measured = _by_name(curves, "curves"), []
    for name, curve in curves.items():
        if not isinstance(curve, Roc):
            raise InputError(f"{name!r} is not a curve. Make one of each sample with rocline.roc.")
        try:
            measured.append(Measured(to_design(curve._counts), area, area.value(curve._counts)))
        except InputError as error:
            raise error.within(f"Curve {name!r}") from None
    found = joint.independent(measured, replicates, rng)

    names, designs = list(curves), [each.design for each in measured]
    values = np.array([each.value for each in measured]) * area.scale
    variances = found.difference_variances * area.scale**2
    own, dfs = found.covariance.diagonal(), np.array([design.df for design in designs])
    pairs = [
        contrasts.contrast(
            (names[i], names[j]),
            float(values[i] - values[j]),
            float(variances[i, j]),
            level,
            df=contrasts.welch_df(own[[i, j]], dfs[[i, j]]),
        )
        for i, j in itertools.combinations(range(len(names)), 2)
    ]
    n_pos, n_neg = map(sum, zip(*(design.n_cases for design in designs), strict=True))
    return _comparison(
        curves,
        measured,
        found.covariance,
        contrasts.welch_p(contrasts.omnibus(values, variances), own, dfs),
        pairs,
        (),
        method=Method(
            f"unpaired Welch test on {found.method}",
            f"Welch's test on {found.method.wording}",
            *found.method.references,
        ),
        n_cases=(n_pos, n_neg),
        n_rows=None,
    )


def _comparison(
    curves: Mapping[str, Roc],
    measured: Sequence[Measured],
    covariance: NDArray[np.float64],
    test: Omnibus,
    pairs: Sequence[Pair],
    notes: tuple[str, ...],
    *,
    method: Method,
    n_cases: tuple[int, int],
    n_rows: int | None,
) -> Comparison:
    area = measured[0].area
    notes += tuple(note for pair in pairs for note in pair.notes)
    if test.statistic is None and len(pairs) > 1:
        notes += ("The differences vary too little for a test of all areas, which is undefined.",)
    values = {name: each.value * area.scale for name, each in zip(curves, measured, strict=True)}
    return Comparison(
        measure=area.name,
        paired=n_rows is not None,
        method=method,
        _values=values,
        covariance=read_only(covariance * area.scale**2),
        pairs=contrasts.with_holm(pairs),
        n_pos=n_cases[0],
        n_neg=n_cases[1],
        n_rows=n_rows,
        notes=notes + p_notes(test.p_value, *(pair.p_value for pair in pairs)),
        _curves=curves,
        **test._asdict(),
    )


def _replicates_for(method: str | None, area: str, replicates: int | None, rng: Rng) -> int | None:
    """How many replicates the method takes; None if it does not resample."""
    if method not in (None, "delong", "bootstrap"):
        raise InputError(f"The method {method!r} is unknown. Use 'delong' or 'bootstrap'.")
    if method == "bootstrap" or (method is None and area != "AUC"):
        return to_replicates(replicates)
    refuse_unused(replicates, rng)
    return None


def _by_name(given: Any, what: str) -> dict[str, Any]:
    names = given if isinstance(given, Mapping) else getattr(given, "column_names", None)
    names = getattr(given, "columns", None) if names is None else names
    if names is None or not 2 <= len(names) <= MOST_CURVES:
        raise InputError(
            f"A comparison takes 2 to {MOST_CURVES} named {what}, as in {{'a': one, 'b': other}}."
        )
    return {name: given[name] for name in names}


def _per_marker(setting: Any, markers: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(setting, Mapping):
        return dict.fromkeys(markers, setting)
    if unknown := [name for name in setting if name not in markers]:
        raise InputError(
            f"{option('direction')} or {option('order')} names {listed(unknown)}, but the markers "
            f"are {listed(list(markers))}."
        )
    return setting
