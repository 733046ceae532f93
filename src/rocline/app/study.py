"""The whole analysis of a table: its features, run and put together."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from rocline.analyses.curve.roc import Roc
from rocline.app import large
from rocline.app.columns import settle
from rocline.app.command import spell_option
from rocline.app.data import Data, read_data
from rocline.app.declaring import file_format
from rocline.app.document import CURVE_KEYS, STUDY_KEYS, document
from rocline.app.feature import Feature, Figure, Headline
from rocline.app.features import FEATURES, TABLE_OF_SCORES, USUAL_FIGURE, USUAL_TABLE, Entry
from rocline.app.options import CLASSES, SHAPES, Outputs, Request
from rocline.errors import InputError, option
from rocline.inference.estimate import to_level
from rocline.inference.resampling import to_replicates
from rocline.io.reader import Source
from rocline.io.spelling import find_name
from rocline.methods import Statement, methods_text
from rocline.phrasing import listed
from rocline.results import Table, Tabular, plain
from rocline.sections import Section
from rocline.version import __version__

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rocline.app.pieces import Pieces

FeatureT = TypeVar("FeatureT", bound=Feature)

_OF_RESAMPLING = ("bootstrap", "replicates", "seed")


def quietly(stage: str, share: float | None) -> None:
    """The status that tells no one."""


class Study(Tabular):
    """The result of `rocline.analyze`. It prints as the command's summary."""

    def __init__(
        self,
        source: Source,
        asked: Request,
        *,
        second: Source | None = None,
        status: large.Status = quietly,
        earlier: Study | None = None,
    ) -> None:
        """`status` hears of each stage. `earlier` lends its rows, if it has read the same."""
        to_level(asked.level)
        to_replicates(asked.replicates)
        self.source, self.second, self.status = source, second, status
        self.request, self.shape, self._layout_notes = settle(source, asked)
        self.in_pieces = large.is_too_large(source, self.request)
        if self.in_pieces:
            large.refuse_what_needs_rows(self.request, self.shape)
        # Very many scores are each described, but not compared.
        self.compares = self.shape != "markers"
        if self.in_pieces and not self.compares:
            self.shape = "cases"
        self._made: dict[str, Feature] = {}
        lends = earlier and earlier.source is source and not (self.in_pieces or earlier.in_pieces)
        if earlier and lends and earlier.data.serves(self.request):
            self.data = earlier.data
        given, count = self.request.given(), len(self.request.scores)
        self._entries = [entry for entry in FEATURES if entry.runs(given, self.shape, count)]
        self.features = [self._feature(entry) for entry in self._entries]
        if self.request.published:
            self._refuse_unpublished()

    def __setattr__(self, name: str, value: Any) -> None:
        if "features" in vars(self):
            raise dataclasses.FrozenInstanceError(f"cannot assign to {name!r} of a finished study")
        super().__setattr__(name, value)

    @cached_property
    def data(self) -> Data:
        """The rows, in memory."""
        assert not self.in_pieces
        data = read_data(self.source, self.request, lambda share: self.status("Reading", share))
        self.status("Analysing", None)
        return data

    @cached_property
    def pieces(self) -> Pieces | None:
        """What stands in for `data`, if the table is too large for memory."""
        if not self.in_pieces:
            return None
        from rocline.app.pieces import Pieces

        return Pieces(self.source, self.request, self.status, self.compares)

    @cached_property
    def curves(self) -> Mapping[str, Roc]:
        """The curve of each score or class that is described, by name."""
        makers = (self._feature(entry) for entry in self._entries if entry.makes_curves)
        return next((maker.curves() for maker in makers), {})

    @property
    def ranked(self) -> list[str]:
        """The names of `curves`, from the highest AUC."""
        return sorted(self.curves, key=lambda name: -self.curves[name].auc)

    def own_curves(self, names: Iterable[str]) -> dict[str, Roc]:
        """The curves of some scores, each on all of its own rows, whatever the others lack."""
        curves = {}
        for name in names:
            with self.naming(name):
                curves[name] = self.data.curve(name)
        return curves

    def request_for(self, name: str) -> Request:
        """The request as it holds for one of `curves`. A class goes by its column of scores."""
        scores = self.request.scores
        is_class = self.shape in CLASSES
        return self.request.for_score(scores[list(self.curves).index(name)] if is_class else name)

    def feature(self, kind: type[FeatureT]) -> FeatureT | None:
        """Another feature with its results, which is run first if need be; None if not asked."""
        found = (each for each in self._entries if each.home.endswith(f".{kind.__name__}"))
        feature = next(map(self._feature, found), None)
        return feature if isinstance(feature, kind) else None

    def required(self, kind: type[FeatureT]) -> FeatureT:
        """`feature`, for one that is known to run."""
        feature = self.feature(kind)
        assert feature is not None
        return feature

    @contextlib.contextmanager
    def naming(self, score: str) -> Iterator[None]:
        """Say which score an error concerns, where there are several."""
        try:
            yield
        except InputError as error:
            several = len(self.request.scores) > 1
            raise (error.within(f"With score {score!r}") if several else error) from None

    def to_dict(self) -> dict[str, Any]:
        """The JSON document of `rocline analyze`."""
        others = {"file": self.source.name, "options": self.request.recorded(), **STUDY_KEYS}
        for feature in self.features:
            others |= feature.fields()
        curves = [self.score_fields(name) for name in self.curves]
        return document(plain(curves), **plain(others), notes=self._general_notes)

    def score_fields(self, name: str) -> dict[str, Any]:
        """One entry of the document's "curves"."""
        entry: dict[str, Any] = {"score": name}
        for feature in self.features:
            own = feature.score_fields(name)
            entry |= own | {"notes": [*entry.get("notes", ()), *own.get("notes", ())]}
        return entry | {key: entry.get(key) for key in CURVE_KEYS}

    @property
    def passed(self) -> bool:
        """Whether every requirement, such as `min_auc` or `gate`, is met."""
        return all(feature.passed for feature in self.features)

    def _scalar_fields(self) -> Mapping[str, Any]:
        return self.table._scalar_fields()

    def facts(self) -> list[tuple[str, str]]:
        """What was analysed."""
        return [fact for feature in self.features for fact in feature.facts()]

    def answers(self) -> list[str]:
        """The answer to each question that the options ask."""
        return [answer for feature in self.features for answer in feature.answers()]

    def headlines(self) -> list[Headline]:
        """The main numbers."""
        return [headline for feature in self.features for headline in feature.headlines()]

    def results(self, detailed: bool = False) -> list[Section]:
        """The tables of results. With `detailed`, each score gets those of a single one."""
        return [section for feature in self.features for section in feature.sections(detailed)]

    def sections(self) -> Iterator[Section]:
        yield Section(rows=[("File", self.source.name), *self.facts()], names=2)
        yield from self.results()

    @property
    def notes(self) -> tuple[str, ...]:
        """Each note once. One that holds for only some of the scores names them."""
        holders: dict[str, dict[str, None]] = {}
        for name in self.curves:
            for note in (note for each in self.features for note in each.score_notes(name)):
                holders.setdefault(note, {})[name] = None
        own = (
            note if len(names) == len(self.curves) else f"{listed(list(names))}: {note}"
            for note, names in holders.items()
        )
        return tuple(dict.fromkeys([*self._general_notes, *own]))

    @property
    def methods(self) -> Statement:
        """The methods `text` of what ran, a paragraph to a line, with its `references`."""
        seed = Statement(f"Resampling used the random seed {self.request.seed}.")
        made = Statement(f"The analysis was made with rocline {__version__}.")
        closing = [seed, made] if self._resampled else [made]
        return methods_text([*(feature.methods() for feature in self.features), closing])

    def figures(self) -> list[Figure]:
        """Every figure that can be drawn."""
        return [figure for feature in self.features for figure in feature.figures()]

    def tables(self) -> dict[str, Callable[[], Table]]:
        """What makes each table that can be saved, by kind."""
        return {kind: make for each in self.features for kind, make in each.tables().items()}

    @property
    def table(self) -> Table:
        """A row per score; or, for an analysis without one, its main table."""
        return self.table_of(TABLE_OF_SCORES if self.curves else None)

    def table_of(self, kind: str | None = None) -> Table:
        """The table that `--table-of` would save."""
        tables, kind = self.tables(), kind or self._leading_table
        if kind not in tables:
            entry = next((e for e in FEATURES if kind in e.tables), None)
            raise _lacking("table", kind, entry, tables)
        return tables[kind]()

    def table_parts(self, kind: str | None = None) -> Iterable[Table]:
        """`table_of` in consecutive parts, of which a long table holds only one at a time."""
        own = (each.table_parts(kind or self._leading_table) for each in self.features)
        return next(filter(None, own), None) or [self.table_of(kind)]

    def plot(self, kind: str | None = None, **look: Any) -> Axes:
        """Draw the figure that `--plot` would save, and return its axes."""
        outputs = self.require_named(Outputs.of(kind=kind, **look))
        outputs.refuse(("plot", "report", "table", "table_of"), "to a figure that is only drawn")
        return self.figure(outputs).drawn(outputs)

    def figure(self, look: Outputs) -> Figure:
        """The figure of the kind that is asked for, or else the one that suits the analysis."""
        takes_logs = self.curves and (look.log_fpr or look.log_tpr)  # only the usual figure does
        leaders = (each.leading_figure for each in self.features if not takes_logs)
        kind = look.kind or [USUAL_FIGURE, *filter(None, leaders)][-1]
        found = [figure for figure in self.figures() if figure.kind == kind]
        if len(found) > 1:
            raise InputError(f"A figure of {kind} shows one score. Name one, or save the report.")
        if not found:
            entry = next((e for e in FEATURES if kind in e.figures), None)
            raise _lacking("figure", kind, entry, [figure.kind for figure in self.figures()])
        return found[0]._replace(alone=not look.report)

    def require_named(self, look: Outputs) -> Outputs:
        """`look`, with the legend's names as the table spells them. An unknown one is refused."""
        drawn = (name for feature in self.features for name in feature.legend_names())
        columns = (name for _, name in self.request.columns())
        known = list(dict.fromkeys([*self.curves, *drawn, *columns]))
        names = look.legend_names().items()
        try:
            legend = tuple(f"{find_name(name, known, 'name')}={shown}" for name, shown in names)
        except InputError as error:
            raise error.within(f"In {option('legend')}") from None
        return dataclasses.replace(look, legend=legend)

    def report(self, path: str | os.PathLike[str], **look: Any) -> None:
        """Save a report with figures, tables and methods. The ending of `path` names its format."""
        from rocline.app.saving import file_bytes
        from rocline.io.writing.files import write_bytes

        outputs = Outputs.of(report=path, **look)
        outputs.refuse(outputs.given().keys() - {"report", "legend", "no_markers"}, "to a report")
        write_bytes(path, file_bytes(self, "report", file_format(os.fspath(path)), outputs))

    @property
    def _resampled(self) -> bool:
        return any(feature.resampled for feature in self.features)

    @property
    def _leading_table(self) -> str:
        return [USUAL_TABLE, *filter(None, (each.leading_table for each in self.features))][-1]

    @property
    def _general_notes(self) -> list[str]:
        own = (note for feature in self.features for note in feature.notes)
        # Whether anything is resampled can depend on the data, so these are not refused.
        idle = () if self._resampled else self.request.given().keys() & _OF_RESAMPLING
        unused = (
            f"Nothing is resampled, so {spell_option(n, '')} has no effect." for n in sorted(idle)
        )
        return list(dict.fromkeys([*self.source.notes, *self._layout_notes, *own, *unused]))

    def _refuse_unpublished(self) -> None:
        for part in (part for feature in self.features for part in feature.methods()):
            if part.unpublished:
                raise InputError(
                    f"This analysis needs a method of rocline's own, {part.unpublished!r}, which "
                    f"{option('published')} rules out. Leave out one or the other."
                )

    def _feature(self, entry: Entry) -> Feature:
        if entry.home not in self._made:
            module, _, name = entry.home.partition(".")
            kind = getattr(importlib.import_module(f"rocline.app.features.{module}"), name)
            self._made[entry.home] = kind(self)
        return self._made[entry.home]


def _lacking(what: str, kind: str, entry: Entry | None, kinds: Iterable[str]) -> InputError:
    if entry is None or (len(entry.shapes or ()) > 2 and not entry.asked_by):
        others = listed(list(dict.fromkeys(kinds)), 20)
        return InputError(f"This analysis has no {what} of {kind!r}. It has {others}.")
    needs = map(option, entry.asked_by) if entry.asked_by else map(SHAPES.get, entry.shapes or ())
    scores = ["two or more scores"] * (entry.least_scores > 1)
    return InputError(f"A {what} of {kind} needs {' or '.join(scores or map(str, needs))}.")
