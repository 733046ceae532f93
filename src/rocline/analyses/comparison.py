"""Compare several curves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, Unpack, get_args

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.curve.roc import Roc
from rocline.analyses.paired_curves import MOST_CURVES, PairedOptions, paired_curves
from rocline.errors import InputError
from rocline.inference import joint
from rocline.inference.areas import Area, Auc, Measure, to_area
from rocline.inference.contrasts import Hypothesis, Pair, to_hypothesis
from rocline.inference.design import to_design
from rocline.inference.differences import Compared, Joint, differences
from rocline.inference.intervals import Measured
from rocline.inference.p_values import Alternative, p_notes
from rocline.inference.resampling import Rng, refuse_unused, to_replicates
from rocline.methods import Method
from rocline.phrasing import both_counted, cell, ci_title, listed, number, p_text, span
from rocline.results import Table, Tabular, read_only
from rocline.sections import LazyRows, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Range = tuple[float, float] | None
ComparisonMethod = Literal["guarded", "delong", "bootstrap"]
CLASSICAL = ("delong", "bootstrap")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison(Tabular):
    """Differences between areas. `pairs` follow the order of `values`.

    `statistic` and `p_value` test that all values are equal. Of two, `p_value` is the pair's.
    """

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
    alternative: Alternative
    margin: float
    reference: str | None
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
        return pairs_table((self.measure, pair) for pair in self.pairs)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each pair's difference with its interval, and return the axes."""
        from rocline.plotting.differences import draw_differences

        return draw_differences(ax, self.pairs, self.measure)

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
            f"Test that all are equal: statistic {cell(self.statistic)} on {self.df} df, "
            f"p {p_text(self.p_value)}."
        )
        ci = ci_title(self.pairs[0].level)
        yield Section(
            f"{'Paired' if self.paired else 'Unpaired'} differences in {self.measure}",
            ("", "First", "Second", "Difference", ci, "z", "p", "Holm p"),
            LazyRows(len(self.pairs), spell),
        ).saying(f"{used}. Method: {self.method}.", self.pairs[0].claim, test_of_all * several)


def compare(
    y_true: Any,
    scores: Any,
    *,
    level: float = 0.95,
    reference: str | None = None,
    alternative: Alternative = "two-sided",
    margin: float | None = None,
    measure: Measure | None = None,
    fpr: Range = None,
    tpr: Range = None,
    method: ComparisonMethod | None = None,
    replicates: int | None = None,
    rng: Rng = None,
    **options: Unpack[PairedOptions],
) -> Comparison:
    """Compare the areas of markers that were measured on the same cases.

    The default is DeLong's test wherever that holds its level. With few cases, an area near 1 or
    sparse scores, it is guarded: its interval is wider and its p-value larger.

    Args:
        y_true: Two classes, as in `roc`.
        scores: A mapping from each marker's name to its scores, or a frame of them.
        level: The confidence level of the intervals, which are always two-sided.
        reference: Test each other marker minus this one, in place of all pairs.
        alternative: "greater" seeks to show that the first of a pair is better; "less", worse.
        margin: With "greater", seek to show only that the first is not worse by this much
            (non-inferiority). With "less", that it is not better by this much.
        measure: "auc", "average_precision", or "partial_auc", which a range alone implies.
        fpr: The range of a partial AUC, such as (0, 0.1).
        tpr: The range of a partial AUC, in place of `fpr`.
        method: "delong" and "bootstrap" give the classical z test always, as in pROC. The default
            takes the variance by formula for the AUC and by bootstrap for the other measures;
            "guarded" takes it by formula for all.
        replicates: The number of bootstrap replicates, 2,000 by default.
        rng: The bootstrap's seed or generator.
        **options: `pos_label`, `neg_label`, `direction`, `order`, `sample_weight`, `frequency`,
            `cluster` and `missing`, as in `roc`. `direction` and `order` may be mappings by name.
            `missing="drop"` leaves a row out of every curve if any marker lacks it.

    Returns:
        A `Comparison`, with each pair's difference, interval and p-value, and the test of all.

    Examples:
        >>> labels = [0, 0, 0, 1, 1, 1]
        >>> result = compare(labels, {"a": [1, 2, 4, 3, 5, 6], "b": [1, 5, 4, 3, 2, 6]})
        >>> round(result.pairs[0].difference, 3)
        0.333

    References:
        DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837-845.
        Zou and Donner (2008), Stat Med 27:1693-1702.
    """
    area = to_area(measure, fpr, tpr)
    replicates = _replicates_for(method, area, replicates, rng)
    hypothesis = to_hypothesis(level, alternative, margin, reference, classical=method in CLASSICAL)
    paired = paired_curves(y_true, scores, options)
    measured = [Measured(to_design(c), area, area.value(c)) for c in paired.counts.values()]
    if replicates is None:
        found = joint.by_influence(measured, paired.sample)
        areas = list(map(Measured.compared_given, measured, found.covariance.diagonal().tolist()))
    else:
        found = joint.by_bootstrap(measured, replicates, rng)
        areas = [each.compared for each in measured]
    design = measured[0].design
    return to_comparison(
        dict(zip(paired.counts, areas, strict=True)),
        found,
        hypothesis,
        area=area,
        n_cases=design.n_cases,
        n_rows=len(paired.sample.positive),
        curves=paired.curves(),
        notes=paired.sample.notes + design.notes * hypothesis.classical,
        same_ranking=lambda i, j: joint.same_ranking(measured[i], measured[j]),
    )


