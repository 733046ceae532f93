"""Scores compared with each other on the same cases, within each group."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack, get_args

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.comparison import Comparison, to_comparison
from rocline.analyses.curve.roc import Roc
from rocline.analyses.paired_curves import MOST_CURVES, PairedOptions
from rocline.errors import InputError, option, refuse_unknown
from rocline.inference import joint
from rocline.inference.areas import Area, Auc
from rocline.inference.contrasts import Hypothesis, to_hypothesis
from rocline.inference.design import Design
from rocline.inference.differences import Compared, Joint
from rocline.inference.intervals import Measured
from rocline.inference.p_values import CLAIMS, Alternative, holm
from rocline.inputs.bands import in_bands
from rocline.inputs.groups import Groups, key_columns, to_groups
from rocline.inputs.markers import marker_inputs, marker_scores, to_markers
from rocline.inputs.outcomes import to_label_choice
from rocline.inputs.rows import to_rows
from rocline.inputs.sample import Sample, both_classes
from rocline.methods import Method
from rocline.phrasing import ci_title, counted, fixed, number, p_value_cell, span
from rocline.ranking.segments import group_order, rows_of
from rocline.ranking.tally import tally
from rocline.results import Table, Tabular
from rocline.sections import LazyRows, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PairedMethod = Literal["guarded", "delong"]

MOST_GROUPS_COMPARED = 10_000
_OF_A_PAIR = ("difference", "low", "high", "z", "p_value")


class PairedSums(NamedTuple):
    """All that a comparison needs of several areas of the same rows."""

    areas: Mapping[str, Compared]
    joint: Joint
    n_cases: tuple[int, int]
    n_rows: int
    alike: frozenset[tuple[int, int]]  # the places of scores that rank the rows identically
    area: Area

    def comparison(
        self, hypothesis: Hypothesis, curves: Mapping[str, Roc], notes: tuple[str, ...] = ()
    ) -> Comparison:
        return to_comparison(
            self.areas,
            self.joint,
            hypothesis,
            n_cases=self.n_cases,
            curves=curves,
            area=self.area,
            n_rows=self.n_rows,
            notes=notes,
            same_ranking=lambda *pair: tuple(sorted(pair)) in self.alike,
        )


def compare_by_group(
    y_true: Any,
    scores: Any,
    by: Any,
    *,
    bands: Any = None,
    level: float = 0.95,
    reference: str | None = None,
    alternative: Alternative = "two-sided",
    margin: float | None = None,
    method: PairedMethod | None = None,
    **options: Unpack[PairedOptions],
) -> GroupComparisons:
    """Compare the AUCs of several scores within each group, as a champion and its challengers.

    Args:
        y_true: Two classes.
        scores: A mapping from each score's name to its values, or a frame of them.
        by, bands: The group of each row, as for `grouped`.
        level, reference, alternative, margin: As for `compare`.
        method: "guarded", the default, or "delong" for the classical test in every group.
        **options: Those of `compare`. A `cluster` may have rows in several groups.

    Returns:
        `GroupComparisons`, whose table has a row for each pair of scores in each group.

    Examples:
        >>> labels, sites = [0, 0, 1, 1] * 2, ["north"] * 4 + ["south"] * 4
        >>> scores = {"old": [1, 3, 2, 4, 1, 2, 3, 4], "new": [1, 2, 3, 4, 3, 2, 1, 4]}
        >>> compare_by_group(labels, scores, sites).table["difference"].tolist()
        [-0.25, 0.5]

    References:
        DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837-845.
    """
    hypothesis = paired_hypothesis(level, alternative, margin, reference, method)
    refuse_unknown(options, PairedOptions.__optional_keys__)
    rest: dict[str, Any] = dict(options)
    direction, order = rest.pop("direction", "higher"), rest.pop("order", None)
    amounts = {n: rest.pop(n) for n in ("sample_weight", "frequency", "missing") if n in rest}
    markers, keys = to_markers(scores, MOST_CURVES), key_columns(by, "by")
    inputs = {"y_true": y_true} | marker_inputs(markers) | {f"by[{k!r}]": keys[k] for k in keys}
    if (cluster := rest.pop("cluster", None)) is not None:
        inputs["cluster"] = cluster
    rows = to_rows(inputs, choice=to_label_choice(**rest), **amounts)
    positive = both_classes(rows)[0]
    keys = {key: rows.columns[f"by[{key!r}]"] for key in keys}
    groups = to_groups(in_bands(keys, bands, rows.weight, rows.frequency))
    require_few_groups(groups)
    columns = marker_scores(rows, markers, direction, order)
    codes = None if cluster is None else rows.columns["cluster"].values
    samples = [
        Sample(positive, s, rows.weight, rows.frequency, 1.0, codes) for s in columns.values()
    ]
    sums = sums_by_group(list(columns), samples, groups.codes)
    return GroupComparisons(groups, sums, hypothesis, rows.notes)


def paired_hypothesis(
    level: float, alternative: str, margin: float | None, reference: Any, method: str | None = None
) -> Hypothesis:
    """Check the options of a comparison that is made from sums."""
    if method not in (None, *get_args(PairedMethod)):
        raise InputError(
            f"{option('method', repr(method))} does not apply here. Use 'guarded' or 'delong'."
        )
    return to_hypothesis(level, alternative, margin, reference, classical=method == "delong")


def require_few_groups(groups: Groups) -> None:
    """Refuse more groups than can be tested one by one."""
    if (count := len(groups.keys[0].places)) > MOST_GROUPS_COMPARED:
        raise InputError(
            f"Scores are compared within up to {MOST_GROUPS_COMPARED:,} groups, but there are "
            f"{count:,}. Group by coarser columns."
        )


def sums_by_group(
    names: Sequence[str], samples: Sequence[Sample], group: NDArray[np.intp]
) -> list[PairedSums | None]:
    """Those of each group in order; None for one with fewer than two units of a class."""
    order, edges = group_order(group)
    return [_sums(names, samples, rows) for rows in np.split(order, edges[1:-1])]


def _sums(
    names: Sequence[str], samples: Sequence[Sample], rows: NDArray[np.intp]
) -> PairedSums | None:
    measured = []
    for sample in (rows_of(whole, rows) for whole in samples):
        counts = tally(sample, keep_rows=True)
        design = Design(counts, (counts.n_pos or 0, counts.n_neg or 0))
        if min(design.n_clusters) < 2:
            return None
        measured.append(Measured(design, Auc(), Auc().value(counts)))
    found = joint.by_influence(measured, sample)
    alike = frozenset(
        (i, j)
        for i, j in itertools.combinations(range(len(names)), 2)
        if not found.difference_variances[i, j] and joint.same_ranking(measured[i], measured[j])
    )
    areas = {name: each.compared for name, each in zip(names, measured, strict=True)}
    return PairedSums(areas, found, measured[0].design.n_cases, len(rows), alike, Auc())


@dataclass(frozen=True, repr=False, eq=False)
class GroupComparisons(Tabular):
    """A paired comparison of the scores in each group that has two or more cases of each class.

    Its `table` names the group and the pair (`first`, `second`), and then has `n_pos`, `n_neg`,
    `first_auc`, `second_auc`, their `difference` with `low` and `high`, `z`, `p_value`, `p_holm`
    and `method`. With clusters, it takes two clusters of each class.
    """

    _groups: Groups
    _sums: Sequence[PairedSums | None]
    _hypothesis: Hypothesis
    _input_notes: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self._found:
            raise InputError("The scores are compared in no group: none has two of each class.")

    @property
    def comparisons(self) -> Mapping[Any, Comparison]:
        """Each group's whole comparison, without its curves. Several columns make tuples."""
        names = self._groups.names.tolist()
        return MappingProxyType({names[place]: each for place, each in self._found.items()})

    @property
    def methods(self) -> tuple[Method, ...]:
        """Each method that tested some pair."""
        return tuple(dict.fromkeys(p.method for each in self._found.values() for p in each.pairs))

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, or looks suspect."""
        few = counted(len(self._sums) - len(self._found), "group")
        left_out = f"Scores are not compared in {few} with a class of under two independent cases."
        own = [left_out] * (len(self._found) < len(self._sums))
        if undefined := np.count_nonzero(np.isnan(self._columns["low"])):
            own.append(f"No interval: {counted(undefined, 'difference')} with a variance of zero.")
        return (*self._input_notes, *self._groups.notes, *own)

    @cached_property
    def table(self) -> Table:
        """A row per group and pair. `p_holm` is adjusted for all rows of the table."""
        keys = self._groups.key_columns(self._columns)
        return Table({n: own[self._places] for n, own in keys.items()} | self._columns, self.notes)

    def plot(
        self, ax: Axes | None = None, *, kind: Literal["forest", "trend"] | None = None
    ) -> Axes:
        """Draw each pair's differences, as `Grouped.plot` draws AUCs."""
        from rocline.plotting.groups import Line, draw_groups

        one, asked, lines = next(iter(self._found.values())), self._hypothesis, []
        names, step = list(one.values), len(one.pairs)
        keys = [key._replace(places=key.places[self._places[::step]]) for key in self._groups.keys]
        for at, pair in enumerate(one.pairs):
            # Against a reference, each difference has its score's colour.
            place = len(names) + at if asked.reference is None else names.index(pair.first)
            values = [self._columns[name][at::step] for name in ("difference", "low", "high")]
            lines.append(
                Line(pair.first, place, keys, values[0], values[1], values[2], pair.second)
            )
        margin = (f"Margin {asked.null:g}", asked.null) if asked.null else None
        return draw_groups(ax, lines, asked.level, kind, margin)

    def _fields(self) -> dict[str, Any]:
        asked = {
            name: getattr(self._hypothesis, name) for name in ("level", "alternative", "margin")
        }
        return {
            "by": [key.name for key in self._groups.keys],
            **asked,
            "table": self.table,
            "notes": self.notes,
        }

    def sections(self) -> Iterator[Section]:
        own, several = self._columns, len(self._places) > len(self._found)
        both = ("First", "Second") if several else (own["first"][0], own["second"][0])

        def spell(row: int) -> list[str]:
            numbers = ("n_pos", "n_neg", "first_auc", "second_auc")
            return [
                self._groups.name_of(self._places[row]),
                f"{own['first'][row]} vs {own['second'][row]}" * several,
                *(number(own[name][row]) for name in numbers),
                fixed(own["difference"][row], 4),
                span(own["low"][row], own["high"][row], lambda end: fixed(end, 4)),
                *(p_value_cell(own[name][row]) for name in ("p_value", "p_holm")),
            ]

        noun, ci = (
            ", ".join(key.name for key in self._groups.keys),
            ci_title(self._hypothesis.level),
        )
        head = (noun, "", "Pos", "Neg", *both, "Difference", ci, "p", "Holm p")
        rows, asked = LazyRows(len(self._places), spell), self._hypothesis
        one_sided = f"p tests that the difference {CLAIMS[asked.alternative]} {asked.null:g}."
        yield Section(f"Paired differences in AUC, by {noun}", head, rows, names=2).saying(
            "Each group's cases that have every score. Holm p allows for all rows of the table.",
            one_sided * (asked.alternative != "two-sided"),
            f"Method: {'; '.join(self.methods)}.",
        )

    @cached_property
    def _found(self) -> dict[int, Comparison]:
        sums = enumerate(self._sums)
        return {place: each.comparison(self._hypothesis, {}) for place, each in sums if each}

    @cached_property
    def _places(self) -> NDArray[np.intp]:
        """The group of each row of the table."""
        return np.array([place for place, each in self._found.items() for _ in each.pairs])

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        table = Table.of_rows(
            [
                {
                    "first": pair.first,
                    "second": pair.second,
                    "n_pos": each.n_pos,
                    "n_neg": each.n_neg,
                }
                | {"first_auc": each.values[pair.first], "second_auc": each.values[pair.second]}
                | {part: getattr(pair, part) for part in _OF_A_PAIR}
                | {"p_holm": None, "method": str(pair.method)}
                for each in self._found.values()
                for pair in each.pairs
            ]
        )
        return {name: table[name] for name in table} | {"p_holm": holm(table["p_value"])}
