"""The one error that bad input raises."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable

_OPTION = re.compile("\ue000(\\w+)\ue001(.*?)\ue002")
# scikit-learn's keywords, and what does their job here.
_ELSEWHERE = {
    "max_fpr": "rocline.roc(y_true, y_score).partial_auc(fpr=(0, max_fpr)).standardized",
    "multi_class": "rocline.multiclass(y_true, y_scores)",
    "average": "rocline.multiclass or rocline.multilabel, which give every average",
}


def option(name: str, value: str = "") -> str:
    """Mention a library option in a message, so that each front end can spell it its own way."""
    return f"\ue000{name}\ue001{value}\ue002"


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword as Python does, but listing the choices, and naming no inner function."""
    for name in given:
        if name not in known and name in _ELSEWHERE and "pos_label" in known:
            raise TypeError(
                f"There is no option {name!r} here. Use {_ELSEWHERE[name]}, or rocline.metrics, "
                "whose functions take scikit-learn's arguments."
            )
        if name not in known:
            raise TypeError(
                f"There is no option {name!r} here. The options are {', '.join(sorted(known))}."
            )


class InputError(ValueError):
    """Input that cannot be analysed. The message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        self.marked = message  # with each `option` still to be spelled
        super().__init__(self.spelled(lambda name, value: f"{name}={value}"))

    def spelled(self, spell: Callable[[str, str], str]) -> str:
        """The message, with each option written by `spell(name, value)`."""
        return _OPTION.sub(lambda match: spell(match[1], match[2]), self.marked)

    def within(self, context: str) -> InputError:
        """The same error, saying which marker, group or file it concerns."""
        return InputError(f"{context}: {self.marked}")