def compare_unpaired(
    curves: Mapping[str, Roc],
    *,
    level: float = 0.95,
    reference: str | None = None,
    alternative: Alternative = "two-sided",
    margin: float | None = None,
    measure: Measure | None = None,
    fpr: Range = None,
    tpr: Range = None,
    method: ComparisonMethod | None = None,
    replicates: int | None = None,
    rng: Rng = None,
) -> Comparison:
    """Compare the areas of curves from separate samples, such as two sites.

    Args:
        curves: Two or more curves, by name.
        level, reference, alternative, margin: The intervals and tests, as in `compare`.
        measure, fpr, tpr: The area to compare, as in `compare`.
        method, replicates, rng: How its variance is found, as in `compare`.

    Returns:
        A `Comparison`. Where the samples are large enough, its tests are Welch's, as in pROC.

    Examples:
        >>> from rocline import from_counts
        >>> north = from_counts([1, 2, 3], [5, 15, 30], [30, 15, 5])
        >>> south = from_counts([1, 2, 3], [10, 20, 20], [20, 20, 10])
        >>> round(compare_unpaired({"north": north, "south": south}).p_value, 3)
        0.005

    References:
        Welch (1951), Biometrika 38:330-336. Zou and Donner (2008), Stat Med 27:1693-1702.
    """
    area = to_area(measure, fpr, tpr)
    replicates = _replicates_for(method, area, replicates, rng)
    hypothesis = to_hypothesis(level, alternative, margin, reference, classical=method in CLASSICAL)
    if not isinstance(curves, Mapping) or not 2 <= len(curves) <= MOST_CURVES:
        raise InputError(
            f"A comparison takes 2 to {MOST_CURVES} named curves, as in {{'a': one, 'b': other}}."
        )
    curves, measured = dict(curves), {}
    for name, curve in curves.items():
        if not isinstance(curve, Roc):
            raise InputError(f"{name!r} is not a curve. Make one of each sample with rocline.roc.")
        try:
            measured[name] = curve._measured(area)
        except InputError as error:
            raise error.within(f"Curve {name!r}") from None
    n_pos, n_neg = map(sum, zip(*(each.design.n_cases for each in measured.values()), strict=True))
    return to_comparison(
        {name: each.compared for name, each in measured.items()},
        joint.independent(list(measured.values()), replicates, rng),
        hypothesis,
        area=area,
        n_cases=(n_pos, n_neg),
        curves=curves,
    )


def to_comparison(
    areas: Mapping[str, Compared],
    found: Joint,
    hypothesis: Hypothesis,
    *,
    n_cases: tuple[int, int],
    curves: Mapping[str, Roc],
    area: Area | None = None,
    n_rows: int | None = None,
    notes: tuple[str, ...] = (),
    same_ranking: Callable[[int, int], bool] = lambda first, second: False,
) -> Comparison:
    """The result, from sums alone. The areas are AUCs unless `area` says otherwise."""
    area = area or Auc()
    pairs, test, method, own_notes = differences(areas, found, hypothesis, area.scale, same_ranking)
    notes += own_notes + tuple(note for pair in pairs for note in pair.notes)
    if test.statistic is None and len(areas) > 2:
        notes += ("The differences vary too little for a test of all areas, which is undefined.",)
    return Comparison(
        measure=area.name,
        paired=found.paired,
        method=method,
        _values={name: each.share.value * area.scale for name, each in areas.items()},
        covariance=read_only(found.covariance * area.scale**2),
        pairs=pairs,
        n_pos=n_cases[0],
        n_neg=n_cases[1],
        n_rows=n_rows,
        alternative=hypothesis.alternative,
        margin=hypothesis.margin,
        reference=hypothesis.reference,
        notes=notes + p_notes(test.p_value, *(pair.p_value for pair in pairs)),
        _curves=curves,
        **test._asdict(),
    )


def pairs_table(pairs: Iterable[tuple[str, Pair]]) -> Table:
    """A row for each pair, after the name of what differs."""
    parts = ("first", "second", "difference", "low", "high", "z", "p_value", "p_holm")
    parts_of = (*parts, "method", "alternative", "null")
    return Table.of_rows(
        [
            {"measure": name} | {part: getattr(pair, part) for part in parts_of}
            for name, pair in pairs
        ]
    )


def _replicates_for(method: str | None, area: Area, replicates: int | None, rng: Rng) -> int | None:
    """How many replicates the method takes; None if it does not resample."""
    if method is not None and method not in (known := get_args(ComparisonMethod)):
        raise InputError(f"The method {method!r} is unknown. The methods are {listed(known)}.")
    if method == "bootstrap" or (method is None and not isinstance(area, Auc)):
        return to_replicates(replicates)
    refuse_unused(replicates, rng)
    return None
