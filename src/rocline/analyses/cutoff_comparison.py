"""Compare markers' sensitivity and specificity on the same cases."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.comparison import pairs_table
from rocline.analyses.paired_curves import PairedCurves, PairedOptions, paired_curves
from rocline.errors import InputError, option
from rocline.inference import joint
from rocline.inference.contrasts import Hypothesis, Pair, to_hypothesis, with_holm
from rocline.inference.design import to_design
from rocline.inference.intervals import Measured
from rocline.inference.p_values import Alternative
from rocline.inference.paired_rates import RateAt, discordant_pair, fixed_rate_pair
from rocline.inference.resampling import Rng, to_replicates
from rocline.inputs.numbers import to_rate
from rocline.methods import Method
from rocline.phrasing import both_counted, ci_title, listed, p_text, percent, rate, span
from rocline.ranking.counts import Counts
from rocline.results import Result, Table, Tabular
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Rates = dict[str, dict[str, float]]  # by the rate's name, and then the marker's


@dataclass(frozen=True, repr=False)
class CutoffPair(Result):
    """Each rate of `first` minus that of `second`. A rate that was fixed for both is None."""

    first: str
    second: str
    sensitivity: Pair | None = None
    specificity: Pair | None = None


@dataclass(frozen=True, repr=False, eq=False)
class CutoffComparison(Tabular):
    """Paired differences in sensitivity and specificity. `condition` says where they hold."""

    condition: str
    pairs: tuple[CutoffPair, ...]
    n_pos: int
    n_neg: int
    method: Method
    notes: tuple[str, ...]
    _rates: Rates

    @property
    def rates(self) -> Mapping[str, Mapping[str, float]]:
        """What was compared, as in `rates["sensitivity"]["a"]`."""
        return {name: MappingProxyType(values) for name, values in self._rates.items()}

    @property
    def differences(self) -> list[tuple[str, Pair]]:
        """Each difference, after the name of its rate."""
        return [(name, getattr(pair, name)) for pair in self.pairs for name in self._rates]

    @property
    def table(self) -> Table:
        """A row per pair and rate."""
        return pairs_table(self.differences)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each difference with its interval, and return the axes."""
        from rocline.plotting.differences import draw_differences

        names, pairs = zip(*self.differences, strict=True)
        return draw_differences(ax, pairs, "rate", names)

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"rates": self._rates}

    def sections(self) -> Iterator[Section]:
        rows = [
            (
                f"{pair.first} vs {pair.second}",
                name.capitalize(),
                *(rate(self._rates[name][marker]) for marker in (pair.first, pair.second)),
                rate(pair.difference),
                span(pair.low, pair.high, rate),
                p_text(pair.p_value),
                p_text(pair.p_holm) * (len(self.pairs) > 1),
            )
            for name, pair in self.differences
        ]
        first = self.differences[0][1]
        head = ("", "", "First", "Second", "Difference", ci_title(first.level), "p", "Holm p")
        yield Section(f"Paired differences at {self.condition}", head, rows, names=2).saying(
            f"The {both_counted(self.n_pos, self.n_neg)} that have every score. "
            f"Method: {self.method}.",
            first.claim,
        )


def compare_at(
    y_true: Any,
    scores: Any,
    *,
    thresholds: Any = None,
    specificity: float | None = None,
    sensitivity: float | None = None,
    level: float = 0.95,
    reference: str | None = None,
    alternative: Alternative = "two-sided",
    margin: float | None = None,
    method: Literal["bootstrap"] | None = None,
    replicates: int | None = None,
    rng: Rng = None,
    **options: Unpack[PairedOptions],
) -> CutoffComparison:
    """Compare markers of the same cases at their cutoffs, or at one specificity or sensitivity.

    Args:
        y_true: Two classes, as in `roc`.
        scores: A mapping from each marker's name to its scores, or a frame of them.
        thresholds: Each marker's threshold by name, or one for all, such as 1 for 0/1 tests. Both
            rates get the exact McNemar test and Tango's interval, without weights or clusters.
        specificity: Compare the sensitivities where every curve has this specificity instead.
            A bootstrap allows for the thresholds being estimated too.
        sensitivity: Likewise, compare the specificities at this sensitivity.
        level: The confidence level of the intervals, which are always two-sided.
        reference: Test each other marker minus this one, in place of all pairs.
        alternative: "greater" seeks to show that the first of a pair is better; "less", worse.
        margin: A non-inferiority margin, as in `compare`. At thresholds it takes Tango's test.
        method: At a fixed rate, "bootstrap" gives pROC's z test, without the guard for few cases.
        replicates: The number of bootstrap replicates, 2,000 by default.
        rng: The bootstrap's seed or generator.
        **options: Those of `compare`.

    Returns:
        A `CutoffComparison`. In each of its `pairs`, `sensitivity` and `specificity` have a
        `difference` (first minus second), `low`, `high` and `p_value`.

    Examples:
        >>> labels = [1] * 8 + [0] * 4
        >>> tests = {"new": [1] * 7 + [0] * 5, "old": [1] + [0] * 11}
        >>> pair = compare_at(labels, tests, thresholds=1).pairs[0]
        >>> pair.sensitivity.difference, round(pair.sensitivity.p_value, 5)
        (0.75, 0.03125)

    References:
        McNemar (1947), Psychometrika 12:153-157. Tango (1998), Stat Med 17:891-908.
    """
    if sum(given is not None for given in (thresholds, specificity, sensitivity)) != 1:
        raise InputError(
            f"Say where to compare, by one of {option('thresholds')}, {option('specificity')} "
            f"and {option('sensitivity')}."
        )
    if method not in (None, "bootstrap"):
        raise InputError(f"The method {method!r} is unknown. Leave it out, or use 'bootstrap'.")
    hypothesis = to_hypothesis(level, alternative, margin, reference, classical=bool(method))
    paired = paired_curves(y_true, scores, options)
    notes = paired.sample.notes
    if thresholds is not None:
        for name, value in {"method": method, "replicates": replicates, "rng": rng}.items():
            if value is not None:
                raise InputError(f"{option(name)} has no effect at given thresholds. Leave it out.")
        return _at_thresholds(paired, thresholds, hypothesis)
    fixed, at = (
        ("sensitivity", sensitivity) if specificity is None else ("specificity", specificity)
    )
    at = to_rate(at, fixed, ends=False)
    sought = RateAt("tpr", at) if specificity is None else RateAt("fpr", 1 - at)
    rates, found = _at_rate(paired, sought, hypothesis, to_replicates(replicates), rng)
    return _comparison(f"{fixed} {percent(at)}", rates, found, paired.counts, notes)


