"""The saved accumulator: a NumPy archive of plain arrays, with a JSON header.

A change to what is written needs a new FORMAT, and `read` must keep loading the earlier ones.
"""

from __future__ import annotations

import datetime
import json
import os
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError
from rocline.streaming.bins import Bins
from rocline.streaming.ledger import Ledger, to_rules
from rocline.streaming.runs import Run
from rocline.streaming.values import Scale

FORMAT = 1
_KIND = "rocline accumulator"
_AMOUNTS = {"frequency": np.int64, "weight": np.float64, "squares": np.float64}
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
    ledger: Ledger
    runs: dict[Any, Run]  # by label
    cells: Bins | None


def write(path: str | os.PathLike[str], state: State) -> None:
    """Replace `path` only once the new file is whole."""
    ledger, scale = state.ledger, state.ledger.scale
    named = {
        f"{name}_{place}": column
        for place, run in enumerate(state.runs.values())
        for name, column in zip(("scores", *_AMOUNTS), run.columns, strict=True)
        if column is not None
    }
    if state.cells:
        named |= {"bin_low": state.cells.low, "bin_high": state.cells.high}
    header = {
        "kind": _KIND,
        "format": FORMAT,
        "options": state.options,
        "labels": list(state.runs),
        "weight_units": [run.unit for run in state.runs.values()],
        "scale": scale and {"name": scale.name, "ratings": scale.ratings},
        "n_dropped": ledger.n_dropped,
        "n_unused": ledger.n_unused,
        "other_labels": list(ledger.other_labels.items()),
        "seen": list(ledger.seen),
        "ignored_bits": state.cells and state.cells.ignored_bits,
        "lists": {name: array.tolist() for name, array in named.items() if array.dtype == object},
    }
    arrays: dict[str, Any] = {name: array for name, array in named.items() if array.dtype != object}
    arrays["header"] = np.frombuffer(json.dumps(header, default=_to_text).encode(), np.uint8)
    with tempfile.TemporaryDirectory(dir=Path(path).parent) as folder:
        draft = Path(folder, "draft.npz")
        np.savez(draft, **arrays)
        draft.replace(path)


def read(path: str | os.PathLike[str]) -> State:
    """Load and check a saved accumulator."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes(), object_hook=_from_text)
                _require(header["kind"] == _KIND)
                if header["format"] <= FORMAT:
                    lists = {k: np.array(v, object) for k, v in header["lists"].items()}
                    return _to_state(header, dict(archive) | lists)
        except (
            *(ArithmeticError, AttributeError, EOFError, LookupError, NotImplementedError),
            *(OSError, RuntimeError, TypeError, ValueError, zipfile.BadZipFile),
        ) as error:
            raise InputError(
                f"{path} is not a saved accumulator, or is damaged. Use a file made by save()."
            ) from error
    raise InputError(
        f"{path} has format {header['format']}, from a newer release. Upgrade rocline to load it."
    )


def _to_state(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> State:
    options = dict(header["options"])
    max_bins = options.pop("max_bins")
    options = to_rules(**options).to_options() | {"max_bins": max_bins}
    labels = zip(header["labels"], header["weight_units"], strict=True)
    runs = {label: _to_run(arrays, place, unit) for place, (label, unit) in enumerate(labels)}
    scale = cells = None
    if header["scale"]:
        ratings = header["scale"]["ratings"]
        scale = Scale(header["scale"]["name"], ratings and tuple(ratings))
    if header["ignored_bits"] is not None:
        cells = Bins(arrays["bin_low"], arrays["bin_high"], int(header["ignored_bits"]))
        _require(max_bins and cells.low.shape == cells.high.shape)
    cases = {label: run.cases for label, run in runs.items()}
    ledger = Ledger(
        cases,
        scale,
        int(header["n_dropped"]),
        int(header["n_unused"]),
        other_labels={label: int(n) for label, n in header.get("other_labels", ())},
        seen=frozenset(header.get("seen", ())),
    )
    return State(options, ledger, runs, cells)


def _to_run(arrays: Mapping[str, NDArray[Any]], place: int, unit: float) -> Run:
    scores = arrays[f"scores_{place}"]
    _require(scores.ndim == 1 and len(scores) and scores.dtype.kind in "biufmMO")
    _require(unit > 0 and np.all(scores == scores))
    amounts = []
    for name, dtype in _AMOUNTS.items():
        amount = arrays.get(f"{name}_{place}")
        if amount is not None:
            amount = amount.astype(dtype, casting="equiv", copy=False)
            _require(amount.shape == scores.shape and 0 <= amount.min() <= amount.max() < np.inf)
        amounts.append(amount)
    return Run._make((scores, *amounts, unit))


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
