"""Small data sets to try rocline on. CREDITS.md says where each comes from."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple


class Example(NamedTuple):
    """A bundled file, and the fields of an analysis request that suit it."""

    title: str
    credit: str
    path: Path
    options: Mapping[str, Any]


_HERE = Path(__file__).parent

EXAMPLES = {
    "breast-cancer": Example(
        "Breast cancer: four markers",
        "Breast Cancer Wisconsin (Diagnostic), by Wolberg, Mangasarian and Street; CC BY 4.0",
        _HERE / "breast-cancer.csv",
        {"label": "malignant", "scores": ("radius", "texture", "smoothness", "concavity")},
    ),
    "sepsis": Example(
        "Sepsis: an untidy workbook",
        "Simulated data",
        _HERE / "sepsis.xlsx",
        {"label": "Diagnosis", "scores": ("CRP", "Procalcitonin", "Albumin")}
        | {"positive": "Sepsis", "lower": ("Albumin",)},
    ),
    "loans": Example(
        "Loans: a credit score by segment",
        "Simulated data",
        _HERE / "loans.csv",
        {"label": "default", "scores": ("score",), "lower": ("score",), "by": ("segment",)},
    ),
    "follow-up": Example(
        "Relapse: two markers with follow-up time",
        "Simulated data",
        _HERE / "follow-up.csv",
        {"time": "months", "event": "status", "scores": ("marker", "stage"), "horizons": (12, 60)},
    ),
    "readers": Example(
        "Readers: with and without an aid",
        "Simulated data",
        _HERE / "readers.csv",
        {"label": "cancer", "scores": ("rating",), "reader": "reader", "case": "case"}
        | {"modality": "modality", "models": ("ai",)},
    ),
    "wine": Example(
        "Wine: three classes",
        "Wine, by Aeberhard and Forina; CC BY 4.0",
        _HERE / "wine.csv",
        {
            "label": "grape",
            "scores": ("cultivar 1", "cultivar 2", "cultivar 3"),
            "multiclass": True,
        },
    ),
}
