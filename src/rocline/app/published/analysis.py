"""The analysis of one or more published curves. Every output is made from its sections."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rocline.analyses.curve.presenting import POINT_METRICS
from rocline.app.document import document
from rocline.app.published.curve import Published
from rocline.app.published.differences import differences
from rocline.app.published.working import working
from rocline.methods import Statement
from rocline.phrasing import level_text
from rocline.results import Result, plain
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocline.analyses.comparison import Comparison

_BY_TRAPEZOIDS = (
    "The given points were joined by straight lines, and the area under the ROC curve (AUC) was "
    "found by the trapezoid rule."
)
_AS_RATINGS = (
    "With its numbers of positives and negatives, a curve was taken as a table of ratings, with a "
    "category between each two points. Confidence intervals are two-sided, at {}. Those at a best "
    "point do not allow for its having been chosen as the best."
)
_ROUNDED = (
    "A rate of n cases that is rounded to steps of h > 1/n was given a further "
    "independent error of variance (h² - 1/n²) / 4."
    " The intervals at a point take a rate of 0 or 1 as exact."
)
_ASSUMED = (
    "The test takes the curves to come from different cases. Fewer points give a smaller area, so "
    "it is fair only between curves of about equal detail."
)


@dataclass(frozen=True, repr=False, eq=False)
class PointsAnalysis(Result):
    """Curves with distinct names. The figure marks the points of the one in `focus`."""

    curves: Sequence[Published]
    focus: Published
    with_working: bool = False

    @cached_property
    def comparison(self) -> Comparison | None:
        """The test among the curves whose numbers of cases are known."""
        # Reversed, so that a difference is from the earlier curve, as in the table of all.
        sized = {own.name: own.curve for own in self.curves[::-1] if own.curve.n_pos is not None}
        if len(sized) < 2:
            return None
        from rocline.analyses.comparison import compare_unpaired

        return compare_unpaired(sized, level=self.focus.settings.level)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._about(own, note) for own in self.curves for note in own.curve.notes)

    @property
    def methods(self) -> Statement:
        """The methods text of what was done."""
        parts = [Statement(_BY_TRAPEZOIDS)]
        for own in self.curves:
            if own.auc_interval is not None and (at_best := own.intervals(own.best)):
                parts += [
                    Statement(_AS_RATINGS.format(level_text(own.settings.level))),
                    *[Statement(_ROUNDED)] * own.curve.is_rounded,
                    own.auc_interval.method.stated("For the AUC and Gini, they come from {}."),
                    *(
                        at_best[name].method.stated(
                            f"For {words} at a cutoff, they come from {{}}."
                        )
                        for name, (words, _) in POINT_METRICS.items()
                        if name in at_best
                    ),
                ]
        if self.comparison is not None:
            parts.append(self.comparison.method.stated("The AUCs were compared by {}."))
        references = sorted({each for part in parts for each in part.references})
        return Statement(" ".join(dict.fromkeys(part.text for part in parts)), tuple(references))

    def comparing_sections(self) -> Iterator[Section]:
        if len(self.curves) > 1:
            yield differences(self.curves)
        if self.comparison is not None:
            first, *others = self.comparison.sections()
            yield from (first.saying(*self.comparison.notes, _ASSUMED), *others)

    def sections(self) -> Iterator[Section]:
        yield from self.comparing_sections()
        for own in self.curves:
            for section in (*own.sections(), *(working(own) if self.with_working else ())):
                yield section._replace(title=self._about(own, section.title))

    def to_dict(self) -> dict[str, Any]:
        comparisons = [] if self.comparison is None else [plain(self.comparison)]
        return document([own.to_dict() for own in self.curves], comparisons=comparisons)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw every curve in its own colour, with the best points and the target."""
        from rocline.plotting.style import line_style

        for own in self.curves:
            ax = own.curve.plot(
                ax,
                label=own.name or None,
                points=list(own.marked.values()) if own is self.focus else (),
                interval=options.get("kind", "roc") == "roc" and (own.auc_interval or False),
                prevalence=own.settings.prevalence,
                **line_style(own.colour) | options,
            )
        assert ax is not None
        if (
            len(self.curves) == 1
            and options.get("kind", "roc") == "roc"
            and not options.get("log_fpr")
        ):
            curve, colour = self.focus.curve, line_style(self.focus.colour)["color"]
            ax.fill_between(curve.fpr, curve.tpr, color=colour, alpha=0.11, linewidth=0)
        return ax

    def _about(self, own: Published, text: str) -> str:
        return f"{own.name}: {text}" if len(self.curves) > 1 else text


def distinct_names(typed: Sequence[str]) -> list[str]:
    """A name for each of several curves. One curve alone needs none."""
    if len(typed) == 1:
        return [typed[0].strip()]
    names = [name.strip() or f"Curve {place}" for place, name in enumerate(typed, 1)]
    while (uses := Counter(names)).most_common(1)[0][1] > 1:
        names = [f"{name} ({n})" if uses[name] > 1 else name for n, name in enumerate(names, 1)]
    return names
