"""Arrange the ratings of a reader study by modality, reader and case."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.column import Column
from rocline.inputs.containers import require_same_row_order, to_column
from rocline.inputs.groups import distinct
from rocline.inputs.markers import per_marker
from rocline.inputs.matrix import named_columns
from rocline.inputs.outcomes import OtherLabels, to_label_choice
from rocline.inputs.rows import Rows, to_rows
from rocline.inputs.sample import Missing, Sample, both_classes
from rocline.inputs.scores import Direction, to_scores
from rocline.phrasing import counted, listed

MOST_CURVES = 500
ONLY_MODALITY = "Readers"
_NAMED = 4

Key = tuple[Any, Any]  # a modality and a reader


class ReaderOptions(OtherLabels, total=False):
    """The keyword options that a reader study shares with other analyses."""

    pos_label: Any
    direction: Direction
    model_direction: Direction | Mapping[str, Direction]
    order: Sequence[Any] | None
    cluster: Any
    missing: Missing


class Readings(NamedTuple):
    """Every reader's ratings of every case under every modality. Cases come in one order."""

    modalities: list[Any]
    readers: list[Any]
    samples: dict[Key, Sample]
    models: dict[str, Sample]
    notes: tuple[str, ...]


def to_readings(
    y_true: Any, score: Any, factors: Mapping[str, Any], model: Any, options: ReaderOptions
) -> Readings:
    """`factors` holds the columns "reader", "case" and "modality", or None for each one lacking."""
    refuse_unknown(options, ReaderOptions.__optional_keys__)
    factors = {name: data for name, data in factors.items() if data is not None}
    ratings = _rating_columns(score, factors)
    named = model if isinstance(model, str | int) else None
    models = {} if model is None or named is not None else named_columns(model, "model")
    models = {"Model": model} if models is None else models
    labels: dict[str, Any] = dict(options)
    direction, order = labels.pop("direction", "higher"), labels.pop("order", None)
    model_direction = labels.pop("model_direction", None)
    inputs = {"y_true": y_true} | factors
    if (cluster := labels.pop("cluster", None)) is not None:
        inputs["cluster"] = cluster
    titles = {f"model {name!r}": data for name, data in models.items()}
    require_same_row_order(inputs | titles | {_title(key): data for key, data in ratings.items()})
    rows = to_rows(inputs, missing=labels.pop("missing", "raise"), choice=to_label_choice(**labels))
    positive, classes = both_classes(rows)
    layout = _Layout(rows)
    if "case" in factors:
        _require_whole_cases(to_column(factors["case"], "case"), rows.kept)

    positive = layout.by_case(Column(positive), "label").values
    if cluster is not None:
        cluster = layout.by_case(rows.columns["cluster"], "cluster").coded()[0]
    given = layout.readings(ratings)
    stand_alone = {
        str(name): layout.by_case(layout.kept(data, title), f"score of {title}")
        for name, (title, data) in zip(models, titles.items(), strict=True)
    }
    stand_alone |= _take_model(given, named, layout)
    modalities, readers = ([*dict.fromkeys(key[at] for key in given)] for at in (0, 1))
    layout.require_complete(given, list(itertools.product(modalities, readers)))

    _require_few((len(modalities) + len(stand_alone)) * len(readers))

    if model_direction is not None and not stand_alone:
        raise InputError(f"{option('model_direction')} needs {option('model')}.")
    directions = per_marker(model_direction or direction, stand_alone)

    def sample(column: Column, name: str, direction: Direction, is_model: bool = False) -> Sample:
        # A model's numbers are not among the readers' words.
        scores = to_scores(
            column, name, direction, None if is_model and not column.levels else order
        )
        return Sample(positive, scores, cluster=cluster, classes=classes)

    return Readings(
        modalities,
        readers,
        {key: sample(column, _title(key), direction) for key, column in given.items()},
        {
            name: sample(column, f"model {name!r}", directions.get(name, direction), is_model=True)
            for name, column in stand_alone.items()
        },
        rows.notes,
    )


