"""Exact, fast ROC curves and AUC, with honest uncertainty."""

import importlib
from typing import TYPE_CHECKING, Any

from rocline.errors import InputError
from rocline.version import __version__

if TYPE_CHECKING:
    from rocline.analyses.classes.multiclass import multiclass, multilabel
    from rocline.analyses.comparison import compare, compare_unpaired
    from rocline.analyses.curve.build import from_counts, from_points, roc, roc_auc, roc_curve
    from rocline.analyses.curve.point import OperatingPoint
    from rocline.analyses.curve.roc import Roc
    from rocline.analyses.folds import cross_validation
    from rocline.analyses.groups.grouped import grouped
    from rocline.analyses.markers import markers
    from rocline.analyses.power import power
    from rocline.analyses.scorer import scorer
    from rocline.analyses.survival.concordance import (
        Concordance,
        ConcordanceComparison,
        compare_concordance,
        concordance,
    )
    from rocline.analyses.survival.timed import (
        SurvivalComparison,
        SurvivalRoc,
        compare_survival,
        survival,
    )
    from rocline.io.reader import read
    from rocline.results import Table
    from rocline.streaming.accumulator import Accumulator
    from rocline.streaming.scanning import scan

# Each name loads on first use, so that a program pays only for the parts that it calls.
_HOMES = {
    "analyses.curve.build": ("from_counts", "from_points", "roc", "roc_auc", "roc_curve"),
    "analyses.comparison": ("compare", "compare_unpaired"),
    "analyses.curve.roc": ("Roc",),
    "analyses.power": ("power",),
    "analyses.curve.point": ("OperatingPoint",),
    "analyses.classes.multiclass": ("multiclass", "multilabel"),
    "analyses.folds": ("cross_validation",),
    "analyses.groups.grouped": ("grouped",),
    "analyses.markers": ("markers",),
    "analyses.scorer": ("scorer",),
    "analyses.survival.timed": (
        "SurvivalComparison",
        "SurvivalRoc",
        "compare_survival",
        "survival",
    ),
    "analyses.survival.concordance": (
        "Concordance",
        "ConcordanceComparison",
        "compare_concordance",
        "concordance",
    ),
    "results": ("Table",),
    "streaming.accumulator": ("Accumulator",),
    "streaming.scanning": ("scan",),
    "io.reader": ("read",),
}

__all__ = [
    "Accumulator",
    "Concordance",
    "ConcordanceComparison",
    "InputError",
    "OperatingPoint",
    "Roc",
    "SurvivalComparison",
    "SurvivalRoc",
    "Table",
    "__version__",
    "compare",
    "compare_concordance",
    "compare_survival",
    "compare_unpaired",
    "concordance",
    "cross_validation",
    "from_counts",
    "from_points",
    "grouped",
    "markers",
    "multiclass",
    "multilabel",
    "power",
    "read",
    "roc",
    "roc_auc",
    "roc_curve",
    "scan",
    "scorer",
    "survival",
]


def __dir__() -> list[str]:
    return __all__


def _load(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(importlib.import_module(f"rocline.{module}"), name)
            return value
    raise AttributeError(f"module 'rocline' has no attribute {name!r}")


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __getattr__ = _load
