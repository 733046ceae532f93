"""Compare the time-dependent AUCs of several scores on the same rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Unpack

from rocline.analyses.pair_tables import pair_row, pairs_section
from rocline.analyses.survival.timed import SurvivalRoc, at_horizons, auc_section
from rocline.analyses.survival.uncertainty import MOST_MARKERS
from rocline.inference.contrasts import Pair, to_hypothesis
from rocline.inference.p_values import Alternative
from rocline.inputs.follow_up import FollowUpOptions
from rocline.inputs.markers import to_markers
from rocline.methods import Method
from rocline.phrasing import as_typed
from rocline.results import Table, Tabular
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SurvivalComparison(Tabular):
    """Several scores at the same horizons. `method` is that of the differences."""

    method: Method
    notes: tuple[str, ...]
    _markers: Mapping[str, SurvivalRoc]
    _pairs: Mapping[float, tuple[Pair, ...]]

    @property
    def markers(self) -> Mapping[str, SurvivalRoc]:
        """Each score's own result, by name."""
        return MappingProxyType(self._markers)

    @property
    def pairs(self) -> Mapping[float, tuple[Pair, ...]]:
        """The differences at each horizon. Holm's adjustment is within a horizon."""
        return MappingProxyType(self._pairs)

    @property
    def table(self) -> Table:
        """A row per horizon and pair."""
        pairs = self._pairs.items()
        return Table.of_rows([{"horizon": at} | pair_row(p) for at, own in pairs for p in own])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each score's AUC over time, in its band."""
        for name, marker in self._markers.items():
            ax = marker.plot(ax, kind="time", label=name)
        assert ax is not None
        return ax

    def _fields(self) -> dict[str, Any]:
        pairs = [{"horizon": at} | p.to_dict() for at, own in self._pairs.items() for p in own]
        return {"markers": self._markers, "pairs": pairs} | super()._fields()

    def sections(self) -> Iterator[Section]:
        yield auc_section(self._markers)
        pairs = [(f" at {as_typed(at)}", p) for at, own in self._pairs.items() for p in own]
        yield pairs_section("Paired differences in AUC at each horizon", pairs)


def compare_survival(
    time: Any,
    event: Any,
    scores: Any,
    *,
    horizons: Any = None,
    reference: str | None = None,
    margin: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    published: bool = False,
    **options: Unpack[FollowUpOptions],
) -> SurvivalComparison:
    """Compare the time-dependent AUCs of scores that were measured on the same rows.

    Args:
        time: As in `survival`.
        event: As in `survival`.
        scores: A mapping from each marker's name to its scores, or a frame of them.
        horizons: As in `survival`.
        reference: Compare each other score with this one only.
        margin: How much worse than the reference still counts as no worse.
        alternative: "greater" tests superiority or, with a margin, non-inferiority.
        level: The confidence level.
        published: Give the normal tests of timeROC, which reject too often with few cases.
        **options: Those of `survival`. `direction` and `order` may be mappings by name.

    Returns:
        `pairs[horizon]`, each the first minus the second, and each score's result in `markers`.

    Examples:
        >>> time, event = [1, 2, 3, 4, 6, 7, 8, 9], [1, 0, 1, 1, 0, 1, 0, 0]
        >>> scores = {"a": [9, 4, 7, 3, 5, 2, 1, 2], "b": [5, 4, 2, 3, 6, 4, 1, 2]}
        >>> round(compare_survival(time, event, scores, horizons=5).pairs[5][0].difference, 3)
        0.381

    References:
        Blanche P, Dartigues JF, Jacqmin-Gadda H (2013). Stat Med 32:5381-5397.
    """
    asked = to_hypothesis(level, alternative, margin, reference, classical=published)
    markers = to_markers(scores, MOST_MARKERS)
    results, pairs, method = at_horizons(time, event, markers, horizons, asked, options)
    notes = [note for each in results.values() for note in each.notes]
    notes += [note for own in pairs.values() for pair in own for note in pair.notes]
    unique = tuple(dict.fromkeys(notes))
    return SurvivalComparison(method=method, notes=unique, _markers=results, _pairs=pairs)
