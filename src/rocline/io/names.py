"""Give columns usable names, and match the names that users type."""

from __future__ import annotations

from collections.abc import Sequence

from rocline.errors import InputError
from rocline.io.spelling import folded, tidy, words
from rocline.phrasing import listed

NAMES_LISTED = 30


def find_name(typed: str, names: Sequence[str], noun: str = "column") -> str:
    """The one of `names` that `typed` means, whatever its case, spaces and composition."""
    if typed in names:
        return typed
    for form in (tidy, folded):
        wanted = form(typed)
        matches = [name for name in names if form(name) == wanted]
        if len(matches) > 1:
            raise InputError(f"{typed!r} could be {listed(matches)}. Type one of them exactly.")
        if matches:
            return matches[0]
    import difflib

    by_words = {" ".join(words(name)): name for name in names}
    wanted = " ".join(words(typed))
    near = difflib.get_close_matches(wanted, by_words, n=1)
    near = near or [spelled for spelled in by_words if wanted and spelled.startswith(wanted)]
    hint = f" Did you mean {by_words[near[0]]!r}?" if near else ""
    raise InputError(
        f"There is no {noun} {typed!r}.{hint} The {noun}s are {listed(names, NAMES_LISTED)}."
    )


def placeholder(place: int) -> str:
    """The name of a column that has none."""
    return f"column {place + 1}"
