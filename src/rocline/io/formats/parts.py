"""One table in several files: a folder, a pattern or a list."""

from __future__ import annotations

import contextlib
import dataclasses
import glob
import itertools
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from rocline.errors import InputError
from rocline.io.grid import SAMPLE_ROWS, Block, Coded, EmptyTable, Grid, Numbering, Row, Wanted
from rocline.io.limits import MOST_PARTS
from rocline.io.spelling import find_name, tidy
from rocline.phrasing import counted, listed

# A row's number says in its high bits which file it is in.
_ROW_BITS = 40
_KINDS = {".parquet": "Parquet", ".parq": "Parquet", ".pq": "Parquet", ".csv": "text"}
_KINDS |= {".tsv": "text", ".jsonl": "JSON", ".ndjson": "JSON", ".json": "JSON"}
# These keep the files of deleted and replaced rows, and only their logs say which are live.
_LOGS = {
    "_delta_log": ("a Delta table", "polars.scan_delta"),
    ".hoodie": ("a Hudi table", "Spark's Hudi reader"),
    "metadata/*.metadata.json": ("an Iceberg table", "polars.scan_iceberg"),
    "_spark_metadata": ("the output of a Spark stream", "Spark, by the folder's name"),
}


def find_parts(patterns: Sequence[str]) -> tuple[list[Path], tuple[str, ...]]:
    """The files that are named, matched or within folders, each once; and notes."""
    found: dict[Path, Path] = {}
    skipped: list[Path] = []
    for pattern in map(os.path.expanduser, patterns):
        files = [Path(pattern)] if os.path.isfile(pattern) else _matches(pattern, skipped)
        if not files:
            raise InputError(
                f"No file matches {pattern}. Check the path, which must be a local one; a folder "
                "must hold Parquet, CSV or JSON Lines files."
            )
        found |= {path.resolve(): path for path in files}
    if len(found) > 1 or not os.path.isfile(patterns[0]):
        _refuse_logged_tables({folder for path in found for folder in path.parents})
    notes = (f"Left out {listed([str(path) for path in skipped], 4)}.",) if skipped else ()
    return list(found.values()), notes


def _matches(pattern: str, skipped: list[Path]) -> list[Path]:
    is_folder = os.path.isdir(pattern)
    names = glob.iglob(
        os.path.join(glob.escape(pattern), "**") if is_folder else pattern, recursive=True
    )
    paths = sorted(map(Path, itertools.islice(names, MOST_PARTS + 1)))
    if len(paths) > MOST_PARTS:
        raise InputError(f"There are more than the limit of {MOST_PARTS:,} files. Name fewer.")
    typed, files = Path(pattern).parts, []
    for path in filter(Path.is_file, paths):
        # Writers keep their own records, and unfinished work, under names such as _temporary.
        is_private = any(p[0] == "_" and "=" not in p and p not in typed for p in path.parts)
        if not is_private and (not is_folder or _kind(path) or not path.suffix):
            files.append(path)
        elif not path.name.startswith("_"):
            skipped.append(path)
    if is_folder and len(kinds := {_kind(path) for path in files} - {None}) > 1:
        raise InputError(
            f"The folder holds {' and '.join(sorted(map(str, kinds)))} files, which may be copies "
            f"of each other. Name one kind with a pattern, such as {Path(pattern, '*.parquet')}."
        )
    return files


def _kind(path: Path) -> str | None:
    return _KINDS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _refuse_logged_tables(folders: set[Path]) -> None:
    for folder, (log, (kind, reader)) in itertools.product(folders, _LOGS.items()):
        if glob.glob(log, root_dir=folder):
            raise InputError(
                f"{folder} is {kind}, whose files may hold rows that were deleted or replaced. "
                f"Open it with {reader}, never as plain Parquet files, and pass that frame or "
                "export it."
            )


@dataclasses.dataclass(frozen=True)
class _PartsNumbering(Numbering):
    parts: dict[int, tuple[Path, Numbering]] = dataclasses.field(default_factory=dict)

    def place(self, row: int) -> str:
        path, own = self.parts[row >> _ROW_BITS]
        return f"{own.place(row % (1 << _ROW_BITS))} of {path}"


class _Moved:
    """A wanted column, at the place where one of the files has it."""

    def __init__(self, column: Wanted, place: int) -> None:
        self._column, self.place = column, place

    def __getattr__(self, name: str) -> Any:
        return getattr(self._column, name)