def shared_hits(
    called: NDArray[np.bool_], positive: NDArray[np.bool_], frequency: Any
) -> NDArray[np.int64]:
    """For positives, then negatives: how many cases each pair of markers both call correctly.

    Those of several sets of rows add up.
    """
    hits = np.zeros((2, len(called), len(called)), np.int64)
    for own, correct in zip(hits, (called & positive, ~(called | positive)), strict=True):
        for i, j in itertools.combinations_with_replacement(range(len(called)), 2):
            both = correct[i] & correct[j]
            own[i, j] = own[j, i] = (
                np.count_nonzero(both) if frequency is None else frequency @ both
            )
    return hits


def compare_hits(
    hits: NDArray[np.int64],
    counts: Mapping[str, Counts],
    thresholds: Mapping[str, Any],
    hypothesis: Hypothesis,
    notes: tuple[str, ...],
) -> CutoffComparison:
    """The comparison at given thresholds, from the `shared_hits` of the markers there."""
    names, first, rates, found = list(counts), next(iter(counts.values())), {}, {}
    sizes = {"sensitivity": first.n_pos or 0, "specificity": first.n_neg or 0}
    for (part, size), both in zip(sizes.items(), hits.tolist(), strict=True):
        rates[part] = {name: both[i][i] / size for i, name in enumerate(names)}
        found[part] = [
            discordant_pair(
                (names[i], names[j]),
                both[i][i] - both[i][j],
                both[j][j] - both[i][j],
                size,
                hypothesis,
            )
            for i, j in hypothesis.places(names)
        ]
    conditions = (f"{name} {own.condition(thresholds[name])}" for name, own in counts.items())
    return _comparison(", ".join(conditions), rates, found, counts, notes)


def _comparison(
    condition: str,
    rates: Rates,
    found: Mapping[str, Sequence[Pair]],
    counts: Mapping[str, Counts],
    notes: tuple[str, ...],
) -> CutoffComparison:
    pairs = tuple(
        CutoffPair(own[0].first, own[0].second, **dict(zip(found, own, strict=True)))
        for own in zip(*map(with_holm, found.values()), strict=True)
    )
    every = [pair for own in found.values() for pair in own]
    notes += tuple(dict.fromkeys(note for pair in every for note in pair.notes))
    first = next(iter(counts.values()))
    n_pos, n_neg = first.n_pos or 0, first.n_neg or 0
    return CutoffComparison(condition, pairs, n_pos, n_neg, every[0].method, notes, rates)


def _at_thresholds(
    paired: PairedCurves, thresholds: Any, hypothesis: Hypothesis
) -> CutoffComparison:
    names, sample = list(paired.counts), paired.sample
    paired.require_independent("McNemar's test")
    if not isinstance(thresholds, Mapping):
        thresholds = dict.fromkeys(names, thresholds)
    if set(thresholds) != set(names):
        raise InputError(f"{option('thresholds')} needs one for each of {listed(names)}.")
    called = np.empty((len(names), len(sample.positive)), np.bool_)
    for own, (name, counts) in zip(called, paired.counts.items(), strict=True):
        assert counts.rows is not None
        own[counts.rows.position] = counts.rows.point <= counts.point_at(thresholds[name])
    hits = shared_hits(called, sample.positive, sample.frequency)
    return compare_hits(hits, paired.counts, thresholds, hypothesis, sample.notes)


def _at_rate(
    paired: PairedCurves, sought: RateAt, hypothesis: Hypothesis, replicates: int, rng: Rng
) -> tuple[Rates, Mapping[str, Sequence[Pair]]]:
    names = list(paired.counts)
    places = hypothesis.places(names)
    measured = [Measured(to_design(c), sought, sought.value(c)) for c in paired.counts.values()]
    values = [each.value for each in measured]
    _, variances, source, _ = joint.by_bootstrap(measured, replicates, rng)
    units = measured[0].design.units[sought.fixed == "tpr"]
    pairs = [
        fixed_rate_pair(
            (names[i], names[j]),
            (values[i], values[j]),
            variances.item(i, j),
            source,
            units,
            hypothesis,
        )
        for i, j in places
    ]
    return {sought.name: dict(zip(names, values, strict=True))}, {sought.name: pairs}
