"""What a scan of several scores returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from rocline.analyses.comparison import Comparison, Range
from rocline.analyses.groups.paired import (
    GroupComparisons,
    PairedMethod,
    PairedSums,
    paired_hypothesis,
)
from rocline.errors import InputError, option
from rocline.inference.areas import Area, to_area
from rocline.inference.p_values import Alternative
from rocline.inputs.groups import Groups
from rocline.results import Table, Tabular
from rocline.sections import Section
from rocline.streaming.result import Scan, decision_curves

if TYPE_CHECKING:
    from rocline.analyses.decision import DecisionCurve

_COLUMNS = ("n_pos", "n_neg", "auc", "gini", "ks", "average_precision")


class Paired(NamedTuple):
    """The sums that compare each area, and the curves, on the rows that have every score."""

    sums: Mapping[Area, PairedSums]
    curves: Mapping[str, Scan]
    notes: tuple[str, ...]

    def compare(
        self,
        level: float = 0.95,
        alternative: str = "two-sided",
        margin: float | None = None,
        reference: str | None = None,
        method: str | None = None,
        measure: str | None = None,
        fpr: Range = None,
        tpr: Range = None,
    ) -> Comparison:
        hypothesis = paired_hypothesis(level, alternative, margin, reference, method)
        if (area := to_area(measure, fpr, tpr)) not in self.sums:
            raise not_asked("partial_areas", repr([{"fpr": fpr} if fpr else {"tpr": tpr}]))
        return self.sums[area].comparison(hypothesis, self.curves, self.notes)


@dataclass(frozen=True, repr=False, eq=False)
class Scans(Tabular, Mapping[str, Scan]):
    """The `Scan` of each score by name, each on all of its own rows, and their comparisons."""

    _curves: Mapping[str, Scan]
    # What these rows do not allow is kept as its refusal, so that the rest is not lost.
    _paired: Paired | InputError
    _by_group: tuple[Groups, Sequence[PairedSums | None], tuple[str, ...]] | InputError

    def __getitem__(self, name: str) -> Scan:
        return self._curves[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    @property
    def table(self) -> Table:
        """A row per score."""
        return Table.of_rows(
            [{"score": n} | {part: getattr(c, part) for part in _COLUMNS} for n, c in self.items()]
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """The notes of each score, after its name."""
        return tuple(f"{name}: {note}" for name, curve in self.items() for note in curve.notes)

    def compare(
        self,
        *,
        level: float = 0.95,
        reference: str | None = None,
        alternative: Alternative = "two-sided",
        margin: float | None = None,
        method: PairedMethod | None = None,
        fpr: Range = None,
        tpr: Range = None,
    ) -> Comparison:
        """As `rocline.compare`, by formula: the AUCs, or the areas over a range given to `scan`."""
        if isinstance(self._paired, InputError):
            raise self._paired
        return self._paired.compare(level, alternative, margin, reference, method, None, fpr, tpr)

    def compare_by_group(
        self,
        *,
        level: float = 0.95,
        reference: str | None = None,
        alternative: Alternative = "two-sided",
        margin: float | None = None,
        method: PairedMethod | None = None,
    ) -> GroupComparisons:
        """The same within each group of `by`, as `rocline.compare_by_group` gives it."""
        hypothesis = paired_hypothesis(level, alternative, margin, reference, method)
        if isinstance(self._by_group, InputError):
            raise self._by_group
        groups, sums, notes = self._by_group
        return GroupComparisons(groups, sums, hypothesis, notes)

    def decision_curve(
        self, *, prevalence: float | None = None, level: float = 0.95
    ) -> DecisionCurve:
        """Those of all scores on the rows that have them all, if `scan` was asked for them."""
        if isinstance(self._paired, InputError):
            raise self._paired
        return decision_curves(self._paired.curves, prevalence, level)

    def _fields(self) -> dict[str, Any]:
        comparison = None if isinstance(self._paired, InputError) else self.compare()
        return {"curves": self._curves, "comparison": comparison, "notes": self.notes}

    def sections(self) -> Iterator[Section]:
        yield from self.table.sections()
        if not isinstance(self._paired, InputError):
            yield from self.compare().sections()


def not_asked(name: str, value: str) -> InputError:
    """The refusal of a comparison that the scan was not asked to make."""
    return InputError(f"The scan did not make this comparison. Scan with {option(name, value)}.")
