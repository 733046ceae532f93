"""The envelope of every JSON result."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from rocline.version import __version__

# Raise this only when a field goes or changes its meaning; new fields may come at any time.
FORMAT = 1
# Format 1 has these keys even where their feature did not run.
STUDY_KEYS: dict[str, Any] = {"other_comparisons": []} | dict.fromkeys(
    ("comparison", "classes", "markers", "applied_to", "applied_sheet")
)
CURVE_KEYS = (
    *("partial_auc", "gains", "band", "binormal"),
    *("applied", "groups", "group_comparison", "folds"),
)


def document(curves: list[dict[str, Any]], **others: Any) -> dict[str, Any]:
    """Plain data with the format's version."""
    return {"format": FORMAT, "version": __version__, "curves": curves, **others}


def json_text(content: Mapping[str, Any]) -> str:
    """Strict JSON, which has no bare NaN or Infinity."""
    return "".join(json_parts(content))


def json_parts(content: Mapping[str, Any]) -> Iterator[str]:
    """That text in turn, since the whole of a long one takes several times its size to make."""
    return json.JSONEncoder(indent=2, allow_nan=False).iterencode(content)
