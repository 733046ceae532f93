"""The data files of SPSS, Stata and SAS."""

from __future__ import annotations

import io
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from rocline.errors import InputError, option
from rocline.inputs.column import Column
from rocline.inputs.containers import to_column
from rocline.io.content import Content, too_large
from rocline.io.grid import SAMPLE_ROWS, Block, Coded, Grid, RawColumn, Row, Wanted
from rocline.io.labels import ValueLabel
from rocline.io.limits import MOST_STATISTICS_CELLS
from rocline.io.numbers import from_floats
from rocline.io.spelling import text_of, tidy

_READERS = {
    "SPSS": "read_sav",
    "Stata": "read_dta",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}
# The first rows of a very wide file are sampled only up to this many cells.
_SAMPLE_CELLS = 2_000_000


class StatisticsFile(Grid):
    """Codes that the file declares as missing are missing, and value labels name the classes."""

    def __init__(self, content: Content, program: str) -> None:
        self._content, self._program = content, program
        _, about = self._read(metadataonly=True)
        self.names = about.column_names
        if not all(self.names):
            raise self._damaged("a column has no name")
        n_sampled = min(SAMPLE_ROWS, _SAMPLE_CELLS // max(len(self.names), 1) + 1)
        first, _ = self._read(row_limit=n_sampled)
        n_rows = len(next(iter(first.values()), ()))
        if n_rows == n_sampled:  # some files do not say how many rows they have
            n_rows = about.number_rows or content.size // (8 * len(self.names))
        self.estimated_rows = n_rows
        if content.most_bytes is not None and n_rows * len(self.names) > content.most_bytes:
            raise too_large(content.most_bytes)
        self._stated_rows = about.number_rows
        self._labels = self._value_labels(about)
        self.ordered = frozenset(
            place
            for place, name in enumerate(self.names)
            if about.variable_measure.get(name) not in ("nominal", "scale")
            and self._ratings(name, first[name])
        )
        columns = [self._shown(name, first[name]) for name in self.names]
        self.sample = [Row(n, cells) for n, cells in enumerate(zip(*columns, strict=True), 1)]

    def blocks(self, wanted: Sequence[Wanted], size: int) -> Generator[Block, None, None]:
        names = [self.names[column.place] for column in wanted]
        if self.estimated_rows * len(names) > MOST_STATISTICS_CELLS:
            raise InputError(
                f"These columns hold more than the limit of {MOST_STATISTICS_CELLS:,} cells for "
                f"{self._program} files. Name fewer columns, or export the table as CSV."
            )
        found, _ = self._read(usecols=names)
        n_rows = len(found[names[0]])
        if n_rows < (self._stated_rows or 0):
            raise self._damaged(f"it has {n_rows:,} of its {self._stated_rows:,} rows")
        columns = [self._column(c, found.pop(name)) for c, name in zip(wanted, names, strict=True)]
        yield Block(range(1, n_rows + 1), columns, self._whole_rows, 1, True)

    def _whole_rows(self, indices: Sequence[int]) -> list[Sequence[Any]]:
        return [self.sample[i].cells if i < len(self.sample) else () for i in indices]

    def _column(self, wanted: Wanted, cells: list[Any]) -> RawColumn:
        name = self.names[wanted.place]
        is_number = isinstance(next((c for c in cells if c is not None), 0), int | float)
        column = from_floats(cells) if is_number else to_column(cells, name)
        if name not in self._labels:
            return column
        if wanted.notation is not None and wanted.place not in self.ordered:
            return column
        places, codes = column.coded()
        absent = column.missing()
        if wanted.notation is None:
            texts = [self._labels[name].get(code, text_of(code)) for code in codes]
            return Column(places, absent, texts) if absent is not None else Coded(places, texts)
        if not (ratings := self._ratings(name, cells)):
            return column
        ranks = np.searchsorted(list(ratings), column.values)
        return Column(ranks, absent, list(ratings.values()), ordered=True)

    def _ratings(self, name: str, cells: Sequence[Any]) -> dict[Any, ValueLabel]:
        """The labels by rising code, where three or more numbers are used and each has its own."""
        labels = self._labels.get(name, {})
        used = {cell for cell in set(cells) if cell is not None and cell == cell} if labels else ()
        if len(used) < 3 or any(isinstance(code, str) or code not in labels for code in used):
            return {}
        ratings = {code: labels[code] for code in sorted(used)}
        return ratings if len(set(ratings.values())) == len(used) else {}

    def _shown(self, name: str, cells: list[Any]) -> list[Any]:
        """A measurement with a label for some special code is still shown as numbers."""
        labels = self._labels.get(name, {})
        if not labels or any(
            cell not in labels for cell in cells if text_of(cell) not in ("", "nan")
        ):
            return cells
        return list(map(labels.get, cells))

    def _value_labels(self, about: Any) -> dict[str, dict[Any, ValueLabel]]:
        by_name: Mapping[str, Mapping[Any, str]] = about.variable_value_labels
        path = self._content.stored
        if self._program == "SAS" and isinstance(path, Path):
            # SAS keeps them in a catalog beside the data.
            catalogs = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
            if catalog := next(filter(Path.is_file, catalogs), None):
                formats = self._call("read_sas7bcat", str(catalog))[1].value_labels
                by_name = {
                    name: formats.get(key, {}) for name, key in about.variable_to_label.items()
                }
        return {
            name: {
                code: ValueLabel.of(code, tidy(text)) for code, text in labels.items() if tidy(text)
            }
            for name, labels in by_name.items()
            if labels
        }

    def _read(self, **choices: Any) -> tuple[dict[str, list[Any]], Any]:
        stored = self._content.stored
        file = io.BytesIO(stored) if isinstance(stored, bytes) else str(stored)
        return self._call(_READERS[self._program], file, **choices)

    def _call(self, reader: str, file: object, **choices: Any) -> tuple[dict[str, list[Any]], Any]:
        read = getattr(pyreadstat, reader)
        try:
            columns, about = read(
                file, output_format="dict", encoding=self._content.encoding, **choices
            )
        except (
            pyreadstat.ReadstatError,
            pyreadstat.PyreadstatError,
            ValueError,
            OverflowError,
        ) as error:
            raise self._damaged(str(error)) from None
        return columns, about

    def _damaged(self, cause: str) -> InputError:
        is_encoding = "encod" in cause or "decod" in cause
        remedy = (
            f"Name its encoding with {option('encoding')}." if is_encoding else "Save it again."
        )
        return InputError(f"The {self._program} file cannot be read: {cause}. {remedy}")