class FileParts(Grid):
    """Columns are matched by name. Folders such as site=north give a column too."""

    numbering: _PartsNumbering
    is_empty = False

    def __init__(
        self, paths: Sequence[Path], notes: tuple[str, ...], opener: Callable[[Path], Grid]
    ) -> None:
        self._paths, self._opener = paths, opener
        self._sizes = [path.stat().st_size for path in paths]
        self.numbering = _PartsNumbering()
        for path, size in zip(paths, self._sizes, strict=True):
            # Spark writes an empty text file for a partition without rows.
            if not size and (_kind(path) == "Parquet" or not path.with_name("_SUCCESS").exists()):
                raise InputError(
                    f"{path} has no bytes, so rows may be lost. Write it again, or delete it."
                )
        index, first = next(self._grids(), (0, None))
        if first is None:
            raise EmptyTable(f"There are no rows of data in {counted(len(paths), 'file')}.")
        keys = [key for key in _partition(paths[index]) if key not in first.names]
        self.names = [*first.names, *keys]
        self._first_names = first.names
        self.ordered, self.sheet = first.ordered, first.sheet
        self.notes = (*notes, *first.notes)

    @cached_property
    def sample(self) -> Sequence[Row]:  # type: ignore[override]
        rows: list[Row] = []
        for index, grid in self._grids():
            places = (self._locate(index, grid, place) for place in range(len(self.names)))
            found = [None if isinstance(at, InputError) else at for at in places]
            rows += [
                Row(number, [cells[at] if isinstance(at, int) else at for at in found])
                for number, cells in grid.sample
            ]
            if len(rows) >= SAMPLE_ROWS:
                break
        return rows[:SAMPLE_ROWS]

    @cached_property
    def estimated_rows(self) -> int:  # type: ignore[override]
        rows = 0
        for opened, (index, grid) in enumerate(self._grids()):
            rows += grid.estimated_rows
            if rows >= SAMPLE_ROWS and opened >= 4:
                return round(rows * sum(self._sizes) / sum(self._sizes[: index + 1]))
        return rows

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        ends = [0, *itertools.accumulate(self._sizes)]
        for index, grid in self._grids():
            self.numbering.parts[index] = self._paths[index], grid.numbering
            found = [self._locate(index, grid, column.place) for column in wanted]
            own: list[Any] = []
            for column, at in zip(wanted, found, strict=True):
                column.begin(grid)
                if isinstance(at, int):
                    own.append(_Moved(column, at))
            # A file says how many rows it has only by giving some column.
            asked = own or [_Moved(wanted[0], 0)]
            with self._naming(index), contextlib.closing(grid.blocks(asked, size)) as blocks:
                for block in blocks:
                    given, zeros = iter(block.columns), np.zeros(len(block.rows), np.int8)
                    columns = [
                        next(given)
                        if isinstance(at, int)
                        else Coded(zeros, [at])
                        if isinstance(at, str)
                        else at
                        for at in found
                    ]
                    rows = _shifted(block.rows, index << _ROW_BITS)
                    done = (ends[index] + block.done * self._sizes[index]) / ends[-1]
                    yield block._replace(rows=rows, columns=columns, done=done)

    def _grids(self) -> Iterator[tuple[int, Grid]]:
        """The files that have rows."""
        for index, path in enumerate(self._paths):
            with self._naming(index), contextlib.suppress(EmptyTable):
                if not (grid := self._opener(path)).is_empty:
                    yield index, grid

    def _locate(self, index: int, grid: Grid, place: int) -> int | str | InputError:
        """Where a file has a column; or the value that its folder gives; or why there is none."""
        name, partition = tidy(self.names[place]), _partition(self._paths[index])
        if grid.names == self._first_names and place < len(grid.names):
            return place
        if name not in grid.names and name not in partition:
            grid.find_late_names()
        names = list(map(tidy, grid.names))
        try:
            found = find_name(name, list(dict.fromkeys([*names, *partition])))
            if names.count(found) > 1:
                raise InputError(f"Several columns are named {found!r}. Rename the others.")
        except InputError as error:
            return error.within(str(self._paths[index]))
        return names.index(found) if found in names else partition[found]

    @contextlib.contextmanager
    def _naming(self, index: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise error.within(str(self._paths[index])) from None


def _partition(path: Path) -> dict[str, str]:
    pairs = (unquote(folder).split("=", 1) for folder in path.parent.parts if "=" in folder)
    return {key: value.replace("__HIVE_DEFAULT_PARTITION__", "") for key, value in pairs}


def _shifted(rows: Any, by: int) -> Any:
    return range(rows.start + by, rows.stop + by) if isinstance(rows, range) else np.add(rows, by)