class _Layout:
    """Which row holds which reading. Without a column of cases, each row is one."""

    def __init__(self, rows: Rows) -> None:
        self._rows, size = rows, len(rows.columns["y_true"].values)
        self._case, self._cases = self._coded("case", np.arange(size))
        if "case" not in rows.columns:
            self._case = np.arange(size)
            kept = self._case if rows.kept is None else rows.kept.nonzero()[0]
            self._cases = kept + 1
        modality, modalities = self._coded("modality", np.array([ONLY_MODALITY], object))
        reader, readers = self._coded("reader", np.array([None]))
        _require_few(len(modalities) * len(readers))
        self._keys = list(itertools.product(modalities.tolist(), readers.tolist()))
        self._session = modality * len(readers) + reader

    def _coded(self, name: str, lone: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
        columns = self._rows.columns
        if name in columns:
            return distinct(columns[name])
        return np.zeros(len(columns["y_true"].values), np.intp), lone

    def kept(self, data: Any, name: str) -> Column:
        """A column that may have gaps, without the rows that were left out."""
        column, kept = to_column(data, name), self._rows.kept
        if len(column.values) != (given := len(self._case if kept is None else kept)):
            raise InputError(
                f"y_true has {counted(given, 'row')} but {name} has {len(column.values):,}. "
                "Pass columns of one length."
            )
        return column if kept is None else column.take(kept)

    def by_case(self, column: Column, name: str) -> Column:
        """One value per case, of a column in which a case's rows repeat it or are empty."""
        case, a_row = self._case, np.full(len(self._cases), -1)
        if (absent := column.missing()) is not None:
            case, column = case[~absent], column.take(~absent)
        a_row[case] = np.arange(len(case))
        if a_row.min() < 0:
            raise InputError(
                f"There is no {name} for {self._case_name(int(a_row.argmin()))}. Fill it in, or "
                "leave out that case altogether."
            )
        own = column.take(a_row)
        if (differs := own.values[case] != column.values).any():
            raise InputError(
                f"The {name} for {self._case_name(case[differs.argmax()])} differs between "
                "its rows. Give each case one, and a name that no other case has."
            )
        return own

    def readings(self, ratings: Mapping[Key, Any]) -> dict[Key, Column]:
        """The ratings of each modality and reader that has a row, with gaps where they lack."""
        _require_few(len(ratings) * len(self._keys))
        n_rows, n_cases = len(self._case), len(self._cases)
        if n_cases * len(self._keys) > 20 * n_rows:
            raise InputError(
                f"The design is incomplete: {n_rows:,} rows name {n_cases:,} cases. Every reader "
                "must rate the same cases, under the same names."
            )
        cells = self._session * n_cases + self._case
        grid = np.full((len(self._keys), n_cases), -1)
        grid.ravel()[cells] = np.arange(n_rows)
        if (repeats := grid.ravel()[cells] != np.arange(n_rows)).any():
            row = repeats.argmax()
            unnamed = [option(n) for n in ("reader", "modality") if n not in self._rows.columns]
            remedy = f", or give the column that tells them apart as {' or '.join(unnamed)}"
            raise InputError(
                f"There is more than one row for {self._case_name(self._case[row])}"
                f"{_by(self._keys[self._session[row]])}. Keep one{remedy * bool(unnamed)}."
            )
        found = {}
        for (own_modality, own_reader), data in ratings.items():
            column = self.kept(data, _title((own_modality, own_reader)))
            absent = column.missing()
            for (modality, reader), places in zip(self._keys, grid, strict=True):
                if places.max() >= 0:
                    gaps = places < 0 if absent is None else (places < 0) | absent[places]
                    key = (
                        modality if own_modality is None else own_modality,
                        reader if own_reader is None else own_reader,
                    )
                    found[key] = column.take(places)._replace(absent=gaps if gaps.any() else None)
        return found

    def require_complete(self, given: Mapping[Key, Column], keys: Sequence[Key]) -> None:
        """Refuse a design that lacks a reading, naming the first few."""
        lacking, count = [], 0
        for key in keys:
            if key not in given:
                lacking.append(f"every case{_by(key)}")
                count += len(self._cases)
            elif (gaps := given[key].absent) is not None:
                lacking += [f"{self._case_name(at)}{_by(key)}" for at in gaps.nonzero()[0][:_NAMED]]
                count += int(gaps.sum())
        if lacking:
            more = "; and others" * (len(lacking) > _NAMED)
            raise InputError(
                f"The design is incomplete, with {counted(count, 'reading')} missing: "
                f"{'; '.join(lacking[:_NAMED])}{more}. Every reader must rate every case under "
                "every modality. Fill them in, or leave out those cases or readers altogether."
            )

    def _case_name(self, place: int) -> str:
        if "case" in self._rows.columns:
            return f"case {self._cases.item(place)!r}"
        return f"case number {self._cases.item(place)}"


def _require_whole_cases(case: Column, kept: NDArray[np.bool_] | None) -> None:
    """Leaving out only some rows of a case could lose a whole reader or modality unnoticed."""
    if kept is None:
        return
    absent = case.missing()
    case, kept = (case, kept) if absent is None else (case.take(~absent), kept[~absent])
    codes, names = distinct(case)
    if len(split := np.intersect1d(codes[kept], codes[~kept])):
        raise InputError(
            f"Some rows of case {names.item(split[0])!r} lack its label, or their reader, modality "
            "or cluster. Fill those in on every row, or leave out the case altogether."
        )


def _rating_columns(score: Any, factors: Mapping[str, Any]) -> dict[Key, Any]:
    """Each column of ratings, by the modality and reader that its name gives, if it does."""
    if "case" not in factors and factors:
        raise InputError(f"Say which case each row rates, with {option('case')}.")
    if isinstance(score, np.ndarray) and score.ndim == 2:
        score = dict(enumerate(score.T, 1))
    columns = named_columns(score, "score")
    if columns is None or (len(columns) == 1 and "reader" in factors):
        if "reader" not in factors:
            raise InputError(
                f"Say whose rating each row is, with {option('reader')} and {option('case')}, or "
                "give a column of ratings per reader."
            )
        return {(None, None): score if columns is None else next(iter(columns.values()))}
    ratings: dict[Key, Any] = {}
    for name, data in columns.items():
        if (inner := named_columns(data, "score")) is not None:
            ratings |= {(name, reader): column for reader, column in inner.items()}
        elif isinstance(name, tuple) and len(name) == 2:
            ratings[name] = data
        else:
            ratings[(name, None) if "reader" in factors else (None, name)] = data
    for place, factor in enumerate(("modality", "reader")):
        if factor in factors and any(key[place] is not None for key in ratings):
            raise InputError(
                f"The columns of ratings and {option(factor)} both tell the {factor}. Give one "
                f"column of ratings, or leave out {option(factor)}."
            )
    return ratings


def _take_model(given: dict[Key, Column], name: Any, layout: _Layout) -> dict[str, Column]:
    """Remove the ratings of the reader who is really a model."""
    if name is None:
        return {}
    keys = [key for key in given if str(key[1]) == str(name)]
    if not keys:
        readers = [*dict.fromkeys(key[1] for key in given)]
        raise InputError(f"The model {name!r} is none of the readers, {listed(readers)}.")
    layout.require_complete(given, keys)
    own = {f"{name} ({key[0]})": given.pop(key) for key in keys}
    first = next(iter(own.values()))
    alike = all(np.array_equal(each.values, first.values) for each in own.values())
    return {str(name): first} if alike else own


def _require_few(curves: int) -> None:
    if curves > MOST_CURVES:
        raise InputError(
            f"Readers times modalities make {curves:,} curves, but the limit is {MOST_CURVES}. "
            "Check that the columns of readers and of cases are not swapped."
        )


def _by(key: Key) -> str:
    modality, reader = key
    who = f" by reader {reader!r}" * (reader is not None)
    return who + f" under {modality!r}" * (modality not in (None, ONLY_MODALITY))


def _title(key: Key) -> str:
    return f"score{_by(key)}"
