"""Exact, fast ROC curves and AUC, with honest uncertainty."""

import importlib
import pkgutil
import re
from typing import Any

# Each name loads on first use, so that a program pays only for the parts that it calls.
_STUB = (pkgutil.get_data(__name__, "__init__.pyi") or b"").decode()
_HOMES = {name: module for module, name in re.findall(r"from (\S+) import \(?\s*(\w+) as", _STUB)}

__all__ = sorted(_HOMES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rocline' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return value
