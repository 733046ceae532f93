"""The saved accumulator: a NumPy archive of plain arrays, with a JSON header.

A change to what is written needs a new FORMAT, and `read` must keep loading the earlier ones.
"""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.classes.scored_rows import ScoredRows
from rocline.errors import InputError
from rocline.io.writing.files import writing
from rocline.streaming.bins import Bins
from rocline.streaming.ledger import Ledger
from rocline.streaming.runs import Run
from rocline.streaming.score_pool import PooledScores
from rocline.streaming.values import Scale

FORMAT = 2  # adds several classes, and labels to ignore
_KIND = "rocline accumulator"
_AMOUNTS = {"frequency": np.int64, "weight": np.float64, "squares": np.float64}
_ROW_ARRAYS = ("scores", "truth", "known", "weight", "frequency")
# Labels and scores that JSON lacks: how each is written as text, and read back.
_AS_TEXT: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "decimal": (Decimal, str, Decimal),
    "fraction": (Fraction, str, Fraction),
    "datetime": (datetime.datetime, str, datetime.datetime.fromisoformat),
    "date": (datetime.date, str, datetime.date.fromisoformat),
    "time": (datetime.time, str, datetime.time.fromisoformat),
}


class State(NamedTuple):
    """All that an accumulator knows."""

    options: dict[str, Any]
    contents: PooledScores | list[ScoredRows]  # compact: one run per label, or at most one batch


def write(path: str | os.PathLike[str], state: State) -> None:
    """Replace `path` only once the new file is whole."""
    contents = state.contents
    facts, named = (
        _of_scores(contents) if isinstance(contents, PooledScores) else _of_rows(contents)
    )
    header = {"kind": _KIND, "format": FORMAT, "options": state.options, **facts}
    header["lists"] = {name: each.tolist() for name, each in named.items() if each.dtype == object}
    arrays: dict[str, Any] = {name: each for name, each in named.items() if each.dtype != object}
    arrays["header"] = np.frombuffer(json.dumps(header, default=_to_text).encode(), np.uint8)
    with writing(path) as file:
        np.savez(file, **arrays)


def read(path: str | os.PathLike[str], restore: Callable[[State], None]) -> None:
    """Load a saved accumulator, and hand it to `restore`, which may find it faulty too."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes(), object_hook=_from_text)
                _require(header["kind"] == _KIND)
                if header["format"] <= FORMAT:
                    lists = {k: np.array(v, object) for k, v in header["lists"].items()}
                    binary = header["options"].get("task", "binary") == "binary"
                    to_contents = _to_scores if binary else _to_rows
                    return restore(
                        State(header["options"], to_contents(header, dict(archive) | lists))
                    )
        except MemoryError:
            raise
        except Exception as error:  # the parsers of archives and arrays raise a dozen kinds
            raise InputError(
                f"{path} is not a saved accumulator, or is damaged. Use a file made by save()."
            ) from error
    raise InputError(
        f"{path} has format {header['format']}, from a newer release. Upgrade rocline to load it."
    )


def _of_scores(contents: PooledScores) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    ledger, scale = contents.ledger, contents.ledger.scale
    runs, cells = [run for (run,) in contents.runs.values()], next(iter(contents.cells), None)
    arrays = {
        f"{name}_{place}": column
        for place, run in enumerate(runs)
        for name, column in zip(("scores", *_AMOUNTS), run.columns, strict=True)
        if column is not None
    }
    if cells:
        arrays |= {"bin_low": cells.low, "bin_high": cells.high}
    facts = {
        "labels": list(contents.runs),
        "weight_units": [run.unit for run in runs],
        "scale": scale and {"name": scale.name, "ratings": scale.ratings},
        "n_dropped": ledger.n_dropped,
        "n_unused": ledger.n_unused,
        "other_labels": list(ledger.other_labels.items()),
        "seen": list(ledger.seen),
        "ignored_bits": cells and cells.ignored_bits,
    }
    return facts, arrays


def _to_scores(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> PooledScores:
    labels = zip(header["labels"], header["weight_units"], strict=True)
    runs = {label: [_to_run(arrays, place, unit)] for place, (label, unit) in enumerate(labels)}
    scale, cells = None, []
    if header["scale"]:
        ratings = header["scale"]["ratings"]
        scale = Scale(header["scale"]["name"], ratings and tuple(ratings))
    if header["ignored_bits"] is not None:
        cells = [Bins(arrays["bin_low"], arrays["bin_high"], int(header["ignored_bits"]))]
        _require(header["options"]["max_bins"] and cells[0].low.shape == cells[0].high.shape)
    ledger = Ledger(
        {label: run.cases for label, (run,) in runs.items()},
        scale,
        int(header["n_dropped"]),
        int(header["n_unused"]),
        other_labels={label: int(n) for label, n in header.get("other_labels", ())},
        seen=frozenset(header.get("seen", ())),
    )
    return PooledScores(runs, ledger, cells)


def _of_rows(batches: list[ScoredRows]) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    if not batches:
        return {}, {}
    (rows,) = batches
    facts = {name: getattr(rows, name) for name in ("weight_unit", "names", "found", "n_dropped")}
    arrays = {name: array for name in _ROW_ARRAYS if (array := getattr(rows, name)) is not None}
    return facts | {"ignored": list(rows.ignored.items())}, arrays


def _to_rows(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> list[ScoredRows]:
    if "found" not in header:
        return []
    scores, truth = arrays["scores"], arrays["truth"]
    several = header["options"]["task"] == "multilabel"
    _require(scores.ndim == 2 and scores.dtype.kind in "biuf")
    _require(truth.shape == scores.shape[not several :])
    rows = ScoredRows(
        scores,
        truth,
        arrays.get("known"),
        _amount(arrays.get("weight"), "weight", scores.shape[1:]),
        _amount(arrays.get("frequency"), "frequency", scores.shape[1:]),
        float(header["weight_unit"]),
        header["names"] and tuple(header["names"]),
        tuple(map(tuple, header["found"]) if several else header["found"]),
        int(header["n_dropped"]),
        dict(header["ignored"]),
    )
    return [rows]


def _to_run(arrays: Mapping[str, NDArray[Any]], place: int, unit: float) -> Run:
    scores = arrays[f"scores_{place}"]
    _require(scores.ndim == 1 and len(scores) and scores.dtype.kind in "biufmMO")
    _require(unit > 0 and np.all(scores == scores))
    amounts = (_amount(arrays.get(f"{name}_{place}"), name, scores.shape) for name in _AMOUNTS)
    return Run._make((scores, *amounts, unit))


def _amount(saved: NDArray[Any] | None, name: str, shape: tuple[int, ...]) -> NDArray[Any] | None:
    if saved is None:
        return None
    _require(saved.shape == shape and np.all((saved >= 0) & (saved < np.inf)))
    return saved.astype(_AMOUNTS[name], casting="equiv", copy=False)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("the contents do not fit the format")


def _to_text(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    for name, (kind, to_text, _) in _AS_TEXT.items():
        if isinstance(value, kind):
            return {"type": name, "text": to_text(value)}
    raise InputError(
        f"{value!r} cannot be saved. Use numbers, text or dates as labels and scores, or pickle "
        "the accumulator."
    )


def _from_text(item: dict[str, Any]) -> Any:
    return _AS_TEXT[item["type"]][2](item["text"]) if "type" in item else item
