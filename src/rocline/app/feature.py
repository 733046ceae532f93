"""What a feature of an analysis can contribute. Renderers loop over these and know no others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from rocline.app.command import spell_option
from rocline.errors import InputError, option
from rocline.inference.estimate import Estimate, limits
from rocline.methods import Statement
from rocline.phrasing import cell, ci_title
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocline.analyses.curve.roc import Roc
    from rocline.app.options import Outputs
    from rocline.app.study import Study

ResultT = TypeVar("ResultT")


class Headline(NamedTuple):
    """One of the few numbers that a report and the page open with."""

    label: str
    value: str
    detail: str = ""

    @staticmethod
    def of(label: str, value: float | None, interval: Estimate | None) -> Headline:
        detail = f"{ci_title(interval.level)} {limits(interval)}" if interval else ""
        return Headline(label, cell(value), detail)


class Figure(NamedTuple):
    """A figure that can be drawn. `--kind` picks it by `kind`."""

    kind: str
    caption: str
    draw: Callable[[Outputs], Axes]
    in_report: bool = True
    alone: bool = False  # no other figure is drawn, so `--legend` can only be meant for this one

    def drawn(self, outputs: Outputs) -> Axes:
        """Draw it, with the title, size, names and markers that were asked for."""
        from rocline.plotting.style import Look

        if outputs.size and not all(2 <= inches <= 20 for inches in outputs.size):
            raise InputError(f"{option('size')} takes a width and a height of 2 to 20 inches.")
        names = outputs.legend_names()
        look = Look(outputs.title, outputs.size, names, not outputs.no_markers, used=set())
        ax = look.drawn(lambda: self.draw(outputs))
        if self.alone and names and not look.used:
            raise InputError(
                f"The {self.kind} figure does not show {' or '.join(map(repr, names))}, so "
                f"{option('legend')} has nothing to rename. Name the figure with {option('title')}."
            )
        return ax

    def file_bytes(self, outputs: Outputs, file_format: str) -> bytes:
        from rocline.plotting.saving import figure_bytes

        return figure_bytes(lambda: self.drawn(outputs), file_format)


class Feature:
    """One part of an analysis. It does its work when it is made, and describes only that work."""

    # Later features take the lead from earlier ones, where no kind of figure or table is named.
    leading_figure: str | None = None
    leading_table: str | None = None
    passed = True  # whether the data meet what the user requires of them
    resampled = False  # whether it drew random numbers, and so used the seed

    def __init__(self, study: Study) -> None:
        self.study, self.request = study, study.request
        self.notes: list[str] = []  # on the whole analysis
        self.run()

    def run(self) -> None:
        """Call the library, and keep its results."""

    def curves(self) -> Mapping[str, Roc]:
        """The curves that the other features are to describe, if this one makes them."""
        return {}

    def fields(self) -> dict[str, Any]:
        """Keys of the JSON document."""
        return {}

    def score_fields(self, name: str) -> dict[str, Any]:
        """Keys of one score's entry in the document's "curves". Any "notes" are added to others."""
        return {}

    def score_row(self, name: str) -> dict[str, Any]:
        """Cells of one score's row in the table of scores."""
        return {}

    def score_notes(self, name: str) -> Iterable[str]:
        """Notes on one score."""
        return ()

    def facts(self) -> Iterable[tuple[str, str]]:
        """Terms and facts that say what was analysed."""
        return ()

    def answers(self) -> Iterable[str]:
        """Sentences that answer a question that the options ask. A report opens with them."""
        return ()

    def headlines(self) -> Iterable[Headline]:
        return ()

    def sections(self, detailed: bool) -> Iterable[Section]:
        """With `detailed`, each of several scores also gets the full tables of a single one."""
        return ()

    def figures(self) -> Iterable[Figure]:
        return ()

    def legend_names(self) -> Iterable[str]:
        """What its figures name besides curves and columns, so that `--legend` may rename it."""
        return ()

    def plot_options(self, name: str, kind: str) -> dict[str, Any]:
        """Keywords of `Roc.plot` for the curve of one score."""
        return {}

    def overlay(self, ax: Axes, name: str, kind: str, look: Outputs) -> None:
        """Add to a figure of curves, just after the curve of one score is drawn."""

    def tables(self) -> Mapping[str, Callable[[], Table]]:
        """What makes each table that can be saved, by kind."""
        return {}

    def table_parts(self, kind: str) -> Iterator[Table] | None:
        """One of `tables` in consecutive parts, if it can be too long to hold whole."""
        return None

    def methods(self) -> Iterable[Statement]:
        """The methods text of what ran."""
        return ()


class PerScore(Feature, Generic[ResultT]):
    """A feature with one result for each score, which goes into the JSON under `key`."""

    key: ClassVar[str]

    def measure(self, name: str) -> ResultT:
        """Call the library for one score."""
        raise NotImplementedError

    def run(self) -> None:
        self.results: dict[str, ResultT] = {}
        for name in self.study.curves:
            with self.study.naming(name):
                self.results[name] = self.measure(name)

    @property
    def first(self) -> ResultT:
        return next(iter(self.results.values()))

    def ranked(self) -> Iterator[tuple[str, ResultT]]:
        """Names and results, from the highest AUC."""
        return ((name, self.results[name]) for name in self.study.ranked)

    def score_fields(self, name: str) -> dict[str, Any]:
        return {self.key: self.results[name]}

    def score_notes(self, name: str) -> Iterable[str]:
        return getattr(self.results[name], "notes", ())

    def stacked(self, table_of: Callable[[ResultT], Table]) -> Callable[[], Table]:
        """For `tables`: the tables of all scores, one below the other."""
        return lambda: stacked({name: table_of(each) for name, each in self.results.items()})


def plain_figure(kind: str, caption: str, plot: Callable[[], Axes]) -> Figure:
    """A figure that a result draws by itself, and that has no axis of false positive rates."""

    def draw(look: Outputs) -> Axes:
        look.refuse(["log_fpr", "log_tpr"], f"to a figure of {kind}")
        return plot()

    return Figure(kind, caption, draw)


def if_defined(compute: Callable[[], ResultT], notes: list[str] | None) -> ResultT | None:
    """A result that these data may not allow, such as an interval from one case.

    The reason goes into `notes`; without them it is raised.
    """
    try:
        return compute()
    except InputError as error:
        if notes is None:
            raise
        notes.append(error.spelled(spell_option))
        return None


def verdict(p_value: float, level: float) -> str:
    """How an answer begins, before "that" and the claim which was tested."""
    return "The data show" if p_value < 1 - level else "It is not shown"


def interval_cells(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """For `score_row`: the two ends of an interval."""
    return {f"{name}_{end}": getattr(estimate, end, None) for end in ("low", "high")}


def stacked(tables: Mapping[str, Table], title: str | None = "score") -> Table:
    """Tables one below the other. If there are several, their names go first, under `title`."""
    first, columns = next(iter(tables.values())), {}
    if len(tables) == 1:
        return first
    if title is not None:
        names = np.array(list(tables), object).repeat([len(each) for each in tables.values()])
        columns[title + " column" * (title in first.columns)] = names
    for name in dict.fromkeys(name for table in tables.values() for name in table):
        parts = [t[name] if name in t.columns else np.full(len(t), np.nan) for t in tables.values()]
        # Thresholds of different types must not be rounded into a common one.
        mixed = len({part.dtype for part in parts}) > 1
        columns[name] = np.concatenate(parts, dtype=object if mixed else None)
    return Table(columns)
