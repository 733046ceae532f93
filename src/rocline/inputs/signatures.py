"""Show the keywords behind a function's `**options` in `help()`, at no cost to its calls."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeVar

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def passing_on(
    receiver: Callable[..., Any], names: Collection[str]
) -> Callable[[FunctionT], FunctionT]:
    """A decorator that lists those `names` of `receiver`'s keywords in place of `**options`."""

    def spell_out(function: FunctionT) -> FunctionT:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        passed = (p for p in inspect.signature(receiver).parameters.values() if p.name in names)
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *passed])
        return function

    return spell_out
